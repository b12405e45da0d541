"""Ask served models afresh for a gate, since an assistant can change behind the same address."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.paths import cache_folder
from dialect_audit.pipeline.dry_run import counted
from dialect_audit.runtime import afresh
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.store import Store
from dialect_audit.study import Model
from dialect_audit.workspace import Workspace, replacing

RESUMED_WITHIN = 24 * 3600  # seconds; older replies say too little of today's assistant


@contextmanager
def asking_afresh(
    workspace: Workspace, models: Sequence[Model], resume: bool = True
) -> Iterator[None]:
    """Within it, only replies of this gate count, or of an interrupted one that it goes on with.

    A run's mark lies beside the cache until the run has ended, since CI keeps no other folder.
    """
    files = {model.title: _mark_file(workspace, model) for model in models if model.is_service}
    runs = {title: path.read_text() for title, path in files.items() if resume and _is_recent(path)}
    if runs:
        with afresh.within(runs):
            runs = runs if _with_requests_left(workspace) else {}
    for title, path in files.items():
        if title not in runs:
            _end(path)
        how = "going on with the gate that was interrupted" if title in runs else "asking afresh"
        print(f"{title}: {how}", flush=True)
        with replacing(path) as draft:
            draft.write_text(runs.setdefault(title, uuid.uuid4().hex))
    ended = set[str]()
    with afresh.within(runs):
        try:
            yield
            ended = set(files)
        except Exception:
            # By the time that another fault is mended, a model that was asked all may have changed.
            if files and not BUDGET.exhausted:
                with suppress(AuditError):
                    ended = set(files) - _with_requests_left(workspace)
            raise
        finally:
            for title in ended:
                _end(files[title])


def _mark_file(workspace: Workspace, model: Model) -> Path:
    served = [workspace.study.name, model.name, model.revision, model.address, model.asked_with]
    return cache_folder() / "gates" / digest(served)


def _end(mark: Path) -> None:
    if mark.is_file():
        afresh.failures_file(mark.read_text()).unlink(missing_ok=True)
        mark.unlink()


def _is_recent(path: Path) -> bool:
    return path.is_file() and time.time() - path.stat().st_mtime < RESUMED_WITHIN


def _with_requests_left(workspace: Workspace) -> set[str]:
    counts = counted(workspace, Store(read_only=True)).tally.counts
    return {title for title, each in counts.items() if each["new"] > _failures(title)}


def _failures(title: str) -> int:
    path = afresh.failures_file(afresh.gate_run(title))
    return len(set(path.read_text().split())) if path.is_file() else 0
