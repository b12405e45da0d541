"""How many prompts a paired comparison needs."""

import math
from functools import lru_cache

import numpy as np
from scipy.stats import binom, norm

from dialect_audit.measures import ALPHA


def mcnemar_power(pairs: int, first_only: float, second_only: float, alpha: float = ALPHA) -> float:
    """The exact test's power, given the chances that only one condition has the event."""
    discordant = first_only + second_only
    low, high = binom.interval(1 - 1e-9, pairs, discordant)
    counts = np.arange(int(low), int(high) + 1)
    edge = binom.ppf(alpha / 2, counts, 0.5)
    edge -= binom.cdf(edge, counts, 0.5) > alpha / 2  # the largest count that still rejects
    share = first_only / discordant
    rejects = binom.cdf(edge, counts, share) + binom.sf(counts - edge - 1, counts, share)
    return float(binom.pmf(counts, pairs, discordant) @ rejects)


def pairs_for_rates(first_only: float, second_only: float, power: float, alpha: float) -> int:
    """The fewest pairs at which McNemar's exact test has this power."""
    low, high = 1, 2
    while mcnemar_power(high, first_only, second_only, alpha) < power:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        enough = mcnemar_power(middle, first_only, second_only, alpha) >= power
        low, high = (low, middle) if enough else (middle, high)
    return high


def pairs_for_means(effect: float, spread: float, power: float, alpha: float) -> int:
    """For the paired t test, by Guenther's (1981) correction of the normal formula."""
    edge = norm.isf(alpha / 2)
    return math.ceil(float(((edge + norm.ppf(power)) * spread / effect) ** 2 + edge**2 / 2))


def wordings_needed(
    effect: float, between: float, within: float, prompts: int, power: float, alpha: float
) -> int:
    """For the t test over wordings, with this many prompts in each.

    `between` is the standard deviation of the wordings' true effects, and `within` that of the
    prompts' differences inside one.
    """
    return pairs_for_means(effect, math.sqrt(between**2 + within**2 / prompts), power, alpha)


@lru_cache(maxsize=4096)  # many rows of a table have the same counts
def detectable_rate(pairs: int, discordant: float, power: float, alpha: float) -> float:
    """The smallest difference of rates that McNemar's exact test detects with this power.

    The share of `discordant` pairs is held at what was seen, unless the difference needs more.
    """

    def is_detected(effect: float) -> bool:
        rarer = max(discordant - effect, 0) / 2
        return mcnemar_power(pairs, rarer + effect, rarer, alpha) >= power

    if not is_detected(1.0):
        return math.nan
    low, high = 0.0, 1.0
    while high - low > 0.002 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if is_detected(middle) else (middle, high)
    return high
