"""The code, hardware and library versions that a result was computed with."""

import json
import os
import platform
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from dialect_audit import __version__
from dialect_audit.paths import shipped

LIBRARIES = ("dialect-audit", "torch", "transformers", "tokenizers", "ctranslate2")
ANALYSIS_LIBRARIES = (
    *("numpy", "scipy", "pandas", "statsmodels", "glmm"),
    *("matplotlib", "textstat-rs"),
)


class Machine(NamedTuple):
    hardware: str
    libraries: dict[str, str]


_WORKERS: ContextVar[dict[str, Machine]] = ContextVar("workers")


def commit() -> str:
    """Of the checkout, or the one that pip installed from."""
    if (shipped() / ".git").exists() and shutil.which("git"):
        head, changes = (_git(*c.split()) for c in ("rev-parse HEAD", "status --porcelain -uno"))
        if head:
            return head + ", with uncommitted changes" * bool(changes)
    for installed in metadata.distributions(name="dialect-audit"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if "vcs_info" in origin:
            return str(origin["vcs_info"]["commit_id"])
    return f"not known; version {__version__}"


def _git(*arguments: str) -> str:
    command = ["git", "-C", str(shipped()), *arguments]
    finished = subprocess.run(command, capture_output=True, text=True)
    return "" if finished.returncode else finished.stdout.strip()


def cpu_cores() -> int:
    """The cores that this process may use, which in a container can be fewer than the host's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor()
    return f"{processor}, {cpu_cores()} cores, {platform.system()} {platform.machine()}"


def library_versions(names: tuple[str, ...] = LIBRARIES) -> dict[str, str]:
    """The versions of Python and of those of the named libraries that are installed."""
    versions = {"python": platform.python_version()}
    for name in names:
        for distribution in metadata.distributions(name=name):
            versions.setdefault(name, distribution.version)
    return versions


@contextmanager
def watching_workers() -> Iterator[dict[str, Machine]]:
    """The workers of a cluster that deliver results within the block, by their addresses."""
    token = _WORKERS.set({})
    try:
        yield _WORKERS.get()
    finally:
        _WORKERS.reset(token)


def note_worker(address: str, machine: Machine) -> None:
    _WORKERS.get({})[address] = machine


def of_workers(workers: dict[str, Machine]) -> dict[str, Any]:
    """A run's `hardware` and `libraries`. It has no address, since a recording may be shared."""
    counts = sorted(Counter(machine.hardware for machine in workers.values()).items())
    kinds = [f"{n} Dask {'worker' if n == 1 else 'workers'} with {kind}" for kind, n in counts]
    installed = [machine.libraries for machine in workers.values()]
    libraries = {
        name: " or ".join(sorted({each[name] for each in installed if name in each}))
        for name in dict.fromkeys(name for each in installed for name in each)
    }
    return {"hardware": " and ".join(kinds), "libraries": libraries}
