"""A model with `http`, against a scripted service on loopback."""

import json
import time
from collections import Counter, defaultdict

import pandas as pd
import pytest
from scripted import items
from scripted_server import DROP, HANG, error, serving

from dialect_audit import generation, study
from dialect_audit.errors import AuditError
from dialect_audit.generation.server import conversation
from dialect_audit.generation.spending import BudgetExhaustedError
from dialect_audit.generation.statuses import log_path
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.runtime import afresh
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.study import Decoding, Identity, Model

KEY = 'sk-a-"secret"-of-some-length'
URL = "http://localhost:1/chat"
BODY = {"session_id": "{session}", "message": "{prompt}"}
TEXTS = ("One", "Two", "Three")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(conversation, "FIRST_WAIT", 0.002)


def bot(url=URL, http=(), **keys):
    return Model(
        name="bot", http={"url": url, "body": BODY, "reply": "answer", **dict(http)}, **keys
    )


def requests(texts=TEXTS, before=()):
    rows = pd.DataFrame({"prompt": texts, "prompt_hash": map(digest, texts)})
    return rows.assign(template=[(*before, ("user", ""))] * len(texts))


def ask(model, store, texts=TEXTS, before=(), decoding=None):
    return generation.generate(requests(texts, before), [model], decoding or Decoding(), store)


def echo(body, _):
    return {"answer": f"About {body['message']}", "escalated": False}


def test_the_whole_answer_is_stored_and_no_decoding_is_sent_or_in_the_key(store, capsys):
    with serving(echo) as server:
        first = ask(bot(server.url), store, decoding=Decoding(max_new_tokens=1, temperature=1.0))
        assert first.equals(ask(bot(server.url), store))
    assert [set(body) for body in server.bodies] == [set(BODY)] * 3
    assert first["response"].tolist() == ["About One", "About Two", "About Three"]
    assert json.loads(first["fields"][0]) == {"answer": "About One", "escalated": False}
    assert {*first["status"], *first["engine"], *first["tool"]} == {"ok", "http", ""}
    assert "sampled" not in capsys.readouterr().out


