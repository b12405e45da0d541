"""Tell from content, never from timestamps, whether work has to be done again."""

import ast
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dialect_audit.hashing import file_checksum
from dialect_audit.paths import PACKAGE
from dialect_audit.workspace import replacing


def checksums(paths: Iterable[Path]) -> list[list[str]]:
    """Names and checksums of those paths that are files. Their folder does not matter."""
    return sorted([path.name, file_checksum(path)] for path in paths if path.is_file())


def imported_sources(script: Path, package: Path = PACKAGE) -> set[Path]:
    """The package's files that a script imports, directly or not, at its top or in a function."""
    found: set[Path] = set()
    waiting = [script]
    while waiting:
        for module in _imports(waiting.pop()):
            top, *parts = module.split(".")
            if top != package.name:
                continue
            place = package.joinpath(*parts)
            for path in (place.with_suffix(".py"), place / "__init__.py"):
                if path.is_file() and path not in found:
                    found.add(path)
                    waiting.append(path)
                    # A package that imports by name may load any of its modules.
                    if path.name == "__init__.py" and "importlib" in _imports(path):
                        waiting += (siblings := set(path.parent.glob("*.py")) - found)
                        found |= siblings
    return found


def _imports(path: Path) -> Iterator[str]:
    # A notebook's shell and magic lines are comments in its script, so the script parses.
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # running the notebook reports it, with the cell
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@dataclass(frozen=True)
class Stamp:
    """The note that some outputs, as they now are, were made from inputs with this fingerprint."""

    path: Path
    fingerprint: str
    outputs: list[Path]

    def is_current(self) -> bool:
        return self.path.is_file() and self.path.read_text(errors="replace") == self._content()

    def write(self) -> None:
        with replacing(self.path) as draft:
            draft.write_text(self._content())

    def _content(self) -> str:
        return json.dumps({"inputs": self.fingerprint, "outputs": checksums(self.outputs)})
