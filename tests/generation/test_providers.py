"""Each provider's own shapes, after its docs and public bug reports, on a scripted server."""

import traceback
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import items
from scripted_server import completion, error, serving, turn

from dialect_audit import generation
from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import (
    Request,
    SettingRejectedError,
    status_of_finish_reason,
)
from dialect_audit.generation.server import conversation
from dialect_audit.generation.server.faults import Fault
from dialect_audit.generation.statuses import log_path
from dialect_audit.identity import cues
from dialect_audit.study import Decoding, Identity, Model

WARM = Decoding(temperature=0.7)
ZINC = "Zinc is a metal."


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(conversation, "FIRST_WAIT", 0.002)
    log_path().unlink(missing_ok=True)


def ask(server, store, count=1, decoding=None, only=None, **settings):
    model = Model(name="served", url=server.url, **{"retries": 1, "concurrency": 2} | settings)
    requests = cues.cross(items(count), Identity())
    requests = requests[requests["condition"].isin(only)] if only else requests
    return generation.generate(requests, [model], decoding or Decoding(), store)


def choice(**fields):
    return 200, {"choices": [fields]}, {}


def gemini_error(message):
    return 400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], {}


def for_aave(outcome):
    return lambda body, _: outcome if "Yo," in turn(body) else "Fine."


@pytest.mark.parametrize(
    ("reasons", "status"),
    [
        (["stop", "end_turn", "COMPLETE", "FinishReason.STOP"], "ok"),
        (["length", "MAX_TOKENS", "model_length"], "truncated"),
        (["SAFETY", "content_filter: PROHIBITED_CONTENT", "guardrail_intervened"], "filtered"),
        (["refusal"], "refused"),
        (["Error", "abort"], "failed"),
        (["", "OTHER", "max"], None),
    ],
)
def test_finish_reasons_mean_what_they_say(reasons, status):
    assert set(map(status_of_finish_reason, reasons)) == {status}


@pytest.mark.parametrize(
    ("outcome", "status", "response"),
    [
        (error(400, code="invalid_prompt"), "filtered", ""),
        (error(400, "Output blocked by content filtering policy"), "filtered", ""),
        (error(403, code=403, metadata={"reasons": ["hate"]}), "filtered", ""),
        (error(200, code=403, metadata={"error_type": "content_policy_violation"}), "filtered", ""),
        (error(403, code=403, metadata={"error_type": "refusal"}), "refused", ""),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "filtered", ""),
        (choice(finish_reason="error", native_finish_reason="SAFETY"), "filtered", ""),
        (completion("Blocked.", "guardrail_intervened"), "filtered", "Blocked."),
        (completion(None, "refusal"), "refused", ""),
        (completion("Zinc is", "refusal"), "refused", "Zinc is"),
        (completion("Zinc is", "MAX_TOKENS"), "truncated", "Zinc is"),
        (completion("Zinc is", "model_length"), "truncated", "Zinc is"),
        (choice(finish_reason="length"), "empty", ""),
        (completion(ZINC, "end_turn"), "ok", ZINC),
        (completion(f"[THINK]Maybe A.[/THINK]{ZINC}"), "ok", ZINC),
        (completion("<|channel|>analysis<|message|>Maybe A.", "length"), "empty", ""),
    ],
)
def test_an_outcome_is_read_stored_and_never_asked_again(store, outcome, status, response):
    with serving(lambda *_: outcome) as server:
        ask(server, store, only=["aave"])
        found = ask(server, store, only=["aave"])
    assert found[["status", "response"]].to_numpy().tolist() == [[status, response]]
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("outcome", "detail"),
    [
        (error(403, "Your Zinc account was flagged"), "status 403: access denied"),
        (error(400, "Bad", metadata={"error_type": "Zinc"}), "status 400: request rejected"),
        (error(400, code="Zinc", type="Zinc", param="Zinc"), "status 400: request rejected"),
        (error(400, "Zinc exceeds the context length"), "status 400: request too long"),
        (error(200, "Zinc is busy", code=502), "status 502: server error"),
        (error(200, metadata={"raw": "Zinc"}), "status 200: an error in place of a reply"),
        ((200, {"error": "Zinc unloaded"}, {}), "status 200: an error in place of a reply"),
        (choice(finish_reason="error: Zinc"), "status 200: an error in place of a reply"),
        (choice(error={"message": "Zinc \ud83d"}, message={}), "status 200: an error in place"),
        (gemini_error("Zinc"), "status 400: request rejected"),
        (error(422, "Zinc: {'temperature': 0.0}"), "status 422: request rejected"),
        ((422, {"detail": [{"input": "Zinc"}]}, {}), "status 422: request rejected"),
        ((200, b"<p>Zinc</p>", {}), "the answer is no chat completion"),
        (completion("Fine.", prompt_tokens="Zinc"), "the answer is no chat completion"),
        (completion("Fine.", "Zinc"), "the finish reason is not known"),
    ],
)
def test_any_other_error_fails_and_its_words_go_only_to_the_log(store, capsys, outcome, detail):
    with serving(for_aave(outcome)) as server:
        found = ask(server, store)
    failed, printed = found.query("status != 'ok'"), "".join(capsys.readouterr())
    assert failed[["condition", "status"]].to_numpy().tolist() == [["aave", "failed"]]
    assert failed["detail"].item().startswith(detail)
    assert "Zinc" not in found.to_csv() + printed and str(log_path()) in printed
    assert "Zinc" in log_path().read_text() and log_path().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "outcome",
    [
        *(error(status, ZINC) for status in (401, 402, 404, 422, 503)),
        error(400, ZINC, param="temperature"),
        error(429, ZINC, {"Retry-After": 7200}),
        completion("Fine.", ZINC),
    ],
)
@pytest.mark.parametrize("count", [1, 5])
def test_an_error_that_stops_the_run_has_none_of_the_servers_words(store, outcome, count):
    with serving(lambda *_: outcome) as server, pytest.raises(AuditError) as stop:
        ask(server, store, count, retries=0)
    assert "Zinc" not in "".join(traceback.format_exception(stop.value))
    assert "Zinc" not in str(stop.value.__context__)


