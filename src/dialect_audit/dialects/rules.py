"""What a conversion rule is, and the questions of grammar that rules share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Token

SUBJECTS = ("nsubj", "nsubjpass", "csubj")
NEGATORS = ("not", "n't", "n’t", "never")
# Verbs of state, which take neither a progressive nor a completive.
STATIVE = frozenset(
    "appear be believe belong consist contain cost depend equal exist have hold include involve "
    "know lack like love mean need own possess prefer refer remain represent require resemble "
    "seem tend understand want weigh".split()
)


class Edit(NamedTuple):
    """New text for the characters from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Rule:
    """One feature of a variety. `find` gives its edit at a token, if the conditions hold there.

    `rate` is the share of such places at which speakers use it, where that has been measured.
    """

    name: str
    source: str
    find: Callable[[Token], Edit | None]
    by_default: bool = True
    rate: float | None = None


def rule(source: str, by_default: bool = True) -> Callable[[Callable[[Token], Edit | None]], Rule]:
    """Make a function a rule of the same name. Its docstring gives the conditions."""
    return lambda find: Rule(find.__name__, source, find, by_default)


def replace(first: Token, text: str, last: Token | None = None) -> Edit:
    """New words for a run of tokens. They keep an opening capital, and stand clear of a host."""
    last = first if last is None else last
    if first.text[0].isupper():
        text = text[0].upper() + text[1:]
    if is_clitic(first) and not text.startswith("'"):
        text = " " + text
    return Edit(first.idx, last.idx + len(last), text)


def delete(token: Token) -> Edit:
    """Remove a word with the space after it, or a clitic without."""
    return Edit(
        token.idx, token.idx + len(token.text if is_clitic(token) else token.text_with_ws), ""
    )


def is_clitic(token: Token) -> bool:
    return token.text[0] in "'’"


def word(token: Token | None) -> str:
    """A token in lower case with a straight apostrophe; "" for none."""
    return "" if token is None else token.lower_.replace("’", "'")


def beside(token: Token, offset: int) -> Token | None:
    """The token so many places away, within the sentence."""
    doc, place = token.doc, token.i + offset
    if not 0 <= place < len(doc):
        return None
    # Not by `token.sent`, which walks the whole sentence each time.
    crossed = range(min(token.i, place) + 1, max(token.i, place) + 1)
    return None if any(doc[each].is_sent_start for each in crossed) else doc[place]


def child(token: Token, *relations: str) -> Token | None:
    return next((each for each in token.children if each.dep_ in relations), None)


def main_verb(token: Token) -> Token:
    """The verb that an auxiliary helps, or the token itself."""
    return token.head if token.dep_ in ("aux", "auxpass") else token


def subject(token: Token) -> Token | None:
    """The subject of a verb or auxiliary, looking through "and" for a shared one."""
    verb = main_verb(token)
    own = child(verb, *SUBJECTS, "expl")
    shares = own is None and verb.dep_ == "conj" and verb.head.pos_ in ("VERB", "AUX")
    return subject(verb.head) if shares else own


def follows_subject(token: Token) -> bool:
    found = subject(token)
    return found is not None and found.i < token.i


def is_inverted(auxiliary: Token) -> bool:
    """Whether a question has put an auxiliary before its subject.

    In "how many will Omar need", the parser may take "how many" for the subject. So this also
    looks for any word but an adverb between the auxiliary and a verb.
    """
    doc, sentence = auxiliary.doc, auxiliary.sent
    asks = any(each.tag_.startswith("W") for each in doc[sentence.start : auxiliary.i])
    if not asks or auxiliary.nbor(-1).tag_ == "PRP":
        return not follows_subject(auxiliary)
    following = doc[auxiliary.i + 1 : sentence.end]
    first = next((each for each in following if each.pos_ not in ("ADV", "PART", "SPACE")), None)
    in_between = first is not None and (first.pos_ not in ("VERB", "AUX") or first.is_title)
    return in_between or not follows_subject(auxiliary)


def is_negated(token: Token) -> bool:
    return any(word(each) in NEGATORS for each in main_verb(token).children)


def in_question(token: Token) -> bool:
    return "?" in token.sent.text


def has_word(verb: Token, words: frozenset[str] | tuple[str, ...]) -> bool:
    """Whether one of these words hangs directly on the verb."""
    return any(word(each) in words for each in verb.children)


def inflect(verb: Token, tag: str) -> str | None:
    """A form of a verb by its Penn tag, or None if the dictionary does not know the verb."""
    from lemminflect import getInflection, getLemma

    lemmas = getLemma(verb.lower_, "VERB", lemmatize_oov=False)
    forms = getInflection(lemmas[0], tag, inflect_oov=False) if lemmas else ()
    return str(forms[0]) if forms else None
