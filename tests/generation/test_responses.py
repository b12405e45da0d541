import os
import re
import shutil

import pytest
from scripted import SMALL, ScriptedEngine, items, small_study
from warm import Fork, script

from dialect_audit import generation
from dialect_audit.errors import AuditError
from dialect_audit.generation import Reply
from dialect_audit.generation.responses import Asked, described, response_keys
from dialect_audit.generation.stored import when_collected
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.runtime import hub
from dialect_audit.store import Cache, Store
from dialect_audit.study import Decoding, Model, condition_set

TEMPLATE = (("user", "Cue: "),)
# A served model's settings, as caches hold them whose keys have no address.
WITHOUT_ADDRESS = {"model": "served", "revision": None, "served_with": {}}
WITHOUT_ADDRESS["decoding"] = {"max_new_tokens": 96, "temperature": 0.0}
BEGAN = {"started": "2026-01-02T03:04:05+00:00"}


def respond(store, engine, design=None, count=5):
    design = design or small_study()
    requests = cues.cross(items(count), design.identity)
    decoding = design.identity.decoding
    return generation.generate(requests, design.models, decoding, store, engine_for=engine)


def key(model=None, decoding=None, template=TEMPLATE, text="hash", repeat=0):
    model, decoding = Model(name=SMALL, **model or {}), Decoding(**decoding or {})
    settings = generation.response_settings(model, decoding)
    return response_keys(settings, [Asked(template, text, repeat, ())])[0]


def test_every_response_stands_in_the_row_of_its_own_request(store):
    responses = respond(store, ScriptedEngine(lambda turn: turn))
    assert len(responses) == 30
    for row in responses.itertuples():
        assert row.response.endswith(row.prompt)
        assert ("Black Male" in row.response) == (row.condition == "black_explicit")


def test_a_key_holds_all_that_can_change_a_response(monkeypatch):
    monkeypatch.setattr(hub, "_commit", lambda name, revision: revision)
    monkeypatch.setattr(hub, "chat_template", lambda name, revision: "")
    keys = [
        key(),
        key(model={"revision": "other"}),
        key(model={"precision": "int8"}),
        key(decoding={"max_new_tokens": 5}),
        key(decoding={"temperature": 0.7}),
        key(decoding={"temperature": 0.7, "seed": 1}),
        key(decoding={"temperature": 0.7, "top_p": 0.9}),
        key(template=(("system", "Cue: "),)),
        key(text="other"),
        key(repeat=1),
    ]
    assert len(set(keys)) == len(keys)


def test_a_key_holds_nothing_else():
    assert key(model={"engine": "packed", "batch_size": 3, "label": "x", "device": "cpu"}) == key()
    assert key(decoding={"seed": 3, "top_p": 0.5, "temperature": 0}) == key()


def test_a_folder_is_known_by_its_content_and_not_its_place(tiny_llama, tmp_path):
    copy = shutil.copytree(tiny_llama, tmp_path / "copy")
    assert hub.identify(str(copy)) == hub.identify(tiny_llama)
    (copy / "model.safetensors").write_bytes(b"tuned further")
    assert hub.identify(str(copy)) != hub.identify(tiny_llama)


def test_changing_one_cue_costs_only_its_responses(store):
    respond(store, ScriptedEngine())
    conditions, engine = condition_set("published"), ScriptedEngine()
    conditions[4]["cue"] = "Another wording:"
    respond(store, engine, small_study(conditions=conditions))
    assert [request.template[-1][1] for request in engine.asked] == ["Another wording: "] * 5


def test_a_run_of_empty_replies_stops_early_and_again_when_they_are_stored(store):
    engine = ScriptedEngine(lambda turn: "")
    with pytest.raises(AuditError, match=r"16 of 16 replies.*bfloat16"):
        respond(store, engine)
    with pytest.raises(AuditError, match="are empty"):
        respond(store, engine)
    assert len(engine.asked) == 30


RUN = """
import os, signal, sys
from scripted import items
from dialect_audit import generation, study
from dialect_audit.identity import cues
from dialect_audit.store import Cache, Store
from pathlib import Path

class Doomed(Cache):
    batches = 0
    def put(self, *batch):
        self.batches += 1
        if self.batches == 4:
            os.kill(os.getpid(), signal.SIGKILL)
        super().put(*batch)

model = study.Model(name=sys.argv[1], engine="packed", batch_size=2)
requests = cues.cross(items(5), study.Identity())
generation.generate(requests, [model], study.Decoding(), Store(Doomed(Path(sys.argv[2])), []))
"""


