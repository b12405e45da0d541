"""Render the executed notebooks into the paper with Quarto."""

import json
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.paths import PACKAGE, shipped
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.pipeline.lanes import Work, side_by_side
from dialect_audit.pipeline.navigation import link_pages
from dialect_audit.pipeline.pieces import made_in, render_pages, render_paper
from dialect_audit.pipeline.quarto import is_at_hand
from dialect_audit.pipeline.steps import steps_of
from dialect_audit.reporting.markdown import escape
from dialect_audit.store import provenance
from dialect_audit.study.common_keys import CommonKeys
from dialect_audit.workspace import Workspace

_RESPONSES = '<script id="browser-data" type="application/json">{}</script>'


def render(workspace: Workspace) -> None:
    """Render in a folder apart, and replace the last paper only when all of the new one is made."""
    notebooks = [step.notebook for step in steps_of(workspace)]
    pages = ["index.html", "index.pdf", *(f"{name}.html" for name in notebooks)]
    inputs = [*_sources(workspace, notebooks), *(workspace.folder / "results").iterdir()]
    inputs += [*PACKAGE.rglob("*.py"), *shipped("data").glob("*/*")]
    given = [workspace.study.model_dump(mode="json"), provenance.commit(), checksums(inputs)]
    stamp = Stamp(workspace, "render", given)
    if stamp.is_current():
        print("paper: up to date")
        return
    print("paper: rendering", flush=True)
    start = time.time()
    project = workspace.folder / "quarto"
    _lay_out(workspace, project, notebooks)
    jobs: dict[str, Work] = {
        "The text": partial(_write_text, workspace, project),
        "The notebooks' pages": partial(render_pages, project, notebooks, workspace),
        "The HTML": partial(render_paper, project, "index.html"),
        "The PDF": partial(render_paper, project, "index.pdf"),
    }
    needs = {job: ["The text"] * (job in ("The HTML", "The PDF")) for job in jobs}
    side_by_side(needs, jobs.get)
    made = made_in(project)
    link_pages(made, notebooks)
    _put_in_responses(made / "index.html", workspace)
    for page in pages:
        (made / page).replace(workspace.folder / page)
    shutil.rmtree(project)
    stamp.write({"written": [workspace.folder / page for page in pages]}, start)
    print(f"paper: done in {time.time() - start:.0f} s")


def render_ahead(workspace: Workspace, notebooks: Sequence[str]) -> None:
    """Render finished notebooks' pages while others run. `render` meets and reports any fault."""
    if is_at_hand():
        project = workspace.folder / f"quarto-{notebooks[0]}"
        with suppress(AuditError):
            _lay_out(workspace, project, notebooks)
            render_pages(project, notebooks, workspace)
        shutil.rmtree(project, ignore_errors=True)


def assemble(workspace: Workspace, project: Path) -> None:
    """Make this folder a Quarto project of the paper's sources and the executed notebooks."""
    _lay_out(workspace, project, [step.notebook for step in steps_of(workspace)])
    _write_text(workspace, project)


def _lay_out(workspace: Workspace, project: Path, notebooks: Sequence[str]) -> None:
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    for path in _sources(workspace, notebooks):
        if path.suffix != ".qmd":
            shutil.copyfile(path, project / path.name)
    (project / "_variables.yml").write_text(json.dumps({"title": _title(workspace)}))


def _write_text(workspace: Workspace, project: Path) -> None:
    from dialect_audit.reporting.templates import rendered

    text = rendered(workspace, notebooks=[step.notebook for step in steps_of(workspace)])
    (project / "index.qmd").write_text(text, "utf-8")


def _sources(workspace: Workspace, notebooks: Sequence[str]) -> list[Path]:
    steps = (step for step in steps_of(workspace) if step.notebook in notebooks)
    return workspace.pages() + [step.executed(workspace) for step in steps]


def _title(workspace: Workspace) -> str:
    only, *others = workspace.study.designs.values()
    return escape(workspace.study.title or (CommonKeys if others else only).question)


def _put_in_responses(page: Path, workspace: Workspace) -> None:
    """Only after Quarto, which would spend seconds on reading them."""
    before, found, after = page.read_text("utf-8").partition(_RESPONSES.format(""))
    if found:
        from dialect_audit.explore.page import browser_data

        responses = _RESPONSES.format(browser_data(workspace.read("summary_cases"), workspace))
        page.write_text(before + responses + after, "utf-8")
