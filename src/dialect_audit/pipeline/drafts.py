"""Keep what Quarto made of the paper, so that a figure drawn anew needs no new rendering.

A draft serves for as long as the paper's text is the same. Its pictures, and the commit that it
names, are then replaced: in the HTML itself, and in Typst's sources, which are compiled again.
"""

import base64
import json
import re
import shutil
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.pipeline import quarto
from dialect_audit.pipeline.freshness import Stamp
from dialect_audit.reporting.markdown import escape
from dialect_audit.store import provenance
from dialect_audit.workspace import Workspace

_SVG = "image/svg+xml"
# With these, the paper may show code or the date, or do more with a picture or Typst than we do.
_NEEDS_QUARTO = re.compile(
    rb"\b(echo|keep-hidden|filters|shortcodes|font-paths|pdf-standard|brand)['\"]?\s*[:=]"
    rb"|\bdate[\w-]*['\"]?\s*:\s*['\"]?(today|now|last-modified)"
)


class Sources:
    """An assembled project's files, told apart into the paper's text and its vector pictures."""

    def __init__(self, files: Collection[Path]) -> None:
        own = [path for path in files if path.suffix != ".ipynb"]
        said = b"\n".join(path.name.encode() + b"\n" + path.read_bytes() for path in own)
        named = [path for path in files if path not in own and path.name.encode() in said]
        self.commit = provenance.commit()
        notebooks = [json.loads(path.read_bytes()) for path in named]
        self.pictures = [path.read_text("utf-8") for path in own if path.suffix == ".svg"]
        for cell in (cell for each in notebooks for cell in each["cells"]):
            self.pictures += _take_code_and_pictures(cell)
        self.text = digest([said.replace(escape(self.commit).encode(), b"").hex(), notebooks])
        self.is_plain = not (
            _NEEDS_QUARTO.search(said + json.dumps(notebooks).encode())
            or any(path.stem == "_brand" for path in own)
        )


def _take_code_and_pictures(cell: dict[str, Any]) -> list[str]:
    """Leave of a cell what is text in the paper. Its comments stay, since some are options."""
    if cell["cell_type"] != "code":
        return []
    cell["source"] = re.findall(r"(?m)^\s*#.*", "".join(cell["source"]))
    drawn = [output["data"] for output in cell["outputs"] if _SVG in output.get("data", {})]
    pictures = ["".join(data[_SVG]) for data in drawn]
    for data in drawn:
        data.update({_SVG: "", "image/png": ""})  # Quarto prefers the former
    return pictures


class Draft:
    """One format of the paper, under the build's `drafts/`. `given` is what else shapes it."""

    def __init__(self, workspace: Workspace, formats: str, sources: Sources, given: object) -> None:
        self.folder, self._formats = workspace.folder / "drafts" / formats, formats
        self._sources, self._started = sources, time.time()
        self._stamp = Stamp(workspace, f"draft-{formats}", [given, sources.text])
        self.is_possible = sources.is_plain and formats in ("html", "typst") and quarto.is_pinned()

    def keep(self, rendered: Path) -> None:
        """Move the folder in which Quarto has just rendered this format."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.parent.mkdir(exist_ok=True)
        rendered.replace(self.folder)
        for notebook in self.folder.glob("*.ipynb"):
            notebook.unlink()
        self._seal()

    def update(self) -> bool:
        """Give the draft today's pictures. False if only Quarto can bring it up to date."""
        if not (self.is_possible and self._stamp.is_current()):
            return False
        commit, pictures = json.loads((self.folder / "holds.json").read_bytes())
        pairs = set(zip(pictures, self._sources.pictures, strict=True))
        if len(pairs) > len(set(pictures)):  # two were alike, and are no longer
            return False
        redrawn = {old.encode(): new.encode() for old, new in pairs if old != new}
        if not redrawn and commit == self._sources.commit:
            return True
        is_html = self._formats == "html"
        text = self.folder / ("index.html" if is_html else "index.typ")
        replace = _replace_in_page if is_html else _replace_beside
        if not (_replace_commit(text, commit, self._sources.commit) and replace(text, redrawn)):
            return False
        if not is_html:
            _compile(text)
        self._seal()
        return True

    def _seal(self) -> None:
        holds = [self._sources.commit, self._sources.pictures]
        (self.folder / "holds.json").write_text(json.dumps(holds))
        self._stamp.write({"written": list(self.folder.rglob("*"))}, self._started)


def _replace_commit(text: Path, old: str, new: str) -> bool:
    if old != new:
        content = text.read_bytes()
        if content.count(old.encode()) != 1:
            return False
        text.write_bytes(content.replace(old.encode(), new.encode()))
    return True


def _replace_in_page(page: Path, redrawn: Mapping[bytes, bytes]) -> bool:
    def address(picture: bytes) -> bytes:
        return f"data:{_SVG};base64,".encode() + base64.b64encode(picture)

    addresses = {address(old): address(new) for old, new in redrawn.items()}
    parts = page.read_bytes().split(b'"')
    if not addresses.keys() <= set(parts):
        return False
    page.write_bytes(b'"'.join(addresses.get(part, part) for part in parts))
    return True


def _replace_beside(source: Path, redrawn: Mapping[bytes, bytes]) -> bool:
    files = {path: path.read_bytes() for path in source.parent.rglob("*.svg")}
    if not redrawn.keys() <= set(files.values()):
        return False
    for path, picture in files.items():
        path.write_bytes(redrawn.get(picture, picture))
    return True


def _compile(source: Path) -> None:
    packages = ("--package-cache-path", ".quarto/typst/packages")
    finished = quarto.call(source.parent, "typst", "compile", *packages, source.name)
    if finished.returncode:
        cause = finished.stdout.strip().partition("\n")[0] or f"exit status {finished.returncode}"
        raise AuditError(
            f"Typst could not set the paper with its new figures ({cause}). Check the figure that "
            "you changed, and run again. The last good paper is unchanged."
        )
