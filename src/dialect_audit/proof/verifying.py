"""Compute a random sample of a study's stored results again, through the reference engine."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.precision import settled
from dialect_audit.pipeline.rehearsal import rehearse, with_notebooks
from dialect_audit.proof.recomputed import (
    FRAGILE_SHARE,
    Agreement,
    check_inputs,
    compare,
    is_fragile,
)
from dialect_audit.store import Store
from dialect_audit.store.lookup import Compute, Usable
from dialect_audit.study import Model, Study
from dialect_audit.workspace import Workspace

# Results checked for each response checked. The other kinds are whole tables, and get one check.
_PER_RESPONSE = {
    "responses": 1,
    "bertscore": 8,
    "regard": 8,
    "answers": 8,
    "released": 1,
    "repeats": 8,
    "relevance": 8,
    "probabilities": 1,
    "words": 1,
}


class _SpotCheck(Store):
    """Gives what is stored, and computes some of it again on the way. It stores nothing."""

    def __init__(self, store: Store, size: int, seed: int) -> None:
        super().__init__(store.cache, store.recordings, read_only=True)
        self.size, self.random = size, random.Random(seed)
        self.agreements: list[Agreement] = []
        self.faults: list[str] = []
        self.checked: set[tuple[str, ...]] = set()

    def complete(
        self,
        kind: str,
        keys: Sequence[str],
        compute: Compute,
        label: str,
        settings: Mapping[str, Any],
        usable: Usable = bool,
    ) -> pd.DataFrame:
        rows = super().complete(kind, keys, compute, label, settings, usable)
        if (kind, *keys) in self.checked:  # several notebooks convert the same questions
            return rows
        self.checked.add((kind, *keys))
        distinct = list({key: position for position, key in enumerate(keys)}.values())
        size = min(len(distinct), self.size * _PER_RESPONSE.get(kind, 0) or 1)
        if drawn := sorted(self.random.sample(distinct, size)):
            fresh = {keys[at]: row for batch in compute(drawn) for at, row in batch.items()}
            fragile = is_fragile(settings)
            found = compare(label, self.get(kind, fresh), fresh, fragile)
            self.agreements.append(found)
            if found.share < (FRAGILE_SHARE if fragile else 1):
                self.faults += [f"{label}, {key}: {how}" for key, how in found.differences.items()]
            note = "; rounding can change these, so half must" if fragile else ""
            print(f"  {found}{note}", flush=True)
        return rows


def verify(study: Study | Workspace, store: Store, size: int, seed: int) -> list[Agreement]:
    """Raise an error unless every checksum holds and every sampled result comes again.

    `size` responses are drawn from each model's responses under each setting of the decoding.
    """
    workspace = with_notebooks(study)
    study = workspace.study
    check_inputs(study, store)
    print(f"Drawing with seed {seed}", flush=True)
    check = _SpotCheck(store, size, seed)
    reference = study.model_copy(update={"models": list(map(_on_reference, study.models))})
    for gap in rehearse(replace(workspace, study=reference), check).gaps.values():
        check.faults.append(f"{gap} The study has not been run, or a response was altered.")
    if check.faults:
        raise AuditError(
            f"Not verified. Faults: {len(check.faults):,}.\n"
            + "\n".join(check.faults[:10])
            + "\nRounding on other hardware can tip a near tie between two tokens, but seldom. "
            "More than that means that the store was altered, or that a library is not the version "
            "in environment.yml. `dialect-audit reproduce` compares every result."
        )
    checked = sum(each.checked for each in check.agreements)
    agreeing = checked - sum(len(each.differences) for each in check.agreements)
    print(f"Verified: {agreeing:,} of {checked:,} sampled results agree.")
    return check.agreements


def _on_reference(model: Model) -> Model:
    """An int8 model exists in one engine only."""
    in_one_engine = model.precision == "int8"
    return model if in_one_engine else settled(model).model_copy(update={"engine": "transformers"})
