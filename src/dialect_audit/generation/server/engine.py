"""Keep a bounded number of requests in flight, and hand over replies as they come."""

import asyncio
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.conversation import GREETING, INSTRUCTED_GREETING, Conversation
from dialect_audit.generation.server.function_calls import FunctionCalls
from dialect_audit.generation.server.http_requests import HttpRequests
from dialect_audit.generation.statuses import explained
from dialect_audit.study import Decoding, Model

FAILURES_IN_A_ROW = 24
STORE_EVERY = 0.1  # seconds
Arrivals = queue.SimpleQueue[tuple[int, Reply]]


class ServerEngine:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.name: str = model.engine
        self._conversation: Conversation[Any] | None = None

    def stop(self) -> None:
        if self._conversation:
            self._conversation.stopping = True

    def generate(
        self, requests: Sequence[Request], decoding: Decoding
    ) -> Iterator[dict[int, Reply]]:
        """After an error or Ctrl-C, the replies in flight are awaited and handed over first."""
        conversation = self._begin(decoding, len(requests) >= FAILURES_IN_A_ROW)
        self._conversation, arrivals = conversation, Arrivals()
        asking, left = self._ask_all(conversation, requests, arrivals), len(requests)
        work = asyncio.run_coroutine_threadsafe(asking, _loop(os.getpid()))
        try:
            with _interrupt_deferred() as interrupts:
                while not (work.done() and arrivals.empty()):
                    conversation.attend(work, STORE_EVERY)
                    if interrupts and not conversation.stopping:
                        conversation.stopping = True
                        print("Storing the replies in flight. Ctrl-C again skips.", file=sys.stderr)
                    if batch := dict(arrivals.get() for _ in range(arrivals.qsize())):
                        left -= len(batch)
                        yield batch
        finally:
            conversation.close()
        work.result()
        if left and conversation.meter.has_refused:
            raise conversation.meter.stop(left)
        if self.model.price:
            print(conversation.meter)
        if conversation.reminder:
            print(conversation.reminder)

    def _begin(self, decoding: Decoding, is_long: bool) -> Conversation[Any]:
        if self.model.function:
            return FunctionCalls(self.model, decoding, self.model.function)
        if self.model.http:
            return HttpRequests(self.model, decoding, self.model.http)
        # Here, since importing openai takes a second.
        from dialect_audit.generation.server.chat_completions import ChatCompletions

        return ChatCompletions(self.model, decoding, is_long)

    async def _ask_all(
        self, conversation: Conversation[Any], requests: Sequence[Request], arrivals: Arrivals
    ) -> None:
        # A seed is a hash, so this mixes the conditions, and a server's drift falls on all alike.
        waiting = iter(sorted(range(len(requests)), key=lambda i: requests[i].seed))
        failures = 0

        async def work() -> None:
            nonlocal failures
            # A client each, since one pool of many connections spends its time searching them.
            async with conversation.client() as client:
                for position in waiting:
                    if (reply := await conversation.ask(client, requests[position])) is None:
                        return
                    arrivals.put((position, reply))
                    failures = failures + 1 if reply.status == "failed" else 0
                    if failures == FAILURES_IN_A_ROW:
                        await self._require_an_answer(conversation, client, requests[position])
                        failures = 0

        workers = [asyncio.create_task(work()) for _ in requests[: self.model.concurrency]]
        if workers:
            await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
        conversation.stopping = True
        for outcome in await asyncio.gather(*workers, return_exceptions=True):
            if outcome:
                raise outcome

    async def _require_an_answer(
        self, conversation: Conversation[Any], client: Any, last: Request
    ) -> None:
        """Tell a server that is down from prompts that it will never take."""
        greeting = INSTRUCTED_GREETING if last.template[0][0] == "system" else GREETING
        reply = await conversation.ask(client, greeting)
        if reply and reply.status == "failed":
            check = "Mend it" if self.model.function else "Check the server, or lower `concurrency`"
            raise AuditError(
                f"{FAILURES_IN_A_ROW} requests in a row to {conversation.where} failed, and so did "
                f"a plain greeting {explained(reply.detail, self.model)} Replies so far are "
                f"stored. {check}, and run again."
            )


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """In a thread, since a kernel runs a loop of its own. One for each process, since a user's
    asynchronous client or lock is bound to the loop that first used it.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@contextmanager
def _interrupt_deferred() -> Iterator[list[int]]:
    """Note a first Ctrl-C, and raise it only at the end. A second one is raised at once."""
    interrupts: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield interrupts
        return

    def note(number: int, frame: object) -> None:
        if interrupts:
            raise KeyboardInterrupt
        interrupts.append(number)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, before)
    if interrupts:
        raise KeyboardInterrupt
