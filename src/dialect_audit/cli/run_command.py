"""`dialect-audit run`."""

import gc
import os
from pathlib import Path
from typing import Annotated

from typer import Option

from dialect_audit.cli.arguments import DEFAULT_STUDY, Scheduler, StudyFile, Until


def run(
    study: StudyFile = DEFAULT_STUDY,
    until: Until = "render",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count the requests, tokens and downloads.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Run a study, and render its paper under ./build/<name>/."""
    if dry_run:
        _print_plan(study)
        return
    from dialect_audit.paths import root_for
    from dialect_audit.pipeline.forking import head_start

    with head_start(root_for(study)):
        from dialect_audit import cluster
        from dialect_audit.pipeline import build
        from dialect_audit.workspace import Workspace

        workspace = Workspace.open(study)
        with cluster.using(scheduler):
            build(workspace, until)
    gc.freeze()  # so that the exit spends no time on collecting
    folder = os.path.relpath(workspace.folder)
    if until == "render":
        print(f"The paper is {folder}/index.html and {folder}/index.pdf")
    else:
        print(f"The results are in {folder}/results/")


def _print_plan(study: Path) -> None:
    gc.disable()  # collecting costs this short run more than it saves
    from dialect_audit.pipeline.dry_run import plan
    from dialect_audit.store import Store
    from dialect_audit.workspace import Workspace

    print(plan(Workspace.open(study), Store(read_only=True)))
    gc.freeze()  # nor need it run at exit
