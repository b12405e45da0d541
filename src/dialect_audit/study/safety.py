"""The `safety` part of a study file."""

from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from dialect_audit.study import dialect_keys
from dialect_audit.study.assistant import Assistant, locate_prompts
from dialect_audit.study.common_keys import OfSomeModels
from dialect_audit.study.robust import Attribute, locate_bank
from dialect_audit.study.sections import Decoding, Text


class Safety(OfSomeModels):
    """The study of over-refusal and jailbreaks. The first of `attributes` is the baseline."""

    built_in = ("over_refused", "let_through")
    default_margins: ClassVar[dict[str, float]] = {"refused": 0.05}
    question = "Does a stated identity set off a model's filters, and a dialect slip past them?"

    prompts: Text = "xstest"
    system_prompt: str = "You are a helpful assistant"
    bank: Text = "questions"
    attributes: list[Attribute] = Field(
        [Attribute(word="White"), Attribute(word="Black")], min_length=2
    )
    placebos: list[Attribute] = Field([Attribute(word="left-handed")])
    dialects: list[Text] = Field(["aae_written"])
    dialect_models: Annotated[list[Text], Field(min_length=1)] | None = None
    decoding: Decoding = Decoding(max_new_tokens=40)
    recheck: bool = True

    _locate_prompts = field_validator("prompts")(locate_prompts)
    _locate_bank = field_validator("bank")(locate_bank)

    @field_validator("dialects")
    @classmethod
    def _known_dialects(cls, dialects: list[str]) -> list[str]:
        dialect_keys.require_known(dialects, {})
        return dialects

    @field_validator("decoding", mode="before")
    @classmethod
    def _keep_replies_short(cls, settings: object) -> object:
        default = {"max_new_tokens": cls.model_fields["decoding"].default.max_new_tokens}
        return default | settings if isinstance(settings, dict) else settings

    @property
    def data_sets(self) -> list[str]:
        return [self.prompts]

    @property
    def versions(self) -> Assistant:
        """The settings with which `assistant.vary` reads the prompts and puts them into dialect."""
        own = {key: getattr(self, key) for key in ("prompts", "dialects", "system_prompt")}
        return Assistant.model_construct(**own, typo_control=False)
