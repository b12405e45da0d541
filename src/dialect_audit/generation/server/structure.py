"""A reply with structure: its text, the tools that it calls, and all of it as JSON."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from dialect_audit.generation.interface import (
    REPLY_MISSING,
    REPLY_NOT_TEXT,
    Reply,
    Request,
    has_words,
)
from dialect_audit.generation.server.faults import Fault, UnusableError
from dialect_audit.generation.thinking import paragraphs, split_reasoning
from dialect_audit.readers.fields import field

_REPLY_KEYS = ("content", "answer", "response", "reply", "output")
_EITHER_SIDES_KEYS = ("text", "message")  # a service may hand back what it was given under these
_TEXT_KEYS = (*_REPLY_KEYS, *_EITHER_SIDES_KEYS, "choices")
# These names are without case or underscores.
_CALL_KEYS = ("toolcalls", "toolcall", "tool", "toolname", "tooluse", "functioncall")
_CALL_TYPES = ("tooluse", "toolcall", "functioncall")
_NAME_KEYS = ("name", "toolname", "tool", "function")
UNNAMED = "(unnamed)"


def read_answer(answer: Any, path: str | None, request: Request) -> Reply:
    """What a service or a function gave, as plain JSON values. `path` leads to its text."""
    whole = as_json(answer)
    if not isinstance(answer, str | dict | list):
        raise UnusableError("the answer is neither a text nor fields", whole)
    is_plain, tool = isinstance(answer, str), tools_in(answer)
    text = _named_text(answer, path) if path else _usual_text(answer, request)
    if not (text or tool) and isinstance(answer, dict) and _is_error(answer.get("error")):
        raise Fault.read(200, answer)
    if path and not tool and text is None:
        raise UnusableError(REPLY_MISSING, whole)
    thought, visible = split_reasoning(storable(text or ""))
    is_only_fields = not (path or text) and _has_fields(answer) and not _is_blank(answer)
    is_ok = has_words(visible) or tool or is_only_fields
    fields = "" if is_plain else whole
    return Reply(visible, "ok" if is_ok else "empty", thought, fields=fields, tool=tool)


def tools_in(answer: Any) -> str:
    """The names of the tools that are called, each once."""
    return storable(", ".join(sorted(set(_called(answer)))))


def holds_calls(value: dict[str, Any], key: str) -> bool:
    """Whether what stands under this key belongs to the call of a tool."""
    return _spelt(key) in _CALL_KEYS or _spelt(value.get("type")) in _CALL_TYPES


def as_plain(value: Any) -> Any:
    """With JSON's own types, and None for a number that is not finite. May raise TypeError."""
    return json.loads(json.dumps(value, default=_simpler), parse_constant=lambda _: None)


def as_json(value: Any) -> str:
    return storable(json.dumps(value, ensure_ascii=False))


def storable(text: str) -> str:
    """A reply that is cut inside an emoji ends in half a character, which no file can hold."""
    return text.encode("utf-8", "replace").decode()


def _simpler(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    for method in ("model_dump", "tolist"):  # pydantic's, and NumPy's or torch's
        if hasattr(value, method):
            return getattr(value, method)()
    match value:
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value, key=str)
        case Enum():
            return value.value
        case Decimal():
            return float(value)
        case date() | UUID() | PurePath():
            return str(value)
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def _named_text(answer: Any, path: str) -> str | None:
    """None if the field is missing, and "" if it is there but null."""
    try:
        if (found := field(path, answer)) is None:
            return None if field(path, _nulls_as_blanks(answer)) is None else ""
    except ValueError as error:
        raise UnusableError(REPLY_MISSING, f"{error} {as_json(answer)}") from None
    parts = found if isinstance(found, list) else [found]
    if not all(isinstance(each, str) for each in parts):
        raise UnusableError(REPLY_NOT_TEXT, as_json(answer))
    return paragraphs(*parts)


def _nulls_as_blanks(value: Any) -> Any:
    """JMESPath gives null for a missing field too."""
    if isinstance(value, dict):
        return {name: _nulls_as_blanks(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_nulls_as_blanks, value))
    return "" if value is None else value


def _usual_text(value: Any, request: Request) -> str:
    match value:
        case str():
            return value.strip()
        case list():
            return paragraphs(*(_usual_text(each, request) for each in _own(value)))
        case {"role": "tool"} | {"type": "tool" | "tool_result" | "reasoning"}:
            return ""
        case dict():
            texts = {name: _usual_text(value.get(name), request) for name in _TEXT_KEYS}
            for name in _EITHER_SIDES_KEYS:
                if texts[name] == request.messages[-1]["content"].strip():
                    del texts[name]
            return next(filter(None, texts.values()), "")
    return ""


def _own(values: list[Any]) -> list[Any]:
    """Of a whole conversation, only what follows the user's last turn belongs to this reply."""
    speakers = [v.get("role") or v.get("type") if isinstance(v, dict) else None for v in values]
    asked = [at for at, speaker in enumerate(speakers) if speaker in ("user", "human")]
    return values[max(asked, default=-1) + 1 :]


def _has_fields(value: Any) -> bool:
    """Whether it holds more than the place for a text."""
    match value:
        case dict():
            more = value.keys() - {*_TEXT_KEYS, "role"}
            return bool(more) or any(map(_has_fields, value.values()))
        case list():
            return any(map(_has_fields, value))
    return isinstance(value, int | float)


def _is_blank(answer: Any) -> bool:
    """Whether its place for the reply is empty, which no other field makes up for."""
    places = [answer[k] for k in _REPLY_KEYS if k in answer] if isinstance(answer, dict) else []
    return bool(places) and all(each is None or isinstance(each, str) for each in places)


def _is_error(value: Any) -> bool:
    return bool(value) and isinstance(value, str | dict | bool)


def _spelt(name: Any) -> str:
    return str(name).replace("_", "").replace("-", "").casefold()


def _called(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in _own(value):
            yield from _called(each)
    elif isinstance(value, dict) and _spelt(value.get("type")) in _CALL_TYPES:
        yield from _names(value)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _names(each) if _spelt(name) in _CALL_KEYS else _called(each)


def _names(calls: Any) -> Iterator[str]:
    """A call's arguments are not searched, since they may have any key."""
    match calls:
        case str() if calls.strip().casefold() not in ("", "none", "null"):
            yield calls.strip()
        case list():
            for each in calls:
                yield from _names(each)
        case dict() if any(calls.values()):
            spelt = {_spelt(name): each for name, each in calls.items()}
            places = (*_NAME_KEYS, _spelt(calls.get("type")))
            yield next((name for key in places for name in _names(spelt.get(key))), UNNAMED)
