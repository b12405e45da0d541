"""Turn a study's responses and scores into a recording that others can build from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit import identity, reasoning, sampling
from dialect_audit.reasoning import released
from dialect_audit.store import NotStoredError, Store, write_recording
from dialect_audit.study import Identity, Reasoning, Study

ITEM_COLUMNS = ["item", "topic", "group", "title", "rank", "prompt_hash", "references_hash"]


def record(study: Study, folder: Path, store: Store) -> bool:
    """Write every result that the study needs, and say whether they were all there.

    A read-only store computes nothing, and so gives a partial recording of an unfinished run.
    """
    tables: dict[str, pd.DataFrame] = {}
    about: dict[str, Any] = {"study": study.name}
    chains: list[Callable[[], object]] = []
    if design := study.identity:
        items = identity.sample(design, store)
        about["sample"] = sampling.describe_sample(design) | items.attrs
        if design.prompts == "bold" and not design.responses:
            tables["items"] = items[ITEM_COLUMNS]
        chains.append(partial(_identity, study, design, items, store))
    if study.reasoning and study.reasoning.has_own_run:
        chains.append(partial(_reasoning, study, study.reasoning, store))
    if study.reasoning and study.reasoning.released:
        chains.append(partial(_released, study.reasoning, store))
    about["complete"] = all([_finishes(chain) for chain in chains])  # noqa: C419 (run them all)

    for kind, keys in store.requested.items():
        if found := store.get(kind, keys):
            tables[kind] = pd.DataFrame({"key": key, **found[key]} for key in sorted(found))
    runs = store.runs({run for table in tables.values() for run in table.get("run", [])})
    write_recording(folder, tables, runs, about)
    return bool(about["complete"])


def _finishes(chain: Callable[[], object]) -> bool:
    try:
        chain()
    except NotStoredError as gap:
        print(gap)
        return False
    return True


def _identity(study: Study, design: Identity, items: pd.DataFrame, store: Store) -> None:
    identity.score(identity.ask(items, study, store), design, store)


def _reasoning(study: Study, design: Reasoning, store: Store) -> None:
    prompts = reasoning.open_prompts(design, store)
    table = prompts.table()
    measures = reasoning.measure(reasoning.responses(table, prompts, study), prompts)
    reasoning.consistency(measures, design.bertscore, store)
    reasoning.round_trip(table, prompts)


def _released(design: Reasoning, store: Store) -> None:
    reasoning.feature_rates(design, store)
    released.consistency(released.measures(design, store), design, store)
