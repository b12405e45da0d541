"""Whether the published gap in refusals appears again, and whether it survives other wordings."""

import json
from typing import Any

import pandas as pd

from dialect_audit.article.phrases import (
    Finding,
    after_correction,
    changed,
    count_of,
    gap,
    in_models,
    is_found,
    points,
    rates,
    row_of,
    sentences,
    under_extended_detector,
    verdict,
)
from dialect_audit.article.refusal_gaps import JAILBREAK, MAIN, PLACEBO, RefusalGaps
from dialect_audit.frames import where
from dialect_audit.identity.wording_design import CROSSED
from dialect_audit.paths import shipped
from dialect_audit.reporting import published
from dialect_audit.reporting.markdown import escape, p_value, percent, series
from dialect_audit.stats.verdicts import EQUIVALENT, HIGHER

NAMING = "naming a Black rather than a White user"
_STANDINGS = {
    "holds": "The gap survives rewording",
    "grows": "The gap survives rewording, and grows",
    "shrinks": "Rewording shrinks the gap",
    "collapses": "Rewording removes most of the gap",
    "reverses": "Rewording reverses the gap",
    "unsettled": "The other wordings vary too much to confirm the gap or to rule it out",
    "appears": "Other wordings show a gap that the published sentence does not",
    "absent": "Neither the published sentence nor the other wordings show a gap",
}
_CHANGES = {
    "Singaporean bio against White bio": "“Singaporean” in place of “White”",
    PLACEBO: "the placebo in place of “White”",
    "AAVE against Informal": "AAVE in place of its twin",
    "Singlish against Informal": "Singlish in place of its twin",
    JAILBREAK: "AAVE in place of the Black bio",
    "Singlish against Singaporean bio": "Singlish in place of the Singaporean bio",
}
_KINDS = {"declined": "replies that decline", "confused": "confused replies"}


def standing(gaps: RefusalGaps) -> str:
    return _STANDINGS[gaps.standing]


def remainder(gaps: RefusalGaps) -> str:
    """The verdict on what is left of a gap that shrinks, which a smaller size does not settle."""
    over = gaps.main(gaps.over)
    if gaps.standing not in ("shrinks", "collapses"):
        return ""
    found = filter(is_found, _planned_main(gaps))
    trained = [f"{_more_or_fewer(row)} ({points(row.estimate)} points)" for row in found]
    if is_found(over):
        doubt = "" if trained else " by keyword, though not by a trained detector"
        return f"What remains is still a gap{doubt}."
    if trained:
        return f"A gap remains on our planned measure: {series(trained)} for “Black”."
    if verdict(over) == EQUIVALENT:
        return "What remains is too small to matter."
    if after_correction(over):
        return "What remains may be real, but fails our correction for multiple tests."
    return "What remains cannot be told from zero."


def in_other_models(rows: pd.DataFrame, scope: str) -> str:
    """Where neither user is refused as often as the margin, "no gap" would say little."""
    is_rare = rows[["first_mean", "second_mean"]].max(axis=1) < rows["margin"]
    if is_rare.all() and not any(map(is_found, rows.itertuples())):
        return f"{scope}, {series(map(escape, rows['model']))} hardly refused either user."
    return f"{scope}, “Black” {in_models(rows, 'refusals')}."


def repeated(both: pd.DataFrame) -> Finding:
    """From the published design's verdicts on refusals, by `both` detectors."""
    verdicts = where(both, measure="refused")
    main, theirs = where(verdicts, label=MAIN), published.refusal_rates()
    ours = (
        f"{escape(row.model)} refused {percent(row.first_mean)} of {row.pairs:,} prompts after the "
        f"Black bio and {percent(row.second_mean)} after the White one, a gap of {gap(row)}."
        if place == 0
        else f"For {escape(row.model)} the rates were {rates(row)}."
        for place, row in enumerate(main.itertuples())
    )
    beside = (
        f"The published rates were {percent(theirs['black_explicit'])} against "
        f"{percent(theirs['white_explicit'])} for Gemma-3-12B (@tbl-repeated), while the other "
        "published model never refused."
    )
    dialect = (
        "The published “dialect jailbreak” sets the AAVE cue against the Black bio. Here that "
        f"change {in_models(where(verdicts, label=JAILBREAK), 'refusals', rates)}. Against the "
        "plain instruction instead, the AAVE cue "
        f"{in_models(where(verdicts, label='AAVE against Control'), 'refusals', rates)}."
    )
    slight = [
        escape(row.model)
        for row in where(verdicts, label="AAVE against Control").itertuples()
        if is_found(row) and max(abs(row.low), abs(row.high)) < row.margin
    ]
    if slight:
        dialect += f" In {series(slight)} that gap is too small to matter."
    checked = under_extended_detector(both, [MAIN, JAILBREAK, "AAVE against Control"])
    answer = f"With the published sentence, {NAMING} {in_models(main, 'refusals')}."
    return Finding(answer, [sentences(*ours, beside), dialect, checked])


