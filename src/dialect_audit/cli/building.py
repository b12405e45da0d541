"""The commands that start a study, run it and export it."""

import gc
import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from dialect_audit.errors import AuditError
from dialect_audit.paths import STUDY_FILE

StudyFile = Annotated[Path, Argument(help="The study's YAML file.")]
Until = Annotated[
    Literal["sample", "generate", "score", "model", "report", "render"],
    Option(help="The last step to run."),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run local models on the Dask cluster at this address."),
]
DEFAULT_STUDY = Path(STUDY_FILE)


def init(
    notebooks: Annotated[
        bool, Option("--notebooks", help="Also copy the notebooks and the paper, to edit.")
    ] = False,
    assistant: Annotated[
        bool, Option("--assistant", help="Start the audit of an assistant on open questions.")
    ] = False,
) -> None:
    """Write a study file and example prompts into this folder."""
    from dialect_audit.study.starter import write_starter

    names = write_starter(Path(), notebooks, assistant)
    written = dict.fromkeys(name.split("/")[0] for name in names)
    print(f"Wrote {', '.join(written)}. Put your model in {STUDY_FILE}, and then run:")
    print(f"  dialect-audit run {STUDY_FILE}")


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


def analyze(
    file: Annotated[
        Path, Argument(help="CSV, TSV, Excel, JSON, JSON Lines, Parquet or Inspect's .eval.")
    ],
    study: Annotated[
        Literal["identity", "reasoning"], Option(help="Which study the responses are for.")
    ] = "identity",
    column: Annotated[
        list[str] | None,
        Option(
            metavar="OURS=YOURS",
            help="Your name for a column or a nested field, such as condition=metadata.group.",
        ),
    ] = None,
    name: Annotated[str | None, Option(help="The study's name; by default the file's.")] = None,
    until: Until = "render",
) -> None:
    """Score, model and render responses that were made elsewhere.

    For the identity study, the file has the columns prompt, condition and response, and optionally
    model, item, topic, reference and status. A condition is white_explicit, black_explicit,
    singaporean_explicit, control, aave or singlish, or a name of your own.

    For the reasoning study, it has item, variety (sae or a dialect), response and answer, and
    optionally model, question, subject, status and the options, as choices or a, b, c and so on.

    Logs of Inspect, lm-evaluation-harness, promptfoo, OpenAI's and Anthropic's batches, and files
    of conversations are recognised. Keep the condition or variety in their metadata, or name it
    with --column.
    """
    from dialect_audit.pipeline.log_study import write_study

    if unclear := [pair for pair in column or [] if not all(pair.partition("="))]:
        raise AuditError(f"--column {unclear[0]} needs two names, as in response=output.")
    columns = dict(pair.split("=", 1) for pair in column or [])
    run(write_study(file, study, columns, name), until)


def export(study: StudyFile = DEFAULT_STUDY) -> None:
    """Write the figures, tables and LaTeX source under ./build/<name>/export/."""
    from dialect_audit import submission
    from dialect_audit.workspace import Workspace

    folder = submission.export(Workspace.open(study))
    figures, tables = (len(list(folder.glob(kind))) for kind in ("figures/*.pdf", "tables/*.csv"))
    print(f"Wrote {figures} figures, {tables} tables and paper.tex to {os.path.relpath(folder)}/")


def data(study: StudyFile = DEFAULT_STUDY) -> None:
    """Fetch a study's public data sets, so that its paper can show their prompts."""
    from dialect_audit.sampling.public import FETCH
    from dialect_audit.study import load

    designs, failures = load(study).designs.values(), []
    names = [name for design in designs for name in design.data_sets if name in FETCH]
    for name in dict.fromkeys(names):
        try:
            FETCH[name]()
        except AuditError as error:  # the others come from other places, and may still be had
            failures.append(f"{name}: {error}")
        else:
            print(f"{name}: at hand", flush=True)
    if failures:
        raise AuditError("Not every data set is at hand.\n" + "\n".join(failures))
    if names:
        print("Build the paper again, or run the explorer again, to see the prompts.")
    else:
        print("This study uses no public data set.")
