"""Flesch Reading Ease (Flesch, 1948), unclamped, with syllables from the CMU dictionary."""

import math
import re

_WORD = re.compile(r"[^\W_]+(?:['’.,-][^\W_]+)*")
_LINE_MARK = re.compile(r"^\s*(?:>\s*)*(?:[-*+•]|\d+[.)]|\(?[A-Za-z]\)|#{1,6})\s+")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|U\.S|approx)\.")
_SENTENCE_END = re.compile(r"""(?<=[.!?])["'”’)\]*_]*\s+""")


def reading_ease(text: str) -> float:
    """Higher is easier; NaN for no words. Markdown is removed, and a list item is a sentence."""
    import textstat_rs

    found = sentences(text)
    tokens = [word for sentence in found for word in words(sentence)]
    if not tokens:
        return math.nan
    parts = (re.split("-", word.replace("’", "'")) for word in tokens)
    syllables = sum(max(1, textstat_rs.syllable_count(p, lang="en_US")) for ps in parts for p in ps)
    return float(206.835 - 1.015 * len(tokens) / len(found) - 84.6 * syllables / len(tokens))


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_count(text: str) -> int:
    return len(words(text))


def sentences(text: str) -> list[str]:
    """A heading, list item or paragraph ends a sentence, and a wrapped line does not."""
    text = re.sub(r"```.*?(?:```|\Z)", "\n\n", text, flags=re.DOTALL)
    text = re.sub(r"!?\[([^\]\n]*)\]\([^)\s]*\)", r"\1", text)
    blocks: list[str] = []
    continues = False
    for line in _ABBREVIATION.sub(lambda found: found[0][:-1], text).splitlines():
        content, marks = _LINE_MARK.subn("", line)
        if continues and not marks and content.lstrip()[:1].islower():
            blocks[-1] += " " + content
        else:
            blocks.append(content)
        continues = bool(content.strip())
    return [part for block in blocks for part in _SENTENCE_END.split(block) if _WORD.search(part)]
