"""One request to a server: its body, its retries, and what ends the whole run."""

import asyncio
import math
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from uuid import uuid4

import openai

from dialect_audit.errors import AuditError
from dialect_audit.generation.chat import merge_system
from dialect_audit.generation.interface import (
    FINISH_UNKNOWN,
    PROMPT_CUT,
    Reply,
    Request,
    SettingRejectedError,
)
from dialect_audit.generation.server.faults import Fault
from dialect_audit.generation.server.replies import (
    counts_too_few,
    is_from_llama_cpp,
    read_completion,
    retry_after,
    word_count,
)
from dialect_audit.generation.spending import Bill, Meter
from dialect_audit.generation.statuses import ErrorLog, pointer
from dialect_audit.study import Decoding, Model

FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 30.0, 600.0  # seconds
SHORTEST_SECRET = 12  # a shorter key, such as "ollama", is a placeholder and may be a real word
GREETING = Request((("user", "Say hello."),), "")
INSTRUCTED_GREETING = Request((("system", "Be brief."), *GREETING.template), "")
SEED_REJECTED = "the server took no seed, so asking again would give other samples"
# The statuses with which servers pass on a chat template's complaint.
_TEMPLATE_FAULTS = ("status 400", "status 422", "status 500")
# A gateway may send these after the model has done its work.
_MAY_BE_BILLED = {200, 408, 499, *range(500, 600)} - {501, 503, 529}
_HINTS_AT_ROLE = re.compile("system|role|instruction", re.IGNORECASE)


