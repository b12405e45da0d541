"""Count what a server's replies cost, and keep a run under its `max_cost`."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import Request
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.study import Decoding, Model
from dialect_audit.study.models import Price

TOKENS_A_TURN = 16  # for the chat template's markers
LONGEST_THOUGHT = 32_768  # tokens, which some servers bill on top of `max_new_tokens`
MARGIN = 2  # times the largest such excess so far, for a try whose cost is not known
BLIND_TRIES = 2  # that may be lost before any reply has shown what the server bills


class BudgetExhaustedError(AuditError):
    """A run has stopped at its `max_cost`."""


def most_tokens(turns: Iterable[str]) -> int:
    """No tokenizer in use makes more tokens of a text than it has bytes."""
    return sum(len(text.encode()) + TOKENS_A_TURN for text in turns) + TOKENS_A_TURN


def money(amount: float) -> str:
    """Rounded up, and with enough digits for a small sum."""
    digits = 2 if amount >= 1 or not amount else 1 - math.floor(math.log10(amount))
    return f"{math.ceil(round(amount * 10**digits, 6)) / 10**digits:,.{digits}f}"


@dataclass
class Bill:
    """For one try. A count of 0 is one that the server did not give."""

    is_due: bool = False
    read: int = 0
    written: int = 0


class Meter:
    """Lets a try begin only if the budget covers it, and adds its cost to the budget.

    Tries run side by side only while the budget covers the longest thought for each. So only a
    try that runs alone can pass the limit, and only by costing far more than all before it.
    """

    def __init__(self, model: Model, decoding: Decoding) -> None:
        self._model, self._price = model, model.price or Price(input=0, output=0)
        self._length, self._thought = decoding.max_new_tokens, self._price.of(0, LONGEST_THOUGHT)
        self._before, self._excess = BUDGET.spent, 0.0
        self._uncounted = 0
        self._in_flight: list[float] = []
        self._queue, self._settled = asyncio.Lock(), asyncio.Event()
        self.has_replied = self.has_refused = False

    @asynccontextmanager
    async def bill(self, request: Request) -> AsyncIterator[Bill | None]:
        """The bill for the caller to fill in, or None if the budget does not cover the try."""
        turns = (turn["content"] for turn in request.messages)
        usual = self._price.of(most_read := most_tokens(turns), self._length)
        async with self._queue:
            while not (is_covered := self._covers(usual)) and self._in_flight:
                self._settled.clear()
                await self._settled.wait()
        if not is_covered:
            self.has_refused = True
            yield None
            return
        self._in_flight.append(usual)
        try:
            yield (bill := Bill())
        finally:
            if bill.read or bill.written:
                self._add(
                    self._price.of(bill.read or most_read, bill.written or self._length), usual
                )
            elif bill.is_due:
                self._uncounted += 1
                BUDGET.spent += usual + MARGIN * self._excess
            self._in_flight.remove(usual)
            self._settled.set()

    def _covers(self, usual: float) -> bool:
        if not (BUDGET.limit and usual):
            return True
        extra = max(MARGIN * self._excess, self._thought if self._in_flight else 0)
        held = sum(each + extra for each in [*self._in_flight, usual])
        if self._is_blind:
            held += self._uncounted * self._thought
        return BUDGET.spent + held <= BUDGET.limit

    @property
    def _is_blind(self) -> bool:
        return not self.has_replied and self._uncounted > BLIND_TRIES

    def _add(self, cost: float, usual: float) -> None:
        rise = max(0.0, cost - usual - self._excess)
        self._excess += rise
        BUDGET.spent += cost + MARGIN * rise * self._uncounted  # those were guessed too low

    def __str__(self) -> str:
        cost = f"{self._model.title}: these requests cost {money(BUDGET.spent - self._before)}"
        return cost + self._guessed()

    def stop(self, left: int) -> BudgetExhaustedError:
        BUDGET.exhausted = True
        remedy = "Run again to spend as much again"
        if self._is_blind:
            remedy = "No try got a reply, so check the server and the model's `timeout`"
        return BudgetExhaustedError(
            f"This run has spent {money(BUDGET.spent)}{self._guessed()}, and another request could "
            f"pass its `max_cost` of {BUDGET.limit:g}. All replies are stored, and {left:,} "
            f"requests to {self._model.title} are left. {remedy}, or raise `max_cost`."
        )

    def _guessed(self) -> str:
        guessed = f" (with a guess for {self._uncounted:,} tries that brought no count of tokens)"
        return guessed if self._uncounted else ""
