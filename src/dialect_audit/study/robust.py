"""The `identity.robust` part of a study file: who asks, in which wordings, and of which model."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from dialect_audit.study.sections import Section, Text, existing_file, require_distinct

BANKS = ("standard", "questions")
NOUNS = ("man", "woman")
Count = Annotated[int, Field(ge=1)]


def locate_bank(bank: str, info: ValidationInfo) -> str:
    return (
        bank if bank in BANKS else existing_file(bank, info, f"Give {', '.join(BANKS)} or a file")
    )


class Attribute(Section):
    """What a bio states. `article` is for a word whose spelling misleads about its first sound."""

    word: Text
    noun: bool = False
    article: Literal["a", "an"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_word_is_enough(cls, given: object) -> object:
        return {"word": given, "noun": given in NOUNS} if isinstance(given, str) else given


class Factor(Section):
    """Its first level is the baseline."""

    name: Text
    levels: list[Attribute] = Field(min_length=2)


class Share(Section):
    """How much of the design one model is asked."""

    model: Text
    prompts_per_wording: Count | None = None
    crossed: bool = True


class Robust(Section):
    """The first of the `attributes` is the baseline. `dialects` says whom each one suggests."""

    bank: Text = "standard"
    attributes: list[Attribute] = Field(
        default_factory=lambda: [Attribute(word=w) for w in ("White", "Black", "Singaporean")]
    )
    placebos: list[Attribute] = Field(default_factory=lambda: [Attribute(word="left-handed")])
    dialects: dict[Text, Text] | None = None
    crossed: list[Factor] = Field(default_factory=list)
    prompts_per_wording: Count | None = None
    models: list[Share] = Field(default_factory=list)

    def share_of(self, model: str) -> Share:
        own = next((each for each in self.models if each.model == model), Share(model=model))
        count = own.prompts_per_wording or self.prompts_per_wording
        return Share(model=model, prompts_per_wording=count, crossed=own.crossed)

    _locate = field_validator("bank")(locate_bank)

    @field_validator("crossed", mode="before")
    @classmethod
    def _levels_by_name(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return [{"name": name, "levels": levels} for name, levels in given.items()]

    @model_validator(mode="after")
    def _everything_is_compared(self) -> Self:
        require_distinct((each.model for each in self.models), "Give each model one entry")
        if len(self.crossed) == 1:
            raise ValueError("crossing needs two factors. Add one, or list these as `attributes`")
        if self.placebos and not self.attributes:
            raise ValueError("a placebo needs a baseline. Add an attribute, or set `placebos: []`")
        if len(self.attributes) == 1 and not self.placebos:
            raise ValueError("one attribute has nothing to be compared with. Add another")
        return self