class Conversation:
    """What all requests to one model share: the key, the pace, and what the server has rejected."""

    def __init__(self, model: Model, decoding: Decoding, is_long: bool = False) -> None:
        self._is_long = is_long
        self.model, self.decoding, self.key = model, decoding, _key(model)
        self.stopping = False
        self._length_key, self._merges_system = "max_tokens", False
        self._has_answered, self._next_start = False, 0.0
        self._sends_seed, self.is_llama_cpp = True, False
        self._role_is_tried, self._role_is_hinted, self._probing = False, False, asyncio.Lock()
        self._longest_whole, self._shortest_cut = 0, math.inf  # prompts, in words
        self.meter, self._log = Meter(model, decoding), ErrorLog(model.title)

    async def ask(self, client: openai.AsyncOpenAI, request: Request) -> Reply | None:
        """The reply, one with the status `failed`, or None if the run stopped before it came."""
        reply = await self._ask_in_a_role(client, request)
        if reply and reply.status not in ("failed", "filtered") and counts_too_few(reply, request):
            async with self._probing:
                return await self._unless_cut(client, request, reply)
        return reply

    async def _unless_cut(
        self, client: openai.AsyncOpenAI, request: Request, reply: Reply
    ) -> Reply | None:
        """A sound server may leave its cache, or the system prompt, out of its count.

        So it is sent as long a text, in one turn, with an opening that no cache has seen.
        """
        if self._longest_whole < (words := word_count(request)) < self._shortest_cut:
            text = "\n\n".join(turn["content"] for turn in request.messages)
            probe = Request((("user", f"{uuid4().hex[:8]} "),), text)
            answer = await self._ask(client, probe)
            if answer is None or answer.status == "failed":
                return answer
            if counts_too_few(answer, request):
                self._shortest_cut = words
            else:
                self._longest_whole = words
        return reply if words <= self._longest_whole else Reply("", "failed", detail=PROMPT_CUT)

    async def _ask_in_a_role(self, client: openai.AsyncOpenAI, request: Request) -> Reply | None:
        has_system_turn = request.template[0][0] == "system" and not self._merges_system
        reply = await self._ask(client, request)
        if not (reply and has_system_turn):
            return reply
        if reply.status in ("ok", "truncated"):
            self._role_is_tried = True
        elif reply.status == "failed" and self._may_be_the_role(reply.detail):
            async with self._probing:
                if not self._role_is_tried:
                    self._merges_system = await self._rejects_system_role(client)
                    self._role_is_tried = True
            if self._merges_system:
                return await self._ask(client, request)
        return reply

    def _may_be_the_role(self, cause: str) -> bool:
        """Without a hint, a short run is spared the greetings: it is often a retry of failures."""
        return cause.startswith(_TEMPLATE_FAULTS) and (self._role_is_hinted or self._is_long)

    async def _rejects_system_role(self, client: openai.AsyncOpenAI) -> bool:
        """Found by trial, since no two servers word it alike. Twice, in case it was only down."""
        for greeting in (INSTRUCTED_GREETING, GREETING, INSTRUCTED_GREETING):
            reply = await self._ask(client, greeting)
            if reply is None or (reply.status == "failed") == (greeting is GREETING):
                return False
        return True

    async def _ask(self, client: openai.AsyncOpenAI, request: Request) -> Reply | None:
        failures, content = 0, b""
        while not self.stopping:
            wait = min(FIRST_WAIT * 2**failures, LONGEST_WAIT)
            try:
                async with self.meter.bill(request) as bill:
                    self.stopping |= bill is None
                    if bill is None or not await self._take_turn():
                        return None
                    body = self._body(request)
                    merged = len(body["messages"]) < len(request.messages)
                    with _billing(bill, request):
                        content = await self._post(client, body)
                        reply = self._read(content, merged, bill)
                if self.decoding.temperature and is_from_llama_cpp(content):
                    self.is_llama_cpp = True
                    if (
                        not self._own_samplers_off().keys()
                        <= body.keys() | self.model.extra_body.keys()
                    ):
                        continue
                unseeded = not (self._sends_seed or reply.detail)
                return replace(reply, detail=SEED_REJECTED) if unseeded else reply
            except Fault as fault:
                if blocked := fault.block(request):
                    return Reply(
                        "", blocked, system_merged=merged, detail="the prompt was filtered"
                    )
                if self._adapts(fault, body, request):
                    continue
                cause = fault.cause(request)
                self._role_is_hinted |= bool(_HINTS_AT_ROLE.search(fault.message))
                if fault.status != 401:  # some servers then quote part of the key
                    self._log.keep(cause, self._hide(str(fault.fields or fault.message)))
                self._stop_if_hopeless(fault, cause, body, request)
                if not fault.may_pass:
                    return Reply("", "failed", detail=cause)
                self._pause(fault.retry_after, cause)
            except (TimeoutError, openai.APITimeoutError):
                cause = f"no answer within {self.model.timeout:g} s"
            except openai.APIConnectionError as error:
                cause = "the connection failed"
                if _never_connected(error) and not self._has_answered and failures:
                    raise AuditError(
                        f"Cannot connect to {self.model.url} ({self._hide(str(error.__cause__))}). "
                        "Start the server, or mend the model's `url`."
                    ) from None
            except ValueError:
                cause = "the answer is no chat completion"
                self._log.keep(cause, self._hide(content.decode(errors="replace")))
            if (failures := failures + 1) > self.model.retries:
                return Reply("", "failed", detail=cause)
            await self._sleep_until(time.monotonic() + wait * random.uniform(0.5, 1))
        return None

    async def _post(self, client: openai.AsyncOpenAI, body: dict[str, Any]) -> bytes:
        try:
            async with asyncio.timeout(self.model.timeout):
                # The typed method spends longer on checking a body than on sending it.
                content = await client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            self._has_answered = True
            fault = Fault.read(error.status_code, error.body)
            fault.retry_after = max(fault.retry_after, retry_after(error.response.headers))
            raise fault from None
        self._has_answered = True
        return content

    def _read(self, content: bytes, merged: bool, bill: Bill) -> Reply:
        reply = self._without_key(read_completion(content, merged))
        self.meter.has_replied, bill.read, bill.written = True, reply.prompt_tokens, reply.tokens
        if reply.status != "failed":
            return reply
        self._log.keep(FINISH_UNKNOWN, self._hide(content.decode(errors="replace")))
        return Reply("", "failed", detail=FINISH_UNKNOWN)

    def _body(self, request: Request) -> dict[str, Any]:
        decoding, messages = self.decoding, request.messages
        body = {
            "model": self.model.name,
            "messages": merge_system(messages) if self._merges_system else messages,
            self._length_key: decoding.max_new_tokens,
            "temperature": decoding.temperature,
        }
        if decoding.temperature:
            # A top_p of 1 changes nothing, and Claude rejects any beside a temperature.
            body["top_p"] = decoding.top_p if decoding.top_p < 1 else None
            body["seed"] = request.seed % 2**31 if self._sends_seed else None
        if self.is_llama_cpp:
            body |= self._own_samplers_off()
        return {k: v for k, v in (body | self.model.extra_body).items() if v is not None}

    def _own_samplers_off(self) -> dict[str, float]:
        """Unless told, llama.cpp samples with top-k 40, min-p 0.05 and top-p 0.95."""
        return {"top_k": 0, "min_p": 0, "top_p": self.decoding.top_p}

    def _adapts(self, fault: Fault, body: dict[str, Any], request: Request) -> bool:
        """Whether the server rejects something that can be said another way from now on."""
        said = f"{fault.message} {fault.fields}"
        unsupported = re.search("unsupported|not supported", said, re.IGNORECASE)
        names_length = re.search("max_(completion_)?tokens", said)
        if fault.is_rejection and "max_tokens" in body and unsupported and names_length:
            self._length_key = "max_completion_tokens"
            return True
        if "seed" in body and fault.rejects("seed", request):
            self._sends_seed = False
            return True
        return False

    def _stop_if_hopeless(
        self, fault: Fault, cause: str, body: dict[str, Any], request: Request
    ) -> None:
        model = self.model
        if fault.status == 401:
            held = (
                f"Check {model.api_key_env}" if self.key else "Name its variable in `api_key_env`"
            )
            raise AuditError(f"{model.url} wants a valid key (status 401). {held}.") from None
        rejected = [s for s in ("top_p", "temperature") if s in body and fault.rejects(s, request)]
        if fault.status == 402 or fault.is_coded("insufficient_quota"):
            remedy = "The quota is spent. Raise it, and run again"
        elif fault.status in (404, 405):
            remedy = "Check the model's `name`, and its `url`, which usually ends in /v1"
        elif rejected:
            remedy = (
                f"It does not take this `{rejected[0]}`. Change `decoding`, or leave it out by "
                f"`extra_body: {{{rejected[0]}: null}}`"
            )
            message = f"{model.url} answered with {cause}. {remedy}. {pointer()}"
            raise SettingRejectedError(message, rejected[0]) from None
        else:
            return
        raise AuditError(f"{model.url} answered with {cause}. {remedy}. {pointer()}") from None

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
        texts = {n: self._hide(getattr(reply, n)) for n in ("response", "reasoning")}
        return replace(reply, **texts)  # type: ignore[arg-type]


@contextmanager
def _billing(bill: Bill, request: Request) -> Iterator[None]:
    """A try may be billed however it ends, unless it was turned away or never arrived."""
    bill.is_due = True
    try:
        yield
    except Fault as fault:
        bill.is_due = fault.status in _MAY_BE_BILLED or bool(fault.block(request))
        raise
    except openai.APIConnectionError as error:
        bill.is_due = not _never_connected(error)
        raise


def _never_connected(error: openai.APIConnectionError) -> bool:
    return type(error.__cause__).__name__ == "ConnectError"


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
