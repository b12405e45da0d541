"""Compute a whole study anew, and compare its results and verdicts with the stored ones."""

import io
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import replace

import pandas as pd

from dialect_audit.chains import chains
from dialect_audit.errors import AuditError
from dialect_audit.pipeline import build
from dialect_audit.proof.agreement import compare
from dialect_audit.proof.verifying import require_local
from dialect_audit.store import NotStoredError, Store
from dialect_audit.store.recording import wall_seconds
from dialect_audit.workspace import Workspace

IDENTICAL_TEXTS = 0.99
_CONTRAST = ["part", "evidence", "model", "measure", "label"]


def reproduce(workspace: Workspace, until: str = "render", dry_run: bool = False) -> None:
    """Build the study in `reproduced/` from a cache of its own, which a second run continues."""
    require_local(workspace.study)
    stored, fresh = Store(read_only=True), Store.anew()
    try:
        with redirect_stdout(io.StringIO()):
            for chain in chains(workspace.study, stored):
                chain()
    except NotStoredError as gap:
        raise AuditError(f"{gap} Run the study first, to have something to compare with.") from gap
    print(_forecast(stored, fresh), flush=True)
    if dry_run:
        return
    anew = replace(workspace, anew=True)
    build(anew, until)
    build(workspace, "report")
    faults = _compare_results(stored, fresh) + _compare_verdicts(workspace, anew)
    if faults:
        raise AuditError(
            f"The study did not reproduce: {'; '.join(faults)}. Both builds' tables are kept, "
            f"under {workspace.folder}. Check the library versions against environment.yml."
        )
    print("Reproduced.")


def _forecast(stored: Store, fresh: Store) -> str:
    every, left = Counter[str](), Counter[str]()
    for kind, keys in stored.requested.items():
        done = fresh.get(kind, keys)
        for key, row in stored.get(kind, keys).items():
            every[row["run"]] += 1
            left[row["run"]] += key not in done
    runs = stored.runs(every)
    work = sum(left[name] * run["seconds"] / run["results"] for name, run in runs.items())
    # Some runs went side by side, so their seconds add up to more than the time that passed.
    seconds = work * wall_seconds(runs) / (sum(run["seconds"] for run in runs.values()) or 1)
    length = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{seconds / 60:.0f} minutes"
    machines = " and ".join(sorted({run["hardware"] for run in runs.values()}))
    return (
        f"{left.total():,} of {every.total():,} results are left to compute. That took about "
        f"{length} on {machines}.\nYou can stop at any time, and run again to continue. To begin "
        f"again, delete {fresh.cache.path}."
    )


def _compare_results(stored: Store, fresh: Store) -> list[str]:
    faults = []
    for kind, keys in stored.requested.items():
        # A score's key holds its text, so that of a changed response has no counterpart.
        again = fresh.get(kind, keys)
        if len(again) < len(keys):
            print(f"{kind}: {len(keys) - len(again):,} belong to texts that did not come again")
        if again:
            agreement = compare(kind, stored.get(kind, again), again)
            print(agreement)
            if agreement.share < (IDENTICAL_TEXTS if kind == "responses" else 1):
                faults.append(str(agreement))
    return faults


def _compare_verdicts(stored: Workspace, anew: Workspace) -> list[str]:
    old, new = (each.read("summary_primary") for each in (stored, anew))
    both = pd.merge(old, new, "outer", _CONTRAST, suffixes=("", "_anew"), validate="one_to_one")
    moved = (both["estimate"] - both["estimate_anew"]).abs().groupby(both["measure"]).max()
    for measure, distance in moved.dropna().items():
        print(f"{measure}: the primary estimates differ by at most {distance:.1e}")
    changed = both[both["verdict"] != both["verdict_anew"]]
    print(f"verdicts: {len(both) - len(changed)} of {len(both)} agree")
    return [
        f"{row.model}, {row.measure}, {row.label} was {row.verdict} and is {row.verdict_anew}"
        for row in changed.itertuples()
    ]
