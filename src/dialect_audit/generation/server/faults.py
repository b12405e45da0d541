"""What a server's error means, in whichever shape it comes."""

import re
from dataclasses import dataclass
from typing import Any, Self

from dialect_audit.generation.interface import Reply, Request, Status

FILTER_CODES = ("content_filter", "content_policy_violation")
_BLOCK_CODES = (*FILTER_CODES, "invalid_prompt", "bio_policy", "data_inspection_failed")
# Narrow, since a block is stored for good: an account that is suspended must not match.
_BLOCK_WORDS = (
    r"(prompt|input|content) was flagged|for safety reasons|PROHIBITED_CONTENT|Content Exists Risk"
    r"|content (filtering|management) policy|may contain inappropriate content|Request blocked:"
)
_KINDS = {
    200: "an error in place of a reply",
    **dict.fromkeys((301, 302, 303, 307, 308), "a redirect, which we do not follow"),
    401: "no valid key",
    402: "quota spent",
    403: "access denied",
    404: "not found",
    405: "method not allowed",
    408: "timed out",
    413: "request too long",
    429: "too many requests",
    503: "server unavailable",
    504: "timed out",
}
_TOO_LONG = r"context[ _](length|size|window)|(prompt|input) is too long"


@dataclass(eq=False)
class LostError(Exception):
    """The connection failed."""

    never_connected: bool
    said: str

    @classmethod
    def of(cls, error: BaseException | None) -> Self:
        return cls(type(error).__name__ == "ConnectError", str(error))


@dataclass(eq=False)
class UnusableError(Exception):
    """What came holds no reply. `cause` is in our words, and `said` is for the log alone."""

    cause: str
    said: str
    may_pass: bool = False


@dataclass(eq=False)
class Fault(Exception):
    """An error, with the HTTP status that it came with or, inside a 200, stands for.

    `message` and `fields` are the server's, and may repeat the request. Only `cause` may be shown.
    """

    status: int
    message: str
    fields: dict[str, Any]
    retry_after: float = 0.0

    def __str__(self) -> str:
        return f"status {self.status}"

    @classmethod
    def read(cls, status: int, body: Any) -> Self:
        if isinstance(body, list) and body:  # as Gemini sends it
            body = body[0]
        if isinstance(body, dict) and body.get("error"):
            body = body["error"] if isinstance(body["error"], dict) else body
        fields = body if isinstance(body, dict) else {}
        message = str(fields.get("message") or fields.get("error") or body)
        if raw := _metadata(fields).get("raw"):  # OpenRouter passes on its provider's words
            message += f" {raw}"
        if status == 200 and re.fullmatch("[45][0-9][0-9]", code := str(fields.get("code"))):
            status = int(code)
        # Gemini asks for its pause among the error's details, as in "retryDelay": "17.5s".
        delay = re.search(r"retryDelay\W{1,9}(\d{1,9}(\.\d+)?)s", str(body))
        return cls(status, message, fields, float(delay[1]) if delay else 0.0)

    def cause(self, request: Request) -> str:
        """The status, and the kind of error in our own words."""
        kind = "server error" if self.status >= 500 else "request rejected"
        if self.is_coded("insufficient_quota"):
            return f"{self}: {_KINDS[402]}"
        if self.is_coded("context_length_exceeded") or self._says(_TOO_LONG, request):
            return f"{self}: {_KINDS[413]}"
        return f"{self}: {_KINDS.get(self.status, kind)}"

    @property
    def is_rejection(self) -> bool:
        return self.status in (400, 422)

    @property
    def may_pass(self) -> bool:
        return self.status in (200, 408, 409, 429) or self.status >= 500

    def is_coded(self, *codes: str) -> bool:
        return self.fields.get("code") in codes or self.fields.get("type") in codes

    def block(self, request: Request) -> Status | None:
        """The status of a request that a safety system stopped; None for any other error."""
        metadata = _metadata(self.fields)
        if metadata.get("error_type") == "refusal":
            return "refused"
        coded = self.is_coded(*_BLOCK_CODES) or metadata.get("error_type") in FILTER_CODES
        moderated = self.status == 403 and ("reasons" in metadata or "flagged_input" in metadata)
        worded = self.status in (200, 400, 403, 451) and self._says(_BLOCK_WORDS, request)
        return "filtered" if coded or moderated or worded else None

    def as_reply(self, request: Request) -> Reply | None:
        """A block is an answer, and is stored as one."""
        status = self.block(request)
        return Reply("", status, detail="the prompt was filtered") if status else None

    def rejects(self, setting: str, request: Request) -> bool:
        # Followed by a number, the name is only part of the request's body, quoted back.
        named = self._says(rf"\b{setting}\b(?!\\?['\"]: ?\d)", request)
        return self.is_rejection and (self.fields.get("param") == setting or named)

    def _says(self, pattern: str, request: Request) -> bool:
        """Whether these are the server's own words, and not the prompt's, which it may quote."""
        words = re.compile(pattern, re.IGNORECASE)
        quoted = any(words.search(turn["content"]) for turn in request.messages)
        return bool(words.search(self.message)) and not quoted


def _metadata(fields: dict[str, Any]) -> dict[str, Any]:
    metadata = fields.get("metadata")
    return metadata if isinstance(metadata, dict) else {}