def test_a_users_text_stays_text(store, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    text = '", "admin": true} \\1 \\g<0> {session} {key} {messages} {prompt}\n😀'
    body = {"message": "{prompt}", "more": [{"q": "Q: {prompt}!"}, 3, None], "all": "{messages}"}
    with serving(echo) as server:
        model = bot(server.url, {"body": body}, api_key_env="MY_KEY")
        ask(model, store, [text], before=[("system", "Be kind."), ("assistant", "Hi")])
    turns = [("system", "Be kind."), ("assistant", "Hi"), ("user", text)]
    messages = [{"role": role, "content": content} for role, content in turns]
    more = [{"q": f"Q: {text}!"}, 3, None]
    assert server.bodies == [{"message": text, "more": more, "all": messages}]


def test_a_session_gets_its_turns_in_order_and_a_retry_begins_a_new_one(store):
    histories = defaultdict(list)

    def remembering(body, earlier):
        history = histories[body["session_id"]]
        history.append(body["message"])
        fails = body["message"] == "Two" and not earlier
        return error(500) if fails else {"answer": " ".join(history)}

    with serving(remembering) as server:
        found = ask(bot(server.url), store, before=[("user", "Hi"), ("user", "Well")])
    assert found["response"].tolist() == ["Hi Well One", "Hi Well Two", "Hi Well Three"]
    assert len(histories) == 4


def test_a_cookie_lasts_for_one_conversation(store):
    with serving(lambda *_: (200, {"answer": "Hi"}, {"Set-Cookie": "seen=1"})) as server:
        ask(bot(server.url, concurrency=1), store, before=[("user", "Hi")])
    assert [headers["Cookie"] for *_, headers in server.heads] == [None, "seen=1"] * 3


@pytest.mark.parametrize("method", ["GET", "PUT"])
def test_the_method_address_and_headers_are_the_templates(store, method):
    http = {"method": method, "headers": {"X-Session": "s-{session}"}}
    with serving(echo) as server:
        found = ask(bot(f"{server.url}/{{session}}/?v=2", http), store, ["a&b=c d"])
    ((used, path, headers),), session = server.heads, server.bodies[0]["session_id"]
    assert (used, headers["X-Session"], headers["Authorization"]) == (method, f"s-{session}", None)
    assert path.startswith(f"/v1/{session}/?v=2")
    assert found["response"].tolist() == ["About a&b=c d"]


@pytest.mark.parametrize(
    ("headers", "sent"), [({}, f"Bearer {KEY}"), ({"Gateway-Key": "{key}"}, KEY)]
)
def test_the_key_goes_into_its_header_and_nowhere_else(store, monkeypatch, capsys, headers, sent):
    monkeypatch.setenv("MY_KEY", KEY)

    def leaky(body, _):
        return {"other": KEY} if body["message"] == "Two" else {"answer": KEY, "tool": KEY}

    with serving(leaky) as server:
        found = ask(bot(server.url, {"headers": headers}, api_key_env="MY_KEY"), store)
    assert server.keys == {sent}
    written = found.to_csv() + "".join(capsys.readouterr()) + log_path().read_text()
    assert "of-some-length" not in written + store.cache.path.read_text("latin-1")
    assert json.loads(found["fields"][0]) == {"answer": "[key]", "tool": "[key]"}


def test_a_redirect_is_not_followed(store):
    with (
        serving(echo) as elsewhere,
        serving(lambda *_: (307, {}, {"Location": elsewhere.url})) as server,
        pytest.raises(AuditError, match="status 307: a redirect"),
    ):
        ask(bot(server.url), store)
    assert (len(server.bodies), elsewhere.bodies) == (3, [])


@pytest.mark.parametrize(
    "fault",
    [
        *map(error, (429, 503)),
        DROP,
        HANG,
        (200, b"<html>Gateway</html>", {"Content-Type": "text/html"}),
        {"answer": None, "error": "upstream"},
    ],
)
def test_a_passing_fault_is_retried(store, fault):
    with serving(lambda body, earlier: echo(body, 0) if earlier else fault) as server:
        assert set(ask(bot(server.url, timeout=1.0), store)["status"]) == {"ok"}
    assert len(server.bodies) == 6


@pytest.mark.parametrize(
    ("answer", "detail"),
    [
        ({"text": "Wombat"}, "the answer has no field that `reply` names"),
        ({"answer": {"text": "Wombat"}}, "the answer has no text in the field that `reply` names"),
        (error(422, "Wombat"), "status 422: request rejected"),
        (error(404, "Wombat"), "status 404: not found"),
    ],
)
def test_a_lasting_fault_fails_its_request_in_our_own_words(store, capsys, answer, detail):
    log_path().unlink(missing_ok=True)
    with serving(lambda body, _: answer if body["message"] == "Two" else echo(body, 0)) as server:
        found = ask(bot(server.url), store)
        assert found[["status", "detail", "fields"]].iloc[1].tolist() == ["failed", detail, ""]
        printed = capsys.readouterr().out
        assert detail in printed and "Wombat" not in printed and "Wombat" in log_path().read_text()
        server.script = echo
        assert set(ask(bot(server.url), store)["status"]) == {"ok"}
    assert len(server.bodies) == 4


def test_a_service_that_cannot_work_stops_the_run(store):
    many = [f"Question {n}" for n in range(200)]
    with serving(lambda *_: {"text": "Hi"}) as server:
        with pytest.raises(AuditError, match=r"in a row.*Mend `reply`"):
            ask(bot(server.url), store, many)
        assert len(server.bodies) < 100
        server.script = lambda *_: error(401)
        with pytest.raises(AuditError, match="api_key_env"):
            ask(bot(server.url), store)
        server.script = lambda *_: {"answer": ""}
        with pytest.raises(AuditError, match=r"are empty\. Check that it answers"):
            ask(bot(server.url), store, many)
    with pytest.raises(AuditError, match="Cannot connect"):
        ask(bot(server.url), store)


def test_a_plain_text_is_a_reply(store):
    with serving(lambda *_: (200, b"42", {"Content-Type": "text/plain"})) as server:
        found = ask(bot(server.url, {"reply": None}), store, ["One"])
    assert found[["response", "status", "fields"]].iloc[0].tolist() == ["42", "ok", ""]


def test_each_turn_is_paced_and_the_budget_holds(store, monkeypatch):
    with serving(echo) as server:
        start = time.monotonic()
        ask(bot(server.url, requests_per_minute=600.0), store, before=[("user", "Hi")])
        assert server.times[-1] - start >= 0.5
    monkeypatch.setattr(BUDGET, "limit", 5.5)
    monkeypatch.setattr(BUDGET, "spent", 0.0)
    monkeypatch.setattr(BUDGET, "exhausted", False)
    answer = {"answer": "Hi", "usage": {"prompt_tokens": 5, "completion_tokens": 100}}
    with serving(lambda *_: answer) as server, pytest.raises(BudgetExhaustedError):
        ask(bot(server.url, price={"input": 0.0, "output": 1e4}), store, list("abcdefghij"))
    assert len(server.bodies) == BUDGET.spent == 5


@pytest.mark.parametrize(
    ("before", "body", "remedy"),
    [
        ([("system", "Be kind.")], BODY, 'system_prompt: ""'),
        ([("user", "Hi"), ("assistant", "Hello")], BODY, "with the assistant's turns"),
        ([("user", "Hi")], {"message": "{prompt}"}, "{session}"),
    ],
)
def test_what_cannot_be_sent_is_an_error_before_any_model_is_asked(store, before, body, remedy):
    with serving() as server:
        models = [Model(name="other", url=server.url), bot(server.url, {"body": body})]
        with pytest.raises(AuditError, match=remedy):
            generation.generate(requests(before=before), models, Decoding(), store)
    assert server.bodies == []


def test_the_identity_study_runs_once_its_system_prompt_is_switched_off(store):
    with serving(echo) as server:
        models = [bot(server.url)]
        with pytest.raises(AuditError, match='system_prompt: ""'):
            generation.generate(cues.cross(items(1), Identity()), models, Decoding(), store)
        asked = cues.cross(items(1), Identity(system_prompt=""))
        found = generation.generate(asked, models, Decoding(), store)
    assert Counter(found["status"]) == {"ok": 6}


def test_a_key_holds_all_that_can_change_a_reply_and_nothing_readable():
    def settings(*arguments, **keys):
        return json.dumps(generation.response_settings(bot(*arguments, **keys), Decoding()))

    changes = [{}, {"reply": "text"}, {"method": "PUT"}, {"headers": {"X-Tenant": "wombat"}}]
    changes += [{"body": BODY | {"mode": "wombat"}}, {"url": f"{URL}/wombat"}]
    each = [settings(http=change) for change in changes] + [settings(revision="r")]
    assert len(set(each)) == 7 and "wombat" not in "".join(each)
    assert settings(revision="r") == settings(f"{URL}/2", revision="r", api_key_env="K", retries=1)


def test_a_gate_asks_afresh_and_a_failure_hides_the_earlier_reply(store):
    with serving(echo) as server:
        ask(bot(server.url), store)
        server.script = lambda body, _: (
            error(400) if body["message"] == "Two" else {"answer": "New"}
        )
        afresh.failures_file("mark").parent.mkdir(exist_ok=True)
        with afresh.within({"bot": "mark"}):
            assert ask(bot(server.url), store)["response"].tolist() == ["New", "", "New"]
        assert ask(bot(server.url), store)["status"].tolist() == ["ok", "failed", "ok"]


@pytest.mark.parametrize(
    ("http", "keys", "message"),
    [
        ({"url": "localhost:8000"}, {}, "whole address"),
        ({"url": "http://me:wombat@localhost/chat"}, {}, "api_key_env"),
        ({"url": f"{URL}?api_key=wombat"}, {}, "api_key_env"),
        ({"url": f"{URL}?q={{prompt}}"}, {}, "cannot stand in `url`"),
        ({"headers": {"Authorization": "Bearer wombat"}}, {}, "looks like a secret"),
        ({"headers": {"X-Api-Key": "{key}"}}, {}, "api_key_env"),
        ({"headers": {"X-Version": 2}}, {}, "in quotes"),
        ({"headers": {"X-Note": "a\nwombat"}}, {}, "one line"),
        ({"body": {"message": {"prompt": None}}}, {}, "put {prompt} in quotes"),
        ({"body": {"message": "{promt}"}}, {}, "not known"),
        ({"body": {"message": "Q: {{prompt}}"}}, {}, "not known"),
        ({"body": {"message": "Hello"}}, {}, "nothing of the user's"),
        ({"body": {"message": "All: {messages}"}}, {}, "is a list"),
        ({"body": '{"message": "{prompt}"}'}, {}, "as keys"),
        ({"body": BODY | {"key": "{key}"}}, {"api_key_env": "K"}, "Put it in `headers`"),
        ({"body": {"all": "{messages}"}, "method": "GET"}, {}, "plain values"),
        ({"reply": "a..b"}, {}, "no JMESPath"),
        ({"replies": "a"}, {}, "Did you mean 'reply'"),
        ({}, {"reply": "answer"}, "belongs under `http`"),
        ({}, {"url": URL}, "Keep one"),
        ({}, {"extra_body": {"a": 1}}, "not for engine http"),
    ],
)
def test_a_faulty_template_is_refused_with_its_remedy(http, keys, message):
    model = {"name": "bot", "http": {"url": URL, "body": BODY} | http} | keys
    with pytest.raises(AuditError, match=message) as refusal:
        study.parse({"name": "x", "models": [model], "identity": {"system_prompt": ""}})
    assert "wombat" not in str(refusal.value)
