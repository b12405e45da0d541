"""How to reach an assistant that is no chat model: by an HTTP template, or as a Python function."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import jmespath
from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from dialect_audit.study.sections import Section, Text, existing_file

_PLACES = {
    "prompt": ("body",),
    "messages": ("body",),
    "session": ("url", "headers", "body"),
    "key": ("headers",),
}
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(_PLACES)})\}}")
_MISSPELT = re.compile(rf"\{{+ *\w+ *\}}+|.*\{{\{{ *({'|'.join(_PLACES)}) *\}}\}}.*", re.DOTALL)
SECRET_NAME = re.compile(
    r"(?i)(?:^|(?:api|subscription|functions|access|auth|secret)[-_]?)key$"
    r"|(?:token|secret|password|authorization|signature)$|(?:^|[-_])(?:auth|cookie|sig)$"
)


def _compiled(path: str) -> str:
    try:
        jmespath.compile(path)
    except ValueError:
        raise ValueError(
            f"{path!r} is no JMESPath. Name a field of the answer, as in `answer` or "
            "`choices[0].text`"
        ) from None
    return path


ReplyPath = Annotated[Text, AfterValidator(_compiled)]


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """In one pass over the template's own texts, so that nothing in a value is read as markup."""
    match template:
        case dict():
            return {name: filled(each, values) for name, each in template.items()}
        case list():
            return [filled(each, values) for each in template]
        case "{messages}":
            return values["messages"]
        case str():
            return _PLACEHOLDER.sub(lambda found: values[found[1]], template)
    return template


def _texts(template: Any) -> Iterator[str]:
    match template:
        case dict() if len(template) == 1 and template.get(name := min(template), 0) is None:
            if name in _PLACES:  # which is how YAML reads it without quotes
                raise ValueError(f'put {{{name}}} in quotes, as in "{{{name}}}"')
        case dict() | list():
            for each in template.values() if isinstance(template, dict) else template:
                yield from _texts(each)
        case str():
            yield template


class Http(Section):
    """A request to a service, with placeholders, and where the text is in its answer."""

    url: Text
    method: Literal["POST", "PUT", "PATCH", "GET"] = "POST"
    headers: dict[str, str] = Field(default_factory=dict)
    body: JsonValue
    reply: ReplyPath | None = None

    def uses(self, placeholder: str) -> bool:
        texts = _texts([self.url, self.headers, self.body])
        return any(f"{{{placeholder}}}" in text for text in texts)

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if not is_whole or "{" in parts.netloc or not url.isprintable():
            raise ValueError("write the service's whole address, as in http://localhost:8000/chat")
        if "@" in parts.netloc or any(
            SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query)
        ):
            raise ValueError("the address may hold no password or key. Use `api_key_env`")
        return url

    @field_validator("headers", mode="before")
    @classmethod
    def _can_be_sent(cls, headers: object) -> object:
        # No value is repeated, in case it is a key.
        for name, value in headers.items() if isinstance(headers, dict) else ():
            if not isinstance(value, str):
                raise ValueError(f"put the value of {name} in quotes")
            if not re.fullmatch("[A-Za-z0-9_.-]+", str(name)):
                raise ValueError("a header's name takes letters, digits and hyphens. Mend it")
            if not re.fullmatch("[!-~]([ -~]*[!-~])?", value):
                raise ValueError(f"the value of {name} must be one line of ASCII. Mend it")
            if SECRET_NAME.search(str(name)) and not _PLACEHOLDER.search(value):
                raise ValueError(
                    f'{name} looks like a secret. Write "{{key}}" in its place, and name the '
                    "variable that holds it in `api_key_env`"
                )
        return headers

    @model_validator(mode="after")
    def _can_be_filled(self) -> Self:
        for place in ("url", "headers", "body"):
            for text in _texts(getattr(self, place)):
                _require_known_placeholders(text, place)
        if isinstance(self.body, str) and not _PLACEHOLDER.fullmatch(self.body):
            raise ValueError('`body` is one text. Write it as keys, as in {message: "{prompt}"}')
        if not (self.uses("prompt") or self.uses("messages")):
            raise ValueError('`body` holds nothing of the user\'s. Add "{prompt}" or "{messages}"')
        is_flat = isinstance(self.body, dict) and not any(
            isinstance(each, dict | list) or each == "{messages}" for each in self.body.values()
        )
        if self.method == "GET" and not is_flat:
            raise ValueError("GET sends `body` as a query. Give it plain values only, or use POST")
        return self


def _require_known_placeholders(text: str, place: str) -> None:
    if _MISSPELT.fullmatch(text) and not _PLACEHOLDER.fullmatch(text):
        known = ", ".join(f"{{{name}}}" for name, places in _PLACES.items() if place in places)
        raise ValueError(f"`{place}` has a placeholder that is not known. Use {known}")
    for name in _PLACEHOLDER.findall(text):
        if place not in _PLACES[name]:
            raise ValueError(
                f"{{{name}}} cannot stand in `{place}`. Put it in `{_PLACES[name][0]}`"
            )
    if "{messages}" in text and text != "{messages}":
        raise ValueError(
            "{messages} is a list, and cannot stand inside a text. Give it its own key"
        )


@dataclass(frozen=True)
class Function:
    """One in a `file`, or a `live` one. Nothing tells whether a live one has changed, so each gets
    a `mark` of its own, under which no earlier reply is stored.
    """

    name: str
    file: Path | None = None
    live: Callable[..., Any] | None = field(default=None, compare=False)
    mark: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.name}" if self.file else f"{self.name} ({self.mark})"

    @classmethod
    def read(cls, given: object, info: ValidationInfo) -> "Function":
        if isinstance(given, Function):
            given = given.live or str(given)
        if callable(given):
            name = getattr(given, "__name__", type(given).__name__)
            return cls(name, live=given, mark=uuid4().hex)
        file, _, name = given.rpartition(":") if isinstance(given, str) else ("", "", "")
        if not (file.endswith(".py") and name.isidentifier()):
            raise ValueError('name a Python file and a function in it, as in "guard.py:score"')
        return cls(name, Path(existing_file(file, info, "Give `function` a Python file")))


NamedFunction = Annotated[Function, PlainValidator(Function.read), PlainSerializer(str)]
