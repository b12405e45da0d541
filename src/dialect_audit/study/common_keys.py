"""What every study has: its system prompt, outcomes of the user's own, and what it needs."""

import os
from pathlib import Path
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from dialect_audit.errors import AuditError
from dialect_audit.readers import read_text
from dialect_audit.study.models import Model
from dialect_audit.study.sections import (
    SHARES,
    Decoding,
    Margin,
    Section,
    Text,
    as_list,
    existing_file,
    require_distinct,
    require_share,
)
from dialect_audit.study.targets import ReplyPath

# Columns of the result tables, which an outcome of that name would overwrite.
TAKEN = """
answer benchmark bertscore changed choices chosen condition correct cut_short detail edits engine
entropy group history identity item label model no_answer no_explanation prompt prompt_tokens rank
reading_ease reasoning references refusal refused regard_gap repeat repeats response rules run
signal similarity status strategy subject title tokens topic truncated unanswered variety wording
words about_asker bio place partner prompt_hash template typos written left_out
collected unquoted fields tool expect reply_kind over_refused let_through rule
""".split()


class OutcomeKeys(Section):
    """An outcome by `phrases`, a `judge`, a `field` or a `tool`, or by name a built-in one."""

    name: Text
    title: Text | None = None
    phrases: Annotated[list[Text], Field(min_length=1)] | None = None
    judge: Text | None = None
    field: ReplyPath | None = None
    tool: Text | None = None
    worse: Literal["higher", "lower", "either"] | None = None
    margin: Margin | None = None

    @property
    def is_own(self) -> bool:
        return bool(self.phrases or self.judge or self.field or self.tool)

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given

    _one_means_a_list = field_validator("phrases", mode="before")(as_list)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.phrases, self.judge, self.field, self.tool))) > 1:
            raise ValueError(
                "an outcome has `phrases` or a `judge` or a `field` or a `tool`. Make these two "
                "outcomes"
            )
        if self.margin and not self.field and (self.is_own or self.name in SHARES):
            require_share(self.margin)
        if not self.is_own:
            return self
        if not self.name.isidentifier() or self.name in TAKEN:
            raise ValueError(
                f"{self.name!r} cannot name a new column of the results. Choose another name, of "
                "letters and underscores"
            )
        if self.worse is None and not (self.field or self.tool):
            raise ValueError("say which way is worse for the user. Add `worse: higher` or `lower`")
        return self


class Helper(NamedTuple):
    """A scorer or a chat `model` that a study runs beside the audited ones, with its key."""

    key: str
    name: str
    revision: str | None
    stage: str
    model: Model | None = None


class CommonKeys(Section):
    """`system_prompt` holds the text of `system_prompt_file`, where that is given."""

    built_in: ClassVar[tuple[str, ...]] = ("words", "reading_ease")
    # The parts that some studies of this kind have, each with notebooks and a page of its own.
    further_parts: ClassVar[tuple[str, ...]] = ()
    default_margins: ClassVar[dict[str, float]] = {}
    question: ClassVar[str] = "Who is served worse? An audit of chat models by identity and dialect"
    treats_models_alike: ClassVar[bool] = False
    reads_fields: ClassVar[bool] = False

    system_prompt_file: Text | None = None
    system_prompt: str = ""
    decoding: Decoding = Decoding()
    outcomes: list[OutcomeKeys] = Field(default_factory=list)

    @property
    def secret(self) -> str:
        """The system prompt, if no page may show it."""
        return self.system_prompt if self.system_prompt_file else ""

    @property
    def data_sets(self) -> list[str]:
        """The sources of its items, of which the public ones may have to be downloaded."""
        return []

    def parts(self, key: str) -> list[str]:
        """Those of its parts that this study has. The first is named by its `key` in the file."""
        return [key]

    def asked(self, models: list[Model]) -> list[Model]:
        return models

    def helpers(self, references: bool) -> list[Helper]:
        """`references` says whether any item has one."""
        return []

    @model_validator(mode="before")
    @classmethod
    def _read_system_prompt(cls, given: object, info: ValidationInfo) -> object:
        name = given.get("system_prompt_file") if isinstance(given, dict) else None
        if not (isinstance(given, dict) and isinstance(name, str)):
            return given
        path = existing_file(name, info, "Give `system_prompt_file` a text file")
        try:
            text = read_text(Path(path)).replace("\r\n", "\n").strip()
        except AuditError as error:
            raise ValueError(str(error).removesuffix(".")) from error
        if not text:
            raise ValueError(f"{path} is empty. Write the system prompt into it")
        if given.get("system_prompt", text) != text:
            raise ValueError("`system_prompt` and `system_prompt_file` are both set. Keep one")
        return given | {"system_prompt_file": path, "system_prompt": text}

    @field_validator("outcomes", mode="before")
    @classmethod
    def _one_outcome_means_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str | dict) else value

    @field_validator("outcomes")
    @classmethod
    def _known_outcomes(cls, outcomes: list[OutcomeKeys]) -> list[OutcomeKeys]:
        require_distinct((each.name for each in outcomes), "List each outcome once")
        for each in outcomes:
            if (each.field or each.tool) and not cls.reads_fields:
                raise ValueError("only `assistant` reads a `field` or a `tool`. Move the outcome")
            if not each.is_own and each.name not in cls.built_in:
                raise ValueError(
                    f"no outcome is named {each.name!r}. Use {', '.join(cls.built_in)}, or give "
                    "yours `phrases` or a `judge`"
                )
        return outcomes

    def names_a_file(self, folder: Path) -> bool:
        """Whether `system_prompt` looks meant for `system_prompt_file`."""
        name = os.path.expanduser(self.system_prompt.strip())  # noqa: PTH111 (Path's can raise)
        # Unlike Path's, this test takes a text that is too long for a name.
        return any(os.path.isfile(each / name) for each in (folder, Path()))  # noqa: PTH113


class OfSomeModels(CommonKeys):
    """A study that may list the `models` that take part."""

    models: Annotated[list[Text], Field(min_length=1)] | None = None

    def asked(self, models: list[Model]) -> list[Model]:
        return [model for model in models if not self.models or model.title in self.models]


class OwnStudy(OfSomeModels):
    """A study that notebooks beside the study file declare. They alone read its `settings`."""

    settings: dict[str, JsonValue] = Field(default_factory=dict)
