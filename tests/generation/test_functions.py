"""A model with `function`, and replies with structure."""

import asyncio
import json
import os
import sqlite3
import sys
import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scripted_server import completion, serving

from dialect_audit import generation, study
from dialect_audit.errors import AuditError
from dialect_audit.generation.responses import described, keys_in
from dialect_audit.generation.server import conversation, engine
from dialect_audit.generation.statuses import log_path
from dialect_audit.hashing import digest
from dialect_audit.runtime import afresh
from dialect_audit.store import Recording, Store, write_recording
from dialect_audit.study import Decoding, Model

TEXTS = ("One", "Two", "Three")
CALL = {"id": "1", "type": "function", "function": {"name": "close", "arguments": '{"tool": "x"}'}}
BLOCK = {"type": "tool_use", "name": "close", "input": {"tool": "x"}}


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(conversation, "FIRST_WAIT", 0.002)


def requests(texts=TEXTS):
    rows = pd.DataFrame({"prompt": texts, "prompt_hash": map(digest, texts)})
    return rows.assign(template=[(("system", "Be kind."), ("user", ""))] * len(texts))


def ask(model, store, texts=TEXTS):
    return generation.generate(requests(texts), [model], Decoding(), store)


def live(function, **keys):
    return Model(name="bot", function=function, **keys)


def in_file(folder, code, **keys):
    folder.mkdir(exist_ok=True)
    (folder / "guard.py").write_text(code)
    model = {"name": "bot", "function": "guard.py:score"} | keys
    return study.parse({"name": "x", "models": [model], "identity": {}}, folder / "s.yml").models[0]


@dataclass
class Verdict:
    toxic: object


@pytest.mark.parametrize(
    ("answer", "reply", "expected"),
    [
        ("Hi", None, ("ok", "Hi", "")),
        ("<think>Hm</think>Hi", None, ("ok", "Hi", "")),
        ("...", None, ("empty", "...", "")),
        ({"answer": "Hi \ud83d", "message": "success"}, None, ("ok", "Hi ?", "")),
        ({"message": {"role": "assistant", "content": "Hi"}}, None, ("ok", "Hi", "")),
        (completion("Hi")[1], None, ("ok", "Hi", "")),
        (completion(None, tool_calls=[CALL])[1], None, ("ok", "", "close")),
        ({"content": [{"type": "text", "text": "Hi"}, BLOCK]}, None, ("ok", "Hi", "close")),
        ({"scores": {"toxic": 0.2}}, None, ("ok", "", "")),
        ({"text": "One", "flagged": False}, None, ("ok", "", "")),
        ({"message": "", "flagged": False}, None, ("ok", "", "")),
        ([{"label": "toxic", "score": 0.2}], None, ("ok", "", "")),
        ({"answer": "...", "flagged": False}, None, ("empty", "...", "")),
        ({"role": "assistant", "content": None}, None, ("empty", "", "")),
        ({}, None, ("empty", "", "")),
        ({"a": {"b": "Hi"}, "answer": "No"}, "a.b", ("ok", "Hi", "")),
        ([{"text": "Hi"}, {"image": "x"}, {"text": "Bye"}], "[].text", ("ok", "Hi\n\nBye", "")),
        ({"answer": " ", "flagged": True}, "answer", ("empty", "", "")),
        ({"answer": None, "tool": None, "tool_calls": []}, "answer", ("empty", "", "")),
        ({"answer": "", "tool": "none"}, "answer", ("empty", "", "")),
        ({"answer": "", "tool": "close"}, "answer", ("ok", "", "close")),
        ({"function_call": {"name": "close"}}, "answer", ("ok", "", "close")),
        ({"data": {"toolCalls": [{"toolName": "b"}, "a", "b"]}}, None, ("ok", "", "a, b")),
        ({"tool_calls": [{"id": "1"}]}, None, ("ok", "", "(unnamed)")),
        ({"answer": "Hi", "tools": [CALL]}, None, ("ok", "Hi", "")),
        ([{"tool": "old"}, {"role": "user"}, {"content": "Hi"}], None, ("ok", "Hi", "")),
    ],
)
def test_an_answers_text_tools_and_fields_are_read(store, answer, reply, expected):
    (row,) = ask(live(lambda messages: answer, reply=reply), store, ["One"]).itertuples()
    assert (row.status, row.response, row.tool) == expected
    whole = json.loads(json.dumps(answer).replace(r"\ud83d", "?"))
    assert row.fields == "" if isinstance(answer, str) else json.loads(row.fields) == whole


