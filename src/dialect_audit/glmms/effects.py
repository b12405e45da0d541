"""Predicted means and their differences, on the outcome's own scale.

Every quantity is an average of predictions over observed rows, with some columns set to chosen
values and the random intercept integrated out. Intervals are by the delta method.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from dialect_audit.glmms.fitting import Fit, wald
from dialect_audit.glmms.integration import Vector, mean_probability

EMPTY_CELL = "an empty cell"


@dataclass(frozen=True)
class _Quantity:
    """A value (NaN if the data do not determine it) and its gradient in the parameters."""

    value: float
    gradient: Vector

    def __sub__(self, other: Self) -> "_Quantity":
        return _Quantity(self.value - other.value, self.gradient - other.gradient)


class _Cells(NamedTuple):
    """The combinations of predictors in some rows, and each one's share of those rows."""

    table: pd.DataFrame
    shares: Vector


def predicted_means(fit: Fit, variable: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """The mean at each level of a variable, within each combination of `by`."""
    return pd.DataFrame(
        {**stratum, variable: level, **_summarise_mean(fit, _mean(fit, cells, {variable: level}))}
        for stratum, cells in _strata(fit, fit.data, by)
        for level in levels(fit, variable)
    )


def marginal_effects(
    fit: Fit, variable: str, by: Sequence[str] = (), among: pd.Series | None = None
) -> pd.DataFrame:
    """Each level's mean less the baseline's, within each combination of `by`.

    This is marginaleffects' `avg_comparisons`. `among` chooses the rows to average over.
    """
    baseline, *others = levels(fit, variable)
    found = []
    for stratum, cells in _strata(fit, fit.data if among is None else fit.data[among], by):
        base = _mean(fit, cells, {variable: baseline})
        for level in others:
            effect = _summarise(fit, _mean(fit, cells, {variable: level}) - base)
            found.append({**stratum, variable: level, "baseline": baseline, **effect})
    return pd.DataFrame(found)


def difference_in_differences(
    fit: Fit, variable: str, switch: str, by: Sequence[str] = ()
) -> pd.DataFrame:
    """How much more a two-level `switch` changes the mean at each level than at the baseline."""
    baseline, *others = levels(fit, variable)
    off, on = levels(fit, switch)

    def change(cells: _Cells, level: Any) -> _Quantity:
        at = {variable: level}
        return _mean(fit, cells, at | {switch: on}) - _mean(fit, cells, at | {switch: off})

    return pd.DataFrame(
        {
            **stratum,
            variable: level,
            "baseline": baseline,
            **_summarise(fit, change(cells, level) - change(cells, baseline)),
        }
        for stratum, cells in _strata(fit, fit.data, by)
        for level in others
    )


def levels(fit: Fit, variable: str) -> list[Any]:
    """A predictor's values, the baseline first."""
    return list(fit.data[variable].drop_duplicates().sort_values())


def _strata(
    fit: Fit, rows: pd.DataFrame, by: Sequence[str]
) -> Iterator[tuple[dict[str, Any], _Cells]]:
    counts = rows.groupby(list(dict.fromkeys([*fit.predictors, *by])), observed=True).size()
    cells, sizes = counts.index.to_frame(index=False), counts.to_numpy()
    cells = cells.astype(fit.data.dtypes[cells.columns])
    for values, same in cells.groupby(list(by), observed=True) if by else [((), cells)]:
        own = sizes[same.index]
        yield dict(zip(by, values, strict=True)), _Cells(same, own / own.sum())


def _mean(fit: Fit, cells: _Cells, at: Mapping[str, Any]) -> _Quantity:
    table, shares = cells
    chosen = {name: pd.Series(at[name], table.index, fit.data[name].dtype) for name in at}
    design = fit.design(table.assign(**chosen))
    known = design[:, fit.determined]
    if fit.family == "binomial":
        values, gradients = mean_probability(known, fit.beta, fit.spread)
    else:
        values, gradients = known @ fit.beta, known
    determined = np.allclose(design @ fit.blind_spots, 0, atol=1e-7)
    return _Quantity(float(shares @ values) if determined else math.nan, shares @ gradients)


def _summarise(fit: Fit, quantity: _Quantity) -> dict[str, Any]:
    if math.isnan(quantity.value):
        return wald(math.nan, math.nan, math.inf) | {"reason": EMPTY_CELL}
    se = math.sqrt(quantity.gradient @ fit.covariance @ quantity.gradient)
    return wald(quantity.value, se, fit.degrees_of_freedom(quantity.gradient)) | {"reason": ""}


def _summarise_mean(fit: Fit, mean: _Quantity) -> dict[str, Any]:
    summary = _summarise(fit, mean) | {"p": math.nan}
    if fit.family == "binomial":
        # Formed on the logit scale, so that a rare rate's interval stays above zero.
        logits = wald(logit(mean.value), summary["se"] / (mean.value * (1 - mean.value)), math.inf)
        summary |= {"low": expit(logits["low"]), "high": expit(logits["high"])}
    return summary