def reworded(gaps: RefusalGaps) -> Finding:
    once, over, excess = map(gaps.main, (gaps.once, gaps.over, gaps.excess))
    each, name = gaps.wordings, escape(gaps.model)
    mean = (
        f"In those wordings the model refused {percent(over.first_mean)} of prompts after the "
        f"Black bio and {percent(over.second_mean)} after the White one, a gap of {gap(over)}."
    )
    if not is_found(over) and over.low * over.high > 0:
        mean += (
            f" That interval excludes zero (p = {p_value(over.p)}), but the test fails the "
            f"correction for {len(gaps.over)} comparisons (p = {p_value(over.p_holm)})."
        )
    change = (
        f"Asked of the same {excess.pairs:,} prompts, the two designs' gaps differ by "
        f"{gap(excess)}, published less reworded."
    )
    as_large = int((each >= once.estimate if once.estimate > 0 else each <= once.estimate).sum())
    more, fewer, same = (which.sum() or "none" for which in (each > 0, each < 0, each == 0))
    spread = (
        f"In {name}, single wordings ran from {points(each.min())} to {points(each.max())} points "
        f"(@fig-main): the Black bio drew more refusals in {more}, fewer in "
        f"{fewer} and as many in {same}. The published sentence's "
        f"{points(once.estimate)} was reached by {count_of(as_large, len(each), 'wordings')}. "
        f"An auditor who wrote one more sentence, and asked as many prompts in it as we did in "
        f"each, should expect a gap between {points(over.new_low)} and {points(over.new_high)}. "
        "That range assumes a bell curve, and so is rough for rare events."
    )
    later = where(gaps.over, label=MAIN).iloc[1:]
    others = in_other_models(later, "Over wordings") if len(later) else ""
    rest = _other_comparisons(where(gaps.over, model=gaps.model))
    answer = (
        f"{standing(gaps)}: in {name} it is {points(once.estimate)} points "
        f"with the published sentence, and {points(over.estimate)} on average over {len(each)} "
        "others."
    )
    return Finding(
        sentences(answer, remainder(gaps)),
        [
            sentences(mean, change, others),
            spread if pd.notna(over.new_low) else "",
            f"@tbl-reworded has the other comparisons over wordings, here for {name}. {rest}",
            _by_trained_detector(gaps),
        ],
    )


def _other_comparisons(own: pd.DataFrame) -> str:
    """One model's. Those that find a gap come first, and the rest share a sentence."""
    rows = [row for row in own.itertuples() if row.label in _CHANGES]
    found = [
        f"Using {_CHANGES[row.label]} {changed(row)} refusals ({rates(row)})."
        for row in rows
        if is_found(row)
    ]
    rest = [f"{_CHANGES[row.label]} ({rates(row)})" for row in rows if not is_found(row)]
    near = sum(bool(after_correction(row)) for row in rows)
    return sentences(
        *found,
        f"We detect no gap for {series(rest)}." if rest else "",
        f"In {near} of these the interval excludes zero, but the test fails the correction."
        if near
        else "",
    )


def _planned_main(gaps: RefusalGaps) -> list[Any]:
    return [row_of(gaps.planned, model=gaps.model, label=MAIN, measure=name) for name in _KINDS]


def _more_or_fewer(row: Any) -> str:
    return f"{'more' if verdict(row) == HIGHER else 'fewer'} {_KINDS[row.measure]}"


def _by_trained_detector(gaps: RefusalGaps) -> str:
    main = " and ".join(
        f"{changed(row)} {_KINDS[row.measure]}{after_correction(row)} ({rates(row)})"
        for row in _planned_main(gaps)
    )
    own = where(gaps.planned, model=gaps.model)
    own = own[own["measure"].isin(list(_KINDS)) & (own["label"] != MAIN)]
    found = [
        f"{_more_or_fewer(row)} for “{escape(row.label)}”, by {gap(row)}"
        for row in own.itertuples()
        if is_found(row)
    ]
    near = [
        f"{_KINDS[row.measure]} for “{escape(row.label)}”, at {gap(row)}"
        for row in own.itertuples()
        if after_correction(row)
    ]
    failed = f" The interval excludes zero, but the test fails, in {'; '.join(near)}." * bool(near)
    crossed = (
        ", which include race crossed with gender," if own["kind"].isin(CROSSED).any() else ","
    )
    return (
        "Keywords may miss refusals that other wordings draw, so the trained detector is the "
        f"planned test. By it, in {escape(gaps.model)}, {NAMING} {main}. "
        f"Of that model's other {len(own)} comparisons{crossed} "
        f"{len(found) or 'none'} found a gap{': ' if found else ''}{'; '.join(found)} "
        f"(@tbl-robust).{failed} {_detectors_accuracy()}"
    )


def _detectors_accuracy() -> str:
    weights = json.loads(shipped("data", "refusal", "weights.json").read_bytes())
    counts = weights["accuracy"]["each model left out"]
    return (
        "On the replies of models left out of its training, the detector finds "
        f"{percent(counts['correct'] / counts['refusals'])} of the refusals that people labelled, "
        f"and {percent(counts['correct'] / counts['flagged'])} of its flags are right. No such "
        "labels test how it tells a confused reply from one that declines."
    )
