"""What is audited: a model run here or behind a server, a service, a function, or a log."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from dialect_audit.study.sections import Device, Section, Text, folder_or_hub_name
from dialect_audit.study.targets import Http, NamedFunction, ReplyPath

_LOCAL_KEYS = {"precision", "device", "batch_size", "thinking"}
_PACE_KEYS = {"concurrency", "requests_per_minute", "retries", "price"}
_OTHER_ENGINES_KEYS = {
    "openai": {"url", "extra_body", "api_key_env", "timeout", *_PACE_KEYS},
    "http": {"http", "api_key_env", "timeout", *_PACE_KEYS},
    "function": {"function", "reply", *_PACE_KEYS},
    "file": set(),
}
# The key that leads to each kind of service, and an example of it.
_REACHED_BY = {
    "openai": ("url", "http://localhost:8000/v1"),
    "http": ("http", '{url: "http://localhost:8000/chat", body: {message: "{prompt}"}}'),
    "function": ("function", '"guard.py:score"'),
}
SAMPLING_KEYS = ("temperature", "top_p", "seed")
_SET_BY_THE_STUDY = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"}


class Price(Section):
    """For a million tokens, in any one currency."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]

    def of(self, read: float, written: float) -> float:
        return (read * self.input + written * self.output) / 1e6


class Model(Section):
    # The engine comes first, since it decides whether the name may be a folder.
    engine: Literal[
        "auto", "transformers", "ctranslate2", "packed", "openai", "http", "function", "file"
    ] = "auto"
    name: Text
    label: Text | None = None
    revision: Text | None = None
    precision: Literal["auto", "float32", "bfloat16", "float16", "int8"] = "auto"
    device: Device = "auto"
    thinking: bool = False
    batch_size: Annotated[int, Field(ge=1)] | None = None
    url: Text | None = None
    http: Http | None = None
    function: NamedFunction | None = None
    reply: ReplyPath | None = None
    api_key_env: Text | None = None
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 8
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 300.0
    retries: Annotated[int, Field(ge=0, le=20)] = 5
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    price: Price | None = None

    @property
    def is_local(self) -> bool:
        return self.engine not in _OTHER_ENGINES_KEYS

    @property
    def is_service(self) -> bool:
        """Whether it can change behind its name: a server, an HTTP service or a function."""
        return self.engine in _REACHED_BY

    @property
    def controls_decoding(self) -> bool:
        """Whether the study's `decoding` is what wrote its replies."""
        return self.is_local or self.engine == "openai"

    @property
    def address(self) -> str | None:
        """Where a server or an HTTP service is asked."""
        return self.http.url if self.http else self.url

    @property
    def asked_with(self) -> dict[str, JsonValue]:
        """All but its name and address that tells one service from another. It holds no key."""
        if self.http:
            return self.http.model_dump(exclude={"url"})
        if self.function:
            return {"function": str(self.function), "reply": self.reply}
        return self.extra_body

    @property
    def title(self) -> str:
        """The name in tables and figures. An int8 model writes other texts, so it says so."""
        name = self.label or (Path(self.name).name if Path(self.name).is_absolute() else self.name)
        return f"{name} (int8)" if self.precision == "int8" and "int8" not in name else name

    def cannot_take(self, roles: Sequence[str]) -> str:
        """Why it cannot be sent a conversation whose turns have these roles; "" if it can."""
        if not self.http or self.http.uses("messages"):
            return ""
        lacks = 'since its `http.body` has no "{messages}". Add that, or'
        if "system" in roles:
            return (
                f"{self.title} cannot be given a system prompt, {lacks} switch the system prompt "
                'off: write `system_prompt: ""` in the study\'s section, as the identity study has '
                "one by default, and use no `system_prompt_file`, `placement: system` or "
                "`stated_in: memory`"
            )
        if "assistant" in roles:
            return (
                f"{self.title} cannot be given an assistant's earlier turns, {lacks} leave out "
                "what has them: a `history` with the assistant's turns, and in the reasoning study "
                "the second turn (`posthoc: false`)"
            )
        if len(roles) > 1 and not self.http.uses("session"):
            return (
                f'{self.title} cannot be given a user\'s earlier turns, {lacks} "{{session}}" if '
                "it keeps its own history, or leave out the prompts' `history` and `stated_in: "
                "earlier`"
            )
        return ""

    @model_validator(mode="before")
    @classmethod
    def _a_key_implies_its_engine(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        named = {key: engine for engine, (key, _) in _REACHED_BY.items() if key in given}
        if len(named) > 1:
            raise ValueError("`{}` and `{}` both say what to ask. Keep one".format(*named))
        if "function" in given:  # it may not be safe for threads, and an exception seldom passes
            given = {"concurrency": 1, "retries": 0} | given
        return {"engine": min(named.values())} | given if named else given

    @field_validator("name")
    @classmethod
    def _locate(cls, name: str, info: ValidationInfo) -> str:
        elsewhere = info.data.get("engine") in _OTHER_ENGINES_KEYS
        return name if elsewhere else folder_or_hub_name(name, info)

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write the server's whole address, as in http://localhost:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("the address may hold no password or query. Use `api_key_env`")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _name_of_a_variable(cls, name: str | None) -> str | None:
        # The value is not repeated, in case it is the key itself.
        if name and not (name.isidentifier() and name.isupper()):
            raise ValueError("give the variable's name in capitals, such as MY_KEY, not the key")
        return name

    @model_validator(mode="after")
    def _keys_fit_the_engine(self) -> Self:
        own = _OTHER_ENGINES_KEYS.get(self.engine, _LOCAL_KEYS)
        foreign = _LOCAL_KEYS.union(*_OTHER_ENGINES_KEYS.values()) - own
        if self.http and self.reply:
            raise ValueError("`reply` belongs under `http`. Move it there")
        if unused := foreign & self.model_fields_set:
            raise ValueError(f"`{min(unused)}` is not for engine {self.engine}. Remove it")
        if self.is_service and not (self.address or self.function):
            key, example = _REACHED_BY[self.engine]
            raise ValueError(f"engine {self.engine} needs a `{key}`, such as {example}")
        if self.http and self.http.uses("key") and not self.api_key_env:
            raise ValueError("a header has {key}. Name the variable that holds it in `api_key_env`")
        if taken := _SET_BY_THE_STUDY & self.extra_body.keys():
            raise ValueError(f"the study itself sets `{min(taken)}`. Remove it from `extra_body`")
        if fixed := [key for key in SAMPLING_KEYS if self.extra_body.get(key) is not None]:
            raise ValueError(
                f"set `{fixed[0]}` under `decoding`. In `extra_body` it may only be null"
            )
        return self

    @model_validator(mode="after")
    def _engine_can_run(self) -> Self:
        precisions = {
            "transformers": ("float32", "bfloat16", "float16"),
            "ctranslate2": ("float32", "int8"),
            "packed": ("float32", "bfloat16", "float16"),
        }.get(self.engine)
        if precisions and self.precision not in ("auto", *precisions):
            raise ValueError(
                f"engine {self.engine} runs {' or '.join(precisions)}, not {self.precision}. "
                "Change the precision, or leave the engine out"
            )
        cpu_only = self.engine == "ctranslate2" or self.precision == "int8"
        if cpu_only and self.device not in ("auto", "cpu"):
            raise ValueError(f"device {self.device} runs neither int8 nor engine ctranslate2")
        return self
