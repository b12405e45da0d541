"""A conversation with any HTTP service, by the study's template."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

import httpx2

from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.conversation import Conversation
from dialect_audit.generation.server.faults import Fault, LostError, UnusableError
from dialect_audit.generation.server.replies import retry_after
from dialect_audit.generation.server.structure import read_answer
from dialect_audit.study import Decoding, Model
from dialect_audit.study.targets import Http, filled


class HttpRequests(Conversation[httpx2.AsyncClient]):
    def __init__(self, model: Model, decoding: Decoding, http: Http) -> None:
        super().__init__(model, decoding)
        self._http, self._trust = http, httpx2.create_ssl_context()
        self._sends_turns_singly = not http.uses("messages")
        as_bearer = {"Authorization": "Bearer {key}"} if self.key and not http.uses("key") else {}
        self._headers = as_bearer | http.headers

    def client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(verify=self._trust, follow_redirects=False, timeout=None)

    async def _try(self, client: httpx2.AsyncClient, request: Request) -> Reply:
        """All of it in a new session, as the service may have kept a turn that it failed on."""
        session, messages = str(uuid4()), request.messages
        client.cookies.clear()  # or one user's history could reach the next
        for count in range(1 if self._sends_turns_singly else len(messages), len(messages) + 1):
            said = messages[:count]
            so_far = Request(tuple((turn["role"], turn["content"]) for turn in said), "")
            values = {"messages": said, "prompt": said[-1]["content"], "session": session}
            async with self._turn(so_far) as bill:
                answer = await self._send(client, values | {"key": self.key})
                read, written = self._charge(bill, answer)
                reply = read_answer(answer, self._http.reply, so_far)
        return replace(reply, prompt_tokens=read, tokens=written)

    async def _send(self, client: httpx2.AsyncClient, values: dict[str, Any]) -> Any:
        http = self._http
        url, headers, body = filled([http.url, self._headers, http.body], values)
        if http.method == "GET":
            url, body = httpx2.URL(url).copy_merge_params(body), None
        try:
            async with asyncio.timeout(self.model.timeout):
                response = await client.request(http.method, url, headers=headers, json=body)
        except httpx2.RequestError as error:
            raise LostError.of(error) from None
        self._has_answered = True
        if response.is_success:
            return _content(response)
        said: Any = response.text
        with suppress(UnusableError):
            said = _content(response)
        fault = Fault.read(response.status_code, said)
        fault.retry_after = max(fault.retry_after, retry_after(response.headers))
        raise fault


def _content(response: httpx2.Response) -> Any:
    """JSON, whatever it is declared as. A plain text counts only if it is declared as one."""
    is_text = response.headers.get("content-type", "").startswith("text/plain")
    if response.status_code == 204:
        return {}
    try:
        content = json.loads(response.content, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        if is_text:
            return response.text
        raise UnusableError("the answer is no JSON", response.text, may_pass=True) from None
    return response.text if is_text and not isinstance(content, dict | list) else content
