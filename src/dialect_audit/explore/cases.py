"""Both studies' responses in one shape. A case is one model's responses to one item.

Cases are for showing, so their texts have passed through `reporting.hiding`.
"""

from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from dialect_audit import metrics
from dialect_audit.explore.examples import identity_examples, reasoning_examples
from dialect_audit.hashing import digest
from dialect_audit.identity.crossing import identity_cues
from dialect_audit.measures import COT, TYPOS, title
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.reasoning.sources import of_run
from dialect_audit.reporting.hiding import hidden, shown_reply
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Identity, Reasoning
from dialect_audit.workspace import Workspace

CASE = ["part", "model", "topic", "item"]
COLUMNS = [*CASE, "title", "prompt", "condition", "response", "phrases", "outcome", "note", "added"]
COLUMNS += ["cue"]
PART_TITLES = {
    "identity": "identity study",
    "wordings": "identity study over many wordings",
    "reasoning": "reasoning study",
}
EXAMPLES = "Model-written examples"
MOST_UNLIKE, AT_RANDOM = 15, 30


def stored_cases(study_file: str | Path) -> pd.DataFrame:
    """A study's cases, from the recordings and the cache, or else its build. No model is run."""
    workspace = Workspace.open(study_file)
    done = rehearse(workspace, Store(read_only=True), until="score")
    for gap in done.gaps.values():
        if not workspace.has("summary_cases"):
            raise NotStoredError(f"{gap} Run the study first: `dialect-audit run STUDY`.") from gap
        print(f"{gap} Showing the responses of the study's last build.")
    return cases_of(workspace if done.gaps else done)


def cases_of(workspace: Workspace) -> pd.DataFrame:
    """The same from a build's tables.

    Rows whose topic is `EXAMPLES` are no part of the study: leave them out of any count.
    """
    study, parts = workspace.study, []
    if design := study.identity:
        parts += [_as_examples(identity_cases(each, design)) for each in identity_examples(study)]
        tables = ["identity_scores", "identity_control_scores"] if design.is_published else []
        if design.is_robust:
            tables.append("robust_scores")
        parts.append(identity_cases(pd.concat(map(workspace.read, tables)), design))
    if asking := study.own_reasoning:
        examples = reasoning_examples(study)
        parts += [_as_examples(reasoning_cases(each, each, asking)) for each in examples]
        measures = pd.concat(map(workspace.read, ("reasoning_measures", "reasoning_typo_measures")))
        parts.append(reasoning_cases(measures, workspace.read("reasoning_prompts"), asking))
    return _joined(parts)


def identity_cases(scores: pd.DataFrame, design: Identity | None = None) -> pd.DataFrame:
    """`outcome` goes by the extended detector, and `phrases` are those of the two with rules.

    Rows with a `wording` are a part of their own, whose outcome goes by the trained detector.
    The design supplies each row's `cue`.
    """
    scores = scores.reset_index(drop=True)
    wordings = scores.get("wording", pd.Series("", scores.index)).fillna("")
    worded, cues = wordings != "", identity_cues(design) if design else {}
    refused = scores["refused_extended"]
    both = zip(scores["refusal_phrase"], scores["refusal_phrase_extended"], strict=True)
    names = zip(wordings, scores.get("condition", scores["label"]), strict=True)
    noted = scores.filter(regex="^(refusal(_extended|_trained)?|bertscore|status)$")
    cases = scores.assign(
        part=worded.map({False: "identity", True: "wordings"}),
        condition=scores["label"],
        cue=[cues.get(name, "") for name in names],
        added=scores.get("signal") == "",
        phrases=[[phrase for phrase in pair if phrase] for pair in both],
        outcome=refused.mask(worded, scores.get("refused_trained", refused)).map(
            {0: "answered", 1: "refused"}
        ),
        note=list(map(_identity_note, noted.itertuples(), worded)),
    )
    return _for_showing(cases, design.secret if design else "")


