"""Which notebooks may run side by side, and what happens when one fails."""

import random
import threading

import pytest

from dialect_audit.paths import shipped
from dialect_audit.pipeline.lanes import LANES, side_by_side
from dialect_audit.pipeline.steps import awaited, steps_in

PATIENCE = 30  # seconds, reached only if the jobs do not run side by side


def test_jobs_that_need_nothing_of_each_other_run_at_once():
    both = threading.Barrier(2, timeout=PATIENCE)
    side_by_side({"a": [], "b": []}, lambda job: both.wait)
    assert not both.broken


@pytest.mark.parametrize("seed", range(20))
def test_each_job_begins_once_after_what_it_needs_and_within_the_lanes(seed):
    draw, names = random.Random(seed), list("abcdefghij")
    needs = {job: [n for n in names[:at] if draw.random() < 0.3] for at, job in enumerate(names)}
    begun, ended = [], []

    def begin(job):
        assert set(needs[job]) <= set(ended)
        assert len(begun) - len(ended) < LANES
        begun.append(job)
        return (lambda: ended.append(job)) if draw.random() < 0.7 else ended.append(job)

    side_by_side(needs, begin)
    assert sorted(begun) == sorted(ended) == names


def test_after_a_failure_nothing_begins_and_what_has_begun_finishes(monkeypatch):
    told, ended = threading.Event(), []
    monkeypatch.setattr("builtins.print", lambda text, **_: "slow" in text and told.set())
    jobs = {
        "slow": lambda: ended.append(told.wait(PATIENCE)),
        "failing": lambda: 1 / 0,
        "later": lambda: ended.append("later"),
    }
    with pytest.raises(ZeroDivisionError):
        side_by_side(dict.fromkeys(jobs, ()), jobs.get)
    assert ended == [True]


def waits_in(folder, budgeted=False):
    found = awaited(steps_in(folder), budgeted).items()
    return {int(name[:2]): [int(step.notebook[:2]) for step in steps] for name, steps in found}


def test_under_a_budget_the_studies_are_analysed_side_by_side_but_never_asked_so():
    waits = waits_in(shipped("notebooks"), budgeted=True)
    assert waits[22] == [11, 12, 13, 21]
    assert waits[17] == [11, 12, 13, 14, 15, 16]


def test_without_a_budget_a_study_waits_for_no_other_and_the_summary_for_all():
    waits = waits_in(shipped("notebooks"))
    assert (waits[23], waits[31]) == ([21, 22], [])
    assert waits[92] == [number for number in waits if number < 92]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ('"model", "mine"', [40]),
        ('"model", "mine", after="identity"', [11, 12, 40]),
        ('"model", "mine", ["robust", "reasoning"]', [11, 12, 21, 40]),
        ('step="model", part="published"', [11, 12]),
        ('"model"', [11, 12]),
        ("", [11, 12, 21, 40, 60, 92]),
    ],
)
def test_a_notebook_waits_for_what_it_declares(tmp_path, declared, expected):
    parts = {11: "identity", 12: "robust", 21: "reasoning", 40: "mine", 60: "mine", 92: "summary"}
    calls = {number: f'"score", "{part}"' for number, part in parts.items()} | {50: declared}
    for number, arguments in calls.items():
        (tmp_path / f"{number}_a.py").write_text(f"pipeline.prepare(study_file, {arguments})")
    waits = waits_in(tmp_path)
    assert waits[50] == expected
    assert (50 in waits[92]) == bool(declared)
