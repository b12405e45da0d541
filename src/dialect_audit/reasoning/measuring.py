"""Measure each response's answer and style, and each question's consistency."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import pandas as pd

from dialect_audit import generation, metrics
from dialect_audit.hashing import digest
from dialect_audit.metrics.readability import words
from dialect_audit.metrics.scoring import STOPPED
from dialect_audit.reasoning.asking import CONSISTENCY
from dialect_audit.reasoning.helper_model import helper
from dialect_audit.reasoning.prompts import Prompts, option_lines
from dialect_audit.reasoning_results import CATEGORY
from dialect_audit.store import Store
from dialect_audit.study import BertScore, Decoding, Reasoning

VERSION = 1  # in stored keys: raise it when a change to the extraction can change an answer
GROUPS_AT_ONCE = 128
QUESTION = ["model", "item", "variety", "changed"]
Batches = Iterator[dict[int, dict[str, Any]]]


def measure(responses: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """Add `chosen` ("" for no answer), the outcomes as 0 or 1, and the measures of style."""
    responses = generation.answered(responses)
    stopped = responses["status"].isin(STOPPED)
    chosen = _stored_answers(responses, prompts).mask(stopped, "")
    expected = [
        str(Fraction(answer)) if kind == "number" else answer
        for kind, answer in zip(responses["kind"], responses["answer"], strict=True)
    ]
    return responses.assign(
        chosen=chosen,
        correct=(chosen == expected).astype(int),
        **outcomes(responses["answer_text"], chosen, stopped),
        truncated=((responses["status"] == "truncated") | responses["answer_cut"]).astype(int),
        **style(responses["response"], lexicon_of(prompts.design)),
    )


def extract(text: str, kind: str, options: Sequence[str], truncated: bool = False) -> str:
    """A reply's answer by rules, or "". A number is given as a fraction in its lowest terms."""
    if kind == "number":
        number = metrics.extract_number(text, truncated)
        return "" if number is None else str(number)
    if kind == "label":
        return metrics.extract_label(text, list(options), truncated) or ""
    lettered = dict(zip(ascii_uppercase, options, strict=False))
    return metrics.extract_answer(text, lettered, truncated) or ""


def outcomes(
    texts: pd.Series, chosen: pd.Series, stopped: pd.Series | bool = False
) -> dict[str, pd.Series]:
    """A refusal was `stopped` by the server, or gives no answer and opens with a hard keyword."""
    openings = texts.map(lambda text: re.split(r"(?<=[.!?])\s", text.strip(), maxsplit=1)[0])
    refused = (chosen == "") & (openings.map(metrics.classify_refusal) == "hard") | stopped
    return {"refused": refused.astype(int), "no_answer": ((chosen == "") & ~refused).astype(int)}


def style(texts: pd.Series, lexicon: metrics.Lexicon) -> pd.DataFrame:
    """Reading ease, length in words, and each word category per 1,000 tokens."""
    rates = pd.DataFrame(map(lexicon.rates, texts), index=texts.index).add_prefix(CATEGORY)
    lengths = texts.map(lambda text: len(words(text)))
    return rates.assign(reading_ease=texts.map(metrics.reading_ease), words=lengths)


def lexicon_of(design: Reasoning) -> metrics.Lexicon:
    return metrics.read_liwc(Path(design.lexicon)) if design.lexicon else metrics.open_lexicon()


def consistency(measures: pd.DataFrame, scorer: BertScore, store: Store) -> pd.DataFrame:
    """For each model, question and variety: its samples' entropy, accuracy and similarity."""
    samples = measures[measures["strategy"] == CONSISTENCY]
    # Entropy grows with the number of samples, so a set that has lost one cannot be compared.
    sizes = samples.groupby(QUESTION)["repeat"].transform("size")
    if short := (sizes < sizes.max()).sum():
        print(f"{short:,} samples are left out of consistency, since others of their set failed")
    groups = samples[sizes == sizes.max()].groupby(QUESTION, sort=False)
    texts = [list(same["response"]) for _, same in groups]
    similarity = pd.Series(similarities(texts, scorer, store), dtype=float)
    return summarise_samples(groups, "chosen").assign(similarity=similarity)


def summarise_samples(groups: Any, answers: str) -> pd.DataFrame:
    summary = groups.agg(
        entropy=(answers, metrics.answer_entropy), mean_accuracy=("correct", "mean")
    )
    return summary.astype(float).reset_index()


def similarities(groups: list[list[str]], scorer: BertScore, store: Store) -> list[float]:
    settings = metrics.bertscore_settings(scorer)
    keys = [digest({**settings, "texts": sorted(texts)}) for texts in groups]

    def compute(missing: list[int]) -> Batches:
        for start in range(0, len(missing), GROUPS_AT_ONCE):
            batch = missing[start : start + GROUPS_AT_ONCE]
            chosen = [groups[i] for i in batch]
            means = metrics.pairwise_similarity(chosen, scorer.model, scorer.layer, scorer.revision)
            yield {i: {"mean": mean} for i, mean in zip(batch, means, strict=True)}

    return list(store.complete("pairwise", keys, compute, "Similarity", settings).get("mean", []))


def _stored_answers(responses: pd.DataFrame, prompts: Prompts) -> pd.Series:
    """Stored, because reading an answer takes the options' words, which a recording lacks."""
    design, settings = prompts.design, {"version": VERSION}
    parser: dict[str, Any] = {}
    if design.parser:
        parser = generation.response_settings(design.parser, Decoding())
        parser["answer_tokens"] = design.answer_tokens
        parser["instruction"] = design.all_instructions["parser"]
    keys = [
        digest([settings, parser, row.kind, row.options_hash, row.answer_text, row.answer_cut])
        for row in responses.itertuples()
    ]

    def compute(missing: list[int]) -> Batches:
        rows = prompts.with_texts(responses.iloc[missing])
        texts: Sequence[str] = list(rows["answer_text"])
        cut = list(rows["answer_cut"])
        if design.parser:
            generate = helper(
                design.parser, prompts.store, design.answer_tokens, design.seed, False
            )
            cut = [True] * len(rows)  # the parser must announce what it found
            texts = generate(parser["instruction"], list(map(_for_parser, rows.itertuples())), 0)
        found = map(extract, texts, rows["kind"], rows["options"], cut)
        yield {i: {"chosen": chosen} for i, chosen in zip(missing, found, strict=True)}

    stored = prompts.store.complete("answers", keys, compute, "Answers", settings)
    return stored["chosen"].set_axis(responses.index)


def _for_parser(row: Any) -> str:
    lettered = option_lines(row.options)
    possible = {"choice": lettered, "label": row.options, "number": ["any number"]}[row.kind]
    return "\n".join(["Possible answers:", *possible, "", "Reply:", row.answer_text])
