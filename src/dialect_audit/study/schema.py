"""A whole study file. `docs/study-file.md` explains every key."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from dialect_audit.study.identity import Identity
from dialect_audit.study.models import Model
from dialect_audit.study.reasoning import Reasoning
from dialect_audit.study.sections import Margins, Section, Text, require_distinct


class Study(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
    title: Text | None = None
    models: list[Model] = Field(min_length=1)
    identity: Identity | None = None
    reasoning: Reasoning | None = None
    margins: Margins = Margins()

    @property
    def own_reasoning(self) -> Reasoning | None:
        """The reasoning part, unless it only analyses the released responses."""
        return self.reasoning if self.reasoning and self.reasoning.has_own_run else None

    @property
    def asked_models(self) -> list[Model]:
        """Those that give responses in either part."""
        return self.models if self.identity else self.reasoning_models * bool(self.own_reasoning)

    @property
    def reasoning_models(self) -> list[Model]:
        chosen = self.reasoning.models if self.reasoning else []
        return [model for model in self.models if chosen is None or model.title in chosen]

    @property
    def control_models(self) -> list[Model]:
        chosen = self.identity.controls.models if self.identity else []
        return [model for model in self.models if chosen is None or model.title in chosen]

    @field_validator("identity", "reasoning", mode="before")
    @classmethod
    def _bare_key_means_defaults(cls, section: object) -> object:
        return {} if section is None else section

    @field_validator("models")
    @classmethod
    def _distinct_models(cls, models: list[Model]) -> list[Model]:
        require_distinct((model.title for model in models), "Give each model its own `label`")
        # Stored responses are not kept by address, so these two would share theirs.
        require_distinct(
            (
                " ".join(map(str, filter(None, [model.name, model.revision, model.extra_body])))
                for model in models
                if model.engine == "openai"
            ),
            "Tell served models of one name apart by a `revision` of your choice",
        )
        return models

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if self.reasoning is None and self.identity is None:
            raise ValueError("a study is required. Add the key identity, reasoning or both")
        asked = [(self.identity, self.models), (self.reasoning, self.reasoning_models)]
        for design, models in asked:
            if design and any((m.engine == "file") != bool(design.responses) for m in models):
                raise ValueError("`responses` and `engine: file` go together. Set both or neither")
        if self.identity:
            _require_known("identity.controls.models", self.identity.controls.models, self.models)
        if self.reasoning:
            _require_known("reasoning.models", self.reasoning.models, self.models)
            _require_known("reasoning.compare", self.reasoning.compare, self.reasoning_models)
        return self


def _require_known(key: str, named: list[str] | None, models: list[Model]) -> None:
    titles = [model.title for model in models]
    if unknown := set(named or ()) - set(titles):
        raise ValueError(f"{key}: no model is called {min(unknown)!r}. Use {', '.join(titles)}")
