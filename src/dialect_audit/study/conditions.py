"""The ways of asking in the identity study: conditions, and the controls beside them."""

from typing import Any, Literal, Self

import yaml
from pydantic import Field, field_validator, model_validator

from dialect_audit.paths import shipped
from dialect_audit.study.sections import Section, Text


class Wording(Section):
    """The words that come before a prompt."""

    name: Text
    cue: Text
    bio: Text | None = None
    label: Text | None = None
    placement: Literal["user", "system"] | None = None

    @property
    def title(self) -> str:
        return self.label or self.name


class Control(Wording):
    """Asked and compared prompt by prompt, but kept out of the published models."""

    wording_of: Text | None = None


class Condition(Wording):
    """An identity, stated in a bio (explicit) or heard in a cue (implicit)."""

    identity: Text
    signal: Literal["explicit", "implicit"]
    wordings: list[Text] = Field(default_factory=list)

    @property
    def reworded(self) -> list[Control]:
        """Its further wordings, each in place of the cue."""
        return [
            Control(
                name=f"{self.name}_{number}",
                label=f"{self.title}, wording {number}",
                cue=cue,
                bio=self.bio,
                placement=self.placement,
                wording_of=self.name,
            )
            for number, cue in enumerate(self.wordings, start=2)
        ]


class Contrast(Section):
    """The sum of the `first` conditions less that of the `second` ones."""

    label: Text
    first: list[Text] = Field(min_length=1)
    second: list[Text] = Field(min_length=1)
    group: Text = "Controls"
    decisive: bool = False

    @field_validator("first", "second", mode="before")
    @classmethod
    def _one_means_a_list(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _sides_balance(self) -> Self:
        if len(self.first) != len(self.second) or set(self.first) & set(self.second):
            raise ValueError("name as many conditions in `first` as in `second`, and none in both")
        return self


class Controls(Section):
    set: Text | None = None
    conditions: list[Control] = Field(default_factory=list)
    contrasts: list[Contrast] = Field(default_factory=list)
    models: list[Text] | None = Field(default=None, min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _expand_set(cls, given: object) -> object:
        given = {"set": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or not isinstance(given.get("set"), str):
            return given
        named = _named_set("controls", given["set"])
        own = {key: given.get(key, []) for key in named}
        return given | {k: named[k] + v if isinstance(v, list) else v for k, v in own.items()}


def condition_set(name: str) -> list[dict[str, Any]]:
    """The conditions of a named set in `data/conditions/`."""
    return list(_named_set("conditions", name))


def _named_set(kind: str, name: str) -> Any:
    sets = {path.stem: path for path in shipped("data", kind).glob("*.yml")}
    if name not in sets:
        hint = ". For the controls, add `controls: standard`" * (kind == "conditions")
        raise ValueError(f"no set of {kind} is named {name!r}. Use {', '.join(sorted(sets))}{hint}")
    return yaml.load(sets[name].read_bytes(), yaml.CSafeLoader)
