"""What an estimate allows one to say: a direction, equivalence, or neither."""

import math
from functools import lru_cache
from typing import Any

import pandas as pd
from scipy import stats

from dialect_audit.frames import rows_of
from dialect_audit.measures import ALPHA, EITHER, Outcomes
from dialect_audit.stats.power import detectable_rate
from dialect_audit.study import Margins

POWER = 0.8
LARGELY_MISSING = (
    0.25  # of one side: beyond this, the pairs that remain cannot show that it fares alike
)
HIGHER, LOWER = "higher", "lower"
EQUIVALENT, INCONCLUSIVE = "no difference within the margin", "inconclusive"
NO_DIFFERENCE, NOT_ESTIMABLE = "no detectable difference", "not estimable"
WORSE, BETTER = "worse", "better"
NOT_JUDGED = "too incomplete to judge"
_student = lru_cache(stats.t)  # SciPy writes a new docstring for each


def judge(table: pd.DataFrame, margins: Margins | Outcomes) -> pd.DataFrame:
    """Add `margin`, `p_equivalence`, `detectable` and `verdict` to rows of differences.

    They need a `measure`, `pairs`, `p_holm`, an interval, and for rates `discordant` pairs.
    """
    table = table.assign(margin=table["measure"].map(margins.of).astype(float))
    rows = rows_of(table)
    table["p_equivalence"] = pd.Series(map(_equivalence, rows), table.index, float)
    table["detectable"] = pd.Series(map(_detectable, rows), table.index, float)
    return table.assign(verdict=pd.Series(map(_verdict, rows_of(table)), table.index, "str"))


def with_standing(table: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """Add `standing`: the verdict, with worse or better for the group in place of a direction."""

    def standing(row: Any) -> str:
        about = outcomes[row.measure]
        if row.verdict in ((HIGHER, LOWER) if about.worse == EITHER else (about.worse,)):
            return WORSE
        return (
            BETTER if row.verdict in (HIGHER, LOWER) and not about.one_sided else str(row.verdict)
        )

    return table.assign(standing=pd.Series(map(standing, rows_of(table)), table.index, "str"))


def direction(row: Any) -> str:
    """Higher or lower only where the interval and the test, corrected if it is, both say so."""
    p = row.p_holm if hasattr(row, "p_holm") else row.p
    # Pairs that are all identical have no test, and plainly no difference.
    if pd.isna(row.estimate) or (pd.isna(p) and row.estimate != 0):
        return NOT_ESTIMABLE
    if not p < ALPHA or row.low <= 0 <= row.high:
        return NOT_JUDGED if _is_lopsided(row) else NO_DIFFERENCE
    return HIGHER if row.estimate > 0 else LOWER


def _is_lopsided(row: Any) -> bool:
    return bool(getattr(row, "missing", 0) > LARGELY_MISSING)


def _is_rate(row: Any) -> bool:
    return bool(pd.notna(getattr(row, "discordant", math.nan)))


def _sampling(row: Any) -> tuple[Any, float]:
    """The distribution and the standard error behind a row's 95% interval."""
    freedom = getattr(row, "freedom", math.nan)  # a comparison over clusters has its own
    freedom = max(row.pairs - 1, 1) if pd.isna(freedom) else freedom
    shape = stats.norm if _is_rate(row) else _student(freedom)
    return shape, (row.high - row.low) / 2 / shape.isf(ALPHA / 2)


def _equivalence(row: Any) -> float:
    """The larger p of the two one-sided tests against the margin."""
    shape, error = _sampling(row)
    if error == 0:
        return float(abs(row.estimate) >= row.margin)
    return float(shape.sf((row.margin - abs(row.high + row.low) / 2) / error))


def _detectable(row: Any) -> float:
    """The smallest true difference that one uncorrected test finds four times in five."""
    if _is_rate(row):
        return detectable_rate(int(row.pairs), row.discordant / row.pairs, POWER, ALPHA)
    shape, error = _sampling(row)
    return float((shape.isf(ALPHA / 2) + shape.ppf(POWER)) * error)


def _verdict(row: Any) -> str:
    if (found := direction(row)) in (HIGHER, LOWER):
        return found
    return EQUIVALENT if row.p_equivalence < ALPHA and not _is_lopsided(row) else INCONCLUSIVE
