"""Which notebooks may run side by side, and what happens when one fails."""

import random
import shutil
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


def test_our_notebooks_are_vetted():
    """After an edit, check that it reads only its own part's tables and those of `Part.after`."""
    command = "sha256sum notebooks/[0-9]*.py > data/checksums/notebooks.sha256"
    assert all(step.is_vetted() for step in steps_in(shipped("notebooks"))), f"Then run: {command}"


def test_no_two_of_our_notebooks_share_a_part_and_a_stage():
    """`prepare` knows a notebook by these. Run alone, the second would leave the first stale."""
    places = [(step.part, step.name) for step in steps_in(shipped("notebooks"))]
    assert len(set(places)) == len(places)


def test_under_a_budget_the_studies_are_analysed_side_by_side_but_never_asked_so():
    waits = awaited(steps_in(shipped("notebooks")))
    assert waits["07_ask"] == ["01_sample", "02_generate", "03_score", "06_convert"]
    assert waits["12_check"] == ["01_sample", "02_generate", "03_score", "04_model", "04a_refit"]
    assert {"05a_wordings", "09_compare", "11_released", "12_check"} <= set(waits["14_summarise"])


def test_without_a_budget_a_study_waits_for_no_other():
    waits = awaited(steps_in(shipped("notebooks")), budgeted=False)
    assert waits["08_measure"] == ["06_convert", "07_ask"]


@pytest.mark.parametrize("in_checkout", [False, True])
def test_an_edited_or_added_notebook_runs_alone(tmp_path, monkeypatch, in_checkout):
    folder = shutil.copytree(shipped("notebooks"), tmp_path / "notebooks")
    if in_checkout:
        shutil.copytree(shipped("data", "checksums"), tmp_path / "data" / "checksums")
        monkeypatch.setattr("dialect_audit.pipeline.steps.shipped", tmp_path.joinpath)
    assert awaited(steps_in(folder)) == awaited(steps_in(shipped("notebooks")))
    with (folder / "09_compare.py").open("a") as notebook:
        notebook.write('\n# %%\nworkspace.read("identity_fits")\n')
    shutil.copyfile(folder / "04_model.py", folder / "04b_own.py")
    waits = awaited(steps_in(folder))
    names = list(waits)
    for own in ("04b_own", "09_compare"):
        place = names.index(own)
        assert waits[own] == names[:place]
        assert all(own in waits[later] for later in names[place + 1 :])
