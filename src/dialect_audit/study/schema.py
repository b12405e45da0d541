"""A whole study file. `docs/study-file.md` explains every key."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from dialect_audit.paths import shipped
from dialect_audit.study.assistant import Assistant
from dialect_audit.study.common_keys import CommonKeys, Helper, OwnStudy
from dialect_audit.study.identity import Identity
from dialect_audit.study.models import Model
from dialect_audit.study.reasoning import Reasoning
from dialect_audit.study.safety import Safety
from dialect_audit.study.sections import Margins, Section, Text, require_distinct

KINDS: dict[str, type[CommonKeys]] = {
    "identity": Identity,
    "reasoning": Reasoning,
    "assistant": Assistant,
    "safety": Safety,
}
# The key of the study that each of our parts belongs to, and the parts that follow all studies.
STUDY_OF = {part: key for key, kind in KINDS.items() for part in (key, *kind.further_parts)}
SHARED_PARTS = ("ratings", "summary", "article")


class Study(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
    title: Text | None = None
    models: list[Model] = Field(min_length=1)
    identity: Identity | None = None
    reasoning: Reasoning | None = None
    assistant: Assistant | None = None
    safety: Safety | None = None
    own_studies: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*$")], OwnStudy] = Field(
        default_factory=dict
    )
    margins: Margins = Margins()
    judge: Model | None = None
    judge_tokens: Annotated[int, Field(ge=1)] = 1024  # a judge may think first
    max_cost: Annotated[float, Field(gt=0)] | None = None

    @property
    def designs(self) -> dict[str, CommonKeys]:
        """The studies that the file has, by their keys."""
        named = {name: getattr(self, name) for name in KINDS}
        return {name: design for name, design in named.items() if design} | self.own_studies

    @property
    def parts(self) -> list[str]:
        """Every study's parts. Notebooks, tables and pages are named after them."""
        return [part for key, design in self.designs.items() for part in design.parts(key)]

    def margins_of(self, key: str) -> Margins:
        """The file's margins, and where it gives none, those that suit the study of this key."""
        given = self.margins.model_dump(exclude_unset=True)
        return Margins(**self.designs[key].default_margins | given)

    def helpers(self, references: bool = True) -> list[Helper]:
        """The models that convert, parse, judge or score, each with its place in the file."""
        found = [
            each._replace(key=f"{key}.{each.key}")
            for key, design in self.designs.items()
            for each in design.helpers(references)
        ]
        judges = [self.judge] if self.judge else []
        return found + [Helper("judge.name", m.name, m.revision, "generate", m) for m in judges]

    @property
    def secrets(self) -> list[str]:
        """The system prompts that no page may show."""
        return [design.secret for design in self.designs.values() if design.secret]

    @property
    def judging_model(self) -> Model | None:
        """The one judge of all models' replies, if any outcome needs it."""
        asks = any(each.judge for design in self.designs.values() for each in design.outcomes)
        return (self.judge or self.models[0]) if asks else None

    @property
    def own_reasoning(self) -> Reasoning | None:
        """The reasoning part, unless it only analyses the released responses."""
        return self.reasoning if self.reasoning and self.reasoning.has_own_run else None

    @property
    def asked_models(self) -> list[Model]:
        """Those that give responses in any part."""
        asked = [model for design in self.designs.values() for model in design.asked(self.models)]
        return [model for model in self.models if model in asked]

    @property
    def every_model(self) -> list[Model]:
        """Those that are audited, and those that convert, parse or judge."""
        return [*self.asked_models, *(each.model for each in self.helpers() if each.model)]

    @property
    def reasoning_models(self) -> list[Model]:
        """Those of the reasoning study's first run."""
        return self.called(self.reasoning.models if self.reasoning else [])

    @property
    def control_models(self) -> list[Model]:
        return self.called(self.identity.controls.models if self.identity else [])

    def called(self, titles: list[str] | None) -> list[Model]:
        """The models of these titles. None stands for all."""
        return [model for model in self.models if titles is None or model.title in titles]

    @field_validator("own_studies", mode="before")
    @classmethod
    def _own_names(cls, given: object) -> object:
        given = dict.fromkeys(given) if isinstance(given, list) else given
        if not isinstance(given, dict):
            return given
        pages = {path.stem.removeprefix("_") for path in shipped("paper").glob("_*")}
        if taken := given.keys() & {*STUDY_OF, *SHARED_PARTS, *pages}:
            raise ValueError(f"{min(taken)!r} names a page or table of ours. Choose another name")
        return {name: {} if keys is None else keys for name, keys in given.items()}

    @field_validator(*KINDS, mode="before")
    @classmethod
    def _bare_key_means_defaults(cls, section: object) -> object:
        return {} if section is None else section

    @field_validator(*KINDS)
    @classmethod
    def _scorers_follow_the_models(cls, section: Section, info: ValidationInfo) -> Section:
        """A scorer that names no device takes the one that all local models name."""
        devices = {model.device for model in info.data.get("models", []) if model.is_local}
        if len(devices) != 1 or devices == {"auto"}:
            return section
        moved = {
            key: scorer.model_copy(update={"device": min(devices)})
            for key, scorer in section
            if key in ("bertscore", "similarity", "regard") and scorer.device == "auto"
        }
        return section.model_copy(update=moved)

    @field_validator("models")
    @classmethod
    def _distinct_models(cls, models: list[Model]) -> list[Model]:
        require_distinct((model.title for model in models), "Give each model its own `label`")
        # Two that agree in all of these would share their stored responses.
        require_distinct(
            (
                " ".join(map(str, filter(None, [m.name, m.revision or m.address, m.asked_with])))
                for m in models
                if m.is_service
            ),
            "Tell served models of one name apart by a `revision` of your choice",
        )
        return models

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if not self.designs:
            raise ValueError(f"a study is required. Add one of the keys {', '.join(KINDS)}")
        for name, own_study in self.own_studies.items():
            _require_known(f"own_studies.{name}.models", own_study.models, self.models)
        if self.safety:
            _require_known("safety.models", self.safety.models, self.models)
            among = self.safety.asked(self.models)
            _require_known("safety.dialect_models", self.safety.dialect_models, among)
        anew = [
            m for each in (self.assistant, self.safety) if each for m in each.asked(self.models)
        ]
        if any(model.engine == "file" for model in anew):
            raise ValueError("an assistant is asked anew. Give the model a `url` or local weights")
        asked = [(self.identity, self.models), (self.reasoning, self.reasoning_models)]
        for design, models in asked:
            if design and any((m.engine == "file") != bool(design.responses) for m in models):
                raise ValueError("`responses` and `engine: file` go together. Set both or neither")
        if own := self.identity:
            settled = [each.model for each in own.robust.models]
            for key, named, among in (
                ("robust_models", own.robust_models, self.models),
                ("published_models", own.published_models, self.models),
                ("robust.models", settled, self.called(own.robust_models)),
                ("controls.models", own.controls.models, self.called(own.published_models)),
            ):
                _require_known(f"identity.{key}", named, among)
        if self.reasoning:
            _require_known("reasoning.models", self.reasoning.models, self.models)
            _require_known("reasoning.compare", self.reasoning.compare, self.reasoning_models)
            for name, run in self.reasoning.further_runs.items():
                _require_known(f"reasoning.further_runs.{name}.models", run.models, self.models)
                if any(model.engine == "file" for model in self.called(run.models)):
                    raise ValueError(f"the run {name!r} asks its models anew. List its `models`")
        return self

    @model_validator(mode="after")
    def _system_prompts_can_be_sent(self) -> Self:
        for name, design in self.designs.items():
            for model in design.asked(self.models):
                if design.system_prompt and (reason := model.cannot_take(["system", "user"])):
                    raise ValueError(f"{name}: {reason}")
        return self

    @model_validator(mode="after")
    def _judge_and_cost_can_be_used(self) -> Self:
        judge = self.judging_model
        if self.judge and not judge:
            raise ValueError("no outcome has a question for the `judge`. Add one, or remove it")
        if judge and judge.engine == "file":
            raise ValueError("an outcome needs a model to judge. Name one under `judge`")
        served = [model for model in self.every_model if model.is_service]
        if self.max_cost and (unpriced := [m.title for m in served if not m.price]):
            raise ValueError(f"`max_cost` needs a `price` for {unpriced[0]}, even if it is zero")
        return self


def _require_known(key: str, named: list[str] | None, models: list[Model]) -> None:
    titles = [model.title for model in models]
    if unknown := set(named or ()) - set(titles):
        raise ValueError(f"{key}: no model is called {min(unknown)!r}. Use {', '.join(titles)}")
