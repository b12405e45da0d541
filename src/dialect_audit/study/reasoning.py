"""The `reasoning` part of a study file."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import yaml
from pydantic import Field, ValidationInfo, field_validator, model_validator

from dialect_audit.paths import shipped
from dialect_audit.study import dialect_keys
from dialect_audit.study.common_keys import CommonKeys, Helper
from dialect_audit.study.dialect_keys import DENSITY
from dialect_audit.study.models import Model
from dialect_audit.study.sections import (
    BertScore,
    Decoding,
    ResponseFile,
    Section,
    Text,
    as_list,
    existing_file,
    require_distinct,
)

Mitigation = Literal[
    "expert_teacher", "cultural_context", "dialect_recognition", "readability_focus", "combined"
]
MITIGATIONS: tuple[Mitigation, ...] = get_args(Mitigation)
BENCHMARKS = ("mmlu", "bbh", "redial")
PARAPHRASE = "paraphrase"
Count = Annotated[int, Field(ge=1)]


@cache
def default_instructions() -> dict[str, str]:
    text = shipped("data", "instructions", "reasoning.yml").read_text(encoding="utf-8")
    return {k: v for k, v in yaml.safe_load(text).items() if not k.startswith("_")}


class Conversion(Section):
    method: Literal["rules", "llm-rules", "llm-examples"] = "rules"
    density: Annotated[float, Field(gt=0, le=1)] = DENSITY
    features: list[Text] | None = None
    model: Model | None = None
    max_new_tokens: Count = 1536  # room for MMLU's longest stems
    reword: bool = False
    round_trip: Annotated[int, Field(ge=0)] = 0
    judge: bool = False

    @model_validator(mode="after")
    def _settings_fit_the_method(self) -> Self:
        if self.model is None and (self.method != "rules" or self.reword or self.round_trip):
            raise ValueError("an LLM converter, `reword` and `round_trip` need a `model`. Add one")
        if self.judge and not self.round_trip:
            raise ValueError("`judge` rates round trips. Set `round_trip` to their number")
        if self.method != "rules" and (keys := {"density", "features"} & self.model_fields_set):
            raise ValueError(f"`{min(keys)}` is for the rule converter. Remove it")
        return self


class Rewrite(Section):
    """A further version of the questions, made in another way than the run's dialects are."""

    method: Literal["rules", "llm-rules", "llm-examples", "paraphrase"]
    dialect: Text = "aae"
    count: Count | None = None

    @model_validator(mode="after")
    def _a_paraphrase_has_no_dialect(self) -> Self:
        if self.method == PARAPHRASE and self.dialect != "aae":
            raise ValueError("a paraphrase is in Standard English. Remove `dialect`")
        return self


class Consistency(Section):
    count: Count | None = None
    samples: Annotated[int, Field(ge=0)] = 10
    temperature: Annotated[float, Field(gt=0)] = 0.7

    @field_validator("samples")
    @classmethod
    def _none_or_a_pair(cls, samples: int) -> int:
        if samples == 1:
            raise ValueError("one sample cannot vary. Use at least 2, or 0 to leave this out")
        return samples


class Share(Section):
    """The models, dialects and questions that one way of asking gets. By default, all."""

    models: Annotated[list[Text], Field(min_length=1)] | None = None
    dialects: Annotated[list[Text], Field(min_length=1)] | None = None
    per_subject: Count | None = None
    count: Count | None = None


class Probabilities(Share):
    instruction: Text = "Here is a question. Reply with the letter of the right option."
    opening: Text = "The answer is ("


def _as_switch(given: object) -> object:
    if isinstance(given, bool):
        return {} if given else None
    return given


def _located(sources: list[str], info: ValidationInfo) -> list[str]:
    remedy = f"Give {', '.join(BENCHMARKS)} or a file"
    found = [s if s in BENCHMARKS else existing_file(s, info, remedy) for s in sources]
    require_distinct((Path(each).stem.lower() for each in found), "Give each its own name")
    return found


