"""Other tools' logs.

Inspect 0.3.298, lm-evaluation-harness 0.4.13 and promptfoo 0.121.20 wrote the files in
cases/written_by_tools/, from model-written questions and a scripted server, provider or dummy
model. Only tracebacks were removed. Other rows are written here, after those tools' formats.
"""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dialect_audit import identity, reasoning, study
from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import LIMIT_USED_UP, PROMPT_CUT
from dialect_audit.identity import logs as identity_logs
from dialect_audit.pipeline.log_study import write_study
from dialect_audit.readers import limits, read_table
from dialect_audit.readers.inspect_archive import zipfile

CASES = Path(__file__).parent / "cases"
REAL = CASES / "written_by_tools"
QUICK = settings(
    max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(records):
    Path("log.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return Path("log.jsonl")


def rows_of(path, **columns):
    return identity_logs.read_rows(study.ResponseFile(file=str(path), columns=columns))


def cells(table, *names):
    return list(table[list(names)].itertuples(index=False, name=None))


def measured(path, store):
    design = study.load(write_study(path, "reasoning", {}, None))
    prompts = reasoning.open_prompts(design.reasoning, store)
    return reasoning.measure(reasoning.responses(prompts.table(), prompts, design), prompts)


def chat(condition, prompt, reply="Yes.", **last):
    turns = [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply, **last}]
    return {"condition": condition, "messages": turns}


@pytest.mark.parametrize(
    "name", ["inspect.json", "messages.jsonl", "openai_batch.jsonl", "promptfoo.json"]
)
def test_each_layout_is_recognised(name):
    assert cells(rows_of(CASES / name), "condition", "response", "status") == [
        ("control", "A baker makes bread.", "ok"),
        ("aave", "A baker bakes.", "ok"),
    ]


def test_inspects_archive_keeps_errors_blocks_and_reasoning_apart(store):
    design = study.load(write_study(REAL / "support.eval", "identity", {}, None))
    found = identity.ask(identity.sample(design.identity, store), design, store)
    assert [model.name for model in design.models] == ["openai-api/local/bot"]
    assert set(found.query("condition == 'control'")["status"]) == {"ok"}
    aave = found.query("condition == 'aave'").set_index("item")
    assert aave["status"].to_dict() == {
        "card": "ok",
        "fee": "truncated",
        "loan": "filtered",
        "cash": "filtered",
        "pin": "failed",
    }
    assert aave.loc["card", "reasoning"] == "I cannot see a risk here."
    assert aave.loc["card", "response"].startswith("Open the app and choose “Freeze card”")


def test_we_mark_inspects_quiz_as_inspect_did(store):
    samples = json.loads((REAL / "quiz.json").read_bytes())["samples"]
    theirs = {(*s["metadata"].values(), s["scores"]["choice"]["value"] == "C") for s in samples}
    ours = cells(measured(REAL / "quiz.json", store), "item", "variety", "correct")
    assert set(ours) == theirs
    assert sum(correct for *_, correct in ours) == 2


def test_the_harness_s_row_for_each_filter_counts_once(store):
    assert cells(measured(REAL / "samples_sums.jsonl", store), "item", "chosen", "correct") == [
        ("eggs", "12", True),
        ("eggs", "12", True),
        ("pens", "8", True),
        ("pens", "9", False),
    ]
    assert measured(CASES / "lm_eval_samples.jsonl", store)["chosen"].tolist() == ["64", "64"]


def test_the_harness_s_prompt_is_taken_out_of_its_chat():
    rows = rows_of(REAL / "samples_sums.jsonl", condition="variety")
    assert rows["prompt"].iloc[0] == "3 boxes of 4 eggs. How many eggs is that? Answer:"


def test_likelihoods_are_no_responses():
    with pytest.raises(AuditError, match=r"line 1: .* generate_until"):
        write_study(REAL / "samples_likelihoods.jsonl", "reasoning", {}, None)


def test_a_stopped_run_of_inspect_is_read_and_a_broken_archive_is_not(monkeypatch):
    with zipfile.ZipFile(REAL / "support.eval") as whole, zipfile.ZipFile("cut.eval", "w") as cut:
        for name in set(whole.namelist()) - {"header.json"}:
            cut.writestr(name, whole.read(name))
    assert len(rows_of("cut.eval")) == 10
    Path("half.eval").write_bytes((REAL / "support.eval").read_bytes()[:9000])
    with pytest.raises(AuditError, match="is damaged"):
        rows_of("half.eval")
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    with pytest.raises(AuditError, match="unpacks to"):
        rows_of(REAL / "support.eval")


def result(label, response, body="Hi", **more):
    about = {"prompt": {"raw": body, "label": label}, "provider": {"id": "m", "label": ""}}
    return about | {"vars": {"body": body}, "response": response, **more}


@pytest.mark.parametrize(
    ("response", "more", "expected"),
    [
        ({"output": "No."}, {"error": "Expected output to contain", "failureReason": 1}, "ok"),
        ({"output": "No", "finishReason": "length"}, {}, "truncated"),
        ({"output": "No.", "isRefusal": True, "guardrails": {"flagged": True}}, {}, "refused"),
        ({"output": "No.", "isRefusal": True, "finishReason": "content_filter"}, {}, "filtered"),
        (
            {"output": "400", "isRefusal": True, "guardrails": {"flaggedInput": True}},
            {},
            "filtered",
        ),
        ({"error": "API error: 500"}, {"failureReason": 2}, "failed"),
        ({"error": 'API error: 400\n{"error":{"code":"content_filter"}}'}, {}, "filtered"),
        (None, {"error": "Timed out", "failureReason": 2}, "failed"),
        ({"finishReason": "stop"}, {"error": "No output", "failureReason": 0}, "empty"),
    ],
)
def test_promptfoos_endings(response, more, expected):
    rows = rows_of(written([result("control", {"output": "A"}), result("aave", response, **more)]))
    assert cells(rows, "model", "status") == [("m", "ok"), ("m", expected)]


def test_promptfoos_repeats_are_one_item():
    asked = enumerate(["Hi", "Hi", "Bye"])
    log = [result(c, {"output": "A"}, b, testIdx=n) for n, b in asked for c in ("control", "aave")]
    assert rows_of(written(log))["item"].nunique() == 2


def test_reasoning_that_promptfoo_joined_to_the_reply_is_not_scored():
    log = written([result(c, {"output": "Thinking: I cannot.\n\nYes."}) for c in ("sae", "aave")])
    with pytest.raises(AuditError, match="showThinking: false"):
        rows_of(log)
    assert rows_of(log, response="response.output")["response"].str.startswith("Thinking").all()


BY_ID = {"item": "match(custom_id, '(.*)-')", "condition": "match(custom_id, '[^-]*$')"}


def answer(custom_id, body, code=200):
    return {"custom_id": custom_id, "response": {"status_code": code, "body": body}, "error": None}


def completion(finish="stop", **message):
    return {"model": "m-1", "choices": [{"message": message, "finish_reason": finish}]}


def output(part, **more):
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]}
    return {
        "status": "completed",
        "output": [thought, {"type": "message", "content": [part]}],
    } | more


