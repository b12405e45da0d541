"""From a study to its prompts and responses, whether they are made here or read from a file."""

from collections.abc import Iterator

import pandas as pd

from dialect_audit.hashing import digest
from dialect_audit.measures import COT
from dialect_audit.reasoning.asking import ask, models_of
from dialect_audit.reasoning.logs import ImportedPrompts
from dialect_audit.reasoning.prompts import Prompts
from dialect_audit.reasoning.several_runs import SeveralRuns
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Reasoning, Study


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
        if self.design.conversion.model or self.design.parser:
            self.store.note(
                "reasoning: requests to the converting or parsing model are not counted"
            )
        if self.store.get("prompts", [digest(self.settings())]):
            return self.stored()
        if not self.are_at_hand():
            raise NotStoredError("The questions are not here, and a dry run downloads nothing.")
        self.store.note("reasoning: the counts are upper bounds until the questions are converted")
        plain = self.design.conversion.model_copy(update={"reword": False})
        design = self.design.model_copy(update={"conversion": plain})
        return _Unconverted(design, self.store, self.run).made

    def _conversions(self, stems: list[str], dialect: str) -> Iterator[tuple[str, str, str]]:
        return ((f"{stem} {dialect}", "rule", "") for stem in stems)

    def _misspelt(self, stems: list[str], edits: list[int]) -> list[str]:
        return [f"{stem} typos" for stem in stems]
