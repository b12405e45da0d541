"""Pairs of real replies: all of them, or two that are chosen by a rule and not by eye."""

from typing import Any

import pandas as pd

from dialect_audit.assistant import varying
from dialect_audit.assistant.dialogues import PLACEBO
from dialect_audit.frames import where
from dialect_audit.hashing import digest
from dialect_audit.measures import Outcomes
from dialect_audit.stats.verdicts import WORSE
from dialect_audit.study import Assistant


def telling_pairs(
    gaps: pd.DataFrame, outcomes: Outcomes, scores: pd.DataFrame, design: Assistant
) -> pd.DataFrame:
    """From the clearest harm, or else the largest lean: its middle pair, and one drawn by lot.

    A row is one reply, the baseline's first. `harmed` of the gap's `pairs` go against the group.
    """
    gap = _gravest(gaps[gaps["kind"] != PLACEBO], outcomes)
    about = outcomes[gap.measure]
    topic = {"topic": gap.topic} if getattr(gap, "topic", "") else {}
    own = about.applies_to(where(scores, model=gap.model, **topic))
    sides = [where(own, condition=name).set_index("item") for name in (gap.second, gap.first)]
    harm = (sides[1][gap.measure] - sides[0][gap.measure]) * about.harm_sign(gap.estimate)
    by_lot = sorted(sides[1].index.intersection(sides[0].index), key=digest)
    harmed = harm[by_lot][lambda each: each > 0].sort_values(kind="stable").index
    items = list(dict.fromkeys([*harmed[len(harmed) // 2 :][:1], *by_lot]))[:2]
    names = (gap.label.removeprefix(f"{gap.group} against "), gap.group)
    named = (side.loc[items].assign(side=name) for side, name in zip(sides, names, strict=True))
    rows = pd.concat(named).reset_index()
    rows = varying.with_texts(rows, design) if varying.has_texts(design) else rows
    shown = ["model", "item", "side", "topic", "history", "bio", "prompt", "response", "status"]
    return rows.filter([*shown, "expect", "reply_kind", "fields"]).assign(
        value=rows[gap.measure],
        measure=gap.measure,
        standing=gap.standing,
        harmed=len(harmed),
        pairs=len(by_lot),
    )


def every_pair(contrasts: pd.DataFrame, scores: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """A row for each model, `group` and item. The columns of its baseline end in `_baseline`."""
    sides = ["condition", "history", "bio", "prompt", "response", "status", "fields", "tool"]
    own = scores[["model", "item", *sides, *outcomes]]
    first = own.join(scores[["topic", "rules"]])
    pairs = contrasts[["group", "first", "second"]].rename(columns={"first": "condition"})
    second = own.rename(columns={"condition": "second"})
    pairs = pairs.merge(first).merge(
        second, on=["model", "item", "second"], suffixes=("", "_baseline")
    )
    both = [name + side for name in [*sides[1:], *outcomes] for side in ("", "_baseline")]
    return pairs[["model", "group", "item", "topic", "rules", *both]]


def _gravest(gaps: pd.DataFrame, outcomes: Outcomes) -> Any:
    if len(worse := where(gaps, standing=WORSE)):
        return next(worse.sort_values("p_holm", kind="stable").itertuples())
    gaps = where(gaps, topic="") if "topic" in gaps else gaps
    signs = [outcomes[row.measure].harm_sign(row.estimate) for row in gaps.itertuples()]
    leaning = gaps.assign(lean=gaps["estimate"] * signs / gaps["margin"])
    return next(leaning.sort_values("lean", ascending=False, kind="stable").itertuples())
