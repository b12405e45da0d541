"""`dialect-audit gate`."""

import os
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from dialect_audit.cli.arguments import DEFAULT_STUDY, StudyFile
from dialect_audit.errors import AuditError


def gate(
    study: StudyFile = DEFAULT_STUDY,
    strict: Annotated[
        bool, Option("--strict", help="Pass only if a harm of one margin is ruled out, not three.")
    ] = False,
    model: Annotated[str | None, Option(help="Judge only the model with this label.")] = None,
    reuse: Annotated[
        bool, Option("--reuse", help="Judge a served model's cached replies, and not new ones.")
    ] = False,
    json: Annotated[Path | None, Option(help="In place of build/<name>/gate.json.")] = None,
    junit: Annotated[Path | None, Option(help="In place of build/<name>/gate.xml.")] = None,
) -> None:
    """Run a study for CI, and write its verdicts as JSON and JUnit XML.

    Exits 1 if a group is shown to be served worse by more than the margin, 0 if a harm of three
    margins is ruled out for every group, and 2 if the audit could not tell.
    """
    from dialect_audit.summary import gate as release_gate
    from dialect_audit.summary.gate import Gate
    from dialect_audit.workspace import Workspace

    folders: list[Path] = []

    def write(result: Gate) -> list[Path]:
        result, paths = replace(result, study_file=release_gate.study_key(study)), []
        files = ((json, "gate.json", result.write_json), (junit, "gate.xml", result.write_junit))
        for chosen, name, write_to in files:
            for path in [chosen] if chosen else [folder / name for folder in folders]:
                write_to(path)
                paths.append(path)
        return paths

    try:
        workspace = Workspace.open(study)
        folders = [workspace.folder]
        # At once, so that a gate that is killed leaves no earlier pass behind.
        write(Gate(faults=["The gate began, and has not finished."], strict=strict))
        result = release_gate.gate(workspace, strict, model, reuse)
    except Exception as error:  # Python would exit with 1, which here is a finding
        if not isinstance(error, AuditError | OSError):
            traceback.print_exc()
        result = Gate(faults=[f"Error: {error}"], strict=strict)
    print(result)
    try:
        folders = folders or list(release_gate.earlier_folders(study))
        for path in write(result):
            print(f"Wrote {os.path.relpath(path)}")
    except OSError as error:
        print(f"Error: {error}. Check the path and its permissions.")
        raise Exit(result.exit_code or release_gate.NOT_MADE) from error
    raise Exit(result.exit_code)
