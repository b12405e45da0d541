"""Render the paper as LaTeX, with its figures and tables in files of their own."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from dialect_audit.pipeline import build
from dialect_audit.pipeline.quarto import run_quarto
from dialect_audit.pipeline.rendering import assemble
from dialect_audit.store.locking import exclusively
from dialect_audit.submission.figure_files import save_figures
from dialect_audit.submission.table_files import Table, finished_latex
from dialect_audit.workspace import Workspace

_LABEL = re.compile(r"(?m)^(#\s?\| *label: *)['\"]?((?:fig|tbl)-[^\s'\"]+)['\"]?")
_EMBED = re.compile(r"\{\{< *embed +(\S+)\.ipynb#(\S+)")
_PREAMBLE = r"""
\usepackage[round]{natbib}
\bibliographystyle{plainnat}
\extrafloats{200}
"""
_LATEX = {
    "documentclass": "article",
    "papersize": "a4",
    "geometry": "margin=2.2cm",
    "fig-pos": "!htbp",
    "shift-heading-level-by": 0,  # the filter does it, and Quarto only with numbered sections
    "include-in-header": {"text": _PREAMBLE},
    "filters": [{"at": "pre-render", "path": "_harvest.lua"}],
}


def export(workspace: Workspace) -> Path:
    """Write every figure and table and the paper's LaTeX source, and give their folder.

    Notebooks that are stale run first. The last export is replaced only when all is made.
    """
    build(workspace, "report")
    project, folder = workspace.folder / "quarto", workspace.folder / "export"
    with exclusively(workspace.folder / ".lock", f"exporting {workspace.study.name}"):
        print("export: rendering", flush=True)
        assemble(workspace, project)
        draft = export_project(project)
        shutil.rmtree(folder, ignore_errors=True)
        draft.replace(folder)
        shutil.rmtree(project)
    return folder


def export_project(project: Path) -> Path:
    """Export an assembled Quarto project into a folder within it. Its files are changed."""
    labels = _embed_the_rest(project)
    shutil.copyfile(Path(__file__).with_name("harvest.lua"), project / "_harvest.lua")
    (project / "_metadata.yml").write_text(json.dumps({"format": {"latex": _LATEX}}))
    run_quarto(project, "index.qmd", "--to", "latex")
    harvest = json.loads((project / "_harvest.json").read_bytes())

    folder = project / "_export"
    for kind in ("figures", "tables"):
        (folder / kind).mkdir(parents=True)
    for table in harvest["tables"]:
        Table(**table).save(folder / "tables")
    sources = {figure["name"]: figure["source"] for figure in harvest["figures"]}
    save_figures(project, sources, folder / "figures")
    source = (project / "index.tex").read_text("utf-8")
    (folder / "paper.tex").write_text(finished_latex(source), "utf-8")
    for bibliography in project.glob("*.bib"):
        shutil.copyfile(bibliography, folder / bibliography.name)
    found = {each["label"] for each in harvest["tables"] + harvest["figures"]}
    for label in labels:
        if not found & {label, f"{label}-1"}:  # as Quarto names the first of a cell's several
            print(f"export: {label} has no file, since its cell shows no image or table.")
    for label in _loose_references(folder):
        print(f"export: the text refers to {label}, which the paper does not show.")
    return folder


def _loose_references(folder: Path) -> list[str]:
    """Quarto leaves it to LaTeX to notice them."""
    source = (folder / "paper.tex").read_text("utf-8")
    for name in re.findall(r"\\input\{(tables/.+?)\}", source):
        source += (folder / f"{name}.tex").read_text("utf-8")
    wanted, given = (set(re.findall(rf"\\{kind}\{{(.+?)\}}", source)) for kind in ("ref", "label"))
    return sorted(wanted - given)


def _embed_the_rest(project: Path) -> list[str]:
    """Add the labelled cells that the paper leaves out to its end, and give all cells' labels.

    `harvest.lua` takes their figures and tables, and then removes them from the paper.
    """
    index = project / "index.qmd"
    embedded = _EMBED.findall(paper := index.read_text("utf-8"))
    labels = [label for _, label in embedded if label.startswith(("fig-", "tbl-"))]
    labels += re.findall(r"\{#(tbl-[^\s}]+)", paper)
    rest: list[dict[str, Any]] = []
    for path in sorted(project.glob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell in (cell for cell in notebook["cells"] if cell.get("outputs")):
            found = _LABEL.search(code := "".join(cell["source"]))
            if found and (path.stem, found[2]) not in embedded:
                label = f"{found[2]}-{path.stem}" if found[2] in labels else found[2]
                labels.append(label)
                source = code.replace(found[0], found[1] + label, 1).splitlines(keepends=True)
                rest.append(cell | {"source": source, "id": f"cell-{len(rest)}"})
    if rest:  # in one notebook, since Quarto converts each one that is embedded
        (project / "rest.ipynb").write_text(json.dumps(notebook | {"cells": rest}))
        with index.open("a", encoding="utf-8") as text:
            text.write("\n\n::: {#not-in-the-paper}\n\n{{< embed rest.ipynb >}}\n\n:::\n")
    return labels