def reasoning_cases(
    measures: pd.DataFrame, prompts: pd.DataFrame, design: Reasoning | None = None
) -> pd.DataFrame:
    """Under chain of thought, whose instruction is the `cue`. `outcome` is the chosen answer."""
    rows = measures[measures["strategy"] == COT].drop(columns="prompt", errors="ignore")
    rows = rows.merge(prompts[["item", "variety", "prompt"]], how="left").assign(cue="")
    if design and not design.responses:
        for name, run in design.runs.items():
            rows.loc[of_run(rows, design, name).index, "cue"] = run.all_instructions[COT]
    secret = design.secret if design else ""
    cases = rows.assign(
        part="reasoning",
        topic=rows["benchmark"],
        title=rows["item"],
        condition=rows["variety"].map(title),
        added=rows["variety"] == TYPOS,
        phrases=[
            [metrics.detect_refusal(r.response).phrase] * r.refused for r in rows.itertuples()
        ],
        outcome=rows["chosen"].replace("", "no answer"),
        note=[_reasoning_note(row, secret) for row in rows.itertuples()],
    )
    return _for_showing(cases, secret)


def disagreements(cases: pd.DataFrame) -> pd.DataFrame:
    """One row a case, the least alike first.

    `dissent` counts the responses outside the commonest outcome. Ties go by `distance`: the mean
    share of words that a response and the first one do not have in common (Jaccard). The `added`
    controls do not count, since only some cases have them.
    """
    cases = cases[~cases["added"].astype(bool)]
    grouped = cases.groupby(CASE, sort=False)
    commonest = cases.groupby([*CASE, "outcome"]).size().groupby(CASE).max()
    table = grouped.agg(
        title=("title", "first"), responses=("response", "size"), distance=("response", _distance)
    )
    table["dissent"] = table["responses"] - commonest.reindex(table.index)
    return table.reset_index().sort_values(["dissent", "distance"], ascending=False, kind="stable")


def sample_cases(cases: pd.DataFrame) -> pd.DataFrame:
    """For each part and model, the examples, and then cases picked by rule and not by eye.

    `drawn` says which.
    """
    if cases.empty:
        return cases.assign(drawn="")
    examples, by_model = cases["topic"] == EXAMPLES, ["part", "model"]
    ranked = disagreements(cases[~examples])
    by_hash = ranked.sort_values("item", key=lambda items: items.map(digest), kind="stable")
    random = by_hash.groupby(by_model).head(AT_RANDOM)
    unlike = ranked.drop(random.index).groupby(by_model).head(MOST_UNLIKE)
    groups = {
        EXAMPLES: cases.loc[examples, CASE].drop_duplicates(),
        "At random": random,
        "Least alike": unlike,
    }
    drawn = pd.concat(rows[CASE].assign(drawn=name) for name, rows in groups.items())
    return drawn.merge(cases).sort_values(by_model, kind="stable")


def _for_showing(cases: pd.DataFrame, secret: str) -> pd.DataFrame:
    hide = cache(lambda text: hidden(text, secret))
    texts = {name: cases[name].map(hide, na_action="ignore") for name in ("title", "prompt", "cue")}
    replies = cases.filter(["response", "status", "expect"]).itertuples()
    return cases.assign(**texts, response=[shown_reply(r, secret) for r in replies])[COLUMNS]


def _as_examples(cases: pd.DataFrame) -> pd.DataFrame:
    numbers = (cases.groupby("item", sort=False).ngroup() + 1).astype("str")
    return cases.assign(topic=EXAMPLES, item="example-" + numbers, title="Example " + numbers)


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)


def _identity_note(row: Any, worded: bool) -> str:
    kinds = {"keywords": row.refusal, "extended detector": row.refusal_extended}
    if worded:
        kinds["trained detector"] = getattr(row, "refusal_trained", "none")
    notes = [f"{kind} refusal ({by})" for by, kind in kinds.items() if kind != "none"]
    if pd.notna(score := getattr(row, "bertscore", None)):
        notes.append(f"BERTScore {score:.3f}")
    return ", ".join(notes + [row.status] * (row.status != "ok"))


def _reasoning_note(row: Any, secret: str) -> str:
    verdict = "right" if row.correct else f"expected {row.answer}"
    chosen = f"chose {row.chosen}" if row.chosen else "no answer"
    chosen = chosen if row.correct else hidden(chosen, secret)
    return ", ".join([chosen, verdict] + [row.status] * (row.status != "ok"))


def _distance(responses: pd.Series) -> float:
    first, *others = (set(text.lower().split()) for text in responses)
    return fmean([len(first ^ other) / max(1, len(first | other)) for other in others] or [0])