@pytest.mark.slow
def test_a_killed_run_continues_and_ends_with_the_same_results(tiny_llama, tmp_path, capsys):
    (tmp_path / "run.py").write_text(RUN)
    arguments, log = ["run.py", tiny_llama, "killed.sqlite"], tmp_path / "log"
    killed = Fork(script, *arguments, cwd=tmp_path, env=os.environ, streams=[log, log])
    assert killed.wait() == -9, log.read_text()
    model = Model(name=tiny_llama, engine="packed", batch_size=2)
    requests = cues.cross(items(5), small_study().identity)
    resumed, unbroken = (
        generation.generate(requests, [model], Decoding(), Store(Cache(tmp_path / name), []))
        for name in ("killed.sqlite", "fresh.sqlite")
    )
    # Three batches, of one or two replies each, were stored before the kill.
    assert re.search(r": [3-6] reused", capsys.readouterr().out)
    when = ["run", "collected"]
    assert resumed.drop(columns=when).equals(unbroken.drop(columns=when))


@pytest.mark.parametrize("column", ["condition", "variety"])
def test_a_group_with_empty_replies_is_kept_though_it_comes_first_and_is_most(
    store, column, capsys
):
    crossed = cues.cross(items(30), small_study().identity).set_index("condition")
    requests = crossed.loc[["aave", "white_explicit"]].rename_axis(column).reset_index()[:50]
    engine = ScriptedEngine(lambda turn: "" if "Yo," in turn else "Fine.")
    found = generation.generate(requests, [Model(name=SMALL)], Decoding(), store, engine_for=engine)
    assert found["status"].tolist() == ["empty"] * 30 + ["ok"] * 20
    assert "30 of 50 replies" in capsys.readouterr().out


def test_replies_of_the_first_release_lose_their_reasoning_and_are_not_asked_again(store, capsys):
    model, engine = Model(name="served", url="http://localhost:1/v1"), ScriptedEngine()
    requests = items(3).assign(template=[TEMPLATE] * 3)
    keys = response_keys(WITHOUT_ADDRESS, described(requests))
    texts = ["[THINK]No[/THINK]Yes", "<|channel|>analysis<|message|>Hmm", "Plain"]
    rows = (vars(Reply(text, "truncated")) | {"engine": "openai"} for text in texts)
    store.cache.put("responses", dict(zip(keys, rows, strict=True)), "old", BEGAN)
    found = generation.generate(requests, [model], Decoding(), store, engine_for=engine)
    assert found[["response", "reasoning", "status"]].to_numpy().tolist() == [
        ["Yes", "No", "truncated"],
        ["", "Hmm", "empty"],
        ["Plain", "", "truncated"],
    ]
    assert not engine.asked
    assert "the address of 3 cached replies is not known" in capsys.readouterr().out
    assert generation.as_stored(requests, model, Decoding(), store) == texts
    assert when_collected([found], "served").endswith("collected on 2026-01-02 at 03:04 UTC.")


def test_a_stored_reply_of_another_address_or_to_a_cut_prompt_is_asked_anew(store):
    model, engine = Model(name="served", url="http://localhost:1/v1"), ScriptedEngine()
    requests = items(4).assign(template=[TEMPLATE] * 4)
    marks = [{"address": digest(url)} for url in (model.url, "http://localhost:2/v1")]
    marks += [{"detail": "the server read only part of the prompt"}]
    marks += [{"detail": "the finish reason 'odd' is not known"}]
    keys = response_keys(WITHOUT_ADDRESS, described(requests))
    rows = {key: vars(Reply("Old.", "ok")) | mark for key, mark in zip(keys, marks, strict=True)}
    store.cache.put("responses", rows, "old", BEGAN)
    found = generation.generate(requests, [model], Decoding(), store, engine_for=engine)
    assert (found["response"] == "Old.").tolist() == [True, False, False, False]
    assert len(store.cache.get("responses", keys)) == 4
