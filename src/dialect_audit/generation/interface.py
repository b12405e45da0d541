"""What an engine takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from dialect_audit.study import Decoding

Template = tuple[tuple[str, str], ...]
Status = Literal["ok", "truncated", "empty", "refused", "filtered", "failed", "missing"]
STATUSES: tuple[Status, ...] = get_args(Status)
UNANSWERED = ("failed", "missing")
PROMPT_CUT = "the server read only part of the prompt"


@dataclass(frozen=True)
class Request:
    """Turns as (role, text), and an item's text to append to the last of them.

    `seed` is for sampling, and `follow_up` has any turns that come after the item's.
    """

    template: Template
    text: str
    seed: int = 0
    follow_up: Template = ()

    @property
    def messages(self) -> list[dict[str, str]]:
        messages = [{"role": role, "content": content} for role, content in self.template]
        messages[-1]["content"] += self.text
        return messages + [{"role": role, "content": text} for role, text in self.follow_up]


@dataclass(frozen=True)
class Reply:
    """A visible response, with the model's reasoning kept apart from it."""

    response: str
    status: Status
    reasoning: str = ""
    prompt_tokens: int = 0
    tokens: int = 0
    system_merged: bool = False
    detail: str = ""


class Engine(Protocol):
    name: str

    def generate(
        self, requests: Sequence[Request], decoding: Decoding
    ) -> Iterator[dict[int, Reply]]:
        """Batches of replies as they finish, by the request's position."""
        ...
