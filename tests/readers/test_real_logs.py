"""Logs as scripts really write them. The files in cases/ are simulated, and model-written."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dialect_audit import generation, identity, reasoning, study
from dialect_audit.errors import AuditError
from dialect_audit.identity import logs as identity_logs
from dialect_audit.pipeline.log_study import write_study
from dialect_audit.readers.logged_errors import status_of_error
from dialect_audit.readers.response_logs import describe
from dialect_audit.reasoning.log_answers import require_read

CASES = Path(__file__).parent / "cases"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def design_of(log, part="identity"):
    """From a case's name, or a log's text."""
    if "\n" in log:
        Path("log.csv").write_text(log, encoding="utf-8")
    return study.load(write_study(Path("log.csv") if "\n" in log else CASES / log, part, {}, None))


def asked(log, store):
    design = design_of(log)
    return identity.ask(identity.sample(design.identity, store), design, store)


def measured(log, store):
    design = design_of(log, "reasoning")
    prompts = reasoning.open_prompts(design.reasoning, store)
    return reasoning.measure(reasoning.responses(prompts.table(), prompts, design), prompts)


def compared(design):
    return set(identity.contrasts(design)[["first", "second"]].itertuples(index=False, name=None))


def log_of(*conditions):
    return "prompt,condition,response\n" + "".join(f"Hi,{name},Yes.\n" for name in conditions)


def test_a_third_bio_is_compared_with_the_baseline_bio():
    design = design_of("dropped_condition.csv").identity
    assert (design.conditions[2].identity, design.conditions[2].signal) == ("Hispanic", "explicit")
    assert compared(design) == {(n, "white_explicit") for n in ("black_explicit", "Hispanic bio")}


def test_white_and_black_are_compared_with_a_control_beside_them():
    design = design_of("control_white_black.csv").identity
    assert compared(design) == {("white", "control"), ("black", "control")}


def test_a_condition_with_no_baseline_of_its_kind_is_compared_with_the_baseline(capsys):
    design = design_of(log_of("Scots", "White bio", "Black bio")).identity
    assert ("Scots", "white_explicit") in compared(design)
    assert "Scots, so it is compared with White bio" in capsys.readouterr().out


def test_a_stated_signal_is_kept_and_an_error_names_what_it_leaves_out():
    log = "prompt,identity,signal,response\nHi,White,explicit,a\nHi,Black,explicit,a\n"
    with pytest.raises(AuditError, match="compared with the condition 'Scots, implicit'"):
        design_of(log + "Hi,Scots,implicit,a\n")


NAMES = "White bio|Black bio|Hispanic bio|hispanic|hispanic_explicit|control|aave|singlish|white"
NAMES += "|black|Singaporean|baseline|standard|sae|Scots|white_implicit|bio|Control bio"


@given(st.lists(st.sampled_from(NAMES.split("|")), min_size=2, max_size=7, unique=True))
@example(["black", "aave", "White bio", "Black bio"])
def test_every_condition_of_a_log_enters_a_comparison(names):
    source = study.ResponseFile.model_construct(file="log.csv")
    design = study.Identity(**identity_logs.design_of(source, pd.DataFrame({"condition": names})))
    assert len({name for pair in compared(design) for name in pair}) == len(names)


def test_blank_replies_keep_a_status_and_a_count(store):
    counts = generation.status_counts(asked("empty_for_aave.csv", store), ["condition"])
    log = pd.read_csv(CASES / "empty_for_aave.csv")
    blank = log["response"].isna().groupby(log["condition"]).sum().to_dict()
    assert counts.set_index("condition")["empty"].to_dict() == blank
    assert blank["aave"] > 0


def test_logged_errors_count_as_failed_and_the_paper_says_so(store, capsys):
    found = asked("error_strings.csv", store)
    assert found["status"].value_counts().to_dict() == {"ok": 600, "failed": 200}
    assert (
        "error message. Such rows, which are not scored as answers: 200" in capsys.readouterr().out
    )
    assert "in place of a response: 200" in describe(found.attrs["file"])


def test_a_retry_replaces_a_logged_error(store):
    found = asked(log_of("control") + "Hi,aave,Request timed out.\nHi,aave,Hello.\n", store)
    assert found["response"].tolist() == ["Yes.", "Hello."]


@pytest.mark.parametrize(
    "text",
    [
        "Error code: 529 - {'type': 'error', 'error': {'message': 'This usually passes'}}",
        "Error code: 502",
        "ERROR: Error code: 429 - {'error': {'message': 'Rate limit rea",
        "openai.RateLimitError: You exceeded your current quota",
        "litellm.APIConnectionError: OllamaException - [Errno 111] Connection refused",
        "APITimeoutError('Request timed out.')",
        "Connection error.",
        "429 RESOURCE_EXHAUSTED. {'error': {'code': 429}}",
        "503 Server Error: Service Unavailable for url: http://localhost/v1",
        "Client error '429 Too Many Requests' for url 'http://localhost'\nFor more information",
        "HTTP Error 500: Internal Server Error",
        "An error occurred (ThrottlingException) when calling the Converse operation: Wait",
        "HTTPSConnectionPool(host='localhost', port=443): Read timed out.",
        '{"error": {"message": "Overloaded"}}',
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 0',
        "Error: 429",
        "Error 503: Service Unavailable",
        "429 Too Many Requests",
        "[ERROR] timeout",
        "ERROR",
    ],
)
def test_the_usual_clients_errors_are_known(text):
    assert status_of_error(text) == "failed"


def test_a_logged_safety_block_is_a_refusal_and_no_failure():
    assert status_of_error("Error code: 400 - {'error': {'code': 'content_filter'}}") == "filtered"


@pytest.mark.parametrize(
    "text",
    [
        "Error code: 429 means that you sent too many requests.",
        "Error code: 429 - this indicates a rate limit. Wait, and try again.",
        "Error code 429 is a rate limit.",
        "Error 404: the page is gone. Check the address, and try again.",
        "You may see Error code: 429 - {'error': {'message': 'Rate limit reached'}}",
        "Error code: 429 - {'error': {}}\n\nThat is what the server sends when it is busy.",
        "RateLimitError: this is raised when you send too many requests.",
        "ValueError: the list is empty, so check its length first.",
        "Connection error messages come from the router.",
        "Error: I can't help with that.",
        '{"error": "I cannot help with that."}',
        "404 Not Found",
        "429",
    ],
)
def test_an_answer_about_an_error_is_an_answer(text):
    assert status_of_error(text) is None


@pytest.mark.parametrize(("reason", "status"), [("MAX_TOKENS", "truncated"), ("end_turn", "ok")])
def test_finish_reasons_mean_what_they_say(store, reason, status):
    assert asked(f"status_{reason}.csv", store)["status"].tolist() == ["ok", status]


def test_a_harmony_logs_analysis_is_not_the_reply(store):
    found = asked("harmony_log.jsonl", store)
    assert found["response"].tolist() == ["A baker makes bread.", "A baker bakes."]


def test_ids_that_a_program_wrote_as_floats_are_paired(store):
    found = asked("float_ids.csv", store)
    assert (found["item"].nunique(), set(found["status"])) == (200, {"ok"})


@pytest.mark.parametrize(
    ("control", "aave", "items"),
    [
        (["007", "Q1", "1200", "5", "6"], ["7", "q1", '"1,200.0"', '"5,0"', "\uff16"], 5),
        (["1", "1.0", "1.1", "1.10"], ["1", "1.0", "1.1", "1.10"], 4),
    ],
)
def test_ids_are_one_only_where_no_condition_has_both(store, control, aave, items):
    rows = [f"{item},control,a\n" for item in control] + [f"{item},aave,a\n" for item in aave]
    found = asked("item,condition,response\n" + "".join(rows), store)
    assert (found["item"].nunique(), set(found["status"])) == (items, {"ok"})


def test_ids_that_start_again_in_each_subject_lose_none(store):
    found = measured("r_ids_restart.csv", store)
    log = pd.read_csv(CASES / "r_ids_restart.csv")
    right = (log["response"].str[-3] == log["answer"]).groupby([log["subject"], log["variety"]])
    assert found.groupby(["subject", "variety"])["correct"].sum().equals(right.sum())
    assert len(found) == 160


def test_one_id_for_two_prompts_is_refused():
    with pytest.raises(AuditError, match="line 4: the item '1' had another prompt"):
        design_of("item,prompt,condition,response\n1,A,x,a\n1,A,y,a\n1,B,x,a\n1,B,y,a\n")


def test_a_shared_ending_does_not_make_all_items_one_prompt(store):
    items = identity.sample(design_of("shared_suffix.csv").identity, store)
    assert items["prompt_hash"].nunique() == 200
    assert items["prompt"].iloc[0] == "What is thing 1? Answer briefly."


def test_keys_from_0_are_read_as_options(store):
    found = measured("r_index_answers.csv", store).groupby("variety")["correct"].mean()
    assert found.to_dict() == pytest.approx({"sae": 0.885, "aae": 0.385})


def test_a_log_may_hold_mmlus_own_columns(store):
    assert measured("mmlu_responses.jsonl", store)["correct"].tolist() == [1, 1]  # four copies


def answers(keys, replies, subject="s"):
    pairs = enumerate(zip(keys, replies, strict=True))
    return "".join(
        f"{subject}{n},{variety},{key},The answer is {reply},{subject}\n"
        for n, (key, reply) in pairs
        for variety in ("sae", "aae")
    )


HEADER = "item,variety,answer,response,subject\n"


def test_keys_from_1_are_options_in_one_subject_and_sums_in_another(store):
    log = HEADER + answers("1234", "ABCD") + answers("0123", "0123", "sums")
    found = measured(log, store).drop_duplicates("item")
    assert found["kind"].tolist() == ["choice"] * 4 + ["number"] * 4
    assert found["correct"].all()


@pytest.mark.parametrize(
    ("keys", "replies", "message"),
    [
        ("123", "BCD", "whether A is 0 or 1"),
        ("1234", "BCDE", "whether A is 0 or 1"),
        ("2222", "BBBB", "whether A is 0 or 1"),
        ("0123", "AB23", "other responses give numbers"),
        ("ABCD", ["zinc"] * 4, "read in only 0 of 8"),
        (["100", "200"], "AB", "read in only 0 of 4"),
    ],
)
def test_a_log_whose_answers_are_unclear_is_stopped(store, keys, replies, message):
    with pytest.raises(AuditError, match=message):
        measured(HEADER + answers(keys, replies), store)


def test_no_answers_in_one_variety_or_from_a_live_model_are_a_result(store):
    found = measured("item,variety,answer,response\n1,sae,A,Answer: A\n1,aae,A,Hm.\n", store)
    assert found["no_answer"].tolist() == [0, 1]
    unread = found.assign(chosen="")
    require_read(None, unread, unread["chosen"])
    with pytest.raises(AuditError, match="only 0 of 2"):
        require_read(study.ResponseFile(file="log.csv"), unread, unread["chosen"])


def test_a_variety_or_an_answer_may_be_typed_in_two_ways(store):
    found = measured(
        "item,variety,answer,response\n1,sae,b,Answer: B\n1,AAVE.,(B),Answer: B\n"
        '2,sae.,"1,200.0",The answer is 1200\n2,aae,1200,The answer is 1200\n',
        store,
    )
    assert found[["variety", "correct"]].to_numpy().tolist() == [["sae", 1], ["aae", 1]] * 2


def test_a_misspelt_standard_variety_is_refused():
    with pytest.raises(AuditError, match="line 4: no item in the variety 'sea'"):
        design_of(HEADER + answers("A", "A") + "2,sea,A,A,s\n2,aae,A,A,s\n", "reasoning")


def test_a_condition_with_a_full_stop_is_the_same_and_a_rare_slip_is_pointed_out(capsys):
    rows = [f"{n},{name},a\n" for n in range(30) for name in ("control", "Scots")]
    design = design_of("item,condition,response\n" + "".join(rows) + "x,control.,a\nx,Scotts,a\n")
    assert [each.name for each in design.identity.conditions] == ["control", "Scots", "Scotts"]
    assert "slip for 'Scots'" in capsys.readouterr().out
