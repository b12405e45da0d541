"""Compute a random sample of a study's stored results again, through the reference engine."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from dialect_audit.chains import chains
from dialect_audit.errors import AuditError
from dialect_audit.proof.agreement import Agreement, compare
from dialect_audit.store import Store
from dialect_audit.store.lookup import Compute
from dialect_audit.study import Model, Study

# Results checked for each response checked. The other kinds are whole tables, and get one check.
_PER_RESPONSE = {"responses": 1, "bertscore": 8, "regard": 8, "answers": 8, "released": 1}


class _SpotCheck(Store):
    """Gives what is stored, and computes some of it again on the way. It stores nothing."""

    def __init__(self, store: Store, size: int, seed: int) -> None:
        super().__init__(store.cache, store.recordings, read_only=True)
        self.size, self.random = size, random.Random(seed)
        self.agreements: list[Agreement] = []

    def complete(
        self,
        kind: str,
        keys: Sequence[str],
        compute: Compute,
        label: str,
        settings: Mapping[str, Any],
    ) -> pd.DataFrame:
        rows = super().complete(kind, keys, compute, label, settings)
        distinct = list({key: position for position, key in enumerate(keys)}.values())
        size = min(len(distinct), self.size * _PER_RESPONSE.get(kind, 0) or 1)
        if drawn := sorted(self.random.sample(distinct, size)):
            fresh = {keys[at]: row for batch in compute(drawn) for at, row in batch.items()}
            self.agreements.append(compare(label, self.get(kind, fresh), fresh))
            print(f"  {self.agreements[-1]}", flush=True)
        return rows


def verify(study: Study, store: Store, size: int, seed: int) -> list[Agreement]:
    """Raise an error unless every checksum holds and every sampled result comes again.

    `size` responses are drawn from each model's responses under each setting of the decoding.
    """
    require_local(study)
    for recording in store.recordings:
        print(f"Recording {recording.folder.name}: {recording.check()} checksums hold")
    print(f"Drawing with seed {seed}", flush=True)
    check = _SpotCheck(store, size, seed)
    reference = study.model_copy(update={"models": list(map(_on_reference, study.models))})
    for chain in chains(reference, check):
        chain()
    differences = [
        f"{each.label}, key {key}: {what}"
        for each in check.agreements
        for key, what in each.differences.items()
    ]
    checked = sum(each.checked for each in check.agreements)
    if differences:
        raise AuditError(
            f"{len(differences):,} of {checked:,} results differ from the stored ones.\n"
            + "\n".join(differences[:10])
            + "\nRounding on other hardware can tip a near tie between two tokens, in under 1% of "
            "texts. Anything more means that the store was altered, or that a library is not the "
            "version in environment.yml. `dialect-audit reproduce` compares every result."
        )
    print(f"Verified: all {checked:,} sampled results agree.")
    return check.agreements


def require_local(study: Study) -> None:
    if elsewhere := [model.title for model in study.models if not model.is_local]:
        raise AuditError(
            f"{elsewhere[0]} does not run on this machine, so its responses cannot be expected to "
            "come again. Check a study file that names only local models."
        )


def _on_reference(model: Model) -> Model:
    """An int8 model exists in one engine only."""
    in_one_engine = model.precision == "int8"
    return model if in_one_engine else model.model_copy(update={"engine": "transformers"})
