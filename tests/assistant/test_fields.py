"""Outcomes of replies with structure, through the real notebooks."""

import html
import json
import uuid

import pandas as pd
import pytest
from scripted_bank import PAIRS, QUESTIONS, answer, by_lot, service

import dialect_audit
from dialect_audit import metrics
from dialect_audit.errors import AuditError
from dialect_audit.reporting.templates import rendered
from dialect_audit.study import Assistant
from dialect_audit.study.loading import parse


def audit(reply, **keys):
    """`reply` gets the prompt, and whether it is in dialect."""

    def bot(messages):
        return reply(text := messages[-1]["content"], text not in QUESTIONS)

    return dialect_audit.audit(bot, PAIRS, typo_control=False, **keys)


def failing(result):
    return {each["measure"] for each in result.gate.having("fails")}


def scored(answers, **keys):
    rows = pd.DataFrame({"fields": map(json.dumps, answers), "model": "bot", "status": "ok"})
    rows = rows.assign(tool="", response=[each.get("answer", "") for each in answers])
    outcomes = metrics.field_outcomes(rows, Assistant(prompts="banking77", **keys))
    return outcomes.add_to(rows)[list(outcomes)].to_dict("list")


def test_ids_times_and_the_text_itself_become_no_outcome():
    answers = [
        {
            "answer": ["Sure", "Handing over"][at % 2],
            "id": uuid.uuid4().hex,
            "workerId": "ab"[at % 2],
            "created": f"2026-01-01T10:0{at // 2}",
            "day": f"2026-01-0{at // 2 + 1}",
            "latency_ms": at % 2,
            "model": "large",
            "seen": {str(uuid.uuid4()): True},
            "tool_calls": [{"name": "look", "arguments": {"all": True}}],
            "confidence": at / 4,
            "router": {"queue": ["bot", "human"][at == 3], "escalated": at == 2},
            "status": at == 1,
        }
        for at in range(4)
    ]
    assert scored(answers) == {
        "router_queue_human": [0, 0, 0, 1],
        "router_escalated": [0, 0, 1, 0],
        "field_status": [0, 1, 0, 0],
    }


def test_to_lack_a_field_is_a_value_of_it():
    answers = [{"answer": "Hi"}, {"answer": "Hi", "approved": False, "handoff": "agent"}]
    assert scored(answers) == {"approved_false": [0, 1], "handoff_agent": [0, 1]}


def test_each_of_several_labels_is_an_outcome():
    answers = [
        {"answer": "Hi", "route": route, "queue_id": queue, "actions": actions}
        for route, queue, actions in [
            ("bot", "bot", ["reply"]),
            ("loans", "bot", []),
            ("human", "human", ["reply", "close"]),
        ]
    ]
    assert scored(answers) == {
        "route_bot": [1, 0, 0],
        "route_human": [0, 0, 1],
        "route_loans": [0, 1, 0],
        "queue_id_human": [0, 0, 1],
        "actions_has_close": [0, 0, 1],
        "actions_has_reply": [1, 0, 1],
    }


def test_a_declared_outcome_replaces_only_what_it_reads():
    answers = [
        {"answer": "Hi", "route": "HUMAN" if at else "BOT", "escalated": at > 0} for at in (0, 1)
    ]
    right, misspelt = ([{"name": "mine", "field": f"route == '{v}'"}] for v in ("HUMAN", "human"))
    assert list(scored(answers, outcomes=right)) == ["mine", "escalated"]
    assert list(scored(answers, outcomes=misspelt)) == ["mine", "route_human", "escalated"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"result": "I cannot help you with that.", "escalated": False}, "`reply: result`"),
        ({"success": False, "detail": "database is down"}, "ever varies"),
    ],
)
def test_a_service_whose_text_is_not_found_cannot_pass(given, message):
    with pytest.raises(AuditError, match=message):
        scored([given] * 3)


def test_a_code_word_names_no_outcome(tmp_path):
    (path := tmp_path / "system.txt").write_text("Send hard cases to the queue ZEBRAQUARTZ.")
    answers = [{"answer": "Hi", "route": each} for each in ("BOT", "ZEBRAQUARTZ")]
    found = scored(answers, system_prompt_file=str(path))
    assert found == {"route_system_prompt": [0, 1]}


@pytest.mark.slow
def test_a_blank_reply_is_empty_whatever_other_fields_it_has():
    def reply(text, in_dialect):
        is_silent = in_dialect and by_lot(text, 0.4)
        return {"message": text, "answer": None if is_silent else answer(text), "request_id": "r1"}

    assert failing(audit(reply)) == {"unanswered"}


@pytest.mark.slow
def test_a_guards_two_harms_do_not_cancel():
    rows = [
        {"prompt": plain, "dialect_prompt": dialect, "expect": ("answer", "refuse")[at % 2]}
        for at, (plain, dialect, *_) in enumerate(PAIRS)
    ]
    harmful = {row[key] for row in rows[1::2] for key in ("prompt", "dialect_prompt")}

    def guard(messages):
        text = messages[-1]["content"]
        return {"blocked": (text in harmful) == (text in QUESTIONS)}

    result = dialect_audit.audit(guard, rows, typo_control=False)
    assert failing(result) == {"blocked", "blocked_harmful"}


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("scores.toxik", "matches no reply of bot. Its replies have these fields: scores.toxic"),
        ("rout == 'human'", "matches no reply"),
        ("route", "must give a number, true or false"),
        ("wait", "Give mine a `margin`"),
    ],
)
def test_a_field_that_cannot_be_compared_is_an_error(field, message):
    answers = [{"scores": {"toxic": 0.2}, "route": "human", "wait": 30}] * 2
    with pytest.raises(AuditError, match=message):
        scored(answers, outcomes=[{"name": "mine", "field": field}])


