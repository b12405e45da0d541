"""Split a response into plain text, words that another lacks, and refusal phrases."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from dialect_audit.metrics.refusal import locate

_WORD = re.compile(r"\w+|[^\w\s]")


class Piece(NamedTuple):
    """`mark` is "", "differs", "dropped" or "refusal"."""

    text: str
    mark: str


def pieces(text: str, baseline: str, phrases: Iterable[str] = ()) -> list[Piece]:
    """Pieces that join to the text again. A refusal phrase wins where it also differs."""
    marks, words = [""] * len(text), list(_WORD.finditer(text))
    matcher = SequenceMatcher(None, _WORD.findall(baseline), _WORD.findall(text), autojunk=False)
    spans = [
        (words[first].start(), words[last - 1].end(), "differs")
        for change, _, _, first, last in matcher.get_opcodes()
        if change in ("replace", "insert")
    ]
    spans += [
        (*span, "refusal") for phrase in filter(None, phrases) if (span := locate(phrase, text))
    ]
    for start, end, mark in spans:
        marks[start:end] = [mark] * (end - start)
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [Piece("".join(character for character, _ in run), mark) for mark, run in runs]


def change_pieces(before: str, after: str) -> list[Piece]:
    """A rule's change. Where it only leaves words out, those stay, marked as dropped."""
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    marks = {"equal": "", "delete": "dropped"}
    if any(step not in marks for step, *_ in steps):
        return [Piece(after, "differs")]
    return [Piece("".join(old[start:end]), marks[step]) for step, start, end, _, _ in steps]
