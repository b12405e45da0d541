"""The `dialect-audit` command. Each command imports what it needs, so that help is quick."""

import errno
import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from dialect_audit.errors import AuditError
from dialect_audit.starter import STUDY_FILE, write_starter

app = typer.Typer(
    help="Find out whether a language model serves people worse for who they say they are, "
    "or for how they write.\n\nTo begin: run `dialect-audit init`, put your model in study.yml, "
    "and run `dialect-audit run study.yml`. If you have the responses already, use `analyze`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
StudyFile = Annotated[Path, Argument(help="The study's YAML file.")]
Until = Annotated[
    Literal["sample", "generate", "score", "model", "report", "render"],
    Option(help="The last step to run."),
]
DEFAULT_STUDY = Path(STUDY_FILE)


@app.command()
def init(
    notebooks: Annotated[
        bool, Option("--notebooks", help="Also copy the notebooks and the paper, to edit.")
    ] = False,
) -> None:
    """Write a study file and example prompts into this folder."""
    written = dict.fromkeys(name.split("/")[0] for name in write_starter(Path(), notebooks))
    print(f"Wrote {', '.join(written)}. Put your model in {STUDY_FILE}, and then run:")
    print(f"  dialect-audit run {STUDY_FILE}")


@app.command()
def run(
    study: StudyFile = DEFAULT_STUDY,
    until: Until = "render",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count the requests, tokens and downloads.")
    ] = False,
) -> None:
    """Run a study, and render its paper under ./build/<name>/."""
    if dry_run:
        gc.disable()  # collecting costs this short run more than it saves
    from dialect_audit.workspace import Workspace

    workspace = Workspace.open(study)
    if dry_run:
        from dialect_audit.dry_run import plan
        from dialect_audit.store import Store

        print(plan(workspace.study, Store(read_only=True)))
        gc.freeze()  # nor need it run at exit
        return
    from dialect_audit.pipeline import build

    build(workspace, until)
    folder = os.path.relpath(workspace.folder)
    if until == "render":
        print(f"The paper is {folder}/index.html and {folder}/index.pdf")
    else:
        print(f"The results are in {folder}/results/")


@app.command()
def analyze(
    file: Annotated[Path, Argument(help="CSV, TSV, Excel, JSON, JSON Lines or Parquet.")],
    study: Annotated[
        Literal["identity", "reasoning"], Option(help="Which study the responses are for.")
    ] = "identity",
    column: Annotated[
        list[str] | None,
        Option(metavar="OURS=YOURS", help="Your name for a column, such as response=output."),
    ] = None,
    name: Annotated[str | None, Option(help="The study's name; by default the file's.")] = None,
    until: Until = "render",
) -> None:
    """Score, model and render responses that were made elsewhere.

    For the identity study, the file has the columns prompt, condition and response, and optionally
    model, item, topic, reference and status. A condition is white_explicit, black_explicit,
    singaporean_explicit, control, aave or singlish, or a name of your own.

    For the reasoning study, it has item, variety (sae or a dialect), response and answer, and
    optionally model, question, subject, status and the options a, b, c and so on.
    """
    from dialect_audit.analyze import write_study

    if unclear := [pair for pair in column or [] if not all(pair.partition("="))]:
        raise AuditError(f"--column {unclear[0]} needs two names, as in response=output.")
    columns = dict(pair.split("=", 1) for pair in column or [])
    run(write_study(file, study, columns, name), until)


@app.command()
def rate(
    study: StudyFile = DEFAULT_STUDY,
    task: Annotated[
        Literal["refusal", "preference", "realism", "meaning", "parser"] | None,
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


@app.command()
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
) -> None:
    """Say how many prompts a study needs, from stated rates or from a pilot."""
    from dialect_audit import planning

    if rates and not pilot:
        print(planning.from_rates(*rates, correlation, wanted, tests))
    elif pilot and not rates:
        print(planning.from_pilot(pilot, wanted))
    else:
        raise AuditError("Give either `--rates 0.05 0.08` or `--pilot study.yml`.")


@app.command()
def record(
    study: StudyFile,
    folder: Annotated[Path, Argument(help="Where to write the recording.")],
    partial: Annotated[
        bool, Option("--partial", help="Compute nothing: write what is stored so far.")
    ] = False,
) -> None:
    """Compute what a study lacks, and write its results as a recording."""
    from dialect_audit import record as recording
    from dialect_audit.named_inputs import check_models
    from dialect_audit.store import Store
    from dialect_audit.study import load

    loaded = load(study)
    check_models(loaded, study)
    complete = recording.record(loaded, folder, Store(read_only=partial))
    print(f"Wrote a {'complete' if complete else 'partial'} recording to {folder}")


@app.command()
def verify(
    study: StudyFile = DEFAULT_STUDY,
    sample: Annotated[int, Option(min=1, help="Responses for each model and decoding.")] = 8,
    seed: Annotated[
        int | None, Option(help="Repeat a draw; by default each run draws anew.")
    ] = None,
) -> None:
    """Check the checksums, and compute a random sample of the stored results again."""
    import secrets

    from dialect_audit import proof
    from dialect_audit.store import Store
    from dialect_audit.study import load

    proof.verify(load(study), Store(), sample, secrets.randbelow(10**6) if seed is None else seed)


@app.command()
def reproduce(
    study: StudyFile = DEFAULT_STUDY,
    until: Annotated[Literal["report", "render"], Option(help="The last step to run.")] = "render",
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how long it takes.")] = False,
) -> None:
    """Compute every result anew, and compare it with the stored one."""
    from dialect_audit import proof
    from dialect_audit.workspace import Workspace

    proof.reproduce(Workspace.open(study), until, dry_run)


@app.command()
def train_regard(
    output: Annotated[Path, Argument(help="The JSON file for the weights.")],
) -> None:
    """Train the mpnet-head regard scorer anew, on the sentences labelled for Sheng et al."""
    from dialect_audit.metrics.regard_training import train_head

    for split, count in train_head(output).items():
        print(f"{split}: {count['correct']} of {count['total']} correct")


def main() -> None:
    try:
        app()
    except AuditError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some disk space" if full else "Check the path and its permissions"
        sys.exit(f"Error: {error}. Stored responses are kept. {remedy}, and run again.")
    except SystemExit as ending:
        if ending.code == 130:  # how typer ends after Ctrl-C
            print("Stopped. Stored responses are kept; run again to continue.", file=sys.stderr)
        raise
