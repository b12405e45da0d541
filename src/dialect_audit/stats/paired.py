"""Paired tests of means, and Holm's correction."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.regression.linear_model import OLS

from dialect_audit.frames import rows_of


def paired_means(first: ArrayLike, second: ArrayLike) -> dict[str, float]:
    """The mean of the first less the second, with the paired t test and its 95% interval."""
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    found = {"pairs": len(differences), "estimate": differences.mean()}
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        # With no spread there is no interval to give.
        return found | dict.fromkeys(["low", "high", "t", "p"], math.nan)
    test = stats.ttest_1samp(differences, 0)
    low, high = test.confidence_interval()
    return found | {"low": low, "high": high, "t": test.statistic, "p": test.pvalue}


def clustered_mean(values: pd.Series, clusters: pd.Series) -> dict[str, float]:
    """A mean with the 95% interval and test that allow for correlation within clusters."""
    options = {"groups": pd.factorize(clusters)[0]}
    fit = OLS(values.to_numpy(float), np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds=options
    )
    ((low, high),) = fit.conf_int()
    found = {"estimate": fit.params[0], "low": low, "high": high, "p": fit.pvalues[0]}
    return {"pairs": len(values)} | found


def corrected(table: pd.DataFrame, families: Any) -> pd.DataFrame:
    """Add `p_holm`, within each of the groups that `table.groupby(families)` gives."""
    return table.assign(p_holm=table.groupby(families)["p"].transform(holm))


def holm(p_values: pd.Series) -> pd.Series:
    """Adjusted p for one family of tests. A missing one is no test, and stays missing."""
    # statsmodels' version collects garbage on every call, which is slow.
    p = p_values.astype(float).to_numpy().copy()
    tested = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[tested] = np.maximum.accumulate(p[tested] * np.arange(len(tested), 0, -1)).clip(max=1)
    return pd.Series(p, p_values.index, name=p_values.name)


def as_first_corrected(
    table: pd.DataFrame, *earlier: pd.DataFrame, model: str = "model"
) -> pd.DataFrame:
    """A row that repeats an earlier table's comparison, either way round, takes its `p_holm`.

    `model` is the column of `table` that names the model.
    """
    known: dict[tuple[Any, ...], float] = {}
    for each in earlier:
        for row in rows_of(each.dropna(subset="p")):
            known.setdefault(_comparison(row, "model"), row.p_holm)
    found = [known.get(_comparison(row, model), row.p_holm) for row in rows_of(table)]
    return table.assign(p_holm=pd.Series(found, table.index, float))


def _comparison(row: Any, model: str) -> tuple[Any, ...]:
    """By its figures, since each table names its sides in its own way."""
    figures = (f"{abs(value):.9g}" for value in (row.pairs, row.estimate, row.p))
    return getattr(row, model), row.measure, *figures
