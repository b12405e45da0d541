"""Measure each response's answer and style."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import pandas as pd

from dialect_audit import generation, metrics
from dialect_audit.hashing import digest
from dialect_audit.measures import CATEGORY
from dialect_audit.metrics import answers
from dialect_audit.metrics.readability import sentences, word_count
from dialect_audit.metrics.scoring import STOPPED, Batches
from dialect_audit.reasoning.helper_model import helper
from dialect_audit.reasoning.log_answers import require_read
from dialect_audit.reasoning.prompts import Prompts, option_lines
from dialect_audit.store.versions import rules_version
from dialect_audit.study import Decoding, Reasoning


def measure(responses: pd.DataFrame, prompts: Prompts) -> pd.DataFrame:
    """Add `chosen` ("" for no answer), the outcomes as 0 or 1, and the measures of style."""
    responses, stems = generation.answered(responses), partial(_stems, prompts)
    responses = metrics.add_unquoted(responses, prompts.store, stems, whole_sentences=True)
    stopped = responses["status"].isin(STOPPED)
    chosen = _stored_answers(responses, prompts).mask(stopped, "")
    require_read(prompts.design.responses, responses, chosen)
    expected = [
        str(Fraction(answer)) if kind == "number" else answer
        for kind, answer in zip(responses["kind"], responses["answer"], strict=True)
    ]
    return responses.assign(
        chosen=chosen,
        correct=(chosen == expected).astype(int),
        **outcomes(responses["answer_text"], chosen, stopped),
        truncated=((responses["status"] == "truncated") | responses["answer_cut"]).astype(int),
        **style(responses["unquoted"], lexicon_of(prompts.design)),
    )


def _stems(prompts: Prompts, rows: pd.DataFrame) -> pd.DataFrame:
    """Each question as `prompt`, without its options, which an answer may well name."""
    rows = prompts.with_texts(rows)
    return rows.assign(prompt=rows["stem"])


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
    return rates.assign(reading_ease=texts.map(metrics.reading_ease), words=texts.map(word_count))


def lexicon_of(design: Reasoning) -> metrics.Lexicon:
    return metrics.read_liwc(Path(design.lexicon)) if design.lexicon else metrics.open_lexicon()


def _stored_answers(responses: pd.DataFrame, prompts: Prompts) -> pd.Series:
    """Stored, because reading an answer takes the options' words, which a recording lacks."""
    design, settings = prompts.design, {"version": rules_version(answers, extract, _for_parser)}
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


def prose_words(reply: str) -> int:
    """The words in a reply's sentences, which leaves out tags, code blocks and list marks."""
    return sum(map(word_count, sentences(reply)))