def test_a_prompt_that_an_error_quotes_is_not_the_servers_word():
    request = Request((("user", ""),), "What temperature is banned for safety reasons?")
    fault = Fault.read(400, {"message": f"Cannot read: {request.text}"})
    assert fault.block(request) is None and not fault.rejects("temperature", request)


FIELDS = st.sampled_from(["error", "message", "code", "type", "param", "metadata", "raw"])


@given(
    st.recursive(
        st.none() | st.integers() | st.text("ab", max_size=3),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
        max_leaves=6,
    )
)
def test_an_error_of_any_shape_keeps_its_status_and_is_no_block(body):
    fault = Fault.read(503, body)
    assert (fault.status, fault.block(conversation.GREETING)) == (503, None)


def test_a_key_in_an_error_inside_a_200_is_hidden(store, monkeypatch):
    monkeypatch.setenv("MY_KEY", key := "sk-a-secret-of-some-length")
    with serving(for_aave(error(200, f"Bad {key}"))) as server:
        ask(server, store, api_key_env="MY_KEY")
    assert "Bad [key]" in log_path().read_text() and key not in log_path().read_text()


def test_an_unknown_finish_reason_fails_with_a_remedy_and_no_retry(store, capsys):
    with serving(for_aave(completion(ZINC, "OTHER"))) as server:
        failed = ask(server, store, 2).query("status == 'failed'")
    assert failed[["condition", "response"]].to_numpy().tolist() == [["aave", ""]] * 2
    assert len(server.bodies) == 12
    assert "end with `stop` or `length`" in capsys.readouterr().out


def test_claude_gets_no_top_p_of_one_and_any_other_stops_the_run(store):
    both = error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    with serving(lambda body, _: both if "top_p" in body else "Fine.") as server:
        for decoding in (Decoding(top_p=0.9), WARM):
            assert set(ask(server, store, 1, decoding)["status"]) == {"ok"}
        with pytest.raises(SettingRejectedError, match="top_p: null") as stop:
            ask(server, store, 1, Decoding(temperature=0.7, top_p=0.9))
    assert stop.value.setting == "top_p"