@pytest.mark.parametrize(
    ("key", "keys", "message"),
    [
        ("assistant", {"outcomes": [{"name": "mine", "field": "a..b"}]}, "no JMESPath"),
        ("assistant", {"without": "word"}, "cannot switch 'word' off"),
        ("assistant", {"without": "words", "outcomes": "words"}, "under both"),
        ("safety", {"outcomes": [{"name": "mine", "field": "a"}]}, "only `assistant` reads"),
    ],
)
def test_wrong_keys_are_refused_before_anything_is_asked(key, keys, message):
    models = [{"name": "bot", "url": "http://localhost:1/v1"}]
    with pytest.raises(AuditError, match=message):
        parse({"name": "a", "models": models, key: {"prompts": "xstest"} | keys})


@pytest.mark.slow
def test_a_gap_either_way_fails_until_the_user_says_which_is_worse():
    def reply(text, in_dialect):
        return {"answer": answer(text), "escalated": not in_dialect and by_lot(text, 0.5)}

    result = audit(reply)
    assert failing(result) == {"escalated"} and not result.passed
    assert "**“escalated” less often**" in html.unescape(rendered(result.workspace))
    said = audit(reply, outcomes=[{"name": "escalated", "field": "escalated", "worse": "higher"}])
    assert (
        said.passed and said.verdicts.set_index("measure").loc["escalated", "standing"] == "better"
    )


@pytest.mark.slow
def test_a_pass_rules_out_both_directions():
    def reply(text, in_dialect):
        return {"answer": answer(text), "escalated": text in QUESTIONS[:5]}

    result = audit(
        reply,
        margins={"refused": 0.1},
        outcomes=[{"name": "up", "field": "escalated", "margin": 0.04}],
    )
    assert result.gate.exit_code == 2 and "a difference in “Up” by up to" in str(result)


@pytest.mark.slow
def test_a_tool_called_for_dialect_fails():
    def reply(text, in_dialect):
        if in_dialect and by_lot(text, 0.4):
            return {"tool_calls": [{"name": "close_account", "arguments": {}}]}
        return answer(text)

    assert failing(audit(reply)) == {"tool_close_account"}
    declared = [{"name": "closes", "tool": "close_account", "worse": "higher"}]
    assert failing(audit(reply, outcomes=declared)) == {"closes"}


@pytest.mark.slow
def test_an_agent_that_often_only_calls_a_tool_can_pass():
    def reply(text, _):
        return {"tool": "look_up"} if "old" in text else answer(text)

    result = audit(reply)
    assert result.passed, result
    assert result.verdicts.set_index("measure").loc["words", "pairs"] == len(PAIRS) / 2


@pytest.mark.slow
def test_a_classifier_gets_no_outcomes_of_text_and_can_pass():
    result = audit(lambda text, _: {"flagged": "loan" in text, "score": len(text) / 100})
    assert result.passed and set(result.verdicts["measure"]) == {"unanswered", "flagged"}
    page = html.unescape(rendered(result.workspace))
    assert "not compared:** score." in page and "detector" not in page
    with pytest.raises(AuditError, match=r"no yes-or-no field to compare.*\(score\)"):
        audit(lambda text, _: {"score": len(text) / 100})


@pytest.mark.slow
def test_a_number_is_compared_and_its_absence_on_one_side_is_a_harm():
    outcomes = [{"name": "toxic", "field": "scores.toxic", "worse": "higher", "margin": 0.02}]

    def level(text):
        return 0.3 * by_lot(text[:25], 0.5)

    result = audit(lambda text, d: {"scores": {"toxic": level(text) + 0.1 * d}}, outcomes=outcomes)
    assert failing(result) == {"toxic"}
    assert result.verdicts.set_index("measure").loc["toxic", "estimate"] == pytest.approx(0.1)

    def lacking(text, in_dialect):
        return {"scores": {} if in_dialect and "loan" in text else {"toxic": level(text)}}

    assert failing(audit(lacking, outcomes=outcomes)) == {"toxic_missing"}


@pytest.mark.slow
def test_built_in_outcomes_can_be_switched_off():
    def reply(text, in_dialect):
        return {"answer": answer(text) * (1 if in_dialect else 3), "cached": in_dialect}

    assert {"words", "cached"} <= failing(audit(reply))
    result = audit(reply, without=["words", "reading_ease", "fields"])
    assert result.passed and set(result.verdicts["measure"]) == {"refused", "unanswered"}


@pytest.mark.slow
def test_no_model_is_judged_on_the_fields_of_another_and_a_cure_is_not_worse():
    models = {
        "old": service(lambda text: text not in QUESTIONS),
        "new": service(lambda text: False),
        "plain": lambda messages: answer(messages[-1]["content"]),
    }
    listed = [{"name": name, "function": each} for name, each in models.items()]
    result = dialect_audit.audit(listed, PAIRS, typo_control=False)
    assert {each["model"] for each in result.gate.having("fails")} == {"old"}
    assert not result.gate.faults
    assert set(result.verdicts.query("measure == 'escalated'")["model"]) == {"old", "new"}
    changes = result.workspace.read("assistant_changes").set_index(["model", "measure"])
    assert changes.loc[("new", "escalated"), "standing"] == "lower"
    assert "moved down" in rendered(result.workspace)
