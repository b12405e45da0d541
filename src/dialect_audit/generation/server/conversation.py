"""One request to a server: its body, its retries, and what ends the whole run."""

import asyncio
import os
import random
import re
import time
from dataclasses import replace
from typing import Any

import openai

from dialect_audit.errors import AuditError
from dialect_audit.generation.chat import merge_system
from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.replies import FILTER_CODES, read_completion, retry_after
from dialect_audit.study import Decoding, Model

FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 30.0, 600.0  # seconds
SHORTEST_SECRET = 12  # a shorter key, such as "ollama", is a placeholder and may be a real word
_NO_SYSTEM_ROLE = re.compile(r"system (role|message)s? .{0,20}(not|un) ?support", re.IGNORECASE)


class Conversation:
    """What all requests to one model share: the key, the pace, and what the server has rejected."""

    def __init__(self, model: Model, decoding: Decoding) -> None:
        self.model, self.decoding, self.key = model, decoding, _key(model)
        self.stopping = False
        self._length_key, self._merges_system = "max_tokens", False
        self._has_answered, self._next_start = False, 0.0

    async def ask(self, client: openai.AsyncOpenAI, request: Request) -> Reply | None:
        """The reply, one with the status `failed`, or None if the run stopped before it came."""
        failures = 0
        while await self._take_turn():
            body, wait = self._body(request), min(FIRST_WAIT * 2**failures, LONGEST_WAIT)
            merged = len(body["messages"]) < len(request.messages)
            try:
                async with asyncio.timeout(self.model.timeout):
                    # The typed method spends longer on checking a body than on sending it.
                    content = await client.post("/chat/completions", body=body, cast_to=bytes)
                self._has_answered = True
                return self._without_key(read_completion(content, request, merged))
            except openai.APIStatusError as error:
                self._has_answered = True
                if self._adapts(error, body):
                    continue
                cause = self._cause(error)
                if settled := self._settle(error, cause):
                    return settled
                self._pause(retry_after(error.response.headers), cause)
            except (TimeoutError, openai.APITimeoutError):
                cause = f"no answer within {self.model.timeout:g} s"
            except openai.APIConnectionError as error:
                cause = "the connection failed"
                never_connected = type(error.__cause__).__name__ == "ConnectError"
                if never_connected and not self._has_answered and failures:
                    raise AuditError(
                        f"Cannot connect to {self.model.url} ({self._hide(str(error.__cause__))}). "
                        "Start the server, or mend the model's `url`."
                    ) from None
            except ValueError as error:
                cause = f"the answer is no chat completion ({error})"
            if (failures := failures + 1) > self.model.retries:
                return Reply("", "failed", detail=cause)
            await self._sleep_until(time.monotonic() + wait * random.uniform(0.5, 1))
        return None

    def _body(self, request: Request) -> dict[str, Any]:
        decoding, messages = self.decoding, request.messages
        body = {
            "model": self.model.name,
            "messages": merge_system(messages) if self._merges_system else messages,
            self._length_key: decoding.max_new_tokens,
            "temperature": decoding.temperature,
            "top_p": decoding.top_p if decoding.temperature else 1.0,
            "seed": request.seed % 2**31 if decoding.temperature else None,
        }
        return {k: v for k, v in (body | self.model.extra_body).items() if v is not None}

    def _adapts(self, error: openai.APIStatusError, body: dict[str, Any]) -> bool:
        """Whether the server rejects something that can be said another way from now on."""
        rejected = error.status_code in (400, 422)
        unsupported = re.search("unsupported|not supported", error.message, re.IGNORECASE)
        names_length = re.search("max_(completion_)?tokens", error.message)
        if rejected and "max_tokens" in body and unsupported and names_length:
            self._length_key = "max_completion_tokens"
            return True
        if body["messages"][0]["role"] == "system" and _NO_SYSTEM_ROLE.search(error.message):
            self._merges_system = True
            return True
        return False

    def _settle(self, error: openai.APIStatusError, cause: str) -> Reply | None:
        """The outcome of an error that another try would not mend. Raises if none would work."""
        status, model = error.status_code, self.model
        if error.code in FILTER_CODES:
            return Reply("", "filtered", detail="the prompt was filtered")
        if status == 401:
            # Its message is left out, since some servers quote part of the key.
            held = (
                f"Check {model.api_key_env}" if self.key else "Name its variable in `api_key_env`"
            )
            raise AuditError(f"{model.url} wants a valid key (status 401). {held}.") from None
        remedy = None
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            remedy = "The quota is spent. Raise it, and run again"
        elif status in (404, 405):
            remedy = "Check the model's `name`, and its `url`, which usually ends in /v1"
        elif status == 400 and error.param in ("temperature", "top_p", "seed"):
            remedy = f"Change `decoding`, or leave it out by `extra_body: {{{error.param}: null}}`"
        if remedy:
            raise AuditError(f"{model.url} answered with {cause}. {remedy}.") from None
        passing = status in (408, 409, 429) or status >= 500
        return None if passing else Reply("", "failed", detail=cause)

    def _cause(self, error: openai.APIStatusError) -> str:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return f"status {error.status_code}: {' '.join(self._hide(str(said)).split())[:300]}"

    def _pause(self, seconds: float, cause: str) -> None:
        """Hold back every request, since the limit is the server's and not this request's."""
        if seconds > LONGEST_ASKED_WAIT:
            raise AuditError(
                f"{self.model.url} asks for a pause of {seconds / 60:.0f} minutes ({cause}). Run "
                "again after that."
            ) from None
        self._next_start = max(self._next_start, time.monotonic() + seconds)

    async def _take_turn(self) -> bool:
        while time.monotonic() < self._next_start and not self.stopping:
            await self._sleep_until(self._next_start)
        if self.model.requests_per_minute:
            self._next_start = time.monotonic() + 60 / self.model.requests_per_minute
        return not self.stopping

    async def _sleep_until(self, moment: float) -> None:
        while not self.stopping and (left := moment - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.2))

    def _hide(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text

    def _without_key(self, reply: Reply) -> Reply:
        if len(self.key) < SHORTEST_SECRET:
            return reply
        texts = {"response": self._hide(reply.response), "reasoning": self._hide(reply.reasoning)}
        return replace(reply, **texts)  # type: ignore[arg-type]


def _key(model: Model) -> str:
    """Only a variable that the study names is read, so no key goes to a server unasked."""
    if not model.api_key_env:
        return ""
    key = os.environ.get(model.api_key_env, "").strip()
    if not re.fullmatch("[!-~]+", key):
        raise AuditError(
            f"{model.title} takes its key from the variable {model.api_key_env}, which is unset or "
            f"holds no key. Run `export {model.api_key_env}=...` first."
        )
    return key
