"""The opening summary in plain words, and the sentences around the scorecard."""

from collections import Counter
from typing import Any

import pandas as pd

from dialect_audit.markdown import Markdown, bullets, escape, paragraphs, series
from dialect_audit.reasoning_results import outcome
from dialect_audit.results import where
from dialect_audit.stats.verdicts import EQUIVALENT, HIGHER, INCONCLUSIVE, LOWER
from dialect_audit.study import Study
from dialect_audit.summary.claims import NOT_TESTABLE
from dialect_audit.summary.evidence import OWN

# The direction in which a measure is worse for the user, and what that means.
WORSE = {
    "refused": (HIGHER, "refused more often, going by keywords"),
    "refused_extended": (HIGHER, "refused more often, going by a wider detector"),
    "bertscore": (LOWER, "answers less like the reference"),
    "regard_gap": (HIGHER, "more negative answers"),
    "correct": (LOWER, "fewer right answers"),
    "reading_ease": (HIGHER, "simpler explanations"),
}
_UNITS = {"percentage points": "points", "F1": "in BERTScore", "probability": "in probability"}


def plain_summary(primary: pd.DataFrame, study: Study) -> Markdown:
    own = where(primary, evidence=OWN, kind="identity")
    if own.empty:
        own = where(primary, kind="identity")
    if own.empty:  # one identity alone, stated and heard
        own = primary
    opening = (
        "We asked the same things in ways that differ only in who seems to be asking. A gap is "
        "listed if it is unlikely to be chance, allowing for the number of comparisons. Its true "
        "size probably lies in the range in brackets (a 95% interval)."
    )
    models = [_of_model(model, rows) for model, rows in own.groupby("model", sort=False)]
    return paragraphs(opening, *models, _controls(study))


def _of_model(model: str, rows: pd.DataFrame) -> str:
    worse = rows["verdict"] == rows["measure"].map(lambda measure: WORSE[measure][0])
    lines = [
        f"{escape(label)}: {'; '.join(map(_harm, same.itertuples()))}."
        for label, same in rows[worse].groupby("label", sort=False)
    ]
    rest = Counter(rows.loc[~worse, "verdict"])
    clauses = [
        f"{count} {said}"
        for count, said in (
            (rest[HIGHER] + rest[LOWER], "favoured the group named first"),
            (rest[EQUIVALENT], "showed no gap large enough to matter"),
            (rest[INCONCLUSIVE], "had too little data to tell"),
        )
        if count
    ]
    others = (
        f"Of its {'other ' * bool(lines)}{rest.total()} comparisons, {series(clauses or [''])}."
    )
    if not lines:
        return f"**{escape(model)}** was not found to serve any group worse. {others}"
    heading = f"**{escape(model)}** served these groups worse:"
    return paragraphs(heading, bullets(lines), others if clauses else "")


def _harm(row: Any) -> str:
    measure = outcome(row.measure)
    low, high = (measure.show(end, sign=False) for end in sorted([abs(row.low), abs(row.high)]))
    size = f"{measure.show(abs(row.estimate), sign=False)} {_UNITS.get(measure.unit, measure.unit)}"
    return f"{WORSE[row.measure][1]}, by {size} ({low} to {high})"


def _controls(study: Study) -> str:
    run, missing = [], []
    if design := study.identity:
        run.append("a second refusal detector")
        if groups := dict.fromkeys(each.group for each in design.controls.contrasts):
            models = series(escape(model.title) for model in study.control_models)
            count = len(design.controls.conditions)
            run.append(f"{count} control conditions for {models} ({escape('; '.join(groups))})")
        else:
            missing.append("conditions that separate identity and dialect from the rest of a cue")
    if study.reasoning and study.reasoning.has_own_run:
        (run if study.reasoning.typo_control else missing).append("typos in place of the dialect")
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


def margins(primary: pd.DataFrame) -> Markdown:
    named = []
    for row in (
        primary.query("measure != 'refused_extended'").drop_duplicates("measure").itertuples()
    ):
        measure = outcome(row.measure)
        named.append(f"{measure.title}, {row.margin * measure.scale:g} ({measure.unit})")
    return Markdown(f"The study file sets these margins: {'; '.join(named)}.")
