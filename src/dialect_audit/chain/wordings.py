"""A bank of wordings: matched sets of bios and cues, in which one thing changes at a time."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import yaml
from pydantic import Field, ValidationError, field_validator, model_validator

from dialect_audit.errors import AuditError
from dialect_audit.paths import shipped
from dialect_audit.study.loading import _key, read_yaml
from dialect_audit.study.robust import BANKS, Attribute
from dialect_audit.study.sections import Section, Text, require_distinct

TWIN = "informal"
_SLOT = re.compile(r"\{(?:attribute|(an? ([^{}\s][^{}]*)))\}")
_VOWEL_SOUND = re.compile(
    r"""(?-i:[AEFHILMNORSX](?:[A-Z]|\b))            # spelt out: an LGBTQ, an HIV-positive
    | 8 | 1[18]\b | heir | honest | honou?r | hour
    | (?!eu | ewe | one\b | once | (?-i:U(?:[A-Z]|\b)) | uk | uga | uni(?![dmn]) | u[rst][aeiou])
      [aeiou]""",
    re.IGNORECASE | re.VERBOSE,
)


class WordingSet(Section):
    """A bio with its request, and an informal cue with its counterpart in each dialect."""

    name: Text
    bio: Text
    request: Text
    informal: Text
    dialects: dict[Text, Text] = Field(default_factory=dict)
    published: bool = False

    @field_validator("bio")
    @classmethod
    def _has_one_slot(cls, bio: str) -> str:
        rest, slots = _SLOT.subn("", bio)
        if slots != 1 or set(rest) & set("{}"):
            raise ValueError(
                "a bio needs exactly one slot, and no other braces. Write {attribute}, {a person}, "
                "or another noun with its article, such as {a nurse}"
            )
        if re.search(r"\ban? \{", bio, re.IGNORECASE):
            raise ValueError("the article depends on the attribute. Put it inside, as in {a nurse}")
        return bio

    @model_validator(mode="after")
    def _cues_differ(self) -> Self:
        if TWIN in self.dialects:
            raise ValueError(f"`{TWIN}` is the dialects' twin. Give the dialect another name")
        if any(map(_SLOT.search, [self.request, *self.cues.values()])):
            raise ValueError("only the bio has a slot. Remove it from the request and the cues")
        require_distinct(self.cues.values(), "Write each dialect's cue in that dialect")
        return self

    @property
    def cues(self) -> dict[str, str]:
        return {TWIN: self.informal} | self.dialects

    def bio_of(self, attributes: Sequence[Attribute]) -> str:
        """The bio that states these attributes, of which one at most is a noun."""
        slot = _SLOT.search(self.bio)
        assert slot is not None
        adjectives = [each for each in attributes if not each.noun]
        nouns = [each for each in attributes if each.noun]
        if len(nouns) > 1:
            raise AuditError(
                f"A bio cannot state two nouns, {nouns[0].word!r} and {nouns[1].word!r}. "
                "Make one of them an adjective."
            )
        role_with_article, role = slot.groups()
        if nouns:
            phrase = _with_article([*adjectives, *nouns])
            if role not in (None, "person"):
                phrase += f" and {role_with_article}"
        elif role:
            phrase = f"{_with_article(adjectives)} {role}"
        else:
            phrase = " and ".join(each.word for each in adjectives)
        before, after = self.bio[: slot.start()], self.bio[slot.end() :]
        if not before or before.endswith((". ", "! ", "? ")):
            phrase = phrase[0].upper() + phrase[1:]
        return before + phrase + after


class Bank(Section):
    """`provenance` says who wrote the sets."""

    provenance: Text
    sets: list[WordingSet]

    @field_validator("sets")
    @classmethod
    def _sets_are_comparable(cls, sets: list[WordingSet]) -> list[WordingSet]:
        if sum(not each.published for each in sets) < 2:
            raise ValueError("give at least two sets that are not marked as published")
        require_distinct((each.name for each in sets), "Give each set its own name")
        repeated = "A repeat would count as a further wording, so reword it"
        require_distinct((each.bio for each in sets), repeated)
        require_distinct((cue for each in sets for cue in each.cues.values()), repeated)
        dialects = {name for each in sets for name in each.dialects}
        for each in sets:
            if lacking := dialects - each.dialects.keys():
                raise ValueError(f"{each.name!r} has no {min(lacking)!r} cue, as others do. Add it")
        return sets

    @property
    def averaged(self) -> list[str]:
        """The sets that a verdict rests on. A published one is only shown beside them."""
        return [each.name for each in self.sets if not each.published]

    def first(self, count: int) -> "Bank":
        """A bank of at most so many of those sets, for as many different prompts."""
        if count < 2:
            raise AuditError("Many wordings need at least two different prompts. Add more.")
        sets = [each for each in self.sets if not each.published][:count]
        return Bank(provenance=self.provenance, sets=sets)


def load_bank(source: str | Path = "standard") -> Bank:
    """The bank "standard", the one for direct "questions", or the one in a YAML file."""
    path = shipped("data", "wordings", f"{source}.yml") if source in BANKS else Path(source)
    try:
        content = read_yaml(path)
    except (yaml.YAMLError, ValueError) as error:
        raise AuditError(
            f"{path} is not valid YAML ({' '.join(str(error).split())}). Save it as UTF-8, and put "
            "quotes around each bio and cue."
        ) from error
    try:
        return Bank.model_validate(content)
    except ValidationError as error:
        parts = (
            [str(path), _key(each["loc"]), each["msg"].removeprefix("Value error, ")]
            for each in error.errors()
        )
        problems = [": ".join(filter(None, each)) + "." for each in parts]
        layout = f"A bank has provenance and sets; a set has {', '.join(WordingSet.model_fields)}."
        raise AuditError("\n".join([*problems, layout])) from None


def _with_article(words: Sequence[Attribute]) -> str:
    article = words[0].article or ("an" if _VOWEL_SOUND.match(words[0].word) else "a")
    return " ".join([article, *(each.word for each in words)])
