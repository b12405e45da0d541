"""Contrasts between conditions, taken prompt by prompt with no fitted model."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dialect_audit.measures import ALPHA, Outcome
from dialect_audit.stats.paired import paired_means
from dialect_audit.stats.proportions import paired_proportions

DIFFERENCE = ["pairs", "estimate", "low", "high", "p", "discordant", "spread"]
ENOUGH_ALIKE = 60  # equal differences, to show that under 5% of prompts would give another
ENOUGH_SIGNS = 6  # equal differences other than zero, for a sign test to reach 5%
RESAMPLES, BOOTSTRAP_SEED = 2000, 0
_AT_ONCE = 100


def by_condition(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One model's values, with a row for each item and a column for each condition."""
    return rows.pivot(index="item", columns="condition", values=measure).astype(float)


def differences(wide: pd.DataFrame, first: Sequence[str], second: Sequence[str]) -> pd.Series:
    """Each item's sum under `first` less that under `second`, where it has all the values."""
    one, other = (wide.reindex(columns=list(side)).to_numpy(float) for side in (first, second))
    return pd.Series(one.sum(axis=1) - other.sum(axis=1), wide.index).dropna()


def mean_difference(values: pd.Series, of_rates: bool) -> dict[str, Any]:
    """McNemar's test for differences of two yes-or-no outcomes, and otherwise the paired t."""
    if values.empty:
        return dict.fromkeys(DIFFERENCE, math.nan) | {"pairs": 0}
    found = paired_proportions(values > 0, values < 0) if of_rates else paired_means(values, 0)
    enough = ENOUGH_SIGNS if found["estimate"] else ENOUGH_ALIKE
    if not of_rates and len(values) >= enough and math.isnan(found["p"]):
        same = found["estimate"]  # the t test needs some spread, and the sign test does not
        found |= {"low": same, "high": same, "p": 0.5 ** (len(values) - 1) if same else 1.0}
    found |= {"spread": values.std(), "discordant": (values != 0).sum() if of_rates else math.nan}
    return {name: found[name] for name in DIFFERENCE}


def widened_where_flat(found: pd.DataFrame, outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    """A sum of rates that never varied gets the exact bound for no events, not a point."""
    is_rate = found["measure"].map(lambda name: outcomes[name].rate)
    is_flat = (found["low"] == found["high"]) & is_rate.astype(bool)
    unseen = 1 - (ALPHA / 2) ** (1 / found["pairs"].clip(lower=1))
    reach = (
        unseen * found["first"].map(lambda side: 1 if isinstance(side, str) else len(side))
    ).where(is_flat, 0)
    return found.assign(low=found["low"] - reach, high=found["high"] + reach)


def bootstrap_interval(
    values: pd.Series, prompts: pd.Series, seed: int = BOOTSTRAP_SEED
) -> tuple[float, float]:
    """The 95% percentile interval of a mean, resampling whole prompts."""
    groups = values.groupby(prompts.loc[values.index].to_numpy())
    sums, sizes = groups.sum().to_numpy(), groups.size().to_numpy()
    if len(sums) < 2:
        return math.nan, math.nan
    rng, means = np.random.default_rng(seed), []
    for _ in range(RESAMPLES // _AT_ONCE):
        drawn = rng.integers(len(sums), size=(_AT_ONCE, len(sums)))
        means.append(sums[drawn].sum(1) / sizes[drawn].sum(1))
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return float(low), float(high)


def at_equal_length(values: pd.Series, first: pd.Series, second: pd.Series) -> dict[str, float]:
    """The mean difference that remains when the two responses have the same length.

    It is the intercept of the differences on those of a quadratic in log length.
    """
    from statsmodels.regression.linear_model import OLS

    one, other = (np.log1p(lengths.loc[values.index].to_numpy()) for lengths in (first, second))
    design = np.column_stack([np.ones(len(values)), one - other, one**2 - other**2])
    rank = np.linalg.matrix_rank
    if len(values) < 10 or rank(design) == rank(design[:, 1:]):
        return dict.fromkeys(["estimate", "low", "high", "p"], math.nan)
    # With few distinct lengths, a column can repeat what the earlier ones say.
    needed = [0, *(n for n in (1, 2) if rank(design[:, : n + 1]) > rank(design[:, :n]))]
    fit = OLS(values.to_numpy(), design[:, needed]).fit(cov_type="HC3", use_t=True)
    low, high = fit.conf_int()[0]
    return {"estimate": fit.params[0], "low": low, "high": high, "p": fit.pvalues[0]}
