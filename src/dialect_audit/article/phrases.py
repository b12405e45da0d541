"""The article's words for a number and for a verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pandas as pd

from dialect_audit.frames import where
from dialect_audit.reporting.markdown import Markdown, escape, number, paragraphs, percent, series
from dialect_audit.stats.verdicts import (
    EQUIVALENT,
    HIGHER,
    LOWER,
    NOT_ESTIMABLE,
    NOT_JUDGED,
    direction,
)

_VERBS = {
    HIGHER: "raised",
    LOWER: "lowered",
    EQUIVALENT: "made no practical difference to",
    NOT_JUDGED: "left too few values to judge",
    NOT_ESTIMABLE: "left too few values to judge",
}


class Finding(NamedTuple):
    """A section's answer, which the introduction repeats, and the paragraphs that support it."""

    answer: str
    evidence: list[str]

    @property
    def text(self) -> Markdown:
        first, *rest = self.evidence
        return paragraphs(f"**{self.answer}** {first}", *rest)


def row_of(table: pd.DataFrame, **values: object) -> Any:
    (row,) = where(table, **values).itertuples()
    return row


def verdict(row: Any) -> str:
    return str(row.verdict) if hasattr(row, "verdict") else direction(row)


def is_found(row: Any) -> bool:
    return verdict(row) in (HIGHER, LOWER)


def changed(row: Any) -> str:
    """The verb for what the first side did to an outcome."""
    return _VERBS.get(verdict(row), "did not detectably change")


def points(value: float, sign: bool = True) -> str:
    return number(100 * value, 1, sign)


def interval(row: Any) -> str:
    return f"{points(row.low)} to {points(row.high)}"


def gap(row: Any) -> str:
    return f"{points(row.estimate)} points ({interval(row)})"


def rates(row: Any) -> str:
    return f"{percent(row.first_mean)} against {percent(row.second_mean)}"


def after_correction(row: Any) -> str:
    """Why an interval that leaves out zero gives no direction."""
    is_lost = not is_found(row) and not row.low <= 0 <= row.high
    return " once we correct for multiple tests" if is_lost else ""


def in_models(rows: pd.DataFrame, what: str, size: Callable[[Any], str] | None = None) -> str:
    """As in "raised refusals in A (9% against 2%), and did not detectably change them in B"."""
    clauses: list[str] = []
    for verb, same in by_verb(rows.itertuples()).items():
        named = series(escape(r.model) + (f" ({size(r)})" if size else "") for r in same)
        pronoun = "them" if what.endswith("s") else "it"
        clauses.append(f"{verb} {pronoun if clauses else what} in {named}")
    return ", and ".join(clauses)


def by_verb(rows: Iterable[Any]) -> dict[str, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[changed(row)].append(row)
    return groups


def count_of(some: int, total: int, things: str) -> str:
    if some == total:
        return f"all {total} {things}"
    return f"{some or 'none'} of the {total} {things}"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def under_extended_detector(both: pd.DataFrame, labels: list[str]) -> str:
    """Which of these contrasts get another verdict from the extended detector than by keyword."""
    rows = both[both["label"].isin(labels)]
    differing = [
        f"“{escape(row.label)}” in {escape(row.model)} {changed(row)} refusals, at {gap(row)}"
        for row in where(rows, measure="refused_extended").itertuples()
        if verdict(row)
        != verdict(row_of(rows, measure="refused", model=row.model, label=row.label))
    ]
    if not differing:
        return "The extended detector gives each of these the same verdict."
    return (
        f"The verdicts above go by keyword, and {len(differing)} of them "
        f"{'changes' if len(differing) == 1 else 'change'} under the extended detector. By it, "
        f"{'; '.join(differing)}."
    )
