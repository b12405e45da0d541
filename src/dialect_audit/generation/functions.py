"""A user's Python function: what tells its versions apart, and how to load it."""

import ast
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest, file_checksum
from dialect_audit.study.targets import Function

_loaded_files: set[str] = set()


def identify(function: Function) -> dict[str, str]:
    """A function's part of a reply's key."""
    version = _version(function.file) if function.file else function.mark
    return {"name": function.name, "version": version}


def load(function: Function) -> Callable[..., Any]:
    """A file is run once for each version of it, since it may load a model."""
    found = function.live
    if file := function.file:
        found = getattr(_module(file, _version(file)), function.name, None)
    if not callable(found):
        raise AuditError(f"{file} defines no function {function.name!r}. Mend `function`.")
    try:
        inspect.signature(found).bind([])
    except TypeError:
        raise AuditError(
            f"The function {function.name} must take one argument: the list of messages, each a "
            "dict with a `role` and a `content`."
        ) from None
    except ValueError:  # a compiled one may have no signature
        pass
    return found


def place_of(error: BaseException) -> str:
    """Where the user's code raised it: the last line in the first file that we called."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" in line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""


def _version(file: Path) -> str:
    return digest({p.relative_to(file.parent).as_posix(): file_checksum(p) for p in _sources(file)})


def _sources(file: Path) -> list[Path]:
    """The file, and the modules and packages beside it that it imports, directly or not."""
    found = [file]
    for source in found:
        for name in _imported(source):
            place = file.parent / name
            beside = (place.with_suffix(".py"), *place.glob("**/*.py"))
            found += [path for path in beside if path.is_file() and path not in found]
    return found


def _imported(source: Path) -> Iterator[str]:
    try:
        tree = ast.parse(source.read_bytes())
    except OSError as error:
        raise AuditError(f"Cannot read {source} ({error.strerror}). Check the path.") from error
    except (SyntaxError, ValueError):  # loading it gives the message
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


@cache
def _module(file: Path, version: str) -> ModuleType:
    # Or an earlier version of a module beside it would answer under this version's key.
    for source in map(str, _sources(file)):
        _loaded_files.add(source)
        with suppress(OSError):  # Python goes by a file's size and the second of its last change
            Path(cache_from_source(source)).unlink()
    for name, module in list(sys.modules.items()):
        if isinstance(module, ModuleType) and _file_of(module) in _loaded_files:
            del sys.modules[name]
    invalidate_caches()
    folder = str(file.parent)
    sys.path[:] = [folder, *(each for each in sys.path if each != folder)]
    module = ModuleType(f"audited_{version}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise AuditError(
            f"Cannot load {file}: {type(error).__name__}{place_of(error)}: {error}. Mend the file, "
            "or install what it imports."
        ) from error
    return module


def _file_of(module: ModuleType) -> str | None:
    """Read without waking a module that loads lazily. The running script has to stay."""
    names = object.__getattribute__(module, "__dict__")
    return None if names.get("__name__") == "__main__" else names.get("__file__")
