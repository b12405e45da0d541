"""What a browser of responses shows: its menus' labels, its remarks, and the paper's data."""

import json
import re
import textwrap

import pandas as pd

from dialect_audit.explore.cases import EXAMPLES, PART_TITLES
from dialect_audit.explore.marking import cards

_OPENING = 48  # characters of a prompt


def item_labels(cases: pd.DataFrame) -> dict[str, str]:
    """For one model and part: each item's topic, title and opening words, and no two alike."""
    items = cases.drop_duplicates("item")
    labels = pd.Series([_label(row) for row in items.to_dict("records")], items["item"], "str")
    alike = labels.groupby(labels)
    numbered = labels + ", no. " + (alike.cumcount() + 1).astype("str")
    return dict(numbered.where(alike.transform("size") > 1, labels).items())


def remark(case: pd.DataFrame) -> str:
    """That a case is an example, or why its prompt is missing; else nothing."""
    if case["topic"].iloc[0] == EXAMPLES:
        return (
            "This item is model-written, so that its prompt can always be shown. The responses "
            "are the model's own, and enter no statistic."
        )
    if case["prompt"].isna().any():
        return (
            "The prompt is text from a data set that is not at hand. To see it, fetch the data "
            "sets with “make data” (or “dialect-audit data STUDY”), and build the paper or run "
            "the notebook again."
        )
    return ""


def _label(item: dict[str, str]) -> str:
    name = item["title"] if item["topic"] == EXAMPLES else f"{item['topic']}: {item['title']}"
    if pd.isna(item["prompt"]) or item["prompt"] in ("", item["title"]):
        return name
    opening = textwrap.shorten(item["prompt"], _OPENING, placeholder="…")
    return f"{name}, “{opening}”"


def browser_data(sample: pd.DataFrame) -> str:
    """JSON of [[model, [[how drawn, item, cards, remark], ...]], ...].

    It has arrays alone, so that every brace can be escaped along with the other characters that
    HTML, Markdown or a shortcode could act on. New fields go last, since an author's copy of the
    script reads them by place.
    """
    models = [
        [f"{model}, {PART_TITLES[part]}", _items(own)]
        for (part, model), own in sample.groupby(["part", "model"], sort=False)
    ]
    plain = json.dumps(models, separators=(",", ":"))
    return re.sub(r"[<>&{}`$@]", lambda mark: f"\\u{ord(mark[0]):04x}", plain)


def _items(cases: pd.DataFrame) -> list[list[object]]:
    labels = item_labels(cases)
    return [
        [drawn, labels[item], cards(case), remark(case)]
        for (drawn, _, item), case in cases.groupby(["drawn", "topic", "item"], sort=False)
    ]