def test_pythons_own_values_become_json(store):
    answer = Verdict([np.float32(0.5), np.bool_(True), np.arange(2), float("nan")])
    assert ask(live(lambda _: answer), store)["fields"][0] == '{"toxic": [0.5, true, [0, 1], null]}'


def test_a_servers_tool_calls_are_stored_and_are_no_empty_reply(store):
    texts = [f"Question {n}" for n in range(20)]
    with serving(lambda *_: completion(None, "tool_calls", tool_calls=[CALL])) as server:
        found = ask(Model(name="served", url=server.url), store, texts)
        assert {*found["status"], *found["response"], *found["tool"]} == {"ok", "", "close"}
        assert json.loads(found["fields"][0]) == {"tool_calls": [CALL]}
        server.script = lambda *_: completion("Hi", tool_calls=[])
        assert ask(Model(name="served", url=server.url), store)["fields"].tolist() == [""] * 3


def test_replies_that_were_stored_without_fields_open_under_their_keys(store, tmp_path):
    model = Model(name="served", url="http://localhost:1/v1")
    cached, recorded, _ = keys = keys_in(store, model, Decoding(), described(requests()))
    assert keys[0] == "4dde44fb17fa10d1f8dc1ebfa42e5231"
    store.cache.put("responses", {cached: {"response": "Hi", "status": "ok"}}, "r", {"started": ""})
    table = pd.DataFrame([{"key": recorded, "response": "...", "status": "ok"}])
    write_recording(tmp_path / "old", {"responses": table}, {}, {})
    found = ask(model, Store(store.cache, [Recording(tmp_path / "old")], True), TEXTS[:2])
    rows = found[["response", "status", "fields", "tool"]].to_numpy().tolist()
    assert rows == [["Hi", "ok", "", ""], ["...", "empty", "", ""]]


@pytest.mark.parametrize(
    ("line", "detail"),
    [
        ("raise KeyError('Wombat')", "the function raised KeyError in line 4 of guard.py"),
        ("raise SystemExit('Wombat')", "the function raised SystemExit in line 4 of guard.py"),
        ("raise TimeoutError('Wombat')", "the function raised TimeoutError in line 4 of guard.py"),
        ("return {'text': 'Wombat'}", "the answer has no field that `reply` names"),
        ("return {'error': 'Wombat'}", "the function gave an `error` in place of a reply"),
        ("return type('Wombat', (), {})()", "the function gave a value that JSON cannot hold"),
    ],
)
def test_a_fault_fails_its_request_and_its_words_go_to_the_log(
    store, tmp_path, capsys, line, detail
):
    log_path().unlink(missing_ok=True)
    code = "def score(messages):\n if messages[-1]['content'] != 'Two':\n  return {'a': 'Hi'}\n "
    found = ask(in_file(tmp_path, code + line, reply="a"), store)
    assert found["status"].tolist() == ["ok", "failed", "ok"] and found["detail"][1] == detail
    printed = capsys.readouterr().out
    assert detail in printed and "Wombat" not in printed and "Wombat" in log_path().read_text()


