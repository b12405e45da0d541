"""The figures that the original studies printed, to set beside ours."""

from functools import cache
from typing import Any

import pandas as pd
import yaml

from dialect_audit.paths import shipped
from dialect_audit.study import Condition, Identity, condition_set


def identity_figures() -> dict[str, Any]:
    return _figures("haq_saldias_2026")


def refusal_rates() -> dict[str, float]:
    """By condition, from the counts of the published Table 4."""
    counts = identity_figures()["refusals"]
    return {name: sum(kinds.values()) / counts["n"] for name, kinds in counts["conditions"].items()}


def reasoning_figures() -> dict[str, Any]:
    return _figures("zhou_2025")


def printed_pair(label: str, measure: str) -> list[float]:
    """Zhou et al.'s values of a model in SAE and AAE, if they print any. Accuracy is on BBH."""
    figures = reasoning_figures()
    (model,) = (key for key, name in figures["labels"].items() if name == label)
    if measure == "correct":
        return list(figures["accuracy"][model]["BBH"])
    return list(figures.get(measure, {}).get(model, []))


def claims() -> dict[str, Any]:
    return _figures("claims")


def artifacts() -> dict[str, Any]:
    return _figures("artifacts")


@cache
def _figures(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(shipped("data", "published", f"{name}.yml").read_bytes()))


def shared_conditions(design: Identity) -> set[str]:
    """The study's conditions that are published ones in wording as well as in name."""
    wording = {"name", "bio", "cue"}
    originals = [
        Condition(**each).model_dump(include=wording) for each in condition_set("published")
    ]
    return {
        each.name for each in design.conditions if each.model_dump(include=wording) in originals
    }


def contrasts(design: Identity, section: str = "contrasts") -> pd.DataFrame:
    """The published comparisons of two conditions that this study has too."""
    table = pd.DataFrame(identity_figures()[section])
    return table[table[["first", "second"]].isin(shared_conditions(design)).all(axis=1)]
