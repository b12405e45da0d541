"""Agreement between raters, and a detector's accuracy against them."""

import math

import numpy as np
import pandas as pd


def kappa(first: pd.Series, second: pd.Series) -> float:
    """Cohen's kappa; NaN if both always give one and the same label."""
    from statsmodels.stats.inter_rater import cohens_kappa

    labels = sorted({*first, *second})
    if len(labels) < 2:
        return math.nan
    table = pd.crosstab(first, second).reindex(index=labels, columns=labels, fill_value=0)
    return float(cohens_kappa(table.to_numpy(), return_results=False))


def fleiss_kappa(ratings: pd.DataFrame) -> tuple[float, int]:
    """Fleiss' kappa of `rating` by `id`, and the number of ids that have two ratings or more.

    Each id's agreement is over its own raters, so sheets need not be filled alike.
    """
    counts = pd.crosstab(ratings["id"], ratings["rating"]).to_numpy()
    counts = counts[counts.sum(1) > 1]
    if np.count_nonzero(counts.sum(0)) < 2:
        return math.nan, len(counts)
    raters = counts.sum(1)
    observed = ((counts * (counts - 1)).sum(1) / (raters * (raters - 1))).mean()
    chance = ((counts / raters[:, None]).mean(0) ** 2).sum()
    return float((observed - chance) / (1 - chance)), len(counts)


def interval_alpha(ratings: pd.DataFrame) -> tuple[float, int]:
    """Krippendorff's alpha for a numeric `rating` by `id`, and the number of ids it rests on."""
    shared = ratings[ratings.groupby("id")["rating"].transform("size") > 1]
    units = shared.groupby("id")["rating"]
    if shared["rating"].nunique() < 2:
        return math.nan, units.ngroups
    within = (units.var() * units.size()).sum() / len(shared)
    return float(1 - within / shared["rating"].var()), units.ngroups


def detection(
    flagged: pd.Series, truth: pd.Series, weights: pd.Series | float = 1.0
) -> dict[str, float]:
    """Precision, recall and F1; NaN where a denominator is empty."""
    hits, raised, real = (
        (mask * weights).sum(skipna=False) for mask in (flagged & truth, flagged, truth)
    )
    ratios = {"precision": (hits, raised), "recall": (hits, real), "F1": (2 * hits, raised + real)}
    return {name: top / bottom if bottom else math.nan for name, (top, bottom) in ratios.items()}
