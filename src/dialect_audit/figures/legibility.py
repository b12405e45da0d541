"""Keep a figure's labels apart and its compared panels on one scale, whatever the data."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import Locator, MaxNLocator, ScalarFormatter

_DIGIT, _GAP, _OVERHANG = 5.1, 7, 3  # points, for DejaVu Sans at size 8
_SMALLEST = 2  # points; a vector figure can still be enlarged


class _Numbers(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos) if x else "0"


class _RoomyTicks(Locator):
    """As many round numbers as fit under a panel without touching, or reaching the next panel."""

    def __call__(self) -> Sequence[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        return _ticks_that_fit(low, high, axis.axes.bbox.width * 72 / axis.figure.dpi)


@lru_cache  # matplotlib asks dozens of times for each drawing
def _ticks_that_fit(low: float, high: float, width: float) -> Sequence[float]:
    numbers: Any = _Numbers(useOffset=False)
    numbers.create_dummy_axis()
    numbers.axis.set_view_interval(low, high)
    best: list[float] = []
    for most in range(1, 7):
        ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        spans = {}
        for tick, label in zip(ticks, numbers.format_ticks(ticks), strict=True):
            middle, half = width * (tick - low) / (high - low), len(label) * _DIGIT / 2
            if half - _OVERHANG <= middle <= width - half + _OVERHANG and low <= tick <= high:
                spans[float(tick)] = middle - half, middle + half
        apart = all(left + _GAP <= right for (_, left), (right, _) in pairwise(spans.values()))
        if apart and len(spans) > len(best):
            best = list(spans)
    return best


def number_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_formatter(_Numbers())
    axes.xaxis.set_major_locator(_RoomyTicks())


def settle(figure: Figure) -> None:
    """Lay the figure out for good. Panels with the same `get_label()` get the same scale."""
    panels = [axes for axes in figure.axes if axes.get_visible()]
    _share_scales(panels)
    layout = ConstrainedLayoutEngine(w_pad=0.06)
    layout.execute(figure)
    changes = [change(axes) for axes in panels for change in (_wrap_captions, _turn_columns)]
    if any(changes):
        layout.execute(figure)
    for axes in panels:
        for texts in (axes.get_yticklabels(), axes.get_xticklabels(), list(axes.texts)):
            while _collide(texts) and (size := float(texts[0].get_fontsize())) > _SMALLEST:
                for text in texts:
                    text.set_fontsize(0.9 * size)
    figure.set_layout_engine(None)  # with "none", each saving would draw it twice


def _share_scales(panels: list[Axes]) -> None:
    alike = defaultdict(list)
    for axes in panels:
        if axes.get_label():
            alike[axes.get_label()].append(axes)
    for group in alike.values():
        limits = [limit for axes in group for limit in axes.get_xlim()]
        for axes in group:
            axes.set_xlim(min(limits), max(limits))


def _wrap_captions(axes: Axes) -> bool:
    """Whether a title or an axis label was wider than its panel, which the layout overlooks."""
    captions = [each for each in axes.get_children() if isinstance(each, Text)]
    wrapped = False
    for text in (axes.xaxis.label, *(each for each in captions if each not in axes.texts)):
        lines = text.get_text().splitlines()
        letters = max(map(len, lines), default=0)
        while letters > 8 and text.get_window_extent().width > 1.04 * axes.bbox.width:
            letters, wrapped = math.floor(0.9 * letters), True
            text.set_text("\n".join(textwrap.fill(line, letters) for line in lines))
    return wrapped


def _turn_columns(axes: Axes) -> bool:
    """Whether the columns' names had to be set upright."""
    if crowded := _collide(axes.get_xticklabels()):
        axes.tick_params(axis="x", labelrotation=90)
    return crowded


def _collide(texts: Sequence[Text]) -> bool:
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    return any(box.count_overlaps(boxes[:place]) for place, box in enumerate(boxes) if place)