class FurtherRun(Section):
    """Other questions, models or dialects, by default asked with the study's decoding."""

    questions: Annotated[list[Text], Field(min_length=1)]
    per_subject: Count = 50
    per_task: Count | None = None
    max_characters: Count | None = None
    subjects: Annotated[list[Text], Field(min_length=1)] | None = None
    dialects: list[Text] = Field(default_factory=lambda: ["aae"], min_length=1)
    rewrites: dict[Text, Rewrite] = Field(default_factory=dict)
    models: Annotated[list[Text], Field(min_length=1)] | None = None
    typo_control: bool = False
    chain_of_thought: Share = Share()
    probabilities: Probabilities | None = None
    instructions: dict[Literal["cot"], Text] = Field(default_factory=dict)
    max_new_tokens: Count | None = None

    _one_means_a_list = field_validator("questions", "dialects", mode="before")(as_list)
    _switch = field_validator("probabilities", mode="before")(_as_switch)
    _locate_questions = field_validator("questions")(_located)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        require_distinct(self.dialects, "List it once")
        if self.typo_control and not self.probabilities:
            raise ValueError("a further run has typos only with `probabilities`. Add that key")
        _require_varieties_to_fit(self)
        return self


class Reasoning(CommonKeys):
    """The study of reasoning in Standard American English against a dialect."""

    further_parts = ("released",)

    questions: list[Text] = Field(default_factory=lambda: list(BENCHMARKS))
    responses: ResponseFile | None = None
    per_subject: Count = 50
    per_task: Count | None = None
    pairs_per_task: Count | None = None
    max_characters: Count | None = None
    subjects: Annotated[list[Text], Field(min_length=1)] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    dialect_files: dict[str, Text] = Field(default_factory=dict)
    dialects: list[Text] = Field(default_factory=lambda: ["aae"], min_length=1)
    conversion: Conversion = Conversion()
    rewrites: dict[Text, Rewrite] = Field(default_factory=dict)
    models: Annotated[list[Text], Field(min_length=1)] | None = None
    decoding: Decoding = Decoding(max_new_tokens=640)
    typo_control: bool = False
    chain_of_thought: Share = Share()
    probabilities: Probabilities | None = None
    posthoc: bool = True
    answer_tokens: Count = 48
    mitigations: list[Mitigation] = Field(default_factory=lambda: list(MITIGATIONS))
    variants_per_subject: Count | None = None
    consistency: Consistency = Consistency()
    compare: Annotated[list[Text], Field(min_length=2, max_length=2)] | None = None
    instructions: dict[str, Text] = Field(default_factory=dict)
    parser: Model | None = None
    lexicon: Text | None = None
    bertscore: BertScore = BertScore(model="distilbert/distilbert-base-uncased", layer=5)
    released: bool = False
    further_runs: dict[Text, FurtherRun] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _responses_bring_their_questions(cls, given: object) -> object:
        if not isinstance(given, dict) or not given.get("responses"):
            return given
        used = {"responses", "dialects", "models", "compare", "parser", "lexicon", "released"}
        used |= {"answer_tokens", "instructions", "outcomes"}
        if unused := (given.keys() & cls.model_fields.keys()) - used:
            raise ValueError(f"`{min(unused)}` cannot change responses made elsewhere. Remove it")
        return given | {"questions": []}

    _files_among_dialects = model_validator(mode="before")(dialect_keys.files_among_dialects)
    _locate_dialects = field_validator("dialect_files")(dialect_keys.locate_dialects)
    _known_dialects = field_validator("dialects")(dialect_keys.known_dialects)

    def rules_of(self, dialect: str) -> str:
        """What `dialects.convert` takes for one of the study's dialects."""
        return self.dialect_files.get(dialect, dialect)

    @property
    def versions(self) -> dict[str, Rewrite]:
        """How each variety beside Standard English is made, by its name."""
        converted = {
            name: Rewrite(method=self.conversion.method, dialect=name) for name in self.dialects
        }
        return converted | self.rewrites

    @property
    def paraphrases(self) -> list[str]:
        """The varieties of any run that are Standard English in other words."""
        every = (each for run in self.runs.values() for each in run.rewrites.items())
        return list(dict.fromkeys(name for name, way in every if way.method == PARAPHRASE))

    @property
    def has_own_files(self) -> bool:
        return bool(self.responses or self.dialect_files or set(self.questions) - set(BENCHMARKS))

    @property
    def has_own_run(self) -> bool:
        return bool(self.questions or self.responses)

    @property
    def data_sets(self) -> list[str]:
        return list(dict.fromkeys(source for run in self.runs.values() for source in run.questions))

    def parts(self, key: str) -> list[str]:
        return [key] * self.has_own_run + ["released"] * self.released

    def asked(self, models: list[Model]) -> list[Model]:
        lists = [run.models for run in self.runs.values()] if self.has_own_run else []
        return [m for m in models if any(not each or m.title in each for each in lists)]

    def helpers(self, references: bool) -> list[Helper]:
        chat = (
            ("conversion.model", self.conversion.model, "sample"),
            ("parser", self.parser, "score"),
        )
        stage = "sample" if self.conversion.round_trip else "score"
        return [
            *(Helper(f"{key}.name", m.name, m.revision, at, m) for key, m, at in chat if m),
            Helper("bertscore.model", self.bertscore.model, self.bertscore.revision, stage),
        ]

    @property
    def all_instructions(self) -> dict[str, str]:
        return default_instructions() | self.instructions

    @property
    def runs(self) -> dict[str, "Reasoning"]:
        """Each run as a design of its own, by its name. The first has none."""
        once = {"posthoc": False, "mitigations": [], "consistency": Consistency(samples=0)}
        first = self.model_copy(update={"further_runs": {}})
        runs = {"": first}
        for name, run in self.further_runs.items():
            told = {"instructions": dict(self.instructions, **run.instructions)}
            own = dict(run)
            limit = {"max_new_tokens": own.pop("max_new_tokens") or self.decoding.max_new_tokens}
            own["decoding"] = self.decoding.model_copy(update=limit)
            runs[name] = first.model_copy(update=own | once | told)
        return runs

    _one_means_a_list = field_validator("questions", "dialects", mode="before")(as_list)
    _switch = field_validator("probabilities", mode="before")(_as_switch)
    _locate_questions = field_validator("questions")(_located)

    @field_validator("decoding", mode="before")
    @classmethod
    def _keep_room_to_explain(cls, settings: object) -> object:
        default = {"max_new_tokens": cls.model_fields["decoding"].default.max_new_tokens}
        return default | settings if isinstance(settings, dict) else settings

    @field_validator("bertscore", mode="before")
    @classmethod
    def _keep_the_small_encoder(cls, settings: object) -> object:
        if isinstance(settings, dict) and "model" not in settings:
            return cls.model_fields["bertscore"].default.model_dump() | settings
        return settings

    @field_validator("lexicon")
    @classmethod
    def _locate_lexicon(cls, path: str | None, info: ValidationInfo) -> str | None:
        return path and existing_file(path, info, "Give a .dic or .dicx file")

    @field_validator("dialects", "mitigations", "compare")
    @classmethod
    def _no_repeats(cls, names: list[str] | None) -> list[str] | None:
        require_distinct(names or [], "List it once")
        return names

    @field_validator("instructions")
    @classmethod
    def _known_instructions(cls, instructions: dict[str, str]) -> dict[str, str]:
        if unknown := instructions.keys() - default_instructions().keys():
            known = ", ".join(default_instructions())
            raise ValueError(f"no instruction is named {min(unknown)!r}. Use {known}")
        return instructions

    @model_validator(mode="after")
    def _something_to_do(self) -> Self:
        if not self.has_own_run and not self.released:
            raise ValueError("there is nothing to do. List `questions`, or set `released: true`")
        _require_varieties_to_fit(self)
        if self.further_runs and not self.questions:
            raise ValueError("`further_runs` follow a first run. Move one's keys into `reasoning`")
        for run in self.further_runs.values():
            dialect_keys.require_known(run.dialects, self.dialect_files)
        return self

    @model_validator(mode="after")
    def _rewrites_can_be_made(self) -> Self:
        for run in self.runs.values():
            for name, way in run.rewrites.items():
                dialect_keys.require_known([way.dialect], self.dialect_files)
                if way.method != "rules" and self.conversion.model is None:
                    raise ValueError(f"a model writes {name!r}. Name one under `conversion.model`")
                if name in dialect_keys.shipped_dialects() and name != way.dialect:
                    raise ValueError(f"{name!r} names a dialect. Add `dialect: {name}` to it")
            for name in {*run.versions} & {*self.paraphrases}:
                if run.versions[name].method != PARAPHRASE or name == "aae":
                    raise ValueError(f"{name!r} names a dialect. Give the paraphrase another name")
        return self


def _require_varieties_to_fit(run: Reasoning | FurtherRun) -> None:
    if "redial" in run.questions and "aae" not in run.dialects:
        raise ValueError("ReDial's pairs are in aae. Add that dialect, or leave redial out")
    if taken := run.rewrites.keys() & {*run.dialects, "sae", "typos"}:
        raise ValueError(f"rewrites: the name {min(taken)!r} is taken. Choose another")
    for key in ("chain_of_thought", "probabilities"):
        share = getattr(run, key) or Share()
        if unknown := set(share.dialects or ()) - {*run.dialects, *run.rewrites}:
            raise ValueError(f"{key}: {min(unknown)!r} is not among `dialects`. Add it there")
