"""The filters with which a page of the paper finds a row, checks a claim and prints a number.

`docs/prose.md` lists them. A row's `about` is its outcome. One without is a difference of rates.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.frames import rows_of, where
from dialect_audit.glmms.formulas import as_mathematics
from dialect_audit.measures import Outcome, title
from dialect_audit.reporting import markdown
from dialect_audit.reporting.markdown import MISSING, Markdown, number
from dialect_audit.stats.verdicts import HIGHER, LOWER, direction

_RATE = Outcome("Rate", rate=True)


def matching(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows with these values. A list stands for any of its values."""
    kept = np.ones(len(table), bool)
    for column, value in values.items():
        kept &= table[column].isin(value if isinstance(value, list) else [value]).to_numpy()
    return table[kept]


def one(table: pd.DataFrame, **values: object) -> Any:
    if len(found := where(table, **values)) != 1:
        raise AuditError(f"The text needs one row with {values}, and there are {len(found)}.")
    return rows_of(found)[0]


def finder(table: pd.DataFrame, *columns: str, **usual: object) -> Callable[..., Any]:
    """A function that gives one row by its values in `columns`, and then in any of `usual`."""
    return lambda *values: one(table, **usual | dict(zip([*columns, *usual], values, strict=False)))


def verdict(row: Any) -> str:
    return str(row.verdict) if hasattr(row, "verdict") else direction(row)


def having(table: pd.DataFrame, *verdicts: str) -> pd.DataFrame:
    """The rows with one of these verdicts; by default, with a direction."""
    wanted = verdicts or (HIGHER, LOWER)
    return table.loc[[verdict(row) in wanted for row in rows_of(table)]]


def expect(found: Any, *verdicts: str) -> Any:
    """The row or rows, if each has one of these verdicts. Otherwise the build stops."""
    if isinstance(found, pd.DataFrame) and found.empty:
        raise AuditError("The text rests on verdicts, and no row was found. Check its names.")
    for row in rows_of(found) if isinstance(found, pd.DataFrame) else [found]:
        if verdict(row) not in verdicts:
            names = ("model", "measure", "label", "variety", "benchmark", "subset")
            which = ", ".join(str(getattr(row, name)) for name in names if hasattr(row, name))
            raise AuditError(
                f"The text rests on the verdict “{'” or “'.join(verdicts)}” for {which}, but it is "
                f"“{verdict(row)}”. Rewrite the text."
            )
    return found


def claim(holds: object, statement: str) -> str:
    """For what the text says that is no single verdict."""
    if not holds:
        raise AuditError(f"The text says that {statement}, and the results do not. Rewrite it.")
    return ""


def _about(row: Any, digits: int | None = None) -> Outcome:
    about: Outcome = getattr(row, "about", None) or _RATE
    return about if digits is None else replace(about, digits=digits)


def size(row: Any, digits: int | None = None, of: str = "estimate") -> str:
    return _about(row, digits).show(getattr(row, of))


def interval(row: Any, digits: int | None = None, of: str = "") -> str:
    """From `low` to `high`, with `of` before those names."""
    ends = [size(row, digits, of + end) for end in ("low", "high")]
    return MISSING if MISSING in ends else " to ".join(ends)


def gap(row: Any, digits: int | None = None, of: str = "") -> str:
    """The estimate with its interval. `of` is as for `interval`."""
    estimate = f"{of}estimate" if hasattr(row, f"{of}estimate") else of.removesuffix("_")
    if pd.isna(getattr(row, estimate)):
        return "not estimable"
    ends = interval(row, digits, of)
    return size(row, digits, estimate) + f" ({ends})" * (ends != MISSING)


def level(row: Any, of: str, digits: int | None = None) -> str:
    """A mean or another size with no sign. A rate is a percentage."""
    about, value = _about(row, digits), getattr(row, of, math.nan)
    return markdown.percent(value) if about.rate else about.show(value, sign=False)


def sides(row: Any) -> str:
    """As in "15.9% against 1.8%"."""
    names = ("first_mean", "second_mean") if hasattr(row, "first_mean") else ("dialect", "standard")
    return " against ".join(level(row, name) for name in names)


def bold_if_found(text: Callable[[object], str], figure: str, row: Any) -> str:
    """`text` makes a value safe to show."""
    return Markdown(f"**{text(figure)}**") if verdict(row) in (HIGHER, LOWER) else figure


def significant(value: float) -> str:
    """Three significant digits, as decimals unless that takes many zeros."""
    if math.isnan(value) or 100 <= abs(value) < 1e6:
        return number(value, 0)
    return f"{value:#.3g}".replace("-", "−") if 1e-4 <= abs(value) < 100 else f"{value:.2g}"


def series(words: Iterable[object]) -> str:
    return markdown.series(map(str, words))


def _finished(form: Callable[..., str]) -> Callable[..., Markdown]:
    """So that no figure is taken for a telephone number, and hidden."""
    return lambda *given, **named: Markdown(form(*given, **named).replace("<", r"\<"))


_NUMBERS: dict[str, Callable[..., str]] = {
    "n": lambda count: number(count, 0),
    "points": lambda share: number(100 * share, 1, sign=True),
    "unsigned": lambda share: number(100 * share, 1),
    "p": markdown.p_value,
    "percent": markdown.percent,
    **{f.__name__: f for f in (size, interval, gap, level, sides, significant, number)},
}
FILTERS: dict[str, Callable[..., Any]] = {
    **{name: _finished(form) for name, form in _NUMBERS.items()},
    "rows": rows_of,
    **{each.__name__: each for each in (one, verdict, having, expect, series)},
    "where": matching,
    "named": title,
    "exp": lambda value: math.inf if value > 700 else math.exp(value),
    "formula": lambda text, family: Markdown(as_mathematics(text, family)),
    "markdown": Markdown,
    "public": lambda text: Markdown(markdown.escape(text)),
}
