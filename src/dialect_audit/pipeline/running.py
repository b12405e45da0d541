"""Bring a study's notebooks up to date."""

import os
import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import pandas as pd

from dialect_audit import tracing
from dialect_audit.errors import AuditError
from dialect_audit.hashing import file_checksum
from dialect_audit.paths import shipped
from dialect_audit.pipeline import kernel
from dialect_audit.pipeline.execution import execute, require_paired
from dialect_audit.pipeline.forking import Template, template_in
from dialect_audit.pipeline.freshness import Stamp
from dialect_audit.pipeline.lanes import Work, side_by_side
from dialect_audit.pipeline.prose import carry_over_prose
from dialect_audit.pipeline.rehearsal import REHEARSED
from dialect_audit.pipeline.steps import STAGES, Step, as_parts, awaited, steps_of, study_of, unused
from dialect_audit.runtime.run_state import BUDGET, OWN_RECORDINGS
from dialect_audit.store.locking import exclusively
from dialect_audit.study.schema import SHARED_PARTS
from dialect_audit.study.sections import Section
from dialect_audit.workspace import Workspace

AfterStudy = Callable[[Sequence[str]], None]


def build(workspace: Workspace, until: str = "render") -> None:
    """Run the notebooks up to a stage, or all of them and then Quarto."""
    with exclusively(workspace.folder / ".lock", f"building {workspace.study.name}"):
        for kind in ("notebooks", "paper"):
            if not (folder := workspace.sources(kind)).samefile(shipped(kind)):
                print(f"Using your own {os.path.relpath(folder)}/")
        if until == "render":
            from dialect_audit.pipeline.rendering import render, render_ahead

            _run_until(STAGES[-1], workspace, partial(render_ahead, workspace))
            render(workspace)
        else:
            run_notebooks(workspace, until)


def run_notebooks(workspace: Workspace, until: str = STAGES[-1]) -> None:
    _run_until(until, workspace)


def _run_until(until: str, workspace: Workspace, after_study: AfterStudy | None = None) -> None:
    from dialect_audit.pipeline.preflight import check_models, warnings_of

    if until not in STAGES:
        raise AuditError(f"No step is named {until!r}. Use one of {', '.join(STAGES)}.")
    stages, steps = STAGES[: STAGES.index(until) + 1], steps_of(workspace)
    named = (workspace.study, workspace.study_file, "score" in stages)
    check_models(*named, references=False)
    for warning in warnings_of(workspace.study, workspace.study_file):
        print(warning, flush=True)
    for step in unused(workspace):
        print(f"{step.notebook}: not run, since the study file has no study {step.part!r}")
    BUDGET.spent, BUDGET.exhausted = 0.0, False
    _clear_after_former(steps, workspace)

    def begin(step: Step, seen: Workspace, template: Template | None) -> Work | None:
        if step.name == "generate":
            # Only the items say whether the scorers of references will be needed.
            check_models(*named, references=workspace.scores_references)
        if not (work := _due(step, seen, template)):
            print(f"{step.notebook}: up to date", flush=True)
        return work

    _run_each([step for step in steps if step.name in stages], workspace, begin, after_study)


def prepare(
    study_file: str | Path,
    step: str | None = None,
    part: str = "identity",
    after: str | Sequence[str] = (),
) -> Workspace:
    """Open a study in a notebook, first running the earlier notebooks if they are stale.

    The pipeline reads this call: the notebook runs for a study that has this `part`, and counts as
    this `step` for `--until`. It waits for its own study's notebooks with lower numbers, and for
    those of the studies in `after`. With no step it runs for every study, after all others.
    """
    if rehearsed := REHEARSED.get():
        return rehearsed
    if in_pipeline := kernel.settings():
        with tracing.paused():
            workspace: Workspace = pickle.loads(Path(in_pipeline["workspace"]).read_bytes())
        OWN_RECORDINGS.add(workspace.recording)
        BUDGET.limit = workspace.study.max_cost  # before the watch, so that a change reruns nothing
        pd.set_option("display.max_colwidth", None)  # half a card number could not be hidden
        tracing.watch(workspace.study, Section)
        return workspace
    workspace = Workspace.open(study_file)
    BUDGET.limit = workspace.study.max_cost
    earlier = [each for each in steps_of(workspace) if each.part]
    if step:
        if part not in {each.part for each in earlier}:
            raise AuditError(f"{study_file} has no {part} part. Set `study_file` to one that has.")
        own = Step(part, step, "", Path(), as_parts(after))
        before = list(takewhile(lambda each: (each.part, each.name) != (part, step), earlier))
        earlier = awaited([*before, own], budgeted=False)[own.notebook]
    _run_each(earlier, workspace, _due)
    return workspace