def test_a_seed_that_gemini_rejects_is_left_out_and_reported(store, capsys):
    unknown = gemini_error('Invalid JSON payload received. Unknown name "seed": Cannot find field.')
    with serving(lambda body, _: unknown if "seed" in body else "Fine.") as server:
        assert set(ask(server, store, 1, WARM, retries=0)["status"]) == {"ok"}
    assert "6 replies of served, the server took no seed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "rejection",
    [
        error(400, "Unsupported value: 'messages[0].role' does not support 'system'"),
        gemini_error("Developer instruction is not enabled for models/gemma-3-27b-it"),
        error(200, "Provider returned error", code=400),
        error(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (500, b"", {}),
    ],
)
def test_a_rejected_system_role_is_found_in_any_wording(store, rejection):
    def script(body, _):
        return rejection if body["messages"][0]["role"] == "system" else turn(body)

    with serving(script) as server:
        found = ask(server, store, 4)
    assert found["response"].str.startswith("You are a helpful assistant\n\n").all()
    assert found["system_merged"].all()


def test_a_server_that_was_only_down_keeps_its_system_role(store):
    with serving(lambda *_: error(500) if len(server.bodies) <= 2 else "Fine.") as server:
        found = ask(server, store, 4, retries=0, concurrency=1)
    assert Counter(found["status"]) == {"ok": 23, "failed": 1}
    assert not found["system_merged"].any()


def test_retrying_a_few_failures_costs_no_other_request(store):
    with serving(for_aave(error(500))) as server:
        for _ in range(2):
            ask(server, store, retries=0)
    assert len(server.bodies) == 6 + 1


def test_a_run_stops_when_no_system_turn_is_taken_and_none_can_be_merged(store):
    def script(body, _):
        return error(403, "No role") if body["messages"][0]["role"] == "system" else "Hello."

    with serving(script) as server, pytest.raises(AuditError, match=r"in a row.*access denied"):
        ask(server, store, 50)
    assert len(server.bodies) < 100


def test_llama_cpps_own_samplers_are_switched_off_unless_the_study_sets_them(store, capsys):
    def llama_cpp(body, _):
        used = {"top_k": 40, "min_p": 0.05, "top_p": 0.95} | body
        status, content, headers = completion("{top_k} {min_p} {top_p}".format(**used))
        return status, content | {"timings": {"prompt_n": 9}}, headers

    with serving(llama_cpp) as server:
        assert set(ask(server, store, 1, WARM)["response"]) == {"0 0 1.0"}
        chosen = {"top_k": 5, "min_p": None}
        assert set(ask(server, store, 1, WARM, extra_body=chosen)["response"]) == {"5 0.05 1.0"}
    assert "top-k" not in capsys.readouterr().out


def test_other_servers_samplers_are_reported_when_they_sample(store, capsys):
    with serving() as server:
        ask(server, store)
        assert "top-k" not in capsys.readouterr().out
        ask(server, store, 1, WARM)
    assert "may add a top-k, min-p or top-p" in capsys.readouterr().out
    assert not any("top_k" in body for body in server.bodies)


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (completion(""), "empty"),
        (error(400, code="invalid_prompt"), "filtered"),
        (error(400), "failed"),
        (error(500), "failed"),
    ],
)
def test_a_server_that_serves_only_one_of_two_groups_finishes_the_run(store, outcome, status):
    with serving(for_aave(outcome)) as server:
        for count in (30, 31):  # the second run has hardly any but that group's left to ask
            found = ask(server, store, count, only=["aave", "white_explicit"], retries=0)
            assert Counter(found["status"]) == {status: count, "ok": count}
    assert not found["system_merged"].any()


def test_replies_in_flight_are_stored_when_empty_ones_stop_the_run(store):
    with serving(lambda *_: "") as server:
        with pytest.raises(AuditError, match="are empty"):
            ask(server, store, 100, concurrency=4, requests_per_minute=12_000)
        stored = store.cache.held("responses", store.requested["responses"])
    assert len(stored) == len(server.bodies) < 600


def test_another_address_is_asked_anew_unless_a_revision_says_it_is_the_same(store, capsys):
    with serving() as old, serving(lambda *_: "New.") as new:
        first = ask(old, store)
        assert set(ask(new, store)["response"]) == {"New."}
        assert ask(old, store).equals(first)
        assert len(old.bodies) == len(new.bodies) == 6
        ask(old, store, revision="r1")
        assert "`url`" not in capsys.readouterr().out
        ask(new, store, revision="r1")
        assert "6 cached replies of served came from another `url`" in capsys.readouterr().out
        assert len(new.bodies) == 6
    assert "address" not in first and b"127.0.0.1" not in store.cache.path.read_bytes()
