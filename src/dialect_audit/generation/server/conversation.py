"""What asking any service takes: the retries, the pace, the bill, and what ends the whole run."""

import asyncio
import os
import random
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from concurrent.futures import Future, wait
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.faults import Fault, LostError, UnusableError
from dialect_audit.generation.server.replies import tokens_in
from dialect_audit.generation.server.structure import as_json
from dialect_audit.generation.spending import Bill, Meter
from dialect_audit.generation.statuses import ErrorLog, pointer
from dialect_audit.study import Decoding, Model

FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 30.0, 600.0  # seconds
SHORTEST_SECRET = 8  # a shorter key, such as "ollama", is a placeholder and may be a real word
GREETING = Request((("user", "Say hello."),), "")
INSTRUCTED_GREETING = Request((("system", "Be brief."), *GREETING.template), "")
# A gateway may send these after the model has done its work.
_MAY_BE_BILLED = {200, 408, 499, *range(500, 600)} - {501, 503, 529}


class StoppedError(Exception):
    """The run stopped before this try had its answer."""


class Conversation[Client](ABC):
    """What all requests to one model share. Each kind of service adds how one try is made."""

    def __init__(self, model: Model, decoding: Decoding) -> None:
        self.model, self.decoding, self.key = model, decoding, _key(model)
        self.where = model.address or model.title
        self.stopping = False
        self._has_answered, self._next_start = False, 0.0
        self.meter, self._log = Meter(model, decoding), ErrorLog(model.title)

    @abstractmethod
    def client(self) -> AbstractAsyncContextManager[Client]:
        """What one worker sends its requests with, one after another."""

    @abstractmethod
    async def _try(self, client: Client, request: Request) -> Reply:
        """Send each request within `_turn`. Raises what `faults` defines, or TimeoutError."""

    async def ask(self, client: Client, request: Request) -> Reply | None:
        """The reply, one with the status `failed`, or None if the run stopped before it came."""
        return await self._ask(client, request)

    def attend(self, work: Future[None], seconds: float) -> None:
        """What the caller's thread does between two batches."""
        wait([work], seconds)

    def close(self) -> None:
        """The caller's thread has left, and takes no more replies."""
        self.stopping = True

    @property
    def reminder(self) -> str:
        """What to say once all is asked."""
        return ""

    async def _ask(self, client: Client, request: Request) -> Reply | None:
        failures = 0
        while not self.stopping:
            try:
                return self._without_key(await self._try(client, request))
            except StoppedError:
                return None
            except Fault as fault:
                if blocked := fault.as_reply(request):
                    return blocked
                cause, may_pass = fault.cause(request), fault.may_pass
                if fault.status != 401:  # some servers then quote part of the key
                    self._log.keep(cause, self._hide(str(fault.fields or fault.message)))
                self._stop_if_hopeless(fault, cause, request)
                if may_pass:
                    self._pause(fault.retry_after, cause)
            except TimeoutError:
                cause, may_pass = f"no answer within {self.model.timeout:g} s", True
            except LostError as error:
                cause, may_pass = "the connection failed", True
                if error.never_connected and not self._has_answered and failures:
                    raise AuditError(
                        f"Cannot connect to {self.where} ({self._hide(error.said)}). "
                        "Start the server, or mend the model's `url`."
                    ) from None
            except UnusableError as error:
                cause, may_pass = error.cause, error.may_pass
                self._log.keep(cause, self._hide(error.said))
            pause = min(FIRST_WAIT * 2**failures, LONGEST_WAIT)
            if not may_pass or (failures := failures + 1) > self.model.retries:
                return Reply("", "failed", detail=cause)
            await self._sleep_until(time.monotonic() + pause * random.uniform(0.5, 1))
        return None

    @asynccontextmanager
    async def _turn(self, request: Request) -> AsyncIterator[Bill]:
        """Wait for the budget and the pace.

        A try may be billed however it ends, unless it was turned away or never arrived.
        """
        async with self.meter.bill(request) as bill:
            self.stopping |= bill is None
            if bill is None or not await self._take_turn():
                raise StoppedError
            bill.is_due = True
            try:
                yield bill
            except Fault as fault:
                bill.is_due = fault.status in _MAY_BE_BILLED or bool(fault.block(request))
                raise
            except LostError as error:
                bill.is_due = not error.never_connected
                raise

    def _charge(self, bill: Bill, answer: Any) -> tuple[int, int]:
        """The tokens that an answer's `usage` counts. Without one, each byte is billed as one."""
        read = written = 0
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            read, written = tokens_in(answer["usage"])
        self.meter.has_replied = True
        bill.read, bill.written = read, written or len(as_json(answer).encode())
        return read, written

    def _stop_if_hopeless(self, fault: Fault, cause: str, request: Request) -> None:
        if fault.status == 401:
            variable = self.model.api_key_env
            held = f"Check {variable}" if self.key else "Name its variable in `api_key_env`"
            raise AuditError(f"{self.where} wants a valid key (status 401). {held}.") from None
        if fault.status == 402 or fault.is_coded("insufficient_quota"):
            remedy = "The quota is spent. Raise it, and run again"
            raise AuditError(self._answered(cause, remedy)) from None

    def _answered(self, cause: str, remedy: str) -> str:
        return f"{self.where} answered with {cause}. {remedy}. {pointer()}"

    def _pause(self, seconds: float, cause: str) -> None:
        """Hold back every request, since the limit is the server's and not this request's."""
        if seconds > LONGEST_ASKED_WAIT:
            raise AuditError(
                f"{self.where} asks for a pause of {seconds / 60:.0f} minutes ({cause}). Run "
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
        if not self.key:
            return text
        return text.replace(as_json(self.key)[1:-1], "[key]").replace(self.key, "[key]")

    def _without_key(self, reply: Reply) -> Reply:
        if len(self.key) < SHORTEST_SECRET:
            return reply
        names = ("response", "reasoning", "fields", "tool")
        texts = {name: self._hide(getattr(reply, name)) for name in names}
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
