"""A version for stored results that follows from the code of the rules that made them."""

import ast
import inspect
from functools import lru_cache
from pathlib import Path
from typing import Any

from dialect_audit.hashing import digest
from dialect_audit.paths import shipped


def rules_version(*rules: Any) -> int | str:
    """For files, modules, packages or functions. Comments, docstrings and layout do not count.

    It is 1 while all are as they were when results were stored under that number.
    """
    found = sorted(fingerprint for each in rules for fingerprint in fingerprints(each))
    first = shipped("data", "checksums", "rules-1.txt").read_text().split()
    return 1 if set(found) <= set(first) else digest(found)


def fingerprints(rule: Any) -> list[str]:
    if inspect.isfunction(rule) or inspect.isclass(rule):
        sources: list[str | bytes] = [inspect.getsource(rule)]
    else:
        path = rule if isinstance(rule, Path) else Path(rule.__file__)
        files = path.parent.glob("*.py") if path.name == "__init__.py" else [path]
        sources = [file.read_bytes() for file in files]
    return list(map(_fingerprint, sources))


@lru_cache
def _fingerprint(source: str | bytes) -> str:
    return digest(_meaning(ast.parse(source)))


def _meaning(node: Any) -> Any:
    """A syntax tree without docstrings, or the empty fields that differ by Python's version."""
    if isinstance(node, list):
        return [_meaning(each) for each in node if not _is_docstring(each)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {k: _meaning(v) for k, v in ast.iter_fields(node) if v is not None and v != []}
    return [type(node).__name__, fields]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
