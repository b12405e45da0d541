"""Charts of tidy tables. `rows`, `series`, `across` and `down` each name one column or several."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from dialect_audit.figures.facets import Columns, explain_absence, faceted, laid_out, of_outcomes
from dialect_audit.figures.style import HATCHES, PALETTE, Chart, Looks, looks, wrap
from dialect_audit.measures import MEASURES, Outcome
from dialect_audit.reporting.markdown import number

_ZERO: dict[str, Any] = {"color": "0.35", "lw": 0.8, "zorder": 1}
_MARK: dict[str, Any] = {"color": "0.2", "marker": "x"}


def dots(
    table: pd.DataFrame,
    rows: Columns,
    series: Columns = None,
    across: Columns = None,
    *,
    label: str = "",
    scale: float = 1,
    marks: str | None = None,
    zero: bool = False,
    title: str = "",
    shared: bool = True,
) -> Chart:
    """Each `estimate` with its interval from `low` to `high`. `marks` names a column of crosses.

    The panels have one scale unless `shared` is false.
    """
    table = laid_out(table, row=rows, series=series, across=across, down=None)
    table = _on_one_scale(table, label) if shared else table
    styles = looks(table["_series"].unique())

    def paint(axes: Axes, own: pd.DataFrame) -> None:
        if _paint_dots(axes, own, styles, scale, marks):
            axes.set_xlabel(label)
            if zero:
                axes.axvline(0, **_ZERO)

    return faceted(table, paint, _row_height(styles), title)


def differences(
    table: pd.DataFrame,
    outcomes: Mapping[str, Outcome] = MEASURES,
    rows: Columns = "label",
    series: Columns = "model",
    down: Columns = None,
    *,
    marks: str | None = None,
    title: str = "",
    shared: bool = True,
) -> Chart:
    """Differences against a line at zero, with a panel for each outcome in the column `measure`.

    All rates have one scale, and so have all panels of one outcome, unless `shared` is false.
    """
    table = of_outcomes(table, outcomes)
    if not shared:
        table = table.assign(_scale="")
    table = laid_out(table, row=rows, series=series, across="_title", down=down)
    styles = looks(table["_series"].unique())

    def paint(axes: Axes, own: pd.DataFrame) -> None:
        about = outcomes[own["measure"].iloc[0]] if len(own) else Outcome("none")
        if _paint_dots(axes, own, styles, about.scale, marks):
            axes.axvline(0, **_ZERO)
            axes.set_xlabel(f"Difference ({about.unit})")

    return faceted(table, paint, _row_height(styles), title)


def effects(
    table: pd.DataFrame, outcome: Outcome | None = None, *, down: Columns = None, title: str = ""
) -> Chart:
    """What `glmms.marginal_effects` gives, or a study's table of several variables' effects."""
    before = list(table.columns[: table.columns.get_loc("baseline")])
    if "quantity" in table:
        levels, series = [row[row["quantity"]] for row in table.to_dict("records")], ["signal"]
        table = table.assign(signal=table["signal"].replace("", "both signals"))
    else:
        levels, series = list(table[before[-1]]), before[:-1]
    pairs = zip(levels, table["baseline"], strict=True)
    labels = [f"{level} − {base}" if level != "" else "" for level, base in pairs]
    about = outcome or Outcome("Marginal effect", "in the outcome's unit")
    table = table.assign(label=labels, measure=about.name)
    return differences(table, {about.name: about}, "label", series, down, title=title)


def bars(
    table: pd.DataFrame,
    rows: Columns,
    values: str | Sequence[str],
    across: Columns = None,
    *,
    label: str = "",
    scale: float = 1,
    title: str = "",
    shared: bool = True,
) -> Chart:
    """Bars of these columns, stacked, with the interval from `low` to `high` if there is one.

    The panels have one scale unless `shared` is false.
    """
    stacked = [values] if isinstance(values, str) else list(values)
    table = laid_out(table, row=rows, across=across, down=None, values=stacked)
    table = _on_one_scale(table, label) if shared else table

    def paint(axes: Axes, own: pd.DataFrame) -> None:
        left = np.zeros(len(own))
        for (name, style), hatch in zip(looks(stacked).items(), cycle(HATCHES)):
            widths = own[name].to_numpy(float) * scale
            fill = {"color": style["color"], "hatch": hatch, "ec": "white", "lw": 0}
            axes.barh(own["_place"], widths, 0.65, left, label=f" {name}", **fill)
            left += np.nan_to_num(widths)
        if "low" in own:
            axes.hlines(own["_place"], own["low"] * scale, own["high"] * scale, "0.15", lw=1.2)
        axes.set_xlabel(label)

    return faceted(table, paint, 0.24, title)


def boxes(
    table: pd.DataFrame, rows: Columns, values: str, across: Columns = None, *, label: str = ""
) -> Chart:
    """How a column is spread: its median, quartiles, and 5th and 95th percentiles."""
    table = laid_out(table, row=rows, across=across, down=None, values=values)

    def paint(axes: Axes, own: pd.DataFrame) -> None:
        if own[values].isna().all():
            explain_absence(axes, own)
            return
        shares = [0.05, 0.25, 0.5, 0.75, 0.95]
        at = own[values].astype(float).groupby(own["_place"]).quantile(shares).unstack()
        axes.hlines(at.index, at[0.05], at[0.95], PALETTE[0], lw=1)
        axes.hlines(at.index, at[0.25], at[0.75], PALETTE[0], lw=7)
        axes.plot(at[0.5], at.index, "o", ms=4, color="white", mec=PALETTE[0])
        axes.set_xlabel(label or values)

    return faceted(_on_one_scale(table, label), paint, 0.24)


def heatmap(
    table: pd.DataFrame, rows: Columns, columns: Columns, *, label: str = "", title: str = ""
) -> Chart:
    """Each `estimate` as a colour around zero, and in figures with its interval's half-width."""
    table = laid_out(table, row=rows, column=columns, across=None, down=None)
    names = list(table["_column"].unique())

    def paint(axes: Axes, own: pd.DataFrame) -> None:
        if own["estimate"].isna().all():
            explain_absence(axes, own)
            return
        grid = own.pivot(index="_place", columns="_column", values="estimate")
        grid = grid.reindex(index=range(own["_place"].max() + 1), columns=names)
        colours = LinearSegmentedColormap.from_list("", [PALETTE[3], "white", PALETTE[0]])
        limit = 1.3 * own["estimate"].abs().max() or 1  # so that the figures stay readable
        edges = [np.arange(count + 1) - 0.5 for count in reversed(grid.shape)]
        cells = axes.pcolormesh(*edges, grid, cmap=colours, vmin=-limit, vmax=limit, ec="w", lw=0.5)
        for cell in own.dropna(subset="estimate").to_dict("records"):
            text = f"{number(cell['estimate'], 1, True)}\n±{cell['high'] - cell['estimate']:.1f}"
            place = names.index(cell["_column"]), cell["_place"]
            axes.text(*place, text, ha="center", va="center", size=7)
        axes.set_xticks(range(len(names)), [wrap(name, 14) for name in names])
        axes.grid(visible=False)
        key: Any = axes.figure.colorbar(cells, ax=axes, label=label)
        key.solids.set(rasterized=False, edgecolor="face")

    return faceted(table, paint, 0.45, title)


