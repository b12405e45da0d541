"""A request to a server that speaks OpenAI's chat completions, in a form that it takes."""

import asyncio
import math
import re
from dataclasses import replace
from typing import Any
from uuid import uuid4

import httpx2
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
from dialect_audit.generation.server.conversation import GREETING, INSTRUCTED_GREETING, Conversation
from dialect_audit.generation.server.faults import Fault, LostError, UnusableError
from dialect_audit.generation.server.replies import (
    counts_too_few,
    is_from_llama_cpp,
    read_completion,
    retry_after,
    word_count,
)
from dialect_audit.generation.spending import Bill
from dialect_audit.study import Decoding, Model

SEED_REJECTED = "the server took no seed, so asking again would give other samples"
# The statuses with which servers pass on a chat template's complaint.
_TEMPLATE_FAULTS = ("status 400", "status 422", "status 500")
_HINTS_AT_ROLE = re.compile("system|role|instruction", re.IGNORECASE)
_PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}


class ChatCompletions(Conversation[openai.AsyncOpenAI]):
    """Remembers what the server has rejected, so that later requests say it another way."""

    def __init__(self, model: Model, decoding: Decoding, is_long: bool) -> None:
        super().__init__(model, decoding)
        self._is_long, self._trust = is_long, httpx2.create_ssl_context()
        self._length_key, self._merges_system = "max_tokens", False
        self._sends_seed, self._is_llama_cpp = True, False
        self._role_is_tried, self._role_is_hinted, self._probing = False, False, asyncio.Lock()
        self._longest_whole, self._shortest_cut = 0, math.inf  # prompts, in words

    def client(self) -> openai.AsyncOpenAI:
        async def own_headers(request: httpx2.Request) -> None:
            # The client adds credentials from OPENAI_ variables, which are not for any server.
            for name in request.headers.keys() - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers["authorization"] = f"Bearer {self.key or 'none'}"

        return openai.AsyncOpenAI(
            base_url=self.model.url,
            api_key="set with each request",
            max_retries=0,
            timeout=self.model.timeout,
            http_client=openai.DefaultAsyncHttpxClient(
                verify=self._trust, follow_redirects=False, event_hooks={"request": [own_headers]}
            ),
        )

    @property
    def reminder(self) -> str:
        if self._is_llama_cpp or not self.decoding.temperature:
            return ""
        return (
            f"{self.model.title} was sampled by its server, which may add a top-k, min-p or "
            "top-p of its own, as Ollama does. docs/own-model.md says how to switch them off."
        )

    async def ask(self, client: openai.AsyncOpenAI, request: Request) -> Reply | None:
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

    async def _try(self, client: openai.AsyncOpenAI, request: Request) -> Reply:
        while True:
            content = b""
            try:
                async with self._turn(request) as bill:
                    body = self._body(request)
                    merged = len(body["messages"]) < len(request.messages)
                    content = await self._post(client, body)
                    reply = self._read(content, merged, bill)
            except Fault as fault:
                if blocked := fault.as_reply(request):
                    return replace(blocked, system_merged=merged)
                if self._adapts(fault, body, request):
                    continue
                self._role_is_hinted |= bool(_HINTS_AT_ROLE.search(fault.message))
                raise
            except ValueError:
                said = content.decode(errors="replace")
                raise UnusableError("the answer is no chat completion", said, True) from None
            if self.decoding.temperature and is_from_llama_cpp(content):
                self._is_llama_cpp = True
                if self._own_samplers_off().keys() - body.keys() - self.model.extra_body.keys():
                    continue
            unseeded = not (self._sends_seed or reply.detail)
            return replace(reply, detail=SEED_REJECTED) if unseeded else reply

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
        except openai.APITimeoutError:
            raise TimeoutError from None
        except openai.APIConnectionError as error:
            raise LostError.of(error.__cause__) from None
        self._has_answered = True
        return content

    def _read(self, content: bytes, merged: bool, bill: Bill) -> Reply:
        reply = read_completion(content, merged)
        self.meter.has_replied, bill.read, bill.written = True, reply.prompt_tokens, reply.tokens
        if reply.status != "failed":
            return reply
        raise UnusableError(FINISH_UNKNOWN, content.decode(errors="replace"))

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
        if self._is_llama_cpp:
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

    def _stop_if_hopeless(self, fault: Fault, cause: str, request: Request) -> None:
        super()._stop_if_hopeless(fault, cause, request)
        if fault.status in (404, 405):
            remedy = "Check the model's `name`, and its `url`, which usually ends in /v1"
            raise AuditError(self._answered(cause, remedy)) from None
        for setting in ("top_p", "temperature"):
            if setting in self._body(request) and fault.rejects(setting, request):
                remedy = (
                    f"It does not take this `{setting}`. Change `decoding`, or leave it out by "
                    f"`extra_body: {{{setting}: null}}`"
                )
                raise SettingRejectedError(self._answered(cause, remedy), setting) from None
