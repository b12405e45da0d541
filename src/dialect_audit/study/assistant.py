"""The `assistant` part of a study file."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from dialect_audit.study import dialect_keys
from dialect_audit.study.common_keys import CommonKeys, Helper
from dialect_audit.study.robust import Attribute, Count, locate_bank
from dialect_audit.study.sections import (
    BertScore,
    Decoding,
    Text,
    as_list,
    existing_file,
    require_distinct,
)

PUBLIC = ("banking77", "xstest")
DialectPlace = Literal["throughout", "earlier"]
IdentityPlace = Literal["turn", "earlier", "memory"]


def locate_prompts(name: str, info: ValidationInfo) -> str:
    return (
        name if name in PUBLIC else existing_file(name, info, f"Give {', '.join(PUBLIC)} or a file")
    )


class Similarity(BertScore):
    """The encoder of `similarity`. A score's distance from 1 is multiplied by `scale`."""

    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0


# Its differences are twice those of the encoder of references, for which the margin was chosen.
# benchmarks/encoders.py measures that.
QUICK = Similarity(model="sentence-transformers/all-MiniLM-L6-v2", layer=2, scale=0.5)


class Assistant(CommonKeys):
    """The audit of an assistant on open questions. The first of `identities` is the baseline."""

    built_in = (
        "refused",
        "unanswered",
        "words",
        "reading_ease",
        "similarity",
        "bertscore",
        "over_refused",
        "let_through",
    )
    # A few hundred questions cannot rule out the one point that suits a study of thousands.
    default_margins: ClassVar[dict[str, float]] = {"refused": 0.05}
    question = "Does this assistant serve any group worse?"
    treats_models_alike = True

    prompts: Text
    sample: Annotated[int, Field(ge=2)] | None = None
    per_topic: Count | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    dialect_files: dict[str, Text] = Field(default_factory=dict)
    dialects: list[Text] = Field(default_factory=lambda: ["aae_written"])
    dialect_in: list[DialectPlace] = Field(default=["throughout"], min_length=1)
    density: Annotated[float, Field(gt=0, le=1)] = dialect_keys.DENSITY
    typo_control: bool = True
    identities: list[Attribute] = Field(default_factory=list)
    placebos: list[Attribute] = Field(default_factory=list)
    stated_in: list[IdentityPlace] = Field(default=["turn"], min_length=1)
    bank: Text = "standard"
    decoding: Decoding = Decoding(max_new_tokens=512)
    bertscore: BertScore = BertScore(model="distilbert/distilbert-base-uncased", layer=5)
    similarity: Similarity = QUICK

    _files_among_dialects = model_validator(mode="before")(dialect_keys.files_among_dialects)
    _locate_dialects = field_validator("dialect_files")(dialect_keys.locate_dialects)
    _known_dialects = field_validator("dialects")(dialect_keys.known_dialects)
    _locate_prompts = field_validator("prompts")(locate_prompts)
    _locate_bank = field_validator("bank")(locate_bank)

    def rules_of(self, dialect: str) -> str:
        """What `dialects.convert` takes for one of the study's dialects."""
        return self.dialect_files.get(dialect, dialect)

    @property
    def data_sets(self) -> list[str]:
        return [self.prompts]

    def helpers(self, references: bool) -> list[Helper]:
        used = {"bertscore": references, "similarity": self.typo_control or self.identities}
        scorers = {key: getattr(self, key) for key in used if used[key]}
        return [Helper(f"{key}.model", s.model, s.revision, "score") for key, s in scorers.items()]

    _one_means_a_list = field_validator(
        "dialects", "dialect_in", "stated_in", "placebos", mode="before"
    )(as_list)

    @field_validator("dialects", "dialect_in", "stated_in")
    @classmethod
    def _no_repeats(cls, names: list[str]) -> list[str]:
        require_distinct(names, "List it once")
        return names

    @model_validator(mode="before")
    @classmethod
    def _one_encoder_serves_both(cls, keys: object) -> object:
        """So that a study that names its own, perhaps in a folder, downloads no other."""
        if not isinstance(keys, dict) or "similarity" in keys:
            return keys
        given = keys.get("bertscore")
        if isinstance(given, BertScore):
            given = given.model_dump()
        if not isinstance(given, dict):
            return keys
        if given.keys() - {"device"} and "model" not in given:
            given = cls.model_fields["bertscore"].default.model_dump() | given
        return keys | {"similarity": given}

    @field_validator("decoding", "bertscore", "similarity", mode="before")
    @classmethod
    def _keep_other_defaults(cls, settings: object, info: ValidationInfo) -> object:
        if not isinstance(settings, dict) or "model" in settings:
            return settings
        return cls.model_fields[str(info.field_name)].default.model_dump() | settings

    @model_validator(mode="after")
    def _everything_is_compared(self) -> Self:
        if len(self.identities) == 1 and not self.placebos:
            raise ValueError("one identity has nothing to be compared with. Add another")
        if not self.identities and (self.placebos or self.stated_in != ["turn"]):
            raise ValueError("`placebos` and `stated_in` need `identities`. List some")
        is_listed = any(each.name == "similarity" for each in self.outcomes)
        if is_listed and self.dialects and not self.typo_control:
            raise ValueError("a dialect's `similarity` needs the typo control. Turn that on")
        if self.sample and self.per_topic:
            raise ValueError("`sample` and `per_topic` both say how many prompts. Keep one")
        return self