def _on_one_scale(table: pd.DataFrame, label: str) -> pd.DataFrame:
    """Another chart with the same label shows the same quantity. One without a label may not."""
    return table.assign(_scale=label or str(uuid4()))


def _row_height(styles: Looks) -> float:
    return 0.14 + 0.08 * len(styles)


def _paint_dots(
    axes: Axes, own: pd.DataFrame, styles: Looks, scale: float, marks: str | None
) -> bool:
    """Whether there was anything to draw."""
    if own["estimate"].isna().all():
        explain_absence(axes, own)
        return False
    present = [name for name in styles if name in set(own["_series"])]
    gap = min(0.25, 0.75 / len(present))
    own = own.reindex(columns=list(dict.fromkeys([*own.columns, "low", "high"])))
    order = own["_series"].map(present.index)
    own = own.assign(_y=own["_place"] + gap * (order - (len(present) - 1) / 2))
    for name, same in own.groupby("_series", sort=False):
        style = styles[name]
        axes.hlines(same["_y"], same["low"] * scale, same["high"] * scale, style["color"], lw=1.3)
        # Matplotlib leaves a label out of the legend if it begins with an underscore.
        named = f" {name}" if name.startswith("_") else name or "all"
        axes.plot(same["estimate"] * scale, same["_y"], ls="", ms=4, label=named, **style)
    if marks and own[marks].notna().any():
        alike = own.groupby("_place")[marks].transform("nunique") == 1
        axes.plot(
            own[marks] * scale,
            own["_y"].mask(alike, own["_place"]),
            ls="",
            ms=5,
            label=marks,
            **_MARK,
        )
    return True
