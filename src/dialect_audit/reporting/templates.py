"""Fill the paper's pages with the results. Whatever a page prints is hidden and escaped here."""

import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from jinja2.bccache import Bucket
from jinja2.runtime import Context, Macro

from dialect_audit import chain, identity, metrics
from dialect_audit.assistant.causes import harms_to_explain
from dialect_audit.errors import AuditError
from dialect_audit.frames import stacked
from dialect_audit.measures import CATEGORY, MEASURES, Outcome, Outcomes, outcome
from dialect_audit.readers.response_logs import describe
from dialect_audit.reporting import published
from dialect_audit.reporting.filters import FILTERS, bold_if_found, claim, finder
from dialect_audit.reporting.hiding import hidden, shown_reply
from dialect_audit.reporting.markdown import Markdown, escape
from dialect_audit.reporting.tables import table
from dialect_audit.sampling.expectations import to_be_answered
from dialect_audit.stats.ruling import Ruling, rulings
from dialect_audit.store import provenance
from dialect_audit.study.schema import STUDY_OF
from dialect_audit.workspace import Workspace

_INCLUDE = re.compile(r"\{\{< *include +(\S+) *>\}\}")
_NAMES = ["model", "label", "title", "more", "less", "unit"]


class _Pages(jinja2.BaseLoader):
    """Quarto's shortcodes keep their meaning, though they begin as a value does."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.files = {path.name: path for path in files}

    def get_source(self, environment: jinja2.Environment, name: str) -> tuple[str, str, None]:
        if name not in self.files:
            raise jinja2.TemplateNotFound(name, f"there is no page {name}")
        source = _INCLUDE.sub(r'{% include "\1" +%}', self.files[name].read_text("utf-8-sig"))
        source = re.sub(r"\{\{+<", lambda opening: f"{{{{ '{opening[0]}' | markdown }}}}", source)
        return source, str(self.files[name]), None


class _Compiled(jinja2.BytecodeCache):
    """Each page's code, for as long as its source stays the same."""

    def __init__(self) -> None:
        self.kept: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self.kept.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.kept[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()


class _Context(Context):
    """A macro's text is finished, since its own values were escaped as it printed them."""

    def call(self, called: Any, /, *given: Any, **named: Any) -> Any:
        found = super().call(called, *given, **named)
        return Markdown(found) if isinstance(called, Macro) else found


def rendered(
    workspace: Workspace, page: str = "index.qmd", notebooks: Sequence[str] = (), **values: object
) -> str:
    """A page with all that it includes, as Markdown for Quarto. It can also use the `values`."""
    try:
        return environment(workspace, notebooks).get_template(page).render(values)
    except Exception as error:  # an author's page can raise anything
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f"{Path(f.filename).name}, line {f.lineno}"
            for f in frames
            if f.filename.endswith(".qmd")
        ]
        said = str(error) if isinstance(error, AuditError) else f"{type(error).__name__}: {error}."
        raise AuditError(
            f"paper/{places[-1] if places else page}: {hidden(said, *workspace.study.secrets)} "
            "The last good paper is unchanged."
        ) from error


def environment(workspace: Workspace, notebooks: Sequence[str] = ()) -> jinja2.Environment:
    """`docs/prose.md` describes what a page may use."""
    study, outcomes = workspace.study, cache(workspace.outcomes)
    read = cache(partial(_with_outcomes, workspace, outcomes))
    verdicts = read("summary_primary") if workspace.has("summary_primary") else pd.DataFrame()
    names = {*verdicts.filter(_NAMES).stack(), *(model.title for model in study.every_model)}
    hide = cache(partial(_hidden, secrets=study.secrets, public="\n".join(map(str, names))))

    def text(value: object) -> str:
        if isinstance(value, Markdown):
            return value
        said = str(value)  # `escape` would drop a space that joins it to the text around it
        return " " * said.startswith(" ") + escape(hide(said)) + " " * said.endswith(" ")

    def shortened(whole: str, most: int) -> str:
        words = hide(whole).split()
        rest = f" [and {len(words) - most:,} more words]" if len(words) > most + 5 else ""
        return " ".join(words[:most] if rest else words) + rest

    pages = jinja2.Environment(
        loader=_Pages(workspace.pages()),
        undefined=jinja2.StrictUndefined,
        # No value is worked out while compiling, since the code serves other studies too.
        finalize=jinja2.pass_context(lambda _, value: text(value)),
        optimized=False,
        bytecode_cache=_COMPILED,
        comment_start_string="<!--",  # Jinja's own would take a heading's label for a comment
        comment_end_string="-->",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.context_class = _Context
    pages.filters |= FILTERS | {"shortened": shortened, "text": lambda value: Markdown(text(value))}
    pages.tests["labelled_in"] = lambda label, body: re.search(rf"#{label}[ }}]", body)
    pages.filters["bold_if_found"] = partial(bold_if_found, text)
    pages.filters["reply"] = lambda row: shown_reply(row, *study.secrets)
    pages.globals |= {
        "study": study,
        "parts": workspace.parts,
        "has_references": workspace.has_references,
        "read": read,
        "outcomes": outcomes,
        "table": partial(table, text),
        "claim": claim,
        "finder": finder,
        "stacked": stacked,
        "to_be_answered": to_be_answered,
        "notebooks": notebooks,
        "rulings": _rulings,
        "strict": False,
        "first_page_only": False,
        "harms_to_explain": harms_to_explain,
        "commit": provenance.commit(),
        "describe_log": describe,
        **{
            module.__name__.rpartition(".")[2]: module
            for module in (chain, identity, metrics, published)
        },
    }
    return pages


def _rulings(rows: pd.DataFrame, strict: bool = False) -> list[Ruling]:
    return rulings(rows, chain.outcomes_of(rows), strict) if len(rows) else []


def _hidden(text: str, secrets: list[str], public: str) -> str:
    return hidden(text, *secrets, public=public)


def _with_outcomes(
    workspace: Workspace, outcomes: Callable[[str], Outcomes], name: str
) -> pd.DataFrame:
    """A table of results, in which each row's outcome is its `about`."""
    rows = workspace.read(name)
    if not (column := next((each for each in ("measure", "outcome") if each in rows), None)):
        return rows
    known = dict[str, Outcome]()
    own, parts = name.partition("_")[0], workspace.study.parts
    if own in parts:  # another study may mean something else by the same name
        parts = [part for part in parts if STUDY_OF.get(part, part) == STUDY_OF.get(own, own)]
    for part in (*reversed(parts), own):  # the last one holds
        known |= outcomes(part)
    known |= chain.outcomes_of(rows) if "worse" in rows else Outcomes()

    def about(measure: str) -> Outcome | None:
        is_ours = measure in MEASURES or measure.startswith(CATEGORY)
        return known.get(measure) or (outcome(measure) if is_ours else None)

    return rows.assign(about=pd.Series(map(cache(about), rows[column]), rows.index, object))
