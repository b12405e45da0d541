"""`dialect-audit run`."""

import gc
import os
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
        gc.disable()  # collecting costs this short run more than it saves
    from dialect_audit.workspace import Workspace

    workspace = Workspace.open(study)
    if dry_run:
        from dialect_audit.pipeline.dry_run import plan
        from dialect_audit.store import Store

        print(plan(workspace, Store(read_only=True)))
        gc.freeze()  # nor need it run at exit
        return
    from dialect_audit import cluster
    from dialect_audit.pipeline import build

    with cluster.using(scheduler):
        build(workspace, until)
    gc.freeze()  # so that the exit spends no time on collecting
    folder = os.path.relpath(workspace.folder)
    if until == "render":
        print(f"The paper is {folder}/index.html and {folder}/index.pdf")
    else:
        print(f"The results are in {folder}/results/")
