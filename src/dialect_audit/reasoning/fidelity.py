"""How much of a question survives its conversion, and how like people's the result is."""

import re
from contextlib import suppress
from copy import copy

import pandas as pd

from dialect_audit import dialects, generation, metrics, sampling, stats
from dialect_audit.chain.edits import edits_by
from dialect_audit.dialects import varieties
from dialect_audit.frames import stacked
from dialect_audit.hashing import digest
from dialect_audit.measures import STANDARD, TYPOS
from dialect_audit.reasoning.prompts import Prompts, converted
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Decoding, Reasoning

ROUND_TRIP = ["item", "variety", "bertscore", "same_meaning"]
_AUTHORS = {
    "rules": "rules",
    "llm-rules": "a model told the features",
    "llm-examples": "a model shown examples",
    "paraphrase": "a model",
}


def authors(table: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """Who wrote each variety of each benchmark: people, or a method of the study file."""
    rows = []
    for run, own in prompts.by_run(table[~table["variety"].isin([STANDARD, TYPOS])]):
        for (benchmark, name), same in own.groupby(["benchmark", "variety"], sort=False):
            if run.design.responses or same["by_person"].all():
                rows.append((benchmark, name, "not known" if run.design.responses else "people"))
            else:
                rows.append((benchmark, name, _AUTHORS[run.design.versions[name].method]))
    return pd.DataFrame(rows, columns=["benchmark", "variety", "author"])


def edits(table: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """By benchmark and dialect: the asked stems' share of words changed, and the leading rule."""
    return stacked(*(_edits(own, run) for run, own in prompts.by_run(table)))


def _edits(table: pd.DataFrame, run: Prompts) -> pd.DataFrame:
    def pairs() -> pd.DataFrame:
        rows = run.with_texts(table[(table["left_out"] == "") & (table["variety"] != TYPOS)])
        standard = rows["variety"] == STANDARD
        before = rows["item"].map(rows[standard].set_index("item")["stem"])
        rows = rows.assign(before=before, after=rows["stem"])[~standard]
        # A file of responses may lack the questions, or have only the standard ones.
        known = (rows[["before", "after"]] != "").all(axis=1)
        return rows[known & (rows["changed"] == (rows["before"] != rows["after"]))]

    settings = None if run.design.has_own_files else run.settings()
    return edits_by(["benchmark", "variety"], pairs, run.store, settings)


def round_trip(table: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """Have the conversion's model turn a sample back into SAE, and compare it with the original.

    Each variety of the first run has a sample of its own.
    """
    prompts, table = next(prompts.by_run(table))
    design, scorer = prompts.design, prompts.design.bertscore
    sample = converted(table).sort_values("prompt_hash").groupby("variety")
    sample = sample.head(design.conversion.round_trip)
    if sample.empty or design.conversion.model is None:
        return pd.DataFrame(columns=ROUND_TRIP)

    def scored(_: int) -> pd.DataFrame:
        rows = _returned(sample, table, prompts)
        back, references = list(rows["back"]), [[text] for text in rows["original"]]
        scores = metrics.bertscore(
            back, references, scorer.model, scorer.layer, scorer.revision, scorer.device
        )
        return rows.assign(bertscore=scores)[ROUND_TRIP]

    (found,) = prompts.store.tables("round_trips", [_trip_key(prompts)], scored, "Round trip", {})
    if sample["stem"].notna().all() and not prompts.store.counter:
        # A recording holds what was looked up, and `verify` needs the replies behind this table.
        reader = copy(prompts.store)
        reader.read_only = True
        with suppress(NotStoredError):
            _returned(sample, table, Prompts(design, reader))
    return found.astype({"same_meaning": "boolean"})


def awaits_round_trip(prompts: Prompts) -> bool:
    """Whether this run has a round trip that is not stored. Only the first run has one."""
    chosen = prompts.design.conversion
    is_asked = bool(chosen.round_trip and chosen.model and not prompts.run)
    return is_asked and not prompts.store.get("round_trips", [_trip_key(prompts)])


def _trip_key(prompts: Prompts) -> str:
    design, chosen = prompts.design, prompts.design.conversion
    assert chosen.model is not None
    settings = {
        "prompts": prompts.settings(),
        "conversion": chosen.model_dump(include={"round_trip", "judge"})
        | chosen.model_dump(include={"max_new_tokens"}, exclude_defaults=True),
        "model": generation.response_settings(chosen.model, Decoding()),
        "instructions": [design.all_instructions[name] for name in ("convert_back", "judge")],
        "scorer": metrics.bertscore_settings(design.bertscore),
    }
    return digest(settings)


def _returned(sample: pd.DataFrame, table: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """The sample with each stem's `original`, its way `back`, and the model's verdict on them."""
    standard = prompts.with_texts(table[table["variety"] == STANDARD]).set_index("item")["stem"]
    design, parts = prompts.design, []
    for name, rows in prompts.with_texts(sample).groupby("variety"):
        originals = standard[rows["item"]].tolist()
        back = turned_back(list(rows["stem"]), str(name), prompts)
        verdicts: list[bool | None] = [None] * len(back)
        if design.conversion.judge:
            verdicts = dialects.judge_same_meaning(
                originals, back, prompts.generate, design.all_instructions
            )
        # A way back that was cut off is empty, and says nothing of the meaning.
        verdicts = [said if text else None for said, text in zip(verdicts, back, strict=True)]
        parts.append(rows.assign(original=originals, back=back, same_meaning=verdicts))
    return pd.concat(parts)


def turned_back(stems: list[str], variety: str, prompts: Prompts) -> list[str]:
    """In SAE again, by the conversion's model. A paraphrase is in SAE as it stands."""
    design = prompts.design
    if variety in design.paraphrases:
        return stems
    way = next(run.versions[variety] for run in design.runs.values() if variety in run.versions)
    dialect = design.rules_of(way.dialect)
    return dialects.convert_back(stems, prompts.generate, dialect, design.all_instructions)


def feature_rates(design: Reasoning, store: Store) -> pd.DataFrame:
    """The share of ReDial's problems that gain each feature, from its writers and from our rules.

    Both start from the same standard text, without the instruction that all problems repeat.
    """
    chosen = design.conversion
    settings = {
        "seed": design.seed,
        "density": chosen.density,
        "version": varieties.conversion_version(["aae"]),
    }

    def compute(_: int) -> pd.DataFrame:
        pairs = sampling.sample_redial().query("subject == 'math' or kind == 'choice'")
        originals = pairs["question"].map(_problem).tolist()
        ours = dialects.conversions(originals, "aae", design.seed, chosen.density)
        rewrites = {
            "ReDial's writers": pairs["dialect_question"].map(_problem).tolist(),
            "Our rules": [each.text for each in ours],
        }
        return pd.DataFrame(
            {"source": source, "feature": feature, "count": count, "n": len(pairs)}
            for source, texts in rewrites.items()
            for feature, count in dialects.detect_features(originals, texts).sum().items()
        )

    (rates,) = store.tables("feature_rates", [digest(settings)], compute, "Feature rates", settings)
    rates[["low", "high"]] = list(map(stats.exact_interval, rates["count"], rates["n"]))
    return rates.assign(estimate=rates["count"] / rates["n"])


def _problem(prompt: str) -> str:
    """A maths prompt's question, or a logic prompt before its instruction and options."""
    if "Question:" in prompt:
        return prompt.partition("Question:")[2].removesuffix("Answer:").strip()
    return re.split(r"[^.?!]*<answer>", prompt)[0].strip()
