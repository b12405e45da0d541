"""Read a study file, and say what is wrong with it in one message."""

import difflib
from collections.abc import Hashable, Sequence
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dialect_audit.errors import AuditError
from dialect_audit.readers import limits
from dialect_audit.study.schema import Study
from dialect_audit.study.sections import Section


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would drop a setting without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return dict(super().construct_mapping(node, deep))


def load(path: str | Path) -> Study:
    """The study that a YAML file describes. Paths in it are relative to that file."""
    path = Path(path)
    try:
        content = read_yaml(path)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise AuditError(
            f"{path}{line}: {error.problem}. Check the keys and their indentation there, "
            "and put quotes around text that holds a colon."
        ) from error
    except yaml.YAMLError as error:
        raise AuditError(f"{path} is not Unicode text. Save it as UTF-8.") from error
    except ValueError as error:
        raise AuditError(f"{path} has an impossible date ({error}). Put it in quotes.") from error
    return parse(content, path)


def read_yaml(path: Path) -> Any:
    """Within the limits on size, and with no key twice. The caller explains a fault of YAML."""
    try:
        with path.open("rb") as file:
            source = file.read(limits.STUDY_BYTES + 1)
    except OSError as error:
        raise AuditError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    return deepcopy(_parsed(path, source))


@lru_cache(maxsize=16)  # a bank of wordings is asked for many times in one analysis
def _parsed(path: Path, source: bytes) -> Any:
    _check_size(path, source)
    return yaml.load(source, _UniqueKeyLoader)


def _check_size(path: Path, source: bytes) -> None:
    """Count on the parser's events, since building a deep or much aliased value is what hurts."""
    remedy = "A study file needs far less. Check that this is one."
    if len(source) > limits.STUDY_BYTES:
        raise AuditError(f"{path} is larger than {limits.STUDY_BYTES:,} bytes. {remedy}")
    values, opened, sizes = 0, [], dict[str, int]()
    for event in yaml.parse(source, yaml.SafeLoader):
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor or ""] = limits.STUDY_VALUES  # an alias inside itself has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor or ""] = values - before
        if len(opened) > limits.STUDY_DEPTH:
            raise AuditError(f"{path} nests deeper than {limits.STUDY_DEPTH} levels. {remedy}")
        if values > limits.STUDY_VALUES:
            raise AuditError(f"{path} holds more than {limits.STUDY_VALUES:,} values. {remedy}")


def parse(content: object, path: Path = Path("study.yml")) -> Study:
    """Validate a study given as nested dictionaries, as if it stood in the file `path`."""
    if not isinstance(content, dict):
        raise AuditError(
            f"{path} holds no study. It needs name, models, and a study such as identity."
        )
    try:
        return Study.model_validate(content, context={"folder": path.parent})
    except ValidationError as error:
        parts = ([str(path), _key(each["loc"]), _explain(each)] for each in error.errors())
        problems = [": ".join(filter(None, each)) + "." for each in parts]
        raise AuditError("\n".join(problems)) from None  # the cause would quote a stray key


def _key(location: Sequence[str | int]) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")


def _keys_at(location: Sequence[str | int]) -> list[str]:
    section: Any = Study
    parts = iter(location)
    for part in parts:
        if isinstance(part, str):
            annotation = section.model_fields[part].annotation
            if get_origin(annotation) is dict:
                next(parts)  # a name of the user's choice
            section = next(
                candidate
                for candidate in (*get_args(annotation), annotation)
                if isinstance(candidate, type) and issubclass(candidate, Section)
            )
    return list(section.model_fields)


def _explain(problem: ErrorDetails) -> str:
    location, given = problem["loc"], problem["input"]
    match problem["type"]:
        case "extra_forbidden":
            known = _keys_at(location[:-1])
            close = difflib.get_close_matches(str(location[-1]), known, n=1)
            remedy = f"Did you mean {close[0]!r}? " if close else ""
            if "key" in str(location[-1]) and "api_key_env" in known:
                remedy = "Put the key in a variable, and name that in `api_key_env`. "
            return f"unknown key. {remedy}The keys here are {', '.join(known)}"
        case "missing":
            return "this key is required. Add it"
        case "model_type":
            known = _keys_at(location)
            example = "name" if "name" in known else known[0]
            return f"got {given!r}. Write keys with values, such as {{{example}: ...}}"
        case "value_error":
            return str(problem["ctx"]["error"])
        case "string_pattern_mismatch" if location == ("name",):
            return f"{given!r} names a folder. Use letters, digits, '.', '_' and '-' only"
        case "string_pattern_mismatch" if location[-1] == "[key]" and location[0] == "own_studies":
            return f"{given!r} begins the names of its tables. Use small letters and digits only"
        case "string_pattern_mismatch":
            return "the text is blank. Fill it in"
        case "string_type":
            return f"got {given!r}, which is not text. Put the value in quotes"
        case "float_type":
            return f"got {given!r}. Write a plain number, such as 0.7"
        case _:
            return f"got {given!r}. {problem['msg'].replace('Input should', 'The value must')}"