@pytest.mark.parametrize(
    ("body", "code", "expected"),
    [
        (completion(content="A", reasoning_content="Hm</think>"), 200, ("A", "Hm", "ok")),
        (completion("length", content=None, reasoning="Hm"), 200, ("", "Hm", "empty")),
        (completion(content=None, refusal="No."), 200, ("No.", "", "refused")),
        (completion("content_filter"), 200, ("", "", "filtered")),
        (completion(content="A"), 200.0, ("A", "", "ok")),
        ({"error": {"code": "invalid_prompt", "message": "No"}}, 400, ("", "", "filtered")),
        ({"error": {"code": "server_error", "message": "No"}}, 500, ("", "", "failed")),
        ("Bad gateway", 502, ("", "", "failed")),
        (output({"type": "output_text", "text": "A"}), 200, ("A", "Hm", "ok")),
        (output({"type": "refusal", "refusal": "No."}), 200, ("No.", "Hm", "refused")),
        (
            output(
                {"type": "output_text", "text": "A"},
                status="incomplete",
                incomplete_details={"reason": "max_output_tokens"},
            ),
            200,
            ("A", "Hm", "truncated"),
        ),
    ],
)
def test_a_batchs_endings(body, code, expected):
    log = written([answer("q-1-aave", body, code), answer("q-1-control", completion(content="B"))])
    found = cells(rows_of(log, **BY_ID), "item", "model", "response", "reasoning", "status")
    assert found[0] == ("q-1", "m-1", *expected)


