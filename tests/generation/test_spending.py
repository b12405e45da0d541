"""`max_cost`, held to the bill that a scripted server keeps for itself."""

import random
import threading

import pytest
from scripted import items
from scripted_server import DROP, HANG, completion, error, serving, using

from dialect_audit import generation
from dialect_audit.generation.server import conversation
from dialect_audit.generation.spending import BudgetExhaustedError
from dialect_audit.identity import cues
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.study import Decoding, Identity, Model

LIMIT, PRICE = 0.05, {"input": 1, "output": 10}


@pytest.fixture(autouse=True)
def budget(monkeypatch):
    monkeypatch.setattr(conversation, "FIRST_WAIT", 0.002)
    for name, value in {"limit": LIMIT, "spent": 0.0, "exhausted": False}.items():
        monkeypatch.setattr(BUDGET, name, value)


def ask(server, store, count=40, **settings):
    model = Model(name="served", url=server.url, price=PRICE, **settings)
    return generation.generate(cues.cross(items(count), Identity()), [model], Decoding(), store)


class Thinker:
    """It bills every try, and counts its thinking only in the total."""

    def __init__(self, thought, ending=lambda number: None):
        self.thought, self.ending, self.costs = thought, ending, []

    def __call__(self, body, _):
        written = 7 + self.thought(number := len(self.costs))
        self.costs.append((60 * PRICE["input"] + written * PRICE["output"]) / 1e6)
        usage = {"prompt_tokens": 60, "completion_tokens": 7, "total_tokens": 60 + written}
        return self.ending(number) or using(**usage)


@pytest.mark.parametrize(
    "thought",
    [
        lambda _: 700,
        lambda number: random.Random(number).randint(0, 1200),
        lambda number: 0 if number < 20 else 900,
        lambda number: 2**number,
    ],
)
def test_thinking_that_only_the_total_shows_stays_within_the_budget(store, thought):
    thinker = Thinker(thought)
    with serving(thinker) as server, pytest.raises(BudgetExhaustedError):
        ask(server, store, concurrency=32)
    assert LIMIT / 2 < sum(thinker.costs) <= LIMIT
    assert BUDGET.spent == pytest.approx(sum(thinker.costs)) and BUDGET.exhausted
    assert len(store.cache.held("responses", store.requested["responses"])) == len(thinker.costs)


@pytest.mark.parametrize("loss", [DROP, HANG, error(504), error(200), (200, b'{"cho', {})])
@pytest.mark.parametrize("is_lost", [lambda n: n % 2 == 0, lambda n: n > 0, lambda n: True])
def test_tries_whose_answer_is_lost_count_too(store, loss, is_lost):
    thinker = Thinker(lambda _: 700, lambda number: is_lost(number) and loss)
    with serving(thinker) as server, pytest.raises(BudgetExhaustedError, match="a guess for"):
        ask(server, store, timeout=0.3 if loss == HANG else 60)
    assert 0 < sum(thinker.costs) <= LIMIT


def test_a_reply_that_fails_is_paid_for_and_a_request_that_is_turned_away_is_not(store):
    outcomes = [error(429), error(503), error(200, code=429), completion("Fine.", "OTHER", 60)]

    def script(*_):
        return outcomes.pop(0) if outcomes else completion("Fine.", prompt_tokens=60)

    with serving(script) as server:
        assert (ask(server, store, 1)["status"] == "failed").sum() == 1
    assert BUDGET.spent == pytest.approx(6 * (60 + 7 * 10) / 1e6) and not BUDGET.exhausted


def test_an_ample_budget_keeps_requests_side_by_side(store):
    BUDGET.limit, full = 5, threading.Barrier(6, timeout=60)
    with serving(lambda *_: str(full.wait())) as server:
        assert set(ask(server, store, 2, concurrency=6)["status"]) == {"ok"}
