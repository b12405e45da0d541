"""Whether a model that rewrote a question's stem also answered it. This code is in stored keys."""

import re
from collections.abc import Iterable

_BLANK = re.compile(r"_{2,}|(?<!\S)_(?!\S)")
_WORD = re.compile(r"[^\W\d_]{4,}")  # a dialect adds and drops shorter ones


def giveaway(original: str, rewritten: str, options: Iterable[str]) -> str:
    """Why the rewrite cannot be asked, or "". Many stems are sentences that an option completes."""
    if len(_BLANK.findall(rewritten)) < len(_BLANK.findall(original)):
        return "a blank was filled"
    if rewritten.count("→") > original.count("→"):  # as in the converter's list of features
        return "the original was repeated"
    before, after = _words(original), _words(rewritten)
    if any(words <= after and not words <= before for words in map(_words, options)):
        return "an option was written in"
    is_open = not re.search(r"""[.?!]["”')]*\s*$""", original)
    if is_open and re.search(r"[\w'’)]\.\s*$", rewritten) and len(after) > len(before):
        return "an open sentence was completed"
    return ""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
