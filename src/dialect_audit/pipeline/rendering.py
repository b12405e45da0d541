"""Render the executed notebooks into the paper with Quarto."""

import json
import shutil
import time
from pathlib import Path

from dialect_audit.paths import PACKAGE, shipped
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.pipeline.navigation import link_pages
from dialect_audit.pipeline.pieces import render_in_pieces
from dialect_audit.pipeline.steps import steps_of
from dialect_audit.reporting.markdown import escape
from dialect_audit.store import provenance
from dialect_audit.study.common_keys import CommonKeys
from dialect_audit.workspace import Workspace

_RESPONSES = '<script id="browser-data" type="application/json">{}</script>'


def render(workspace: Workspace) -> None:
    """Render in a folder apart, and replace the last paper only when all of the new one is made."""
    pages = ["index.html", "index.pdf", *(f"{step.notebook}.html" for step in steps_of(workspace))]
    inputs = [*_sources(workspace), *(workspace.folder / "results").iterdir()]
    inputs += [*PACKAGE.rglob("*.py"), *shipped("data").glob("*/*")]
    given = [workspace.study.model_dump(mode="json"), provenance.commit(), checksums(inputs)]
    stamp = Stamp(workspace, "render", given)
    if stamp.is_current():
        print("paper: up to date")
        return
    print("paper: rendering", flush=True)
    start = time.time()
    project = workspace.folder / "quarto"
    assemble(workspace, project)
    notebooks = [step.notebook for step in steps_of(workspace)]
    render_in_pieces(project, notebooks, workspace)
    link_pages(project, notebooks)
    _put_in_responses(project / "index.html", workspace)
    for page in pages:
        (project / page).replace(workspace.folder / page)
    shutil.rmtree(project)
    stamp.write({"written": [workspace.folder / page for page in pages]}, start)
    print(f"paper: done in {time.time() - start:.0f} s")


def assemble(workspace: Workspace, project: Path) -> None:
    """Make this folder a Quarto project of the paper's sources and the executed notebooks."""
    from dialect_audit.reporting.templates import rendered

    text = rendered(workspace, notebooks=[step.notebook for step in steps_of(workspace)])
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    for path in _sources(workspace):
        if path.suffix != ".qmd":
            shutil.copyfile(path, project / path.name)
    (project / "index.qmd").write_text(text, "utf-8")
    (project / "_variables.yml").write_text(json.dumps({"title": _title(workspace)}))


def _sources(workspace: Workspace) -> list[Path]:
    return workspace.pages() + [step.executed(workspace) for step in steps_of(workspace)]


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
