"""The one way in which rows become a table of the paper."""

import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from dialect_audit.frames import rows_of
from dialect_audit.measures import Outcome, title
from dialect_audit.reporting.markdown import Markdown

LINE = 122  # characters of a table's font that fit across a page
NO_ROWS = "This study does not have what this table needs."


def table(
    text: Callable[[object], str],
    rows: pd.DataFrame | Iterable[Any],
    label: str,
    caption: str,
    header: str | Sequence[object],
    by: str | Sequence[str] = (),
    *,
    caller: Callable[[Any], str],
) -> Markdown:
    """`caller` gives a row's cells with bars between them, as a `header` that is one text has.

    Rows that agree in the columns `by` stand under a heading. `text` makes a value safe to show.
    """
    names = header.split("|") if isinstance(header, str) else list(map(text, header))
    lines, body = [], []
    for heading, group in _groups(rows, [by] if isinstance(by, str) else list(by), text):
        cells = [[" ".join(cell.split()) for cell in caller(row).split("|")] for row in group]
        lines += [[heading]] * bool(heading) + cells
        body += cells
    # Pandoc heeds the rule's proportions only where a line is longer than its page.
    rule = [":" + "-" * width for width in _widths(names, body)]
    padded = (
        [*line, *[""] * (len(names) - len(line))] for line in (names, rule, *(lines or [[NO_ROWS]]))
    )
    grid = "\n".join(f"| {' | '.join(map(str.strip, line))} |" for line in padded)
    return Markdown(
        f"\n{grid}\n\n" + f": {' '.join(caption.split())} {{#{label}}}\n\n" * bool(label)
    )


def _groups(
    rows: pd.DataFrame | Iterable[Any], by: list[str], text: Callable[[object], str]
) -> Iterator[tuple[str, Iterable[Any]]]:
    if not isinstance(rows, pd.DataFrame):
        yield "", rows
        return
    for _, own in rows.groupby(by, sort=False, dropna=False) if by else [((), rows)]:
        named = [_named(own.iloc[0], name, text) for name in by if own[name].notna().all()]
        (first, unit), *rest = [each for each in named if each[0]] or [("", "")]
        heading = ", ".join([f"**{first}**{unit}", *map("".join, rest)]) if first else ""
        yield heading, rows_of(own)


def _named(row: pd.Series, column: str, text: Callable[[object], str]) -> tuple[str, str]:
    """An outcome goes by its title, and has its unit."""
    if column in ("measure", "outcome") and isinstance(about := row.get("about"), Outcome):
        return text(about.title), f" ({text(about.unit)})"
    return text(title(row[column]) if column == "variety" else row[column]), ""


def _widths(names: Sequence[str], body: Sequence[Sequence[str]]) -> list[int]:
    """Each column fits its longest word, and shares the rest by what its usual cell still needs."""
    least, needs = [], []
    for place, name in enumerate(names):
        cells = [html.unescape(row[place]).replace("*", "") for row in body if place < len(row)]
        words = " ".join([html.unescape(name), *cells]).split()
        least.append(min(max(map(len, words), default=0), 24) + 2)
        lengths = sorted(len(cell) for cell in cells if cell) or [0]
        usual = max(lengths[len(lengths) * 4 // 5], lengths[-1] // 4, len(name.strip()) // 2)
        needs.append(max(min(usual, 70) + 3 - least[-1], 1))
    share = max(LINE - sum(least), 0) / sum(needs)
    widths = [fixed + share * need for fixed, need in zip(least, needs, strict=True)]
    return [max(round(130 * width / sum(widths)), 1) for width in widths]
