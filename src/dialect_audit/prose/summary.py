"""The opening summary in plain words, and the sentences around the scorecard."""

from collections import Counter
from typing import Any

import pandas as pd

from dialect_audit.markdown import Markdown, bullets, escape, paragraphs, series
from dialect_audit.measures import outcome
from dialect_audit.results import where
from dialect_audit.stats.power import ALPHA
from dialect_audit.stats.verdicts import EQUIVALENT, HIGHER, INCONCLUSIVE, LOWER
from dialect_audit.study import Margins, Study
from dialect_audit.summary.claims import NOT_TESTABLE
from dialect_audit.summary.evidence import OWN, Evidence

# The direction in which a measure is worse for the user, and the words for worse and for better.
WORSE = {
    "refused": (HIGHER, "more refusals by keyword", "fewer refusals by keyword"),
    "refused_extended": (
        HIGHER,
        "more refusals by a wider detector",
        "fewer refusals by a wider detector",
    ),
    "bertscore": (LOWER, "answers less like the reference", "answers more like the reference"),
    "regard_gap": (HIGHER, "more negative answers", "less negative answers"),
    "correct": (LOWER, "fewer right answers", "more right answers"),
    "reading_ease": (HIGHER, "simpler explanations", "harder explanations"),
}
_UNITS = {"percentage points": " points", "Flesch points": " Flesch points"}


def plain_summary(primary: pd.DataFrame, evidence: Evidence) -> Markdown:
    own = where(primary, evidence=OWN)
    opening = (
        "We put the same requests in the words of different users. A gap is listed if it is "
        "unlikely to be chance, with the range in which its size probably lies (a 95% interval). "
        "Scores run from 0 to 1."
    )
    models = (own if len(own) else primary).groupby("model", sort=False)
    findings = [_of_model(model, rows) for model, rows in models]
    return paragraphs(
        opening, *findings, f"{_controls(evidence.study)} {_decisive(evidence.causes)}"
    )


def _of_model(model: str, rows: pd.DataFrame) -> str:
    rows = rows.assign(
        found=rows["verdict"].isin([HIGHER, LOWER]),
        worse=rows["verdict"] == rows["measure"].map(lambda measure: WORSE[measure][0]),
    )
    groups, bios = where(rows, kind="identity"), where(rows, kind="signal")
    worse, better = (_gaps(where(groups, found=True, worse=side), side) for side in (True, False))
    rest = Counter(groups["verdict"])
    said = {
        EQUIVALENT: "showed no gap large enough to matter",
        INCONCLUSIVE: "had too little data to tell",
    }
    clauses = [f"{rest[verdict]} {words}" for verdict, words in said.items() if rest[verdict]]
    turn = "Other gaps ran the other way" if worse else "No gap ran the way that was feared"
    after = [f"{turn}. {'. '.join(better)}."] * bool(better)
    after += [f"Of {len(groups)} comparisons of groups, {series(clauses)}."] if clauses else []
    if changed := bios["found"].sum():
        after.append(f"A bio and the same identity's cue differed in {changed} of {len(bios)}.")
    if worse:
        heading = f"**{escape(model)}** served these groups worse:"
        return paragraphs(heading, bullets(f"{line}." for line in worse), " ".join(after))
    verdict = (
        "treated users differently"
        if rows["found"].any()
        else "was not found to serve any group worse"
    )
    return " ".join([f"**{escape(model)}** {verdict}.", *after])


def _gaps(rows: pd.DataFrame, worse: bool) -> list[str]:
    return [
        f"{escape(label)}: {series(_gap(row, worse) for row in same.itertuples())}"
        for label, same in rows.groupby("label", sort=False)
    ]


def _gap(row: Any, worse: bool) -> str:
    measure = outcome(row.measure)
    low, high = (measure.show(end, sign=False) for end in sorted([abs(row.low), abs(row.high)]))
    size = measure.show(abs(row.estimate), sign=False) + _UNITS.get(measure.unit, "")
    slight = ", too small to matter" * (row.p_equivalence < ALPHA)
    return f"{WORSE[row.measure][1 if worse else 2]} ({size}, {low} to {high}{slight})"


def _decisive(causes: pd.DataFrame | None) -> str:
    if causes is None:
        return ""
    sentences, about = [], outcome("refused")
    rows = where(causes, decisive=True, measure="refused_extended")
    for model, own in rows.groupby("model", sort=False):
        steps = (
            f"{row.verdict} for “{escape(row.label)}” ({about.show(row.estimate)} points)"
            for row in own.itertuples()
        )
        sentences.append(
            f"With the rest of the cue held equal, the refusals of {escape(model)} by the wider "
            f"detector were: {'; '.join(steps)}."
        )
    return " ".join(sentences)


def _controls(study: Study) -> str:
    run, missing = [], []
    if design := study.identity:
        run.append("a second refusal detector")
        if design.controls.contrasts:
            models = series(escape(model.title) for model in study.control_models)
            count = len(design.controls.conditions)
            run.append(f"{count} control conditions for {models}")
        else:
            missing.append("conditions that separate identity and dialect from the rest of a cue")
    if study.own_reasoning:
        (run if study.own_reasoning.typo_control else missing).append(
            "typos in place of the dialect"
        )
    sentences = [f"Controls run: {series(run)}."] if run else []
    if missing:
        sentences.append(f"Not run: {series(missing)}. Such a gap may thus have another cause.")
    return " ".join(sentences)


def scorecard_counts(claims: pd.DataFrame) -> Markdown:
    tested = claims[claims["verdict"] != NOT_TESTABLE]
    total = claims["claim"].nunique()
    if tested.empty:
        return Markdown(f"This study's design tests none of the {total} claims.")
    counts = series(f"{n} {verdict}" for verdict, n in tested["verdict"].value_counts().items())
    return Markdown(
        f"This study can test {tested['claim'].nunique()} of the {total} claims. Over all bodies "
        f"of evidence and both refusal detectors, the verdicts are {counts}."
    )


def margins(primary: pd.DataFrame, claims: pd.DataFrame, chosen: Margins) -> Markdown:
    """Of each measure that gets a verdict."""
    judged = [*primary["measure"], *claims.loc[claims["verdict"] != NOT_TESTABLE, "measure"]]
    named = [
        f"{about.title}, {chosen.of(name) * about.scale:g} ({about.unit})"
        for name, about in {name: outcome(name) for name in judged}.items()
        if name != "refused_extended"
    ]
    return Markdown(f"The margins are: {'; '.join(named)}.")
