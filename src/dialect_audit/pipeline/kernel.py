"""What runs inside a notebook's kernel: an IPython extension that reports what the cells read."""

import atexit
import gc
import json
import os
import sys
import sysconfig
from functools import partial
from pathlib import Path
from typing import Any

from dialect_audit import tracing
from dialect_audit.errors import AuditError
from dialect_audit.paths import PACKAGE
from dialect_audit.runtime.run_state import BUDGET, TURN

SETTINGS = "DIALECT_AUDIT_IN_PIPELINE"  # JSON, in a kernel whose earlier steps are current
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, imports spend much time on collecting


def settings() -> dict[str, Any]:
    """The pickled `workspace`, `modules`' folders, money `spent`, `turn` and `report`."""
    return dict(json.loads(os.environ.get(SETTINGS) or "{}"))


def load_ipython_extension(shell: Any) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    sys.path += settings()["modules"]
    BUDGET.spent, TURN.lock = settings()["spent"], Path(settings()["turn"])
    if matplotlib := sys.modules.get("matplotlib"):  # the template read its settings, untraced
        tracing.TRACE.read.add(str(Path(matplotlib.matplotlib_fname()).absolute()))
    # ipykernel hangs for seconds if it closes its output before this thread has last written.
    atexit.register(shell.kernel.control_thread.join, timeout=1)
    atexit.register(gc.freeze)  # so that the exit spends no time on collecting
    libraries = _installed_libraries()
    shell.events.register("post_run_cell", partial(_report, libraries))
    _report(libraries, None)
    tracing.start()


def _installed_libraries() -> set[str]:
    """Those loaded so far. A stamp knows them by their versions, so no report lists their files."""
    folders = tuple(sysconfig.get_path(kind) + os.sep for kind in ("stdlib", "purelib", "platlib"))
    names = (name for name in sys.modules.copy() if not name.startswith(PACKAGE.name))
    return {name for name in names if str(_file_of(name)).startswith(folders)}


def _file_of(module: str) -> object:
    # Through `__dict__`, since a lazy module would load itself for an attribute.
    return getattr(sys.modules.get(module), "__dict__", {}).get("__file__")


def _report(libraries: set[str], result: Any) -> None:
    trace = tracing.TRACE
    with tracing.paused():
        files = map(_file_of, sys.modules.copy().keys() - libraries)
        searched = {str(Path(folder).absolute()) for folder in sys.path}
        report = {
            "read": [*trace.read, *(file for file in files if isinstance(file, str))],
            "written": list(trace.written),
            "listed": [f for f in trace.listed - searched if not Path(f, "__init__.py").exists()],
            "keys": list(trace.keys),
            "facts": {json.dumps(call): found for call, found in trace.facts.items()},
            "unfinished": trace.unfinished,
            "spent": BUDGET.spent,
            "exhausted": BUDGET.exhausted,
            "for_the_user": isinstance(getattr(result, "error_in_exec", None), AuditError),
        }
        Path(settings()["report"]).write_text(json.dumps(report))