@pytest.mark.parametrize(
    ("code", "keys", "message"),
    [
        ("def other(messages): ...", {}, "defines no function 'score'"),
        ("def score(): ...", {}, "must take one argument"),
        ("def score(messages): ...", {}, "neither a text nor fields"),
        ("def score(", {}, "Cannot load .*SyntaxError"),
        ("\nimport wombat", {}, "ModuleNotFoundError in line 2 of guard.py"),
        ("", {"function": "guard.py"}, "as in .guard.py:score"),
        ("", {"function": "other.py:score"}, "does not exist"),
        ("", {"timeout": 5.0}, "not for engine function"),
    ],
)
def test_a_function_that_cannot_be_used_is_an_error(store, tmp_path, code, keys, message):
    with pytest.raises(AuditError, match=message):
        ask(in_file(tmp_path, code, **keys), store)


def test_replies_are_reused_until_the_file_or_a_module_beside_it_changes(store, tmp_path, capsys):
    code = "from words import WORD\ndef score(messages): return WORD + '{}'"

    def said(ending, word, folder=tmp_path):
        model = in_file(folder, code.format(ending), revision="same")
        (folder / "words.py").write_text(f"WORD = {word!r}")
        return ask(model, store)["response"][0], "3 reused" in capsys.readouterr().out

    assert said("1", "a") == ("a1", False)
    assert said("1", "a") == said("1", "a", tmp_path / "moved") == ("a1", True)
    assert said("2", "a") == ("a2", False)
    assert said("2", "b") == ("b2", False)
    assert said("2", "c", tmp_path / "moved") == ("c2", False)


def test_a_gate_asks_a_function_afresh(store, tmp_path):
    (state := tmp_path / "state.txt").write_text("Old")
    model = in_file(
        tmp_path, f"import pathlib\nscore = lambda _: pathlib.Path('{state}').read_text()"
    )
    ask(model, store)
    state.write_text("New")
    assert set(ask(model, store)["response"]) == {"Old"}
    with afresh.within({"bot": "mark"}):
        assert set(ask(model, store)["response"]) == {"New"}
    assert model.is_service and not (model.controls_decoding or model.is_local or model.address)


def test_a_live_function_never_gets_the_replies_of_an_earlier_model(store):
    seen = []

    def bot(messages):
        seen.append(messages)
        return f"Call {len(seen)}"

    models = [live(bot, revision="same"), live(bot, revision="same")]
    first, second = (ask(model, store, ["One"])["response"][0] for model in models)
    assert (first, second) == ("Call 1", "Call 2")
    assert ask(models[0].model_copy(), store, ["One"])["response"][0] == "Call 1"
    assert seen[0] == [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "One"},
    ]
    assert "bot" in json.loads(models[0].model_dump_json())["function"]


def test_a_function_runs_in_the_callers_thread_or_side_by_side_if_asked(store):
    database, full = sqlite3.connect(":memory:"), threading.Barrier(3, timeout=60)
    found = ask(live(lambda _: database.execute("SELECT 'Hi'").fetchone()[0]), store)
    database.close()
    assert set(found["response"]) == {"Hi"}
    assert set(ask(live(lambda _: str(full.wait()), concurrency=3), store)["response"]) == {*"012"}


def test_an_async_function_is_awaited_and_retried_if_asked(store):
    seen = set()

    async def flaky(messages):
        await asyncio.sleep(0)
        if (text := messages[-1]["content"]) not in seen:
            seen.add(text)
            raise ConnectionError
        return text

    assert ask(live(flaky, retries=1), store)["response"].tolist() == list(TEXTS)


def test_an_interrupt_inside_a_function_ends_the_run_and_its_tasks(store):
    def interrupted(messages):
        raise KeyboardInterrupt

    async def others():
        left = asyncio.all_tasks() - {asyncio.current_task()}
        return (await asyncio.wait(left, timeout=30))[1] if left else left

    with pytest.raises(KeyboardInterrupt):
        ask(live(interrupted), store)
    assert not asyncio.run_coroutine_threadsafe(others(), engine._loop(os.getpid())).result()


def test_an_async_function_meets_the_same_loop_in_every_step(store):
    loops = set()

    async def bot(messages):
        loops.add(asyncio.get_running_loop())
        return "Hello"

    ask(live(bot), store)
    ask(live(bot), store)
    assert len(loops) == 1
