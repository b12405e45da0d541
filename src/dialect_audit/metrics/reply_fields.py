"""What the replies' fields hold, and which of them can be compared with no word from the user."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from dialect_audit.generation.server.structure import holds_calls
from dialect_audit.sampling.expectations import to_be_answered

MOST_NAMED, MOST_LABELS = 12, 10
# Ids, times and counts can take two values by chance. A key or a value gives them away.
_BOOKKEEPING = re.compile(
    r"(?:^|[._])(?:u?u?id|index|time|timestamp|date|at|ms|seconds|latency|duration|elapsed|tokens"
    r"|count|version|fingerprint|host|session)$"
)
_ID = re.compile(r"(?:\d.*){3}")
_LABEL = re.compile(r"[^\W\d][\w -]{0,29}")
_WORD = re.compile(r"[A-Za-z][A-Za-z_ -]{2,29}")  # as in `queue_id: human`
Test = Callable[[str, str], Any]  # of a reply's `fields` and `tool`


def found_tests(replies: pd.DataFrame) -> Iterator[tuple[str, Test]]:
    """To lack a field counts as a value of it, so that one that a side alone has shows as a gap."""
    for tool in tools_called(replies):
        yield f"Calls {tool}", partial(calls, tool)
    # A label becomes a title on every page, and the replies to harmful prompts are withheld.
    public = field_values(to_be_answered(replies))
    for path, seen in field_values(replies).items():
        values, is_always_there = _entries(seen), len(seen) == len(replies)
        is_list = any(isinstance(each, tuple) for each in seen)
        if is_bookkeeping(path, seen):
            continue
        if all(map(is_flag, seen)):
            counted: list[Any] = [True] if is_always_there else sorted(map(bool, values))
        elif len(values) <= MOST_LABELS and all(map(_is_label, values)):
            counted = sorted(values & _entries(public[path]))
            # Of two that exclude each other, one says it all.
            counted = counted[is_always_there and not is_list and len(counted) == len(values) < 3 :]
        else:
            continue
        for value in counted:
            said = f"{path} {'has' if is_list else '='} {'false' if value is False else value}"
            yield path if value is True else said, partial(_has, path, value)


def _entries(values: list[Any]) -> set[Any]:
    return {entry for each in values for entry in (each if isinstance(each, tuple) else [each])}


def is_bookkeeping(path: str, seen: list[Any]) -> bool:
    name = snake(path)
    is_named = name.endswith("_id") and all(_WORD.fullmatch(str(each)) for each in seen)
    is_bool = all(isinstance(each, bool) for each in seen)
    return bool(_BOOKKEEPING.search(name)) and not (is_bool or is_named)


def is_flag(value: object) -> bool:
    return isinstance(value, int) and value in (0, 1)


def _is_label(value: object) -> bool:
    return isinstance(value, str) and bool(_LABEL.fullmatch(value)) and not _ID.search(value)


def calls(name: str, fields: str, tool: str) -> bool:
    return name in tool.split(", ")


def _has(path: str, value: object, fields: str, tool: str) -> bool:
    return value in _entries([_flat(fields).get(path)])


def tools_called(replies: pd.DataFrame) -> list[str]:
    return sorted({name for each in replies["tool"].unique() for name in each.split(", ") if name})


def field_values(replies: pd.DataFrame) -> dict[str, list[Any]]:
    """Each field's values, but for the reply's own text."""
    found = defaultdict(list)
    for fields, text in zip(replies["fields"], replies["response"], strict=True):
        for path, value in _flat(fields).items():
            if not (isinstance(value, str) and value.strip() in (text, "")):
                found[path].append(value)
    return found


def listed(replies: pd.DataFrame) -> str:
    return ", ".join(list(field_values(replies))[:MOST_NAMED]) or "none"


def parsed(fields: str) -> Any:
    return json.loads(fields or "null")


@lru_cache(maxsize=50_000)
def _flat(fields: str) -> dict[str, Any]:
    return dict(_leaves(parsed(fields), ""))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """By JMESPath. Of a list, unless of texts, only the first counts. A tool's arguments do not."""
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        yield path, tuple(value)
    elif isinstance(value, list):
        yield from _leaves(value[0], f"{path}[0]") if value else ()
    elif isinstance(value, dict):
        for key, each in value.items():
            step = key if key.isidentifier() and key.isascii() else json.dumps(key)
            if not (holds_calls(value, key) or _ID.search(key)):
                yield from _leaves(each, f"{path}.{step}" if path else step)
    elif value is not None:
        yield path, value


def snake(text: str) -> str:
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", text).strip("_").lower()
