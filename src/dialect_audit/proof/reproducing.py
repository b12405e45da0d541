"""Compute a whole study anew, and compare its results and verdicts with the stored ones."""

import io
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.pipeline import build
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.proof.recomputed import FRAGILE_SHARE, check_inputs, compare, is_fragile
from dialect_audit.store import Results, Store
from dialect_audit.store.recording import wall_seconds
from dialect_audit.workspace import Workspace

ByKind = dict[str, Results]
IDENTICAL_TEXTS = 0.99
_CONTRAST = ["part", "evidence", "model", "measure", "label"]


def reproduce(workspace: Workspace, until: str = "render", dry_run: bool = False) -> None:
    """Build the study in `reproduced/` from a cache of its own, which a second run continues."""
    stored, fresh = Store(read_only=True), Store.anew()
    with redirect_stdout(io.StringIO()):
        check_inputs(workspace.study, stored, items=not dry_run)
        gaps = rehearse(workspace, stored).gaps
    for gap in gaps.values():
        raise AuditError(f"{gap} Run the study first, to have something to compare with.") from gap
    results = {kind: stored.get(kind, keys) for kind, keys in stored.requested.items()}
    runs = stored.runs({row["run"] for rows in results.values() for row in rows.values()})
    print(_forecast(results, runs, fresh), flush=True)
    if dry_run:
        return
    anew = replace(workspace, anew=True)
    # Every step runs, since its cache may be gone. One that finds its results there is quick.
    shutil.rmtree(anew.folder / "stamps", ignore_errors=True)
    build(anew, until)
    build(workspace, "report")
    faults = _compare_results(results, runs, fresh) + _compare_verdicts(workspace, anew)
    if faults:
        raise AuditError(
            f"The study did not reproduce: {'; '.join(faults)}. Both builds' tables are kept, "
            f"under {workspace.folder}. Check the library versions against environment.yml."
        )
    print("Reproduced.")


def _forecast(results: ByKind, runs: Results, fresh: Store) -> str:
    every, left = Counter[str](), Counter[str]()
    for kind, rows in results.items():
        done = fresh.get(kind, rows)
        for key, row in rows.items():
            every[row["run"]] += 1
            left[row["run"]] += key not in done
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


def _compare_results(results: ByKind, runs: Results, fresh: Store) -> list[str]:
    faults = []
    for label, kind, rows, required in _groups(results, runs):
        again = fresh.get(kind, rows)
        found = compare(label, rows, again, fragile=required == FRAGILE_SHARE)
        # A key holds the texts that came before, so a changed response leaves others unmatched.
        unmatched = len(rows) - len(again)
        line = f"{found}" + f"; {unmatched:,} more were not computed again" * bool(unmatched)
        print(line)
        counted = len(rows) if kind == "responses" else len(again)
        if not again or (len(again) - len(found.differences)) / counted < required:
            faults.append(line)
    return faults


def _groups(results: ByKind, runs: Results) -> Iterator[tuple[str, str, Results, float]]:
    """A label, a kind, its stored rows, and the share of them that must agree."""
    for kind, rows in results.items():
        fragile = {
            key: row for key, row in rows.items() if is_fragile(runs[row["run"]]["settings"])
        }
        if firm := {key: row for key, row in rows.items() if key not in fragile}:
            yield kind, kind, firm, IDENTICAL_TEXTS if kind == "responses" else 1
        if fragile:
            yield f"{kind}, sampled or in low precision", kind, fragile, FRAGILE_SHARE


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
