"""Every costly step of a study, without its notebooks: for recording it, and for checking it."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from dialect_audit import identity, reasoning
from dialect_audit.reasoning import fidelity, realism, released
from dialect_audit.store import Store
from dialect_audit.study import Identity, Reasoning, Study


def chains(study: Study, store: Store) -> list[Callable[[], object]]:
    """A function for each part, which asks the store for all of that part's results."""
    found: list[Callable[[], object]] = []
    if study.identity:
        found.append(partial(identity_scores, study, study.identity, store))
    if study.own_reasoning:
        found.append(partial(_reasoning, study, study.own_reasoning, store))
    if study.reasoning and study.reasoning.released:
        found.append(partial(_released, study.reasoning, store))
    return found


def identity_scores(study: Study, design: Identity, store: Store) -> pd.DataFrame:
    return identity.score(identity.ask(identity.sample(design, store), study, store), design, store)


def reasoning_measures(
    study: Study, table: pd.DataFrame, prompts: reasoning.Prompts
) -> pd.DataFrame:
    return reasoning.measure(reasoning.responses(table, prompts, study), prompts)


def _reasoning(study: Study, design: Reasoning, store: Store) -> None:
    prompts = reasoning.open_prompts(design, store)
    table = prompts.table()
    reasoning.consistency(reasoning_measures(study, table, prompts), design.bertscore, store)
    fidelity.round_trip(table, prompts)


def _released(design: Reasoning, store: Store) -> None:
    realism.feature_rates(design, store)
    released.consistency(released.measures(design, store), design, store)
