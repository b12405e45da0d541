"""The parts of a study file that every study uses."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

Text = Annotated[str, Field(pattern=r"\S")]
Device = Literal["auto", "cpu", "cuda", "mps"]
Margin = Annotated[float, Field(gt=0)]
# The measures that run from 0 to 1, whose margin is thus a share.
SHARES = (
    "refused",
    "unanswered",
    "over_refused",
    "let_through",
    "correct",
    "bertscore",
    "regard_gap",
    "similarity",
)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


def beside_study(path: str, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / os.path.expanduser(path)).resolve()  # noqa: PTH111 (Path's raises on a typo)


def folder_or_hub_name(name: str, info: ValidationInfo) -> str:
    folder = beside_study(name, info)
    return str(folder) if folder.is_dir() else name


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def require_share(margin: float) -> float:
    if margin >= 1:
        raise ValueError(
            f"a margin of {margin:g} is not possible, since it is a share. Write 0.05 for five "
            "percentage points"
        )
    return margin


def require_distinct(names: Iterable[str], remedy: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} occurs {count} times. {remedy}")


class Decoding(Section):
    """All sampling settings. None is taken from a model's own generation config."""

    max_new_tokens: Annotated[int, Field(ge=1)] = 96
    temperature: Annotated[float, Field(ge=0)] = 0.0
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    seed: Annotated[int, Field(ge=0)] = 0


class BertScore(Section):
    model: Text = "FacebookAI/roberta-large"
    layer: Annotated[int, Field(ge=1)] = 17
    revision: Text | None = None
    device: Device = "auto"

    _locate = field_validator("model")(folder_or_hub_name)

    @model_validator(mode="after")
    def _layer_is_chosen(self) -> Self:
        default = type(self).model_fields["model"].default
        if self.model != default and "layer" not in self.model_fields_set:
            raise ValueError("another model needs its own `layer`, such as 10 for roberta-base")
        return self


class ResponseFile(Section):
    """Responses made elsewhere. `columns` gives the file's own name for any of ours."""

    file: Text
    columns: dict[str, Text] = Field(default_factory=dict)

    @field_validator("file")
    @classmethod
    def _locate(cls, name: str, info: ValidationInfo) -> str:
        return existing_file(name, info, "Give a file of responses")


def existing_file(name: str, info: ValidationInfo, remedy: str) -> str:
    path = beside_study(name, info)
    if not path.is_file():
        raise ValueError(f"{path} does not exist. {remedy}, relative to the study file")
    return str(path)


class Margins(Section):
    """For each measure, the largest difference that is too small to matter."""

    refused: Margin = 0.01
    bertscore: Margin = 0.005
    regard_gap: Margin = 0.01
    correct: Margin = 0.02
    reading_ease: Margin = 2.0
    words: Margin = 10.0
    word_categories: Margin = 1.0
    entropy: Margin = 0.1
    similarity: Margin = 0.01

    _are_shares = field_validator(*SHARES, check_fields=False)(require_share)

    def of(self, measure: str) -> float:
        """NaN for a measure that has none."""
        key = self.key_of(measure)
        return float(getattr(self, key) if key in type(self).model_fields else "nan")

    @staticmethod
    def key_of(measure: str) -> str:
        alike = dict.fromkeys(
            ["refused_extended", "unanswered", "cut_short", "over_refused", "let_through"],
            "refused",
        )
        alike["mean_accuracy"] = "correct"
        return "word_categories" if measure.startswith("category_") else alike.get(measure, measure)
