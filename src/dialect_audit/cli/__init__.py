"""The `dialect-audit` command. Each command imports what it needs, so that help is quick."""

import errno
import sys

import typer

from dialect_audit.cli.building import analyze, data, export, init, run
from dialect_audit.cli.deciding import gate, power, rate
from dialect_audit.cli.proving import record, reproduce, verify
from dialect_audit.cli.train_refusal_command import train_refusal
from dialect_audit.cli.train_regard_command import train_regard
from dialect_audit.errors import AuditError

app = typer.Typer(
    help="Find out whether a language model serves people worse for who they say they are, "
    "or for how they write.\n\nTo begin: run `dialect-audit init`, put your model in study.yml, "
    "and run `dialect-audit run study.yml`. If you have the responses already, use `analyze`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    *(init, run, gate, analyze, export, data, rate, power),
    *(record, verify, reproduce, train_regard, train_refusal),
):
    app.command()(_command)


def main() -> None:
    # jsonschema would spend a second on this optional parser, which no notebook's schema needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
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
