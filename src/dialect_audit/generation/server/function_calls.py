"""Calls of a Python function that stands for an assistant."""

import asyncio
import inspect
import queue
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from dialect_audit.generation import functions
from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.conversation import Conversation, StoppedError
from dialect_audit.generation.server.faults import Fault, UnusableError
from dialect_audit.generation.server.structure import as_json, as_plain, read_answer
from dialect_audit.study import Decoding, Model
from dialect_audit.study.targets import Function

_LOOK_EVERY = 0.2  # seconds


class FunctionCalls(Conversation[None]):
    """One call at a time is made in the caller's own thread, where the function's database
    connection or the like was opened, and where Ctrl-C can reach it.
    """

    def __init__(self, model: Model, decoding: Decoding, function: Function) -> None:
        super().__init__(model, decoding)
        self._function = functions.load(function)
        self._pool = ThreadPoolExecutor(model.concurrency) if model.concurrency > 1 else None
        self._errands = queue.SimpleQueue[Callable[[], None]]()
        self._is_closed = False

    def client(self) -> nullcontext[None]:
        return nullcontext()

    def attend(self, work: Future[None], seconds: float) -> None:
        until = time.monotonic() + seconds
        with suppress(queue.Empty):
            while not work.done() and (left := until - time.monotonic()) > 0:
                self._errands.get(timeout=left)()

    def close(self) -> None:
        super().close()
        self._is_closed = True
        if self._pool:
            self._pool.shutdown(wait=False)

    async def _try(self, client: None, request: Request) -> Reply:
        async with self._turn(request) as bill:
            given = await self._call(request)
            try:
                answer = as_plain(given)
            except (TypeError, ValueError, RecursionError) as error:
                cause = "the function gave a value that JSON cannot hold"
                raise UnusableError(cause, str(error)) from None
            read, written = self._charge(bill, answer)
            try:
                reply = read_answer(answer, self.model.reply, request)
            except Fault:
                cause = "the function gave an `error` in place of a reply"
                raise UnusableError(cause, as_json(answer), may_pass=True) from None
        return replace(reply, prompt_tokens=read, tokens=written)

    async def _call(self, request: Request) -> Any:
        outcome = Future[Any]()
        errand = partial(self._perform, request, outcome)
        (self._pool.submit if self._pool else self._errands.put)(errand)
        awaited = asyncio.wrap_future(outcome)
        while not awaited.done():
            if self._is_closed:
                raise StoppedError
            await asyncio.wait([awaited], timeout=_LOOK_EVERY)
        given = awaited.result()
        try:
            return await given if inspect.isawaitable(given) else given
        except (Exception, SystemExit) as error:
            raise _failure(error) from None

    def _perform(self, request: Request, outcome: Future[Any]) -> None:
        try:
            outcome.set_result(self._function(request.messages))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            outcome.set_exception(_failure(error))


def _failure(error: BaseException) -> UnusableError:
    """An exception's own words may repeat the request, so they go to the log alone."""
    cause = f"the function raised {type(error).__name__}{functions.place_of(error)}"
    return UnusableError(cause, "".join(traceback.format_exception(error)), may_pass=True)
