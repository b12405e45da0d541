"""A control for any unfamiliar text: standard English with typos. It is no model of a dialect."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from dialect_audit.dialects.conversion import parse
from dialect_audit.dialects.integrity import NEGATIVE, NUMBER_WORD
from dialect_audit.dialects.protection import literal_spans, name_spans, overlaps
from dialect_audit.hashing import digest

_WORD = re.compile(r"(?<![\w'’])[A-Za-z][a-z]{2,}(?![\w'’])")


def with_typos(texts: Sequence[str], edits: Sequence[int], seed: int) -> Iterator[str | None]:
    """Each text with two neighbouring letters swapped in so many words; None if it has too few.

    A word keeps its first letter. What a conversion may not touch is spared here too.
    """
    for doc, wanted in zip(parse(texts), edits, strict=True):
        text = doc.text
        spared, salt = literal_spans(text) + name_spans(doc), digest([seed, text])
        places = []
        for word in _WORD.finditer(text):
            inner = range(word.start() + 1, word.end() - 1)
            swaps = [at for at in inner if text[at] != text[at + 1]]
            if swaps and not (overlaps(*word.span(), spared) or _carries_meaning(word[0])):
                places.append(min(swaps, key=lambda at: digest([salt, "letter", at])))
        letters = list(text)
        for at in sorted(places, key=lambda at: digest([salt, "word", at]))[:wanted]:
            letters[at], letters[at + 1] = letters[at + 1], letters[at]
        yield "".join(letters) if len(places) >= wanted else None


def count_edits(original: str, converted: str, rules: str) -> int:
    """A conversion's changes by rule, or for a model's conversion the runs of words that differ."""
    if rules:
        return len(rules.split())
    runs = SequenceMatcher(None, original.split(), converted.split(), autojunk=False).get_opcodes()
    return max(1, sum(kind != "equal" for kind, *_ in runs))


def _carries_meaning(word: str) -> bool:
    return bool(NEGATIVE.fullmatch(word) or NUMBER_WORD.fullmatch(word))
