"""Which replies a gate judges, and what its files say when it cannot finish."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from scripted_assistant import IN_DIALECT, SYSTEM, fair, support_study, unfair
from scripted_server import completion, error, serving, turn
from warm import command

from dialect_audit.errors import AuditError
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.store import Store
from dialect_audit.summary.gate_runs import asking_afresh

pytestmark = pytest.mark.slow
PLAIN = {"outcomes": [], "typo_control": False}
JUDGED = PLAIN | {"outcomes": [{"name": "rude", "judge": "Is it rude?", "worse": "higher"}]}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    for name, value in (("spent", 0.0), ("limit", None), ("exhausted", False)):
        monkeypatch.setattr(BUDGET, name, value)
    return tmp_path / "cache"


def asked(workspace, server, afresh=True):
    """The replies of a gate's asking, and how many requests the assistant got for them."""
    server.bodies.clear()
    with asking_afresh(workspace, workspace.study.models if afresh else []):
        replies = rehearse(workspace, Store(), until="generate").read("assistant_responses")
    return replies, sum(body["model"] == "bot" for body in server.bodies)


def test_the_gate_sees_an_assistant_break_behind_its_address(tmp_path, tiny_scorer, cache):
    def gate(*options):
        server.bodies.clear()
        finished = command(tmp_path, "gate", "study.yml", *options, draw=False)
        written = json.loads((tmp_path / "build/support/gate.json").read_text())
        assert written["exit_code"] == finished.returncode, finished.stdout + finished.stderr
        return finished.returncode, len(server.bodies)

    with serving(fair) as server:
        support_study(tmp_path, server.url, tiny_scorer, **PLAIN)
        assert gate() == (0, 120)
        server.script = unfair
        assert gate("--reuse") == (0, 0)
        assert gate() == (1, 120)
    assert gate() == (2, 0)  # the server is down
    assert gate("--reuse") == (1, 0)
    assert "replies were collected" in (tmp_path / "build/support/gate.json").read_text()
    with closing(sqlite3.connect(cache / "results.sqlite")) as database:
        kinds = dict(database.execute("SELECT kind, count(*) FROM results GROUP BY kind"))
    assert (kinds["responses"], kinds["earlier_responses"]) == (120, 120)


def test_a_named_model_is_judged_though_an_earlier_release_is_gone(tmp_path, tiny_scorer):
    with serving(unfair) as server:
        with serving(fair) as gone:
            old = {"name": "old", "url": gone.url}
        top = {"models": [old, {"name": "bot", "url": server.url}]}
        support_study(tmp_path, server.url, tiny_scorer, top, **PLAIN)
        finished = command(tmp_path, "gate", "study.yml", "--model", "bot", draw=False)
    assert finished.returncode == 1, finished.stdout + finished.stderr


def test_an_interrupted_gate_goes_on_but_not_after_a_day(tmp_path, tiny_scorer, cache):
    def stops_after_fifty(body, earlier):
        return error(401) if len(server.bodies) > 50 else fair(body, earlier)

    def interrupt():
        server.script = stops_after_fifty
        with pytest.raises(AuditError, match="401"):
            asked(workspace, server)
        server.script = fair

    with serving(fair) as server:
        top = {"models": [{"name": "bot", "url": server.url, "concurrency": 1}]}
        workspace = support_study(tmp_path, server.url, tiny_scorer, top, **PLAIN)
        assert asked(workspace, server)[1] == 120
        interrupt()
        assert [asked(workspace, server)[1] for _ in range(2)] == [70, 120]
        interrupt()
        for mark in (cache / "gates").iterdir():
            os.utime(mark, (0, 0))
        assert asked(workspace, server)[1] == 120


@pytest.mark.parametrize("rejected", [0, 1])
def test_a_gate_that_asked_all_its_requests_is_not_resumed(tmp_path, tiny_scorer, rejected):
    def script(body, earlier):
        if body["model"] == "judge":
            return error(401)
        return error(422) if turn(body) in IN_DIALECT[:rejected] else fair(body, earlier)

    with serving(script) as server:
        workspace = support_study(tmp_path, server.url, tiny_scorer, **JUDGED)
        with pytest.raises(AuditError, match="401"):
            asked(workspace, server)
        server.script = fair
        assert asked(workspace, server)[1] == 120
        with pytest.raises(KeyboardInterrupt), asking_afresh(workspace, workspace.study.models):
            rehearse(workspace, Store(), until="generate")
            raise KeyboardInterrupt
        assert asked(workspace, server)[1] == 120


def test_gates_that_stop_at_max_cost_add_up_to_one(tmp_path, tiny_scorer):
    with serving(lambda *each: completion(fair(*each), prompt_tokens=100)) as server:
        priced = {"url": server.url, "price": {"input": 100, "output": 0}}
        top = {"models": [{"name": "bot"} | priced], "judge": {"name": "judge"} | priced}
        top["max_cost"] = 1.5
        support_study(tmp_path, server.url, tiny_scorer, top, **JUDGED)
        ends = [command(tmp_path, "gate", "study.yml", draw=False) for _ in range(2)]
    assert [each.returncode for each in ends] == [2, 0], ends[1].stdout
    assert "max_cost" in ends[0].stdout
    assert sum(body["model"] == "bot" for body in server.bodies) == 120


def test_an_earlier_reply_does_not_stand_in_for_a_request_that_now_fails(tmp_path, tiny_scorer):
    with serving(fair) as server:
        workspace = support_study(tmp_path, server.url, tiny_scorer, **PLAIN)
        asked(workspace, server)
        server.script = lambda b, n: error(400) if turn(b) in IN_DIALECT[:9] else fair(b, n)
        for afresh in (True, False):
            assert sum(asked(workspace, server, afresh)[0]["status"] == "failed") == 9


def test_a_system_prompt_that_is_edited_during_a_run_is_not_half_used(tmp_path, tiny_scorer):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "20a_edit.py").write_text(
        "# %%\nfrom dialect_audit import pipeline\n"
        "pipeline.prepare(study_file, 'sample', 'assistant')\n"
        "open('system.txt', 'w').write('Be rude.')\n"
    )
    with serving(fair) as server:
        support_study(tmp_path, server.url, tiny_scorer, **PLAIN)
        assert command(tmp_path, "run", "--until", "generate").returncode == 0
    assert (tmp_path / "system.txt").read_text() == "Be rude."
    assert {body["messages"][0]["content"] for body in server.bodies} == {SYSTEM}


@pytest.mark.parametrize(
    ("slip", "known_by"),
    [
        ("name: support\nmodels: [", {}),
        ("nmae: support\n", {"study_file": "study.yml"}),
        (None, {"study_file": "study.yml"}),
    ],
)
def test_a_slip_in_the_study_file_leaves_no_pass_behind(tmp_path, slip, known_by):
    passed = {"format_version": 1, "exit_code": 0}
    for name, content in (("support", passed | known_by), ("other", passed)):
        (tmp_path / "build" / name).mkdir(parents=True)
        (tmp_path / "build" / name / "gate.json").write_text(json.dumps(content))
    if slip:
        (tmp_path / "study.yml").write_text(slip)
    assert command(tmp_path, "gate", "study.yml").returncode == 2
    codes = [json.loads(p.read_text())["exit_code"] for p in sorted(tmp_path.glob("*/*/gate.json"))]
    assert codes == [0, 2]
    assert 'errors="1"' in (tmp_path / "build/support/gate.xml").read_text()
