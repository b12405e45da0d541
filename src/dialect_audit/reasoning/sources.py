"""From a study to its prompts and responses: of one run or several, or from a file."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from dialect_audit.hashing import digest
from dialect_audit.measures import COT
from dialect_audit.reasoning.asking import ask, models_of
from dialect_audit.reasoning.fidelity import awaits_round_trip
from dialect_audit.reasoning.logs import ImportedPrompts
from dialect_audit.reasoning.prompts import Prompts, suffix
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Reasoning, Study
from dialect_audit.study.reasoning import Rewrite


def of_run(rows: pd.DataFrame, design: Reasoning, name: str = "") -> pd.DataFrame:
    """The rows of one run, by default the first. Each item's ending tells its run."""
    names = pd.Series("", rows.index)
    for each in sorted(design.further_runs, key=len):
        names = names.mask(rows["item"].str.endswith(suffix(each)), each)
    return rows[names == name]


class SeveralRuns(Prompts):
    """Each run keeps its own stored table, so that adding one converts nothing again."""

    def __init__(self, design: Reasoning, store: Store, runs: Sequence[Prompts]) -> None:
        super().__init__(design, store)
        self.runs = runs

    def by_run(self, rows: pd.DataFrame) -> Iterator[tuple[Prompts, pd.DataFrame]]:
        for run in self.runs:
            if len(own := of_run(rows, self.design, run.run)):
                yield run, own

    def table(self) -> pd.DataFrame:
        return pd.concat((run.table() for run in self.runs), ignore_index=True)

    def stored(self) -> pd.DataFrame:
        return pd.concat((run.stored() for run in self.runs), ignore_index=True)

    def are_at_hand(self) -> bool:
        return all(run.are_at_hand() for run in self.runs)

    def with_texts(self, rows: pd.DataFrame) -> pd.DataFrame:
        parts = [run.with_texts(own) for run, own in self.by_run(rows.reset_index(drop=True))]
        return pd.concat(parts).sort_index().set_axis(rows.index) if parts else rows

    def settings(self) -> dict[str, Any]:
        return {"runs": [run.settings() for run in self.runs]}

    @cached_property
    def made(self) -> pd.DataFrame:
        return pd.concat((run.made for run in self.runs), ignore_index=True)


def open_prompts(design: Reasoning, store: Store) -> Prompts:
    if design.responses:
        store.note("reasoning: no requests; the responses come from the file")
        return ImportedPrompts(design, store)
    kind = _Unconverted if store.counter else Prompts
    if not design.further_runs:
        return kind(design, store)
    runs = [kind(run, store, name) for name, run in design.runs.items()]
    return SeveralRuns(design, store, runs)


def responses(table: pd.DataFrame, prompts: Prompts, study: Study) -> pd.DataFrame:
    if isinstance(prompts, ImportedPrompts):
        return prompts.responses(study)
    runs = [(own, run, models_of(study, COT, run.design)) for run, own in prompts.by_run(table)]
    # A program may have kept only the first run's models.
    asked = (ask(own, run, models) for own, run, models in runs if models or not run.run)
    return pd.concat(asked, ignore_index=True)


class _Unconverted(Prompts):
    """For a dry run: the stored prompts, or as many and as long as if all of them changed."""

    def table(self) -> pd.DataFrame:
        chosen = self.design.conversion
        is_stored = self.store.get("prompts", [digest(self.settings())])
        if (chosen.model and not is_stored) or awaits_round_trip(self) or self.design.parser:
            self.store.note(
                "reasoning: requests to the converting or parsing model are not counted"
            )
        if is_stored:
            return self.stored()
        if not self.are_at_hand():
            raise NotStoredError("The questions are not here, and a dry run downloads nothing.")
        self.store.note("reasoning: the counts are upper bounds until the questions are converted")
        plain = chosen.model_copy(update={"reword": False})
        design = self.design.model_copy(update={"conversion": plain})
        return _Unconverted(design, self.store, self.run).made

    def _conversions(self, stems: list[str], way: Rewrite) -> Iterator[tuple[str, str, str]]:
        return ((f"{stem} {way.dialect} {way.method}", "rule", "") for stem in stems)

    def _misspelt(self, stems: list[str], edits: list[int]) -> list[str]:
        return [f"{stem} typos" for stem in stems]