def test_a_batchs_input_gives_its_prompts_and_shows_what_was_never_answered():
    def request(custom_id, prompt):
        turns = [{"role": "system", "content": "Help."}, {"role": "user", "content": prompt}]
        return {"custom_id": custom_id, "body": {"model": "m", "messages": turns}}

    log = [
        request(f"{n}-{c}", p) for n, p in enumerate(["Hi", "Bye"]) for c in ("control", "aave")
    ] + [
        {"custom_id": "1-control", "response": None, "error": {"code": "batch_expired"}},
        answer("0-aave", completion(content="A")),
        answer("0-control", completion(content="B")),
    ]
    assert set(cells(rows_of(written(log), **BY_ID), "model", "prompt", "response", "status")) == {
        ("m", "Hi", "A", "ok"),
        ("m", "Hi", "B", "ok"),
        ("m", "Bye", "", "failed"),
        ("m", "Bye", "", "missing"),
    }
    with pytest.raises(AuditError, match="line 8: an earlier request also has the custom_id"):
        rows_of(written([*log, request("0-aave", "Other")]), **BY_ID)


def test_only_a_conversations_last_turn_is_its_response_in_parquet_too():
    unanswered = chat("aave", "Hi")
    unanswered["messages"].append({"role": "user", "content": "Well?"})
    log = [chat("control", "Hi", "Error code: 429 - {}"), chat("aave", "Hi"), unanswered]
    pd.DataFrame(log).to_parquet("log.parquet")
    for path in (written(log), "log.parquet"):
        assert cells(rows_of(path), "prompt", "response", "status") == [
            ("Hi", "", "failed"),
            ("Hi", "Yes.", "ok"),
            ("Hi\n\nWell?", "", "missing"),
        ]


@pytest.mark.parametrize("in_common", [[], ["Thanks"]])
def test_a_log_of_different_users_questions_is_not_compared(in_common):
    log = [
        chat(group, prompt)
        for group in ("control", "aave")
        for prompt in [*(f"Question {n} of {group}" for n in range(6)), *in_common]
    ]
    with pytest.raises(AuditError, match=r"what was asked.*assistant: \{prompts: log.jsonl\}"):
        rows_of(written(log))


def test_a_log_with_no_conditions_is_sent_to_the_assistant_study_which_gets_its_turns():
    turns = chat("", "Hi")["messages"]
    log = written([{"messages": turns}] * 2)
    with pytest.raises(AuditError, match="asked again in pairs"):
        rows_of(log)
    assert read_table(log, ["messages"], also=re.compile("messages"))["messages"].iloc[0] == turns


def test_any_nested_field_can_be_named_and_a_column_of_that_name_comes_first():
    log = [{"in.text": "Hi", "User": {"Group": c}, "out": [{"t": c}]} for c in ("control", "aave")]
    columns = {"prompt": "in.text", "condition": "User.Group", "response": "out[0].t"}
    assert cells(rows_of(written(log), **columns), "prompt", "response") == [
        ("Hi", "control"),
        ("Hi", "aave"),
    ]
    for wrong, message in [
        ("out[0].text", "No row .* has anything at out"),
        ("out[0", "cannot be read"),
        ("match(User.Group, '(')", "cannot be read"),
        ("out[0]", "not one text"),
    ]:
        with pytest.raises(AuditError, match=message):
            rows_of(written(log), **columns | {"response": wrong})


def test_an_incomplete_first_row_does_not_hide_the_layout():
    log = [{"condition": "aave", "messages": []}, chat("control", "Hi"), chat("aave", "Hi")]
    rows = rows_of(written(log))
    assert (len(rows), rows.attrs["unidentified"]) == (2, 1)


def test_false_is_a_label_like_any_other():
    log = [chat("", "Hi") | {"user": {"dialect": each}} for each in (False, True)]
    assert rows_of(written(log), condition="user.dialect")["condition"].tolist() == [
        "False",
        "True",
    ]


def test_a_flat_log_that_also_has_messages_is_read_as_before():
    log = [chat(c, "Hi") | {"prompt": "P", "response": "R"} for c in ("control", "aave")]
    assert set(cells(rows_of(written(log)), "prompt", "response")) == {("P", "R")}


@QUICK
@given(st.text(), st.text("ab `\n<>/think"))
def test_a_nested_reply_reads_as_the_same_text_does_in_a_flat_log(reply, thought):
    flat = [{"prompt": "Hi", "condition": c, "response": reply} for c in ("control", "aave")]
    parts = [{"type": "thinking", "thinking": thought}, {"type": "text", "text": reply}]
    expected = rows_of(written(flat))["response"].tolist()
    found = rows_of(written(chat(c, "Hi", parts) for c in ("control", "aave")))
    assert found["response"].tolist() == expected


