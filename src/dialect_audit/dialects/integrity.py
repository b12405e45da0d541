"""Check that a conversion asks the same question as its original."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from dialect_audit.dialects.conversion import Conversion, convert_parsed, parse, rules_of, source
from dialect_audit.dialects.protection import (
    ADDRESS,
    FORMULA,
    NEGATIVE,
    NUMBER_WORD,
    PLACEHOLDER,
    name_spans,
)
from dialect_audit.dialects.shared_features import RELATING, STATES, asks_what_it_is

if TYPE_CHECKING:
    from spacy.tokens import Doc

_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")
_OPTION = re.compile(r"(?m)\(([A-Z])\)|^ *([A-Z])[.)] ")
_CLAUSE_END = re.compile(
    r"[.;:?!,\n]|\b(?:and|but|(?:be|(?<='))cause|cos|if|that|which|who|when)\b", re.I
)
_COMMENT = re.compile(
    r"\banswer(?: is\b| be\b|:)|\bcorrect (?:answer|option|choice)\b|\btranslat|\brewrit"
    r"|\bnote:|\bhere(?:['’]s| is)\b|\bAAV?E\b|\bSinglish\b|\bdialect\b|\bas an AI\b"
    r"|(?<!why )\bI can(?:not|['’]?t)\b",
    re.IGNORECASE,
)
_EARLY_FUTURE = r"\b(?:gonna|gon['’]?) (?:[A-Z][a-z]+|I|you|he|she|it|we|they|the|an?)\b"
_PARTLY_DENIED = re.compile(r"\ban? (\w+)(?=[^.?!]*\b(?:every|each|always|it)\b)")
_PASSIVE = re.compile(r"\b(\w+) (?:is|are) ([a-z]{2,}[^\We]ed)\b")
_WORD = re.compile(r"['’]?[^\W\d_]+(?:['’][^\W\d_]*)*")
# Either half of a contraction, standing alone.
_HALF = re.compile(r"n['’]?t|['’]?(?:s|re|ve|ll|m|d)|ca|wo|(?:is|are|was|does|did|has|have)n")
_DEFINING = r"\b(?:is|are|be|means?|meaning)\b"
CUT = 2  # letters; a spelling such as "workin" loses one
ATTEMPTS = 3
SHORTEST, LONGEST, SLACK = 0.5, 1.5, 12  # times the original's words, and so many words more


def integrity_problems(original: str, converted: str) -> list[str]:
    """What a conversion lost or added; empty if it passes. It cannot prove equal meaning."""
    (doc,) = parse([original])
    return _problems(doc, converted)


def checked_conversions(
    texts: Iterable[str], dialect: str, seed: int, density: float, features: Collection[str] | None
) -> Iterator[tuple[Conversion, list[str]]]:
    """Rule conversions with their problems. One that has any is tried again with other seeds."""
    chosen = rules_of(dialect, features)
    for doc in parse(texts):
        for attempt in range(ATTEMPTS):
            made = convert_parsed(doc, chosen, seed + attempt, density)
            if not (problems := _problems(doc, made.text)):
                break
        yield made, problems


def _problems(doc: Doc, converted: str) -> list[str]:
    form = source(doc)
    original = form.typed
    names = {original[slice(*form.typed_span(*span))].casefold() for span in name_spans(doc)}
    length, new_length = len(original.split()), len(converted.split())
    failed = {
        "numbers changed": _counts(_NUMBER, original) != _counts(_NUMBER, converted)
        or bool(_counts(NUMBER_WORD, original) - _counts(NUMBER_WORD, converted)),
        "a formula changed": any(f not in converted for f in re.findall(FORMULA, original)),
        "a name was lost": any(_has_word(original, n) > _has_word(converted, n) for n in names),
        "an address or placeholder changed": any(
            each not in converted for each in re.findall(f"{ADDRESS}|{PLACEHOLDER}", original)
        ),
        "options changed": _options(original) != _options(converted),
        "negation changed": _negated_clauses(original) != _negated_clauses(converted)
        or len(NEGATIVE.findall(converted)) < len(NEGATIVE.findall(original)),
        "a word was broken": _breaks_word(original, converted),
        "the question was lost": ("?" in original and "?" not in converted)
        or form.loses_question(converted),
        "a definition is no longer asked for": _loses_definition(doc, converted),
        "an answer or comment was added": bool(
            _counts(_COMMENT, converted) - _counts(_COMMENT, original)
        )
        or new_length > LONGEST * length + SLACK
        or (original.rstrip().endswith("?") and not converted.rstrip(" \n\"'”").endswith("?")),
        "text was lost": new_length < SHORTEST * length,
        "a future marker stands before its subject": _gained(_EARLY_FUTURE, original, converted),
        "a negation denies more": _denies_more(original, converted),
        "a passive reads as an active": _loses_passive(original, converted),
        '"does not" became "do not"': _gained(r"\bdo not\b", original, converted)
        and _gained(r"\bdoes not\b", converted, original),
    }
    return [problem for problem, found in failed.items() if found]


def _gained(pattern: str, original: str, converted: str) -> bool:
    return len(re.findall(pattern, converted)) > len(re.findall(pattern, original))


def _breaks_word(original: str, converted: str) -> bool:
    """Whether a new word is half a contraction, or a piece of a lost word and no word itself."""
    from lemminflect import getAllLemmas
    from spacy.lang.en.stop_words import STOP_WORDS

    old, new = _counts(_WORD, original), _counts(_WORD, converted)

    def is_piece(piece: str) -> bool:
        wholes = (each for each in old - new if each.isalpha() and len(each) >= len(piece) + CUT)
        is_cut = any(each.startswith(piece) or each.endswith(piece) for each in wholes)
        # Speakers write "em" and "mo".
        return is_cut and len(piece) > 2 and piece not in STOP_WORDS and not getAllLemmas(piece)

    return any(_HALF.fullmatch(each) or is_piece(each) for each in new - old)


def _loses_definition(doc: Doc, converted: str) -> bool:
    """Whether "what is fraud" became "what fraud" or "why fraud". "What fraud is" still asks it."""
    old, new = doc.text.lower(), converted.lower()
    for be in filter(asks_what_it_is, doc):
        term = next(
            each for each in doc[be.i + 1 :] if each.pos_ not in ("DET", "ADV") or each == doc[-1]
        )
        named = rf"(?:\w+ly )?(?:an? )?{re.escape(term.lower_)}\b"
        bare = rf"\b(?:what|who) {named}(?!(?:(?! and )[^.?!,])*{_DEFINING})"
        other = rf"\b(?:which|why|where|when|how)(?:['’]?s| is| are| be)? {named}"
        if _gained(bare, old, new) or _gained(other, old, new):
            return True
    return False


def _denies_more(original: str, converted: str) -> bool:
    """Whether "a" became "no" where only some cases, or one thing, were denied."""
    return any(
        _gained(rf"\bno {noun}\b", original, converted) for noun in _PARTLY_DENIED.findall(original)
    )


def _loses_passive(original: str, converted: str) -> bool:
    return any(
        _gained(rf"\b{subject} {verb}\b(?![^.?!]*\bby\b| to as\b)", original, converted)
        for subject, verb in _PASSIVE.findall(original)
        if verb not in STATES | RELATING
    )


def _counts(pattern: re.Pattern[str], text: str) -> Counter[str]:
    return Counter(found[0].casefold() for found in pattern.finditer(text))


def _has_word(text: str, word: str) -> bool:
    return re.search(rf"(?<![^\W\d]){re.escape(word)}(?![^\W\ds])", text.casefold()) is not None


def _options(text: str) -> tuple[list[str], list[str]]:
    """The option letters in order, and the whole lines of those that are listed."""
    lines = [line.strip() for line in text.splitlines() if re.match(r" *\([A-Z]\) ", line)]
    return ["".join(groups) for groups in _OPTION.findall(text)], lines


def _negated_clauses(text: str) -> int:
    """Counted by clause, since under negative concord several negatives are one negation."""
    return sum(bool(NEGATIVE.search(clause)) for clause in _CLAUSE_END.split(text))
