"""Keep what Quarto made of the paper, so that a figure drawn anew needs no new rendering.

A draft serves for as long as the paper's text is the same. Its pictures are then replaced: within
the HTML itself, and beside Typst's source, which is compiled again.
"""

import base64
import json
import re
import shutil
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from dialect_audit.hashing import digest
from dialect_audit.pipeline import quarto
from dialect_audit.pipeline.freshness import Stamp, checksums
from dialect_audit.workspace import Workspace

_SVG = "image/svg+xml"
# With these settings the paper may show code, or do more with a picture or with Typst than we do.
_NEEDS_QUARTO = re.compile(
    rb"\b(echo|keep-hidden|filters|shortcodes|font-paths|pdf-standard|brand)['\"]?\s*[:=]"
)


class Sources:
    """An assembled project's files, told apart into the paper's text and its vector pictures."""

    def __init__(self, files: Collection[Path]) -> None:
        own = [path for path in files if path.suffix != ".ipynb"]
        said = b"\n".join(path.name.encode() + b"\n" + path.read_bytes() for path in own)
        named = [path for path in files if path not in own and path.name.encode() in said]
        notebooks = [json.loads(path.read_bytes()) for path in named]
        self.pictures = [path.read_text("utf-8") for path in own if path.suffix == ".svg"]
        for cell in (cell for each in notebooks for cell in each["cells"]):
            self.pictures += _take_code_and_pictures(cell)
        self.text = digest([checksums(own), notebooks])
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
        self._pictures, self._started = sources.pictures, time.time()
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
        before = json.loads((self.folder / "pictures.json").read_bytes())
        pairs = set(zip(before, self._pictures, strict=True))
        if len(pairs) > len(set(before)):  # two were alike, and are no longer
            return False
        if changed := {old.encode(): new.encode() for old, new in pairs if old != new}:
            replace = _replace_in_page if self._formats == "html" else _replace_in_print
            if not replace(self.folder, changed):
                return False
            self._seal()
        return True

    def _seal(self) -> None:
        (self.folder / "pictures.json").write_text(json.dumps(self._pictures))
        self._stamp.write({"written": list(self.folder.rglob("*"))}, self._started)


def _replace_in_page(folder: Path, changed: Mapping[bytes, bytes]) -> bool:
    def address(picture: bytes) -> bytes:
        return f"data:{_SVG};base64,".encode() + base64.b64encode(picture)

    page = (folder / "index.html").read_bytes()
    addresses = {address(old): address(new) for old, new in changed.items()}
    parts = page.split(b'"')
    if not addresses.keys() <= set(parts):
        return False
    (folder / "index.html").write_bytes(b'"'.join(addresses.get(part, part) for part in parts))
    return True


def _replace_in_print(folder: Path, changed: Mapping[bytes, bytes]) -> bool:
    files = {path: path.read_bytes() for path in folder.rglob("*.svg")}
    if not changed.keys() <= set(files.values()):
        return False
    for path, picture in files.items():
        path.write_bytes(changed.get(picture, picture))
    packages = ("--package-cache-path", ".quarto/typst/packages")
    return not quarto.call(folder, "typst", "compile", *packages, "index.typ").returncode
