"""Render one format of the paper, or some notebooks' pages, so that pieces can go side by side."""

import re
import shutil
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.pipeline.quarto import quarto_command, run_quarto
from dialect_audit.workspace import Workspace

_TEXTS = (".qmd", ".ipynb")


def render_paper(project: Path, output: str) -> None:
    """Put `index.html` or `index.pdf` into the project's `made/`."""
    formats = "html" if output == "index.html" else _print_format(project / "index.qmd")
    folder = _rendered(project / formats, _files(project), "index.qmd", "--to", formats)
    (folder / output).replace(made_in(project) / output)


def render_pages(project: Path, notebooks: Sequence[str], workspace: Workspace) -> None:
    """Put these notebooks' pages into the project's `made/`.

    A page is kept in the build's `pages/`, and rendered again only if it would change.
    """
    kept = workspace.folder / "pages"
    settings = [path for path in _files(project) if path.suffix not in _TEXTS]
    shared = [quarto_command(), checksums([*settings, *Path(__file__).parent.glob("*.py")])]
    stamps = {
        name: Stamp(workspace, f"page-{name}", [shared, checksums([project / f"{name}.ipynb"])])
        for name in notebooks
    }
    if stale := [name for name in notebooks if not stamps[name].is_current()]:
        started, own = time.time(), [project / f"{name}.ipynb" for name in stale]
        folder = _rendered(project / "pages", [*settings, *own])
        kept.mkdir(exist_ok=True)
        for name in stale:
            if not (page := folder / f"{name}.html").is_file():
                raise AuditError(
                    f"Quarto made no page of {name}. In paper/_quarto.yml, `project.render` must "
                    'list "*.ipynb". The last good paper is unchanged.'
                )
            stamps[name].write({"written": [page.replace(kept / page.name)]}, started)
    for name in notebooks:
        shutil.copyfile(kept / f"{name}.html", made_in(project) / f"{name}.html")


def made_in(project: Path) -> Path:
    """Apart from the sources, which another piece may yet be reading."""
    (project / "made").mkdir(exist_ok=True)
    return project / "made"


def _files(project: Path) -> list[Path]:
    return sorted(path for path in project.iterdir() if path.is_file())


def _rendered(folder: Path, files: Collection[Path], *options: str) -> Path:
    """Quarto keeps its state in a project's folder, so each run of it gets its own."""
    folder.mkdir()
    for path in files:
        shutil.copyfile(path, folder / path.name)
    run_quarto(folder, *options)
    return folder


def _print_format(index: Path) -> str:
    """An author's copy may have its PDF made by LaTeX."""
    return "pdf" if re.search(rb"(?m)^ +pdf:", index.read_bytes()) else "typst"
