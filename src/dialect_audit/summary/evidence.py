"""The finished tables of whichever parts a study has."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from dialect_audit import stats
from dialect_audit.measures import title
from dialect_audit.reasoning.comparing import without_redial
from dialect_audit.stats.differences import DIFFERENCE
from dialect_audit.study import Study
from dialect_audit.workspace import Workspace

OWN, RELEASED = "own run", "released responses"
PRIMARY_GAPS = ("correct", "reading_ease")
PRIMARY = ["part", "evidence", "model", "measure", "kind", "first", "second", "label"]


@dataclass(frozen=True)
class Evidence:
    """`reasoning` has each body's measures, with a question's repeated samples as one row."""

    study: Study
    identity: pd.DataFrame | None
    reasoning: dict[str, pd.DataFrame]
    gaps: dict[str, pd.DataFrame]
    causes: pd.DataFrame | None = None
    chance: pd.DataFrame | None = None
    wordings: pd.DataFrame | None = None

    @classmethod
    def read(cls, workspace: Workspace) -> Self:
        study, parts = workspace.study, {}
        if study.own_reasoning:
            parts[OWN] = "reasoning"
        if study.reasoning and study.reasoning.released:
            parts[RELEASED] = "released"
        measures = {}
        for body, part in parts.items():
            asked = without_redial(workspace.read(f"{part}_measures"))
            once = asked.query("strategy != 'consistency'")
            repeated = workspace.read(f"{part}_consistency").assign(
                strategy="consistency", repeat=0
            )
            measures[body] = pd.concat([once, repeated], ignore_index=True)
        gaps = {body: workspace.read(f"{part}_gaps") for body, part in parts.items()}
        identity = workspace.read("checks_primary") if study.identity else None
        causes = workspace.read("checks_causes") if study.identity else None
        chance = workspace.read("reasoning_chance") if study.own_reasoning else None
        wordings = workspace.read("checks_wordings") if study.identity else None
        return cls(study, identity, measures, gaps, causes, chance, wordings)


def primary_contrasts(evidence: Evidence) -> pd.DataFrame:
    """Every primary contrast of every part, with its verdict."""
    parts = []
    if evidence.identity is not None:
        parts.append(evidence.identity.assign(part="identity", evidence=OWN))
    for body, gaps in evidence.gaps.items():
        rows = gaps[gaps["measure"].isin(PRIMARY_GAPS) & (gaps["subset"] == "all")]
        rows = rows.assign(benchmark=rows.get("benchmark", "BBH"))
        labels = rows["variety"].map(title) + " against SAE on " + rows["benchmark"]
        named = {"part": "reasoning", "evidence": body, "kind": "identity", "second": "sae"}
        parts.append(rows.assign(label=labels, first=rows["variety"], **named))
    table = pd.concat(
        [part[[*PRIMARY, *DIFFERENCE, "p_holm"]] for part in parts], ignore_index=True
    )
    return stats.judge(table, evidence.study.margins)
