"""A structured reply as lines that a page may show."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dialect_audit.reporting.hiding import hidden
from dialect_audit.study.targets import SECRET_NAME


def shown_fields(fields: str, response: str, *secrets: str) -> str:
    """A line for each field but the reply's own text.

    The JSON is decoded first, since its escapes would keep an address or a secret from being found.
    """
    lines = []
    for path, value in _leaves(json.loads(fields), "") if fields else ():
        if SECRET_NAME.search(path.rpartition(".")[2]):
            value = "[hidden]"
        if value.strip() != response.strip() or not value:
            # A name says what its number is, as in `card_number`, but only when read as words.
            words = path.replace("_", " ")
            name, _, said = hidden(f"{words}: {value}", *secrets).partition(": ")
            lines.append(f"{path if name == words else name}: {said}".removeprefix(": "))
    return hidden("\n".join(lines), *secrets)


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):  # a tool's arguments
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for place, inner in enumerate(value):
            yield from _leaves(inner, f"{path}[{place}]")
    elif isinstance(value, list) and value:
        yield path, ", ".join(said for each in value for _, said in _leaves(each, ""))
    else:
        yield path, value if isinstance(value, str) else json.dumps(value)
