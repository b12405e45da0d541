"""Keep a bounded number of requests in flight, and hand over replies as they come."""

import asyncio
import queue
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import Reply, Request
from dialect_audit.generation.server.conversation import Conversation
from dialect_audit.study import Decoding, Model

FAILURES_IN_A_ROW = 24
STORE_EVERY = 0.1  # seconds
GREETING = Request((("user", "Say hello."),), "")
Arrivals = queue.SimpleQueue[tuple[int, Reply]]


class ServerEngine:
    name = "openai"

    def __init__(self, model: Model) -> None:
        self.model = model

    def generate(
        self, requests: Sequence[Request], decoding: Decoding
    ) -> Iterator[dict[int, Reply]]:
        """After an error or Ctrl-C, the replies in flight are awaited and handed over first."""
        conversation, arrivals = Conversation(self.model, decoding), Arrivals()
        finished, interrupted = threading.Event(), False
        # In a thread, because a notebook's kernel runs an event loop of its own.
        pool = ThreadPoolExecutor(1)
        work = pool.submit(asyncio.run, self._ask_all(conversation, requests, arrivals))
        work.add_done_callback(lambda _: finished.set())
        try:
            while not (finished.is_set() and arrivals.empty()):
                try:
                    finished.wait(STORE_EVERY)
                except KeyboardInterrupt:
                    if interrupted:
                        raise
                    conversation.stopping = interrupted = True
                    print("Storing the replies in flight. Ctrl-C again skips.", file=sys.stderr)
                if batch := dict(arrivals.get() for _ in range(arrivals.qsize())):
                    yield batch
        finally:
            conversation.stopping = True
            pool.shutdown(wait=False)
        if interrupted:
            raise KeyboardInterrupt
        work.result()

    async def _ask_all(
        self, conversation: Conversation, requests: Sequence[Request], arrivals: Arrivals
    ) -> None:
        # A seed is a hash, so this mixes the conditions, and a server's drift falls on all alike.
        waiting = iter(sorted(range(len(requests)), key=lambda i: requests[i].seed))
        trust, failures = httpx2.create_ssl_context(), 0

        async def work() -> None:
            nonlocal failures
            # A client each, since one pool of many connections spends its time searching them.
            async with openai.AsyncOpenAI(
                base_url=self.model.url,
                api_key=conversation.key or "none",
                max_retries=0,
                timeout=self.model.timeout,
                http_client=openai.DefaultAsyncHttpxClient(verify=trust),
            ) as client:
                for position in waiting:
                    if (reply := await conversation.ask(client, requests[position])) is None:
                        return
                    arrivals.put((position, reply))
                    failures = failures + 1 if reply.status == "failed" else 0
                    if failures == FAILURES_IN_A_ROW:
                        await self._require_an_answer(conversation, client)
                        failures = 0

        workers = [asyncio.create_task(work()) for _ in requests[: self.model.concurrency]]
        if workers:
            await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
        conversation.stopping = True
        for outcome in await asyncio.gather(*workers, return_exceptions=True):
            if outcome:
                raise outcome

    async def _require_an_answer(
        self, conversation: Conversation, client: openai.AsyncOpenAI
    ) -> None:
        """Tell a server that is down from prompts that it will never take."""
        reply = await conversation.ask(client, GREETING)
        if reply and reply.status == "failed":
            raise AuditError(
                f"{FAILURES_IN_A_ROW} requests in a row to {self.model.url} failed, and so did a "
                f"plain greeting ({reply.detail}). Replies so far are stored. Check the server, "
                "or lower `concurrency`, and run again."
            )