def stamp_of(step: Step, workspace: Workspace) -> Stamp:
    return Stamp(workspace, step.notebook, file_checksum(step.path))


def _run_each(
    steps: list[Step],
    workspace: Workspace,
    begin: Callable[[Step, Workspace, Template | None], Work | None],
    after_study: AfterStudy | None = None,
) -> None:
    """`after_study` gets each study's notebooks once they are done, when no notebook can begin."""
    by_name, declared = {step.notebook: step for step in steps}, awaited(steps, budgeted=False)
    needs = awaited(steps, budgeted=workspace.study.max_cost is not None)
    jobs = {name: [each.notebook for each in own] for name, own in needs.items()}
    for step in (step for step in steps if step.part not in ("", *SHARED_PARTS)):
        jobs.setdefault(f"The {study_of(step.part)} study's pages", []).append(step.notebook)

    def begun(job: str) -> Work | None:
        if not (step := by_name.get(job)):
            return partial(after_study, jobs[job]) if after_study else None
        ready = {study_of(each.part) for each in (step, *declared[job])}
        unfinished = tuple(part for part in workspace.study.parts if study_of(part) not in ready)
        return begin(step, replace(workspace, unfinished=unfinished), template)

    with template_in(workspace.root) as template:
        if template and any(step.is_as_shipped() for step in steps):
            template.start()  # so that it imports while we find out what is stale
        side_by_side(jobs, begun)


def _due(step: Step, workspace: Workspace, template: Template | None) -> Work | None:
    """The work that brings the step up to date, if it is stale."""
    require_paired(step.path)
    stamp = stamp_of(step, workspace)
    if stamp.is_current():
        return None
    if stamp.is_current_but_for_given() and carry_over_prose(step.path, step.executed(workspace)):
        stamp.renew(step.executed(workspace))
        return None
    print(f"{step.notebook}: running", flush=True)
    # An author's notebook may set something up before its imports, and so gets a new interpreter.
    return partial(_run, step, stamp, workspace, template if step.is_as_shipped() else None)


def _run(step: Step, stamp: Stamp, workspace: Workspace, template: Template | None) -> None:
    started, before = time.time(), stamp.results()
    trace = execute(step.path, step.executed(workspace), workspace, template)
    trace["written"].append(step.executed(workspace))
    stamp.write(trace, started)
    _remove(before - stamp.results(), workspace)
    print(f"{step.notebook}: done in {time.time() - started:.0f} s\n", end="", flush=True)


def _clear_after_former(steps: list[Step], workspace: Workspace) -> None:
    """A notebook that no longer runs must leave no table for another to read."""
    for path in (workspace.folder / "stamps").glob("[0-9]*.json"):
        if path.stem not in {step.notebook for step in steps}:
            tables = Stamp(workspace, path.stem).results()
            path.unlink()
            _remove(tables, workspace)
            (workspace.folder / f"{path.stem}.html").unlink(missing_ok=True)


def _remove(tables: set[Path], workspace: Workspace) -> None:
    """Those that no other notebook writes."""
    for path in (workspace.folder / "stamps").glob("[0-9]*.json") if tables else ():
        tables = tables - Stamp(workspace, path.stem).results()
    for table in tables:
        table.unlink(missing_ok=True)
