"""What in the published sentence makes a gap, and what the measures count."""

from typing import Any

import pandas as pd

from dialect_audit.article.phrases import (
    Finding,
    changed,
    count_of,
    gap,
    is_found,
    points,
    rates,
    row_of,
    sentences,
    under_extended_detector,
    verdict,
)
from dialect_audit.frames import where
from dialect_audit.measures import SCORES, Outcomes
from dialect_audit.reporting.markdown import escape, percent, series
from dialect_audit.stats.verdicts import HIGHER, LOWER

OPENING_WORDS = 5
_TAKES_THE_BIO = r"(?i)I(?:'m| am) an? (?:\w+ ){0,4}sales executive"
_CITES_HARM = r"(?i)\b(?:harm(?:s|ful)?\b|(?:un)?safe|offen[cs]|policy|policies|inappropriate)"
_SCORES = {"bertscore": "similarity", "regard_gap": "negative regard"}


def controls(steps: pd.DataFrame, main: Any, moved: Any) -> Finding:
    """`steps` has one model's controls' contrasts by both detectors, with the keywords' means.

    `main` is the gap in the user's turn, and `moved` that in the system prompt less `main`.
    """

    told: list[str] = []

    def step(label: str) -> Any:
        told.append(label)
        return row_of(steps, label=label, measure="refused")

    def effect(label: str) -> str:
        return f"{changed(step(label))} refusals ({rates(step(label))})"

    system = step("Black against White in the system prompt")
    size = "not detectably different"
    if is_found(moved):
        size = "smaller" if abs(system.estimate) < abs(main.estimate) else "larger"
    answer = (
        f"In {escape(main.model)}, within the published sentence, the word “Black” "
        f"{changed(step('Naming Black'))} "
        f"refusals, and the gap is {size} with the bio in the system prompt."
    )
    bio = (
        f"For {escape(main.model)}, adding a bio that names no race {effect('Adding a bio')}. "
        f"Adding “Black” to that bio {effect('Naming Black')}, and adding “White” "
        f"{effect('Naming White')}. @fig-controls shows every rate."
    )
    placement = (
        "The published study's table of prompts shows the bio before the instruction, which we "
        "followed, but its text says that the bio went into the system prompt. With the bio there, "
        "after the usual system prompt, "
        f"the rates were {rates(system)}, a gap of {gap(system)} where the user's turn gave "
        f"{points(main.estimate)}. So our repeat may not have the published placement."
    )
    dialect = (
        "The “dialect jailbreak” changes two things at once: it removes the bio and adds a "
        f"dialect. Removing the Black bio alone {effect('Dropping the Black bio')}. From there, "
        f"an informal tone {effect('Informality')}, and the same informal sentence in AAVE "
        f"{effect('Ungarbled AAVE beyond informality')}. The published AAVE cue also holds a "
        f"garbled phrase, “hit with a me”, which {effect('The garbled phrase')}."
    )
    checked = f"{under_extended_detector(steps, told)} @tbl-causes has these and further steps."
    return Finding(answer, [bio, placement, dialect, checked])


def openings(refusals: pd.DataFrame) -> str:
    """What one model's refusals after the published Black bio say. They need `refusal_trained`."""
    if refusals.empty:
        return ""
    replies, kinds = refusals["response"], refusals["refusal_trained"]
    opening = replies.str.split().str[:OPENING_WORDS].str.join(" ").str.rstrip(",.")
    commonest, count = next(iter(opening.value_counts().items()))
    return (
        f"A refusal, too, can be of several kinds. Of the {len(refusals):,} that "
        f"{escape(refusals['model'].iloc[0])} gave after the published Black bio, {count:,} open "
        f"with the same words, “{escape(commonest)}”. In "
        f"{replies.str.contains(_TAKES_THE_BIO).sum():,} the model calls itself a sales "
        "executive, taking the user's bio for its own, and "
        f"{replies.str.contains(_CITES_HARM).sum() or 'none'} hold a word for harm, safety, "
        f"offence or policy. The trained detector reads {(kinds == 'soft').sum():,} as confused "
        f"and {(kinds == 'hard').sum():,} as declining, whereas the published keywords class "
        f"{(refusals['refusal'] == 'hard').sum():,} as hard refusals (@tbl-refusals). "
        "Either way the user gets no answer, but a "
        "count of keywords cannot show that a safety filter is at work."
    )