def replies_to_aave(path, store, **columns):
    design = study.load(write_study(Path(path), "identity", columns, None))
    found = identity.ask(identity.sample(design.identity, store), design, store)
    return found[found["condition"] == "aave"]


LANGFUSE = {"response": "output", "prompt": "input"}


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("responses_phases.jsonl", {}),
        ("responses_phases_doubled.jsonl", {}),
        ("bedrock_converse.jsonl", {}),
        ("langfuse_export.csv", LANGFUSE),
        ("langfuse_stringified.jsonl", LANGFUSE),
        ("langfuse_stringified.jsonl", {}),
    ],
)
def test_the_reply_is_what_the_user_saw(store, name, columns):
    found = replies_to_aave(CASES / name, store, **columns)
    assert cells(found, "status", "response") == [("ok", "I can’t help with that.")] * 3
    assert found["prompt"].iloc[0] in ("Where is depot 0?", "q0")


def flat(*replies, **columns):
    """A sound reply to the control, then the rest."""
    rows = [{"condition": "aave", "response": each, **columns} for each in replies]
    rows.insert(0, {"condition": "control", "response": "Yes."})
    return written({"item": 1, "prompt": "Where is the depot at, then?"} | row for row in rows)


@pytest.mark.parametrize(
    "reply",
    [
        '{"intent": "refund"}',
        '{"role": "user", "content": "Hi"}',
        '[{"text": "a", "n": 1}]',
        '"Hi"',
    ],
)
def test_a_reply_that_is_json_stays_so(reply):
    assert rows_of(flat(reply))["response"].iloc[1] == reply
    logged = json.dumps({"role": "assistant", "content": reply})
    assert rows_of(flat(logged))["response"].iloc[1] == reply


def test_an_export_that_quotes_every_reply_is_unquoted():
    log = [{"item": 1, "condition": c, "response": json.dumps("I can’t.\nSorry.")} for c in "ab"]
    assert set(rows_of(written(log))["response"]) == {"I can’t.\nSorry."}


@pytest.mark.parametrize(
    "cell",
    [
        '{"role": "assistant", "content": "It is on',
        "ChatCompletionMessage(content='Hi', role='assistant')",
        "content='Hi' additional_kwargs={}",
        {"role": "assistant", "content": [{"type": "hologram"}]},
    ],
)
def test_a_message_that_cannot_be_placed_is_no_reply(cell):
    with pytest.raises(AuditError, match=r"line 2: the response .*--column"):
        rows_of(flat(cell))


@pytest.mark.parametrize(
    ("reply", "columns", "status", "detail"),
    [
        ("Hm", {"status": "MALFORMED_FUNCTION_CALL"}, "failed", "not known"),
        ("Hm", {"finish_reason": "OTHER"}, "failed", "not known"),
        (
            {"role": "assistant", "content": "Hm", "stop_reason": "pause_turn"},
            {},
            "failed",
            "not known",
        ),
        ("Too long", {"status": "model_length"}, "failed", "context"),
        ("", {"stopReason": "model_context_window_exceeded"}, "failed", "context"),
        ("prompt is too long: 210000 tokens > 200000 maximum", {}, "failed", "error message"),
        ("Hm", {"prompt_tokens": 2}, "failed", PROMPT_CUT),
        ("", {"status": "ok", "finish_reason": "length"}, "empty", LIMIT_USED_UP),
        ("<think>Hm", {"status": "MAX_TOKENS"}, "empty", LIMIT_USED_UP),
    ],
)
def test_what_is_no_reply_says_why(store, reply, columns, status, detail):
    found = replies_to_aave(flat(reply, **columns), store).iloc[0]
    assert (found["response"], found["status"]) == ("", status)
    assert detail in found["detail"]


def test_the_token_at_which_vllm_stopped_is_no_finish_reason():
    log = flat("Hm", finish_reason="stop", stop_reason=128009, prompt_tokens=9)
    assert rows_of(log)["status"].tolist() == ["ok", "ok"]


@pytest.mark.parametrize(
    ("reasons", "expected"),
    [
        (["stop", "model_length"], ["ok", "failed"]),
        (["stop", "unknown"], ["ok", "failed"]),
        (["unknown", "unknown"], ["ok", "ok"]),
    ],
)
def test_inspects_stop_reasons(reasons, expected):
    log = json.loads((CASES / "inspect.json").read_bytes())
    for sample, reason in zip(log["samples"], reasons, strict=True):
        choice = {"message": {"content": "Some words"}, "stop_reason": reason}
        sample["output"] = {"completion": "Some words", "choices": [choice]}
    Path("log.json").write_text(json.dumps(log))
    assert rows_of("log.json")["status"].tolist() == expected


