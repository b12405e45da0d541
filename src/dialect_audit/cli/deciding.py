"""The commands that decide on a release, plan a study and have it rated."""

import os
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from dialect_audit.cli.building import DEFAULT_STUDY, StudyFile, run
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


def power(
    rates: Annotated[
        tuple[float, float] | None, Option(help="Two rates to tell apart, such as 0.05 0.08.")
    ] = None,
    correlation: Annotated[
        float, Option(min=0, max=1, help="With --rates: between a prompt's two outcomes.")
    ] = 0.0,
    pilot: Annotated[
        Path | None, Option(help="A study that has been run, to plan for its margins.")
    ] = None,
    wanted: Annotated[float, Option("--power", min=0.5, max=0.999)] = 0.8,
    tests: Annotated[int, Option(min=1, help="With --rates: the tests in the family.")] = 1,
    wording_spread: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="With --rates: the gap's standard deviation over wordings.",
            show_default="the gap",
        ),
    ] = None,
) -> None:
    """Say how many prompts and wordings a study needs, from stated rates or from a pilot."""
    from dialect_audit.stats import planning

    if rates and not pilot:
        print(planning.from_rates(*rates, correlation, wanted, tests))
        print(planning.over_wordings(*rates, correlation, wanted, tests, wording_spread))
    elif pilot and not rates:
        print(planning.from_pilot(pilot, wanted))
    else:
        raise AuditError("Give either `--rates 0.05 0.08` or `--pilot study.yml`.")


def rate(
    study: StudyFile = DEFAULT_STUDY,
    task: Annotated[
        Literal["refusal", "preference", "realism", "meaning", "parser", "judge"] | None,
        Option(help="Write this task's sheets."),
    ] = None,
    raters: Annotated[int, Option(min=1, max=100, help="How many sheets.")] = 2,
    size: Annotated[
        int | None, Option(min=1, help="Rows: 100, or for refusal 42 from each stratum.")
    ] = None,
    against: Annotated[
        Path | None, Option(help="For preference: a study with the other converter.")
    ] = None,
    sheets: Annotated[Literal["xlsx", "csv"], Option("--format", help="Of the sheets.")] = "xlsx",
) -> None:
    """Write blinded sheets for raters, or read them back.

    With --task, it writes sheets into ratings/<name>/ beside the study file. Without, it reads the
    filled ones and adds their results to the paper.
    """
    from dialect_audit import ratings
    from dialect_audit.workspace import Workspace

    workspace = Workspace.open(study)
    if task:
        other = Workspace.open(against) if against else None
        ratings.write_task(workspace, task, raters, size, other, sheets)
    else:
        print(ratings.report(workspace))
        run(study)
