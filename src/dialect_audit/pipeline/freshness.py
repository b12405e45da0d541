"""Tell from content, never from timestamps, whether a notebook has to run again."""

import importlib
import json
import os
import site
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest, file_checksum
from dialect_audit.paths import DATA_VARIABLE, PACKAGE, cache_folder, shipped
from dialect_audit.workspace import Workspace, replacing

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share", "/System", "/Library")


def checksums(paths: Iterable[Path]) -> list[list[str]]:
    """Names and checksums of those paths that are files. Their folder does not matter."""
    return sorted([path.name, file_checksum(path)] for path in paths if path.is_file())


@dataclass(frozen=True)
class Stamp:
    """All that some work read and wrote, with what each then was. `given` is known beforehand."""

    workspace: Workspace
    name: str
    given: object = None

    @property
    def path(self) -> Path:
        return self.workspace.folder / "stamps" / f"{self.name}.json"

    def is_current(self) -> bool:
        then = self._stored()
        return then.get("given") == digest([self.given, _libraries()]) and self._is_unchanged(then)

    def is_current_but_for_given(self) -> bool:
        then = self._stored()
        return then.get("libraries") == _libraries() and self._is_unchanged(then)

    def renew(self, rewritten: Path) -> None:
        """For work that a change to this one file has brought into line with `given`."""
        content: dict[str, Any] = self._stored() | {"given": digest([self.given, _libraries()])}
        content["written"][self._portable(rewritten)] = file_checksum(rewritten)
        self._store(content)

    def _is_unchanged(self, then: dict[str, Any]) -> bool:
        try:
            return all(
                self._now(kind, name) == value
                for kind in ("read", "written", "listed", "keys", "facts")
                for name, value in then[kind].items()
            )
        except (AuditError, AttributeError, ImportError):  # running it again gives the cause
            return False

    def write(self, trace: dict[str, Any], started: float) -> None:
        """Keep a trace. Work that was left unfinished, or edited as it ran, stays stale."""
        own = {kind: list(filter(self._is_own, map(Path, trace.get(kind, [])))) for kind in _PATHS}
        own["written"] = [path for path in own["written"] if path.is_file()]
        own["read"] = [path for path in own["read"] if path not in own["written"]]
        own["listed"] = [
            path for path in own["listed"] if self.workspace.folder not in (path, *path.parents)
        ]
        names = {kind: list(map(self._portable, paths)) for kind, paths in own.items()}
        names["keys"] = trace.get("keys", [])
        content: dict[str, Any] = {
            kind: {name: self._now(kind, name) for name in sorted(each)}
            for kind, each in names.items()
        }
        content["facts"] = {call: digest(found) for call, found in trace.get("facts", {}).items()}
        # Unlike the time of the last edit, this one also moves when a backup is put back.
        edited = any(path.is_file() and path.stat().st_ctime > started for path in own["read"])
        if not (edited or trace.get("unfinished")):
            content |= {"given": digest([self.given, _libraries()]), "libraries": _libraries()}
        self._store(content)

    def _store(self, content: dict[str, Any]) -> None:
        with replacing(self.path) as draft:
            draft.write_text(json.dumps(content, indent=0))

    def results(self) -> set[Path]:
        """The result tables that the work wrote when it last ran."""
        written = map(self._located, self._stored().get("written", {}))
        return {path for path in written if path.parent == self.workspace.folder / "results"}

    def _stored(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError):
            return {}

    def _now(self, kind: str, name: str) -> str | None:
        if kind == "keys":
            return digest(_value_at(self.workspace.study, name))
        if kind == "facts":
            module, function, arguments, options = json.loads(name)
            if not module.startswith(f"{PACKAGE.name}."):
                return None
            find = getattr(importlib.import_module(module), function).__wrapped__
            return digest(find(*arguments, **dict(options)))
        path = self._located(name)
        if kind == "listed":
            return digest(sorted(each.name for each in path.glob("[!.]*")))
        return file_checksum(path) if path.is_file() else None

    def _is_own(self, path: Path) -> bool:
        # By text, since a notebook reads thousands of files and `is_relative_to` is slow.
        text = f"{path}{os.sep}"
        is_foreign = text.startswith(self._foreign) and not text.startswith(self._shipped)
        return not is_foreign and "__pycache__" not in path.parts

    @cached_property
    def _shipped(self) -> tuple[str, ...]:
        return _as_prefixes([PACKAGE, shipped("data")])

    @cached_property
    def _foreign(self) -> tuple[str, ...]:
        """Libraries, caches and pinned data, which versions, keys and checksums cover."""
        named = (os.environ.get(name) for name in (DATA_VARIABLE, "HF_HOME", "HF_HUB_CACHE"))
        caches = [Path.home() / name for name in (".cache", ".config", ".ipython", ".matplotlib")]
        others: list[Any] = [*_SYSTEM, *_library_folders(), cache_folder(), *caches]
        folders = [
            Path(os.path.normpath(Path(folder).absolute()))
            for folder in (*others, *filter(None, named))
        ]
        # Someone may keep their whole project in such a folder.
        own = (self.workspace.root, self.workspace.study_file)
        return _as_prefixes(f for f in folders if not any(p.is_relative_to(f) for p in own))

    @cached_property
    def _places(self) -> dict[str, Path]:
        places = {"build": self.workspace.folder, "package": PACKAGE}
        places |= {kind: shipped(kind) for kind in ("data", "notebooks")}
        return places | {"study": self.workspace.study_file.parent, "here": self.workspace.root}

    def _portable(self, path: Path) -> str:
        """So that a build stays current when its folder is moved."""
        for name, place in self._places.items():
            if path.is_relative_to(place):
                return f"{name}:{path.relative_to(place)}"
        return f":{path}"

    def _located(self, name: str) -> Path:
        place, _, path = name.partition(":")
        return self._places.get(place, Path()) / path


_PATHS = ("read", "written", "listed")


def _value_at(study: BaseModel, key: str) -> object:
    """A section that was only passed through counts by being there."""
    value: Any = study
    for name in key.split("."):
        value = getattr(value, name)
    return True if isinstance(value, BaseModel) else to_jsonable_python(value)


def _as_prefixes(folders: Iterable[Path]) -> tuple[str, ...]:
    return tuple(str(folder).rstrip(os.sep) + os.sep for folder in folders)


def _library_folders() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages(), str(Path(os.__file__).parent)]


@cache
def _libraries() -> str:
    """Every installed library, by the list of its files and their hashes."""
    records = (path for f in _library_folders() for path in Path(f).glob("*.dist-info/RECORD"))
    return digest([sys.version, sorted(map(file_checksum, records))])
