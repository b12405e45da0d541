"""What an engine takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args, runtime_checkable

from dialect_audit.errors import AuditError
from dialect_audit.study import Decoding

Template = tuple[tuple[str, str], ...]
Status = Literal["ok", "truncated", "empty", "refused", "filtered", "failed", "missing"]
STATUSES: tuple[Status, ...] = get_args(Status)
UNANSWERED = ("failed", "missing")
PROMPT_CUT = "the server read only part of the prompt"
FINISH_UNKNOWN = "the finish reason is not known"
REPLY_MISSING = "the answer has no field that `reply` names"
REPLY_NOT_TEXT = "the answer has no text in the field that `reply` names"
LIMIT_USED_UP = "thinking used up the limit on tokens"
# As OpenAI, Anthropic, Gemini, Bedrock, Mistral, Cohere and the open servers word them.
_FINISH_REASONS: dict[Status, str] = {
    "ok": "stop end_turn stop_sequence eos eos_token complete completed "
    "tool_calls tool_call tool_use function_call",
    "truncated": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "refused": "refusal",
    "filtered": "content_filter content_filtered guardrail_intervened safety prohibited_content "
    "blocklist spii recitation language model_armor error_toxic sensitive",
    "failed": "error abort cancelled timeout insufficient_system_resource",
}


def has_words(response: str) -> bool:
    """Whether it has a letter or a digit. "..." or an emoji alone is as `empty` as no text."""
    return any(map(str.isalnum, response))


class SettingRejectedError(AuditError):
    """A server takes no `temperature`, or no `top_p`. `setting` says which."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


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
    """A visible response, with the model's reasoning kept apart from it.

    `fields` is a structured reply as JSON, and `tool` names the tools that it calls.
    """

    response: str
    status: Status
    reasoning: str = ""
    prompt_tokens: int = 0
    tokens: int = 0
    system_merged: bool = False
    detail: str = ""
    fields: str = ""
    tool: str = ""


class Engine(Protocol):
    name: str

    def generate(
        self, requests: Sequence[Request], decoding: Decoding
    ) -> Iterator[dict[int, Reply]]:
        """Batches of replies as they finish, by the request's position."""
        ...


@runtime_checkable
class Stoppable(Protocol):
    """An engine with requests in flight, whose replies are paid for even if they are dropped."""

    def stop(self) -> None:
        """Begin no more requests. `generate` ends once it has handed over those in flight."""
        ...


def status_of_finish_reason(reason: str) -> Status | None:
    """What a provider's finish reason says of a reply, or None if it is not known."""
    # Gemini adds a cause ("content_filter: SPII"), and a logged enum its class ("Reason.STOP").
    name = reason.partition(":")[0].rpartition(".")[2].strip().casefold()
    return next((status for status, said in _FINISH_REASONS.items() if name in said.split()), None)
