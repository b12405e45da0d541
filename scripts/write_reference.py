"""Write docs/reference.md from the docstrings of the names that each package lists in `__all__`.

It reads the source and imports none of it, so it is quick.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "reference.md"
SOURCE = ROOT / "src"
LOOSE_MODULES = {
    "auditing": ["audit", "Audit"],
    "measures": ["Outcome", "Outcomes"],
    "workspace": ["Workspace"],
}
OPENING = """# Functions

The public functions and classes, by the module to import from `dialect_audit`. For how they fit
together, see [Architecture](architecture.md#using-the-packages-directly) and
[Extending a study](extending.md). `make format` writes this page from the docstrings.
"""
Definition = ast.FunctionDef | ast.ClassDef


def parsed(module: str) -> ast.Module:
    path = SOURCE.joinpath(*module.split("."))
    return ast.parse(
        (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    )


def listed(module: ast.Module) -> list[str]:
    for node in module.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return []


def definition(module: ast.Module, name: str) -> Definition | None:
    """Where the name is defined, following imports. A constant has none."""
    for node in module.body:
        if isinstance(node, Definition) and node.name == name:
            return node
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and name in (each.name for each in node.names):
            return definition(parsed(node.module), name)
    return None


def signature(node: Definition) -> str:
    """Without the types, which an editor shows."""
    if isinstance(node, ast.ClassDef):
        return node.name
    if any("property" in ast.unparse(each) for each in node.decorator_list):
        return node.name
    node.args.args = [each for each in node.args.args if each.arg not in ("self", "cls")]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{node.name}({ast.unparse(node.args)})"


def entry(node: Definition, prefix: str = "") -> Iterator[str]:
    """A line for it, and for a class one more for each public method that has a docstring."""
    text = " ".join((ast.get_docstring(node) or "").split())
    yield f"- `{prefix}{signature(node)}`: {text}" if text else f"- `{prefix}{signature(node)}`"
    for method in node.body if isinstance(node, ast.ClassDef) else ():
        is_public = isinstance(method, ast.FunctionDef) and not method.name.startswith("_")
        if is_public and ast.get_docstring(method):
            yield from (f"  {line}" for line in entry(method, "."))


def reference() -> str:
    packages = [path.parent.name for path in SOURCE.glob("dialect_audit/*/__init__.py")]
    sections = {}
    for name in sorted([*packages, *LOOSE_MODULES]):
        module = parsed(f"dialect_audit.{name}")
        found = (definition(module, each) for each in LOOSE_MODULES.get(name) or listed(module))
        if lines := [line for node in found if node for line in entry(node)]:
            about = (ast.get_docstring(module) or "").partition("\n\n")[0]
            sections[name] = "\n".join([f"## {name}", "", about, "", *lines, ""])
    contents = " · ".join(f"[{name}](#{name})" for name in sections)
    return "\n".join([OPENING, f"{contents}\n", *sections.values()])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
