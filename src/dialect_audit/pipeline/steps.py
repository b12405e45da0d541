"""Find a study's notebooks, and what each says of itself."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialect_audit.errors import AuditError
from dialect_audit.paths import shipped
from dialect_audit.study.schema import SHARED_PARTS, STUDY_OF
from dialect_audit.workspace import Workspace

STAGES = ("sample", "generate", "score", "model", "report")
_CELL = re.compile(r"^# %%(.*)\n?", re.MULTILINE)
_RETIRED = """
01_sample 02_generate 03_score 04_model 04a_refit 05_report 05a_wordings 06_convert 07_ask
08_measure 09_compare 10_explain 11_released 12_check 13_ratings 14_summarise 14a_article 20_vary
21_converse 22_gauge 23_decide
""".split()


@dataclass(frozen=True)
class Step:
    """A notebook, with the part and stage (`name`) that it gives `prepare`. No part means any."""

    part: str
    name: str
    notebook: str
    path: Path
    after: tuple[str, ...] = ()
    opens_store: bool = False

    @classmethod
    def read(cls, path: Path) -> "Step":
        said = _prepared_with(cells := code_cells(path))
        stage, after = said.get("step"), said.get("after", ())
        if stage and stage not in STAGES:
            raise AuditError(f"{path} prepares for {stage!r}. Use one of {', '.join(STAGES)}.")
        part = said.get("part", "identity" if stage else "")
        opens_store = "Store" in "".join(cells)
        return cls(part, stage or STAGES[-1], path.stem, path, as_parts(after), opens_store)

    @property
    def may_spend(self) -> bool:
        return self.name in STAGES[:3] or (self.name == STAGES[-1] and self.opens_store)

    def is_as_shipped(self) -> bool:
        ours = shipped("notebooks") / self.path.name
        return ours.is_file() and ours.read_bytes() == self.path.read_bytes()

    def waits_for(self, earlier: "Step") -> bool:
        """A notebook that belongs to no study follows them all."""
        if self.part in ("", *SHARED_PARTS):
            return True
        return study_of(earlier.part) in map(study_of, (self.part, *self.after))

    def executed(self, workspace: Workspace) -> Path:
        return workspace.folder / "notebooks" / f"{self.notebook}.ipynb"


def study_of(part: str) -> str:
    return STUDY_OF.get(part, part)


def as_parts(named: str | Sequence[str]) -> tuple[str, ...]:
    return (named,) if isinstance(named, str) else tuple(named)


def steps_in(folder: Path) -> list[Step]:
    """A folder's numbered notebooks. A script stands for its pair."""
    found = {path.stem: path for kind in ("ipynb", "py") for path in folder.glob(f"[0-9]*.{kind}")}
    return _in_order([Step.read(path) for path in found.values()])


def steps_of(workspace: Workspace) -> list[Step]:
    """Those of a study's parts. Notebooks that are no copy of all of ours are added to ours."""
    folder, own = workspace.sources("notebooks"), workspace.study_file.parent / "notebooks"
    steps = {step.notebook: step for step in steps_in(folder)}
    if own.is_dir() and not own.samefile(folder):
        # Such a folder may hold other work as well.
        ours = (s for s in steps_in(own) if "dialect_audit" in "".join(code_cells(s.path)))
        steps |= {step.notebook: step for step in ours}
    _require_current(workspace, steps.values())
    parts = ["", *workspace.parts]
    for name in workspace.study.own_studies.keys() - {step.part for step in steps.values()}:
        raise AuditError(
            f"No notebook in {own} declares the study {name!r}. Have one call `pipeline.prepare("
            f'study_file, "generate", "{name}")`, as docs/extending.md shows.'
        )
    return _in_order([step for step in steps.values() if step.part in parts])


def unused(workspace: Workspace) -> list[Step]:
    """A user's notebooks of a study that neither this file nor the package has."""
    known = ("", *workspace.parts, *STUDY_OF, *SHARED_PARTS)
    own = steps_in(workspace.study_file.parent / "notebooks")
    return [step for step in own if step.part not in known]


def awaited(steps: list[Step], budgeted: bool = True) -> dict[str, list[Step]]:
    """For each notebook, the earlier ones that must be done before it begins, directly or not.

    Under a budget, those that may spend money also wait for each other.
    """
    needs: dict[str, list[Step]] = {}
    for place, step in enumerate(steps):
        spends = budgeted and step.may_spend
        direct = [
            each for each in steps[:place] if step.waits_for(each) or (spends and each.may_spend)
        ]
        every = {*direct, *(each for first in direct for each in needs[first.notebook])}
        needs[step.notebook] = [each for each in steps[:place] if each in every]
    return needs


def _require_current(workspace: Workspace, steps: Iterable[Step]) -> None:
    """Copies from before the notebooks were numbered by study call helpers that are gone."""
    beside = workspace.study_file.parent
    old = [beside / "notebooks"] * any(s.part and s.notebook in _RETIRED for s in steps)
    old += [beside / "paper"] * (beside / "paper" / "_summary-scorecard.qmd").is_file()
    if old:
        raise AuditError(
            f"{' and '.join(map(str, old))} came from an earlier release, whose notebooks and "
            "paper no longer run. Move those copies away, run `dialect-audit init --notebooks`, "
            "and carry your edits over: CHANGELOG.md says where each one goes. No stored reply is "
            "lost."
        )


def code_cells(path: Path) -> list[str]:
    """Read without jupytext, whose import alone would take much of a dry run's time."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".ipynb":
            cells = json.loads(text)["cells"]
            sources = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
            return [re.sub(r"(?m)^(?=[%!])", "# ", source) for source in sources]
    except (ValueError, KeyError) as error:
        raise AuditError(
            f"Cannot read {path} ({error}). Save it as a notebook in UTF-8."
        ) from error
    opening, *pieces = _CELL.split(text)
    marks, bodies = pieces[::2], pieces[1::2]
    return [
        opening,
        *(code for mark, code in zip(marks, bodies, strict=True) if "[markdown]" not in mark),
    ]


def _prepared_with(cells: list[str]) -> dict[str, Any]:
    for cell in (cell for cell in cells if "prepare(" in cell):
        try:
            calls = [node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Call)]
        except SyntaxError:  # running the notebook reports it, with the cell
            continue
        for call in calls:
            if ast.unparse(call.func) in ("prepare", "pipeline.prepare"):
                given = dict(zip(("step", "part", "after"), call.args[1:], strict=False))
                given |= {each.arg or "": each.value for each in call.keywords}
                written = (ast.Constant, ast.List, ast.Tuple)
                return {k: ast.literal_eval(v) for k, v in given.items() if isinstance(v, written)}
    return {}


def _in_order(steps: list[Step]) -> list[Step]:
    """Our studies, a user's, the shared notebooks, and those of no part: each by its number."""

    def place(step: Step) -> tuple[object, ...]:
        kind = not step.part, step.part in SHARED_PARTS, step.part not in STUDY_OF
        return *kind, int(re.split(r"\D", step.notebook)[0]), step.notebook

    return sorted(steps, key=place)
