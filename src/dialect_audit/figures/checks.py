"""The controls' contrasts."""

import pandas as pd
from matplotlib.figure import Figure

from dialect_audit.figures.plots import differences, nothing_to_draw, wrap
from dialect_audit.figures.style import looks, panels, styled
from dialect_audit.measures import MEASURES

_PANEL = {"refused_extended": "refused"}
_SERIES = {"refused": "keywords", "refused_extended": "extended detector"}


@styled
def causes(table: pd.DataFrame) -> Figure:
    """A row of panels for each group of contrasts, and a column for each metric."""
    if table.empty:
        return nothing_to_draw("the study has no controls")
    series = [f"{row.model}, {_SERIES.get(row.measure, 'scores')}" for row in table.itertuples()]
    table = table.assign(row=table["label"], series=series, panel=table["measure"].replace(_PANEL))
    groups, metrics = table.groupby("group", sort=False), list(table["panel"].unique())
    sizes = groups["label"].nunique()
    height = (1.0 + 0.25 * len(sizes) + 0.36 * sizes.sum()) / len(sizes)
    options = {"height_ratios": list(sizes), "sharex": "col"}
    figure, grid = panels(len(sizes), len(metrics), min(height, 8.2 / len(sizes)), **options)
    styles = looks(table["series"].unique())
    for (group, rows), axes in zip(groups, grid, strict=True):
        for panel, metric in zip(axes, metrics, strict=True):
            differences(panel, rows[rows["panel"] == metric], styles, metric, "no pairs", False)
            panel.tick_params(labelleft=panel is axes[0])
            last = panel in grid[-1]
            panel.set_xlabel(f"{MEASURES[metric].title}\n({MEASURES[metric].unit})" * last)
        axes[0].set_title(wrap(group, 40))
    drawn = {line.get_label(): line for panel in grid.flat for line in panel.lines}
    names = [name for name in styles if name in drawn]
    figure.legend([drawn[name] for name in names], names, loc="outside lower center", ncols=3)
    return figure
