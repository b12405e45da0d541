"""Render the executed notebooks into the paper with Quarto."""

import json
import shutil
import time
from pathlib import Path

from dialect_audit.parts import PARTS
from dialect_audit.paths import PACKAGE
from dialect_audit.pipeline.artifact_map import artifact_map
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.pipeline.navigation import link_pages
from dialect_audit.pipeline.pieces import render_in_pieces
from dialect_audit.pipeline.steps import steps_of
from dialect_audit.reporting import published
from dialect_audit.reporting.markdown import escape
from dialect_audit.store import provenance
from dialect_audit.workspace import Workspace

DEFAULT_TITLE = "Who is served worse? An audit of chat models by identity and dialect"
ASSISTANT_TITLE = "Does this assistant serve any group worse?"
_RESPONSES = '<script id="browser-data" type="application/json">{}</script>'


def render(workspace: Workspace) -> None:
    """Render in a folder apart, and replace the last paper only when all of the new one is made."""
    pages = ["index.html", "index.pdf", *(f"{step.notebook}.html" for step in steps_of(workspace))]
    title, has = _title(workspace), _passages(workspace)
    inputs = [*_sources(workspace), workspace.path("summary_cases"), *PACKAGE.rglob("*.py")]
    given = [title, has, published.artifacts(), provenance.commit(), checksums(inputs)]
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
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    commit = escape(provenance.commit()).encode()
    for path in _sources(workspace):
        content = path.read_bytes().replace(provenance.COMMIT_TO_COME.encode(), commit)
        (project / path.name).write_bytes(content)
    for part in (name for name, part in PARTS.items() if not part.is_in(workspace)):
        for section in project.glob(f"_{part}*.qmd"):
            section.write_text("")
    title, has = _title(workspace), _passages(workspace)
    (project / "_variables.yml").write_text(json.dumps({"title": title}))
    (project / "_contents.yml").write_text(json.dumps({"has": has}))
    if workspace.study.assistant:
        (project / "_assistant.qmd").replace(project / "index.qmd")
        return
    (project / "_artifact-map.qmd").write_text(artifact_map(project / "index.qmd", has), "utf-8")
    (project / "_browser-data.qmd").write_text(f"```{{=html}}\n{_RESPONSES.format('')}\n```\n")


def _sources(workspace: Workspace) -> list[Path]:
    sections = [path for path in workspace.sources("paper").iterdir() if path.is_file()]
    return sections + [step.executed(workspace) for step in steps_of(workspace)]


def _title(workspace: Workspace) -> str:
    study = workspace.study
    return escape(study.title or (ASSISTANT_TITLE if study.assistant else DEFAULT_TITLE))


def _passages(workspace: Workspace) -> dict[str, bool]:
    parts = (part for part in PARTS.values() if part.is_in(workspace))
    return {flag: on for part in parts for flag, on in part.passages(workspace).items()}


def _put_in_responses(page: Path, workspace: Workspace) -> None:
    """Only after Quarto, which would spend seconds on reading them."""
    before, found, after = page.read_text("utf-8").partition(_RESPONSES.format(""))
    if found:
        page.write_text(before + _RESPONSES.format(_responses(workspace)) + after, "utf-8")


def _responses(workspace: Workspace) -> str:
    """Kept with the drafts, since few edits change them."""
    kept, started = workspace.folder / "drafts" / "responses.json", time.time()
    given = checksums([workspace.path("summary_cases"), *PACKAGE.rglob("*.py")])
    if not (stamp := Stamp(workspace, "draft-responses", given)).is_current():
        from dialect_audit.explore.page import browser_data

        kept.write_text(browser_data(workspace.read("summary_cases")), "utf-8")
        stamp.write({"written": [kept]}, started)
    return kept.read_text("utf-8")