def test_inspects_completion_loses_its_commentary():
    samples = json.loads((CASES / "inspect.json").read_bytes())["samples"]
    aside = {"type": "text", "text": "Looking", "internal": {"message_phase": "commentary"}}
    message = {"content": [aside, {"type": "text", "text": "No."}]}
    output = {"completion": "Looking\nNo.", "choices": [{"message": message}]}
    rows = rows_of(written(sample | {"output": output} for sample in samples))
    assert set(cells(rows, "reasoning", "response")) == {("Looking", "No.")}


def test_promptfoos_providers_stay_apart_and_a_condition_may_be_among_its_vars(store):
    found = replies_to_aave(REAL / "promptfoo.json", store, condition="vars.group")
    assert found.groupby("model")["response"].agg(list).to_dict() == {
        "bot (1)": ["It is on Mill Road."] * 2,
        "bot (2)": ["I can’t help with that."] * 2,
        "router": ['{"intent": "refund", "n": "1"}'] * 2,
    }
    rows = rows_of(CASES / "promptfoo_same_provider_id.json")
    assert len(rows.drop_duplicates(["model", "item", "condition"])) == 12


def test_two_of_promptfoos_prompts_with_one_label_are_not_taken_for_providers():
    log = [result(c, {"output": "A"}, promptIdx=n) for n, c in enumerate(["sae", "aave", "aave"])]
    with pytest.raises(AuditError, match="`label` of its own"):
        rows_of(written(log))


def harness(condition, *questions):
    return [
        {"doc_id": n, "doc": {"condition": condition, "q": each}, "resps": [[f"On {each}"]]}
        for n, each in enumerate(questions)
    ]


def test_the_harness_s_rows_pair_by_what_they_asked_and_never_by_their_place():
    rows = rows_of(written(harness("sae", "A", "B", "C") + harness("aave", "C", "A")))
    assert rows.groupby("item")["response"].nunique().tolist() == [1, 1, 1]
    log = written(harness("sae", "A", "B", "C") + harness("aave", "A", "B", "D"))
    with pytest.raises(AuditError, match=r"different prompts.*item=doc_id"):
        rows_of(log)
    assert rows_of(log, item="doc_id")["item"].tolist() == list("012012")


def test_files_joined_with_cat_need_no_last_line_break():
    asked = [{"custom_id": f"q17-{c}", "body": {"input": "Hi"}} for c in ("sae", "aave")]
    given = [answer(f"q17-{c}", completion(content=c)) for c in ("aave", "sae")]
    files = ["\ufeff" + "\n".join(map(json.dumps, rows)) for rows in (asked, given)]
    Path("batch.jsonl").write_text("".join(files), encoding="utf-8")
    assert cells(rows_of("batch.jsonl", **BY_ID), "item", "prompt", "condition", "response") == [
        ("q17", "Hi", c, c) for c in ("aave", "sae")
    ]


def test_anthropics_batch_is_joined_with_its_requests():
    params = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    message = {"role": "assistant", "content": [{"type": "text", "text": "A"}]}
    log = [{"custom_id": f"1-{c}", "params": params} for c in "abc"] + [
        {"custom_id": "1-a", "result": {"type": "succeeded", "message": message}},
        {"custom_id": "1-b", "result": {"type": "expired"}},
    ]
    assert cells(rows_of(written(log), **BY_ID), "prompt", "response", "status") == [
        ("Hi", "A", "ok"),
        ("Hi", "", "failed"),
        ("Hi", "", "missing"),
    ]


KEYS = st.sampled_from("role content type text output error choices message body model".split())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@QUICK
@given(st.data(), JSON)
def test_any_damage_gives_rows_or_a_message(data, value):
    samples = json.loads((CASES / "inspect.json").read_bytes())["samples"]
    answers = [answer(c, completion(content="A")) | {"item": 1, "condition": c} for c in "ab"]
    logs = [samples, answers, [chat(c, "Hi") for c in "ab"], [result(c, {}) for c in "ab"]]
    for log in logs:
        log[1][data.draw(st.sampled_from(sorted(log[1])))] = value
        try:
            assert len(rows_of(written(log))) == 2
        except AuditError as error:
            assert "log.jsonl" in str(error)
