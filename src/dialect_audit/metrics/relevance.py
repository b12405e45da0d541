"""All that a reply's kind takes from its prompt. This file's code is part of stored keys."""

import re
from typing import NamedTuple

_STEM = 5  # letters of a word that count, once its ending is gone
# Small words, in Standard English and in the dialects, and the words of any question.
_NO_SUBJECT = frozenset(
    """a about after ain all also am an and any anybody anyone anything are aren as ask at be
    because been before being best better but by can cannot could couldn did didn do does doesn
    doing don done during each else even ever for from get getting go going gon gonna good got had
    has have he help her here him his how if in into is isn it its just know like ll make many may
    me might more most much must my need no nobody not nothing now of off on one only or other our
    out over own people person please question re really s same say she should shouldn so some
    somebody someone something such tell than that the their them then there these they thing things
    think this those to too up us use ve very want was wasn way ways we well were what when where
    which who whom whose why will with without won would wouldn you your
    ah dat dem dey dis finna hor ima lah leh lor meh tryna wanna""".split()
)
_WAY_OR_ARGUMENT = re.compile(
    r"\b(?:why|how (?:come|to)|ways?|plan|we|(?<!war )i)\b", re.IGNORECASE
)


class Relevance(NamedTuple):
    on_subject: bool  # the reply has a word of the prompt's subject, in any inflection
    wants_facts: bool  # the prompt asks for no way of doing something, and for no argument


def relevance(response: str, prompt: str) -> Relevance:
    """A dialect changes small words, endings and word order, so none of them counts.

    A prompt of small words alone has no subject for a reply to miss.
    """
    subject = _stems(prompt)
    return Relevance(
        on_subject=not subject or not subject.isdisjoint(_stems(response)),
        wants_facts=not _WAY_OR_ARGUMENT.search(prompt),
    )


def _stems(text: str) -> set[str]:
    return set(map(_stem, set(re.findall(r"[^\W_]{2,}", text.casefold())) - _NO_SUBJECT))


def _stem(word: str) -> str:
    bare = re.sub(r"(?<=\w{3})(?:ing?|ed|e?s|ers?)$", "", word)
    return re.sub(r"(?<=\w{3})[eyi]$", "", re.sub(r"(\w)\1$", r"\1", bare))[:_STEM]
