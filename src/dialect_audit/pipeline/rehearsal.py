"""Run a study's notebooks in this process against a chosen store, and leave nothing on disk.

This is how `record`, `verify`, `reproduce`, the dry run and the explorer learn what the work is.
"""

import ast
import io
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.paths import STUDY_FILE, shipped
from dialect_audit.pipeline.execution import require_paired
from dialect_audit.pipeline.steps import STAGES, Step, code_cells, steps_of
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.store.lookup import CHOSEN, NotStoredError, Store
from dialect_audit.study import Study
from dialect_audit.workspace import Workspace

ASKING_STAGES = STAGES[:2]
_IMPORTED = re.compile(r"(?m)^\s*(?:from|import) (?!dialect_audit)(\w+)")
REHEARSED: ContextVar["Rehearsal | None"] = ContextVar("rehearsed", default=None)


class _BlockedError(Exception):
    """A notebook needs a table that an earlier one could not make."""


@dataclass(frozen=True)
class Rehearsal(Workspace):
    """Holds the tables in memory. `gaps` has, for each step that stopped, what the store lacked.

    `shown` has, by its label, a function that evaluates each cell that only shows something.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    gaps: dict[Step, NotStoredError] = field(default_factory=dict)
    blocked: list[Step] = field(default_factory=list)
    passed_over: list[Step] = field(default_factory=list)
    shown: dict[str, Callable[[], Any]] = field(default_factory=dict)

    def write(self, table: str, frame: pd.DataFrame) -> None:
        self.tables[table] = frame.reset_index(drop=True)

    def write_csv(self, table: str, frame: pd.DataFrame) -> None:
        pass

    def has(self, table: str) -> bool:
        self._make(table, lambda step: table.startswith(f"{step.part}_"))
        return table in self.tables

    def read(self, table: str) -> pd.DataFrame:
        if not self.has(table):
            self._make(table, lambda step: True)
        if table in self.tables:
            return self.tables[table].copy(deep=False)  # pandas copies what is then changed
        if self.gaps or getattr(CHOSEN.get(), "counter", None):
            raise _BlockedError
        raise AuditError(f"No earlier notebook writes {table}. Check its name.")

    def _make(self, table: str, might_write: Callable[[Step], bool]) -> None:
        """Perform notebooks that were passed over, in order, until one has written the table."""
        for step in filter(might_write, self.passed_over[:] if REHEARSED.get() else []):
            if table not in self.tables and step in self.passed_over:
                later = self.passed_over[self.passed_over.index(step) :]
                del self.passed_over[-len(later) :]
                self.perform(step)
                self.passed_over.extend(later[1:])

    def perform(self, step: Step) -> None:
        require_paired(step.path)
        names = {"__name__": "__main__", "study_file": self.study_file, "display": print}
        try:
            for cell in code_cells(step.path):
                if _does_work(cell):
                    exec(compile(cell, step.path, "exec"), names)
                elif label := re.search(r"(?m)^#\| *label: *(\S+)", cell):
                    self.shown[label[1]] = partial(eval, cell, dict(names))
                names["study_file"] = self.study_file
        except NotStoredError as gap:
            self.gaps[step] = gap
        except _BlockedError:
            self.blocked.append(step)
        except (AuditError, OSError):
            raise
        except Exception as error:  # an author's cell can raise anything
            raise AuditError(
                f"The notebook {step.notebook} stopped. {type(error).__name__}: {error}\n"
                "`dialect-audit run` shows the cell and its traceback."
            ) from error


def with_notebooks(study: Study | Workspace) -> Workspace:
    """A bare study has no folder of its own, and so gets our notebooks."""
    if isinstance(study, Study):
        return Workspace(shipped("data", STUDY_FILE), study, Path.cwd())
    return study


def opens_store(code: str) -> bool:
    return "Store" in code


def rehearse(
    study: Study | Workspace,
    store: Store,
    wanted: Callable[[str], object] = opens_store,
    until: str = STAGES[-1],
) -> Rehearsal:
    """Perform the notebooks whose code is `wanted`, and any other when its table is read.

    A notebook's code includes that of the author's own modules.
    """
    study = with_notebooks(study)
    rehearsal, folders = Rehearsal(study.study_file, study.study, study.root), study.module_folders
    tokens, search_path = (REHEARSED.set(rehearsal), CHOSEN.set(store)), sys.path[:]
    sys.path += folders
    BUDGET.limit = study.study.max_cost
    try:
        stages = STAGES[: STAGES.index(until) + 1]
        for step in (step for step in steps_of(study) if step.name in stages):
            if wanted(with_modules("".join(code_cells(step.path)), folders)):
                rehearsal.perform(step)
            elif not store.counter or step.name in ASKING_STAGES:  # a dry run has nothing to score
                rehearsal.passed_over.append(step)
    finally:
        REHEARSED.reset(tokens[0])
        CHOSEN.reset(tokens[1])
        sys.path[:] = search_path
    return rehearsal


def scored_again(workspace: Workspace, part: str, **tables: pd.DataFrame) -> pd.DataFrame:
    """The scores that the part's own notebooks give to these tables, such as `responses`.

    So further replies are measured as the first were, whatever an author has changed there.
    """
    given = {f"{part}_{name}": table for name, table in tables.items()}
    again = Rehearsal(workspace.study_file, workspace.study, workspace.root, tables=given)
    steps = [each for each in steps_of(workspace) if each.part == part]
    again.passed_over.extend(each for each in steps if each.name == "sample")  # if it is read
    token = REHEARSED.set(again)
    try:
        with redirect_stdout(io.StringIO()):
            for step in (each for each in steps if each.name == "score"):
                again.perform(step)
    finally:
        REHEARSED.reset(token)
    for gap in again.gaps.values():
        raise gap
    return again.read(f"{part}_scores")


def with_modules(code: str, folders: list[str]) -> str:
    """The code, with that of the author's own modules that it imports, directly or not."""
    seen: set[str] = set()
    while names := set(_IMPORTED.findall(code)) - seen:
        seen |= names
        places = [Path(folder, name) for folder in folders for name in names]
        files = [f for place in places for f in (place.with_suffix(".py"), *place.glob("**/*.py"))]
        code += "".join(f.read_text("utf-8", "replace") for f in files if f.is_file())
    return code


def _does_work(cell: str) -> bool:
    """A labelled cell that is one expression only shows something."""
    statements = ast.parse(cell).body if cell.lstrip().startswith("#|") else []
    return not (len(statements) == 1 and isinstance(statements[0], ast.Expr))