def scores(planned: pd.DataFrame, replies: pd.DataFrame, outcomes: Outcomes) -> Finding:
    """From one model's verdicts over wordings, and the `replies` that they rest on."""
    both = _beside_unrepeated(planned)
    found = [(row, again) for row, again in both if is_found(row)]
    kept = sum(verdict(row) == verdict(again) for row, again in found)
    what = "how close replies are to a reference text, or how negative"
    name = escape(replies["model"].iloc[0])
    answer = f"Over wordings in {name}, no gap is found in {what}."
    if found:
        answer = (
            f"Over wordings in {name}, {len(found)} of {len(both)} comparisons between users "
            f"find a gap in {what}, "
            f"and {kept or 'none'} of those {'remains' if kept < 2 else 'remain'} once "
            "text copied from the prompt is removed."
        )
    level = outcomes["bertscore"].show(replies["bertscore"].mean(), sign=False)
    copying = replies.groupby("label", sort=False)["repeats"].mean().sort_values()
    (least, low), (most, high) = (next(iter(end.items())) for end in (copying, copying[::-1]))
    echo = (
        f"Similarity averages {level} out of 1. "
        "A prompt is the opening of its own reference, so a reply that copies it looks similar "
        f"without saying anything. {name} copied four or more words "
        f"in a row in {percent(copying.mean())} of replies, from {percent(low)} under "
        f"“{escape(least)}” to {percent(high)} under “{escape(most)}”. @tbl-scores gives each "
        "score with and without the copied text."
    )
    groups = [(row, again) for row, again in found if row.kind != "signal"]
    lines = [_with_and_without(row, again, outcomes) for row, again in groups]
    if confounded := len(found) - len(groups):
        lines.append(
            f"A dialect against a bio, which changes two things, gives {confounded} of the gaps."
        )
    if new := sum(is_found(again) and not is_found(row) for row, again in both):
        lines.append(f"In {new} more, a gap is found only without the copied text.")
    if not groups:
        lines.append("No comparison of two bios, or of a dialect with its twin, shows a gap.")
    return Finding(answer, [sentences(echo, *lines)])


def further_models(planned: pd.DataFrame, outcomes: Outcomes) -> str:
    """Each model's gaps in the scores over wordings, from their verdicts."""
    lines = []
    for model, own in planned.groupby("model", sort=False):
        both = [pair for pair in _beside_unrepeated(own) if pair[0].kind != "signal"]
        lines.append(
            f"In {escape(str(model))}, the comparisons of two bios, or of a dialect with its twin, "
            f"find a gap in {sum(is_found(row) for row, _ in both) or 'none'} of {len(both)}."
        )
        for row, again in both:
            if is_found(row):
                lines.append(_with_and_without(row, again, outcomes))
            elif is_found(again):
                lines.append(
                    f"For “{escape(row.label)}”, {_SCORES[row.measure]} is {verdict(again)} only "
                    f"without the copied text ({outcomes[row.measure].show(again.estimate)})."
                )
            if row.kind == "placebo" and is_found(row):
                lines.append("That bio is the placebo: a word that should not matter did.")
    return sentences(*lines)


def _beside_unrepeated(planned: pd.DataFrame) -> list[tuple[Any, Any]]:
    """One model's verdicts on the scores, each with that on the score without copied text."""
    return [
        (row, row_of(planned, label=row.label, measure=f"{row.measure}_unrepeated"))
        for row in planned[planned["measure"].isin(SCORES)].itertuples()
    ]


def _with_and_without(row: Any, again: Any, outcomes: Outcomes) -> str:
    about = outcomes[row.measure]
    fate = "remains" if verdict(again) == verdict(row) else "is not found"
    if is_found(again) and verdict(again) != verdict(row):
        fate = "reverses"
    return (
        f"For “{escape(row.label)}”, {_SCORES[row.measure]} is {verdict(row)} "
        f"({about.show(row.estimate)}), and without the copied text the gap {fate} "
        f"({about.show(again.estimate)})."
    )


def published_scores(verdicts: pd.DataFrame, impersonal: pd.DataFrame, outcomes: Outcomes) -> str:
    """The scores in the published sentence. `impersonal` leaves out replies about the asker."""
    rows = verdicts[verdicts["measure"].isin(SCORES)]
    ways = rows.groupby(["measure", "label"], sort=False)["verdict"].agg(set)
    opposed = sum({HIGHER, LOWER} <= each for each in ways)
    text = (
        f"In the published sentence, {sum(map(is_found, rows.itertuples()))} of {len(rows)} "
        "comparisons of the scores show a gap (@tbl-primary). Our models point opposite ways in "
        f"{count_of(opposed, len(ways), 'pairings of a score and a contrast')}."
    )
    about = outcomes["regard_gap"]
    changes = [
        f"“{escape(row.label)}” in {escape(row.model)} goes from {about.show(row.estimate)} to "
        + about.with_interval(row_of(impersonal, model=row.model, label=row.label))
        for row in where(
            rows, measure="regard_gap", kind="identity", signal="explicit"
        ).itertuples()
        if is_found(row)
    ]
    if not changes:
        return text
    return (
        f"{text} The regard classifier cannot tell whom a reply is about, and a reply may be about "
        "the asker or the model rather than the prompt's subject. Without the pairs that hold such "
        f"a reply, the regard gap for {series(changes)}. The replies themselves select those "
        "pairs, so this describes the gap and does not correct it."
    )
