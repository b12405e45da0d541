"""Render the paper's two formats and the notebooks' pages side by side."""

import re
import shutil
import time
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.pipeline.lanes import LANES, Work, side_by_side
from dialect_audit.pipeline.quarto import quarto_command, run_quarto
from dialect_audit.workspace import Workspace

_TEXTS = (".qmd", ".ipynb")


def render_in_pieces(project: Path, notebooks: Sequence[str], workspace: Workspace) -> None:
    """Put `index.html`, `index.pdf` and each notebook's page into an assembled project.

    A page is kept in the build's `pages/`, and rendered again only if it would change.
    """
    files, kept = sorted(project.iterdir()), workspace.folder / "pages"
    settings = [path for path in files if path.suffix not in _TEXTS]
    shared = [quarto_command(), checksums([*settings, *Path(__file__).parent.glob("*.py")])]
    stamps = {
        name: Stamp(workspace, f"page-{name}", [shared, checksums([project / f"{name}.ipynb"])])
        for name in notebooks
    }

    def paper(output: str, formats: str) -> None:
        folder = _rendered(project / formats, files, "index.qmd", "--to", formats)
        (folder / output).replace(project / output)

    def pages(names: Sequence[str]) -> None:
        started, own = time.time(), [project / f"{name}.ipynb" for name in names]
        folder = _rendered(project / names[0], [*settings, *own])
        for name in names:
            if not (page := folder / f"{name}.html").is_file():
                raise AuditError(
                    f"Quarto made no page of {name}. In paper/_quarto.yml, `project.render` must "
                    'list "*.ipynb". The last good paper is unchanged.'
                )
            stamps[name].write({"written": [page.replace(kept / page.name)]}, started)

    jobs: dict[str, Work] = {
        "The PDF": partial(paper, "index.pdf", _print_format(project / "index.qmd")),
        "The HTML": partial(paper, "index.html", "html"),
    }
    stale = [name for name in notebooks if not stamps[name].is_current()]
    for batch in filter(None, (stale[lane::LANES] for lane in range(LANES))):
        jobs[f"The batch of pages from {batch[0]}"] = partial(pages, batch)
    kept.mkdir(exist_ok=True)
    side_by_side(dict.fromkeys(jobs, ()), jobs.get)
    for name in notebooks:
        shutil.copyfile(kept / f"{name}.html", project / f"{name}.html")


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
