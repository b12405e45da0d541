"""Audit an assistant from Python, by the same notebooks and pages as a study file gets."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt

from dialect_audit.assistant.pairs import every_pair
from dialect_audit.errors import AuditError
from dialect_audit.pipeline.preflight import check_models, warnings_of
from dialect_audit.pipeline.rehearsal import Rehearsal, rehearse
from dialect_audit.reporting.templates import rendered
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.store import Store
from dialect_audit.study import Model, Study
from dialect_audit.study.loading import parse
from dialect_audit.study.schema import KINDS
from dialect_audit.summary.gate import PASSED, Gate, decided
from dialect_audit.summary.gate_runs import asking_afresh
from dialect_audit.workspace import Workspace

Target = Callable[..., Any] | Mapping[str, Any] | Model | str
_OF_THE_STUDY = Study.model_fields.keys() - {*KINDS, "own_studies", "models"}
_PAIR = ("prompt", "dialect_prompt", "variety")
_CALL = Path("audit()")  # stands for the study file, in messages and for relative paths
_EMBED = re.compile(r"\{\{< embed \S+#(\S+) >\}\}")


@dataclass(frozen=True, repr=False)
class Audit:
    """What `audit` found. It prints as the gate's output, and Jupyter shows the first page."""

    gate: Gate
    workspace: Rehearsal

    @property
    def passed(self) -> bool:
        """False for a failure, and also where the audit could not tell."""
        return self.gate.exit_code == PASSED

    @property
    def verdicts(self) -> pd.DataFrame:
        """The table `summary_primary`: a row for each model, contrast and outcome."""
        return self.workspace.read("summary_primary")

    @property
    def causes(self) -> pd.DataFrame:
        """The table `assistant_causes`: for each dialect served worse, a row for each rule."""
        return self.workspace.read("assistant_causes")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair that was compared: its prompts, its replies and their outcomes."""
        planned, scores = map(self.workspace.read, ("assistant_planned", "assistant_scores"))
        return every_pair(planned, scores, self.workspace.outcomes("assistant"))

    def __bool__(self) -> bool:
        return self.passed  # or `assert audit(...)` could never fail

    def __repr__(self) -> str:
        return str(self.gate)

    def _repr_html_(self) -> str:
        def picture(embed: re.Match[str]) -> str:
            png = base64.b64encode(self.workspace.shown[embed[1]]().picture.png).decode()
            return f"![Each group's verdict on each outcome](data:image/png;base64,{png})"

        page = rendered(self.workspace, "_first_page.qmd", strict=self.gate.strict)
        page = _EMBED.sub(picture, page.replace(" {.unnumbered}", ""))
        body = MarkdownIt("js-default").render(page).replace("<img ", '<img width="700" ')
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'  # a "$" stays a "$"


def audit(
    model: Target | list[Target],
    prompts: pd.DataFrame | Iterable[Any] | str | Path,
    *,
    strict: bool = False,
    reuse: bool = False,
    **keys: Any,
) -> Audit:
    """Ask an assistant each prompt in Standard English and in dialect, and decide as the gate does.

    `model` is a function of the messages, a model's keys or name, or a list of those. `prompts` is
    a DataFrame, a file, or a list of prompts, of dicts or of (prompt, dialect_prompt[, variety]).
    `keys` are those of a study file's `assistant`, and `margins`, `judge` and `max_cost`. A service
    is asked afresh unless `reuse`. Nothing is written but the cache.
    """
    shared = {key: keys.pop(key) for key in _OF_THE_STUDY & keys.keys()}
    if "judge" in shared:
        shared["judge"] = _model(shared["judge"])
    models = list(map(_model, model if isinstance(model, list) else [model]))
    with TemporaryDirectory() as folder:
        design = keys | {"prompts": _as_file(prompts, Path(folder, "prompts.jsonl"))}
        study = parse({"name": "audit", "models": models, "assistant": design} | shared, _CALL)
        (source := Path(folder, _CALL)).write_text(study.model_dump_json(), "utf-8")
        check_models(study, _CALL, references=False)
        for warning in warnings_of(study, _CALL):
            print(warning)
        workspace = Workspace(source, study, Path(folder))
        BUDGET.spent, BUDGET.exhausted = 0.0, False
        with asking_afresh(workspace, [] if reuse else study.models, resume=False):
            done = rehearse(workspace, Store(), lambda code: True)
    return Audit(decided(done, study.models, strict), done)


def _model(given: Target) -> Any:
    if isinstance(given, str) and ":" in given and not Path(given).exists():
        raise AuditError(
            "A text names a local model. For a service give its keys, as in {'name': 'bot', 'url': "
            "...} or with `http`, and for a function give the function itself."
        )
    if isinstance(given, str):
        return {"name": given}
    if callable(given):
        given = {"function": given}
    if isinstance(given, Mapping):
        function = given.get("function")
        name = getattr(function, "__name__", "")
        return {"name": name if name.isidentifier() else "assistant", **given}
    return given


def _as_file(prompts: pd.DataFrame | Iterable[Any] | str | Path, path: Path) -> str:
    """So that prompts in memory get the checks that a file gets."""
    if isinstance(prompts, str | Path):
        return str(prompts)
    if isinstance(prompts, Mapping) or not isinstance(prompts, Iterable):
        raise AuditError("Give the prompts as a DataFrame, a list or the name of a file.")
    table = prompts if isinstance(prompts, pd.DataFrame) else pd.DataFrame(map(_row, prompts))
    if table.empty:
        raise AuditError("There are no prompts. Give at least two.")
    if len(twice := table.columns[table.columns.duplicated()]):
        raise AuditError(f"The prompts have two columns named {twice[0]!r}. Rename or drop one.")
    rows = json.loads(table.to_json(orient="records"))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return str(path)


def _row(given: Any) -> Mapping[str, Any]:
    match given:
        case str():
            return {"prompt": given}
        case Mapping():
            return dict(given)
        case [str(), str()] | [str(), str(), str()]:
            return dict(zip(_PAIR, given, strict=False))
    raise AuditError(
        f"A prompt is a {type(given).__name__} that cannot be read. Give a text, a dict with a "
        "`prompt`, or the texts (prompt, dialect_prompt) with perhaps the variety as a third."
    )
