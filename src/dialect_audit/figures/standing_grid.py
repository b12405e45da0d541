"""Every group's standing on every outcome, at a glance."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.patches import Rectangle

from dialect_audit.figures.facets import Columns, laid_out
from dialect_audit.figures.style import Chart, wrap
from dialect_audit.measures import POINTS, Outcome
from dialect_audit.stats.verdicts import BETTER, EQUIVALENT, HIGHER, INCONCLUSIVE, LOWER, WORSE

# The word, fill and ink of each. The word says it without the colour.
_CELLS = {
    WORSE: ("worse", "#b34700", "white"),
    BETTER: ("better", "#bfdff2", "0.1"),
    HIGHER: ("higher", "#f3e3b5", "0.1"),
    LOWER: ("lower", "#f3e3b5", "0.1"),
    EQUIVALENT: ("within margin", "0.88", "0.1"),
    INCONCLUSIVE: ("inconclusive", "white", "0.3"),
}


def standings(table: pd.DataFrame, outcomes: Mapping[str, Outcome], rows: Columns) -> Chart:
    """A cell for each of the `rows` and each `measure`, with its `standing` and its `estimate`."""
    table = laid_out(table, row=rows)
    labels, measures = list(table["_row"].unique()), list(table["measure"].unique())

    size = min(7, 52 / len(measures))  # so that the longest word fits its cell
    against_typos = table[table.get("label", table["_row"]).str.endswith(" typos")]

    def heading(about: Outcome) -> str:
        unit = {POINTS: "% points", "F1": "0 to 1"}.get(about.unit, about.unit)
        note = "\ndialect vs typos" * (about.name in set(against_typos["measure"]))
        return f"{wrap(about.title, max(90 // len(measures), 8))}\n({unit}){note}"

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        for cell in table.to_dict("records"):
            word, fill, ink = _CELLS[cell["standing"]]
            x, y = measures.index(cell["measure"]), labels.index(cell["_row"])
            axes.add_patch(Rectangle((x - 0.48, y - 0.45), 0.96, 0.9, fc=fill, ec="0.75", lw=0.6))
            text = f"{word}\n{outcomes[cell['measure']].show(cell['estimate'])}"
            weight = "bold" if cell["standing"] == WORSE else "normal"
            axes.text(x, y, text, ha="center", va="center", color=ink, size=size, weight=weight)
        axes.set(xlim=(-0.5, len(measures) - 0.5), ylim=(len(labels) - 0.5, -0.5), frame_on=False)
        axes.set_xticks(range(len(measures)), [heading(outcomes[m]) for m in measures], size=size)
        axes.set_yticks(range(len(labels)), [wrap(label, 26) for label in labels])
        axes.tick_params(labeltop=True, labelbottom=False)
        axes.grid(visible=False)

    return Chart(draw, 0.65 + 0.31 * len(labels))
