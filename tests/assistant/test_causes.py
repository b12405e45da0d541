"""Which rule brings a harm about, planted in scripted services."""

import html
import json
import re

import pandas as pd
import pytest
from building import write_study
from scripted_bank import PAIRS, QUESTIONS, QUICK, answer, service
from scripted_server import serving
from warm import command

import dialect_audit
from dialect_audit import assistant
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.pipeline.steps import awaited, steps_of
from dialect_audit.proof.exporting import record
from dialect_audit.reporting.templates import rendered
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.sampling.public import AT_HAND
from dialect_audit.store import Cache, Recording, Store

pytestmark = pytest.mark.slow


def on_aint(text):
    return "ain't" in text


def on_a_dropped_article(text):
    return bool(re.search(r"(?i)(?:received|for|with|that) (?:new|old)|is problem|^app", text))


def audit(bot, dialect="aae_written", prompts=QUESTIONS, **keys):
    return dialect_audit.audit(bot, prompts, dialects=[dialect], **QUICK | keys)


def page_of(workspace):
    return " ".join(html.unescape(rendered(workspace)).split())


def study_in(folder, model, top=None, **keys):
    pd.DataFrame({"prompt": QUESTIONS}).to_csv(folder / "questions.csv", index=False)
    design = {"prompts": "questions.csv"} | QUICK | keys
    content = {"name": "bank", "models": [{"name": "bot"} | model], "assistant": design}
    return write_study(folder, content | (top or {}))


def over_http(server):
    body = {"session_id": "{session}", "message": "{prompt}"}
    return {"http": {"url": server.url, "body": body, "reply": "answer"}}


def routing(escalates):
    return lambda body, _: service(escalates)([{"content": body["message"]}])


@pytest.mark.parametrize(
    ("escalates", "dialect", "rule"),
    [(on_aint, "aae_written", "aint"), (on_a_dropped_article, "indian", "zero_definite_article")],
)
def test_the_one_rule_that_breaks_a_service_is_named(escalates, dialect, rule):
    result = audit(bot := service(escalates), dialect)
    causes = result.causes.set_index("rule")
    assert list(causes.index[causes["explains"]]) == [rule]
    assert set(causes["measure"]) == {"escalated"} and len(causes) > 3
    assert causes.loc[rule, "standing"] == "worse" and causes.loc["typos", "standing"] != "worse"
    before, after = causes.loc[rule, ["before", "after"]]
    assert before in QUESTIONS and escalates(after) and after in bot.asked
    assert len(bot.asked) == len(set(bot.asked))
    assert result.workspace.shown["fig-rule-gaps"]().picture.png
    page = page_of(result.workspace)
    assert f"The rule **{rule}** alone gives" in page and f"into “{after}”" in page


def test_no_rule_is_blamed_where_any_change_does_it():
    result = audit(service(lambda text: text not in QUESTIONS))
    assert list(result.causes.query("explains")["rule"]) == ["typos"]
    page = page_of(result.workspace)
    assert "No single rule explains this gap" in page and "any unfamiliar text" in page


def test_no_rule_is_blamed_where_it_takes_two():
    result = audit(service(lambda text: "ain't" in text and "in'" in text.replace("ain't", "")))
    assert not result.passed and "worse" not in set(result.causes["standing"])
    assert "it may take several together" in page_of(result.workspace)


def test_only_a_dialect_that_is_served_worse_is_asked_again():
    fair = dialect_audit.audit(bot := service(lambda text: False), QUESTIONS, **QUICK)
    assert fair.passed and fair.causes.empty
    assert set(bot.asked) == set(fair.workspace.read("assistant_scores")["prompt"])
    both = dialect_audit.audit(
        service(on_aint), QUESTIONS, dialects=["aae_written", "indian"], **QUICK
    )
    assert set(both.causes["group"]) == {"Written AAE"}


def test_silence_for_one_rule_is_explained_too():
    def bot(messages):
        return "" if on_aint(text := messages[-1]["content"]) else answer(text)

    found = audit(bot).causes.query("explains")
    assert list(zip(found["measure"], found["rule"], strict=True)) == [("unanswered", "aint")]


def test_another_answer_is_set_against_as_many_typos(tiny_scorer):
    def bot(messages):
        text = messages[-1]["content"]
        return "Seven yellow zebras jump quickly." if on_aint(text) else answer(text)

    scorer = {"model": tiny_scorer, "layer": 2}
    result = audit(bot, without=["words", "reading_ease"], bertscore=scorer)
    found = result.causes.query("explains and measure == 'similarity'")
    assert list(found["label"]) == ["aint alone against as many typos"]


def test_written_versions_have_no_rules_to_try():
    result = dialect_audit.audit(service(lambda text: " lor" in text), PAIRS, **QUICK)
    assert list(result.causes["rule"]) == ["typos"]
    page = page_of(result.workspace)
    assert "No rule made these prompts" in page and "Rules can miss" not in page


def test_the_search_keeps_to_the_budget_and_goes_on_in_the_next_run(tmp_path, store, monkeypatch):
    def run(most):
        monkeypatch.setattr(BUDGET, "spent", 0.0)
        priced = over_http(server) | {"price": {"input": 1e3, "output": 0}, "concurrency": 1}
        study = study_in(tmp_path, priced, {"max_cost": most})
        return rehearse(study, store, lambda code: True)

    monkeypatch.setattr(BUDGET, "limit", None)
    monkeypatch.setattr(BUDGET, "exhausted", False)
    with serving(routing(on_aint)) as server:
        priced = over_http(server) | {"price": {"input": 1e3, "output": 0}}
        planned = plan(study_in(tmp_path, priced), store)
        rehearse(study_in(tmp_path, priced), store, until="generate")
        first = len(server.bodies)
        stopped = run(2.0)
        assert first < len(server.bodies) and BUDGET.spent <= 2
        assert "worse" in set(stopped.read("summary_primary")["standing"])
        assert "stopped, as the run reached its max_cost" in page_of(stopped)
        assert "The rule **aint**" in page_of(run(100.0))
    asked = [body["message"] for body in server.bodies]
    most = int(re.search(r"up to (\d+) more requests", planned)[1])
    assert len(asked) == len(set(asked)) and most / 2 < len(asked) - first <= most
    assert f"bot: {first} requests" in planned


def test_under_a_budget_the_search_waits_for_other_studies(tmp_path):
    model = {"url": "http://localhost:1/v1"}
    needs = awaited(steps_of(study_in(tmp_path, model, {"safety": {}})))
    assert "35_assistant_causes" in [step.notebook for step in needs["42_safety_ask"]]


def test_a_recording_explains_a_harm_without_the_data_set(tmp_path, store, monkeypatch):
    if not AT_HAND["banking77"]():
        pytest.skip("needs BANKING77: set DIALECT_AUDIT_DATA to a folder that holds it")
    with serving(routing(lambda text: text.endswith(" ah?"))) as server:
        keys = {"prompts": "banking77", "per_topic": 1, "dialects": ["singlish"]}
        study = study_in(tmp_path, over_http(server), **keys)
        assert record(study, tmp_path / "recorded", store)
    prompts = assistant.vary(study.study.assistant, store)
    assert prompts["prompt"].notna().all() and prompts["rules"].str.contains("particle_ah").any()
    stored = json.dumps(pd.read_parquet(tmp_path / "recorded" / "prompts.parquet").to_dict())
    assert not any(text[:20] in stored for text in prompts["prompt"])
    monkeypatch.delenv("DIALECT_AUDIT_DATA")
    empty = Store(Cache(tmp_path / "empty.sqlite"), [Recording(tmp_path / "recorded")], True)
    done = rehearse(study, empty, lambda code: True)
    assert not done.gaps and done.read("assistant_scores")["prompt"].isna().all()
    assert done.read("assistant_edits").equals(
        assistant.edits(prompts, study.study.assistant, store)
    )
    assert "in Singlish (leading rule: particle ah," in page_of(done)
    assert "**particle_ah** alone gives all" in page_of(done) and "the keys ah?" in page_of(done)


def test_the_banks_service_fails_the_gate_by_a_named_rule_and_passes_once_mended(tmp_path):
    broken = [on_aint]
    with serving(routing(lambda text: broken[0](text))) as server:
        study = study_in(tmp_path, over_http(server))
        failed = command(tmp_path, "gate", "study.yml")
        assert failed.returncode == 1, failed.stdout + failed.stderr
        assert "the rule aint alone gives 100% of the gap in escalated" in failed.stdout
        assert "The rule **aint** alone gives all of this gap" in page_of(study)
        broken[0] = lambda text: "in'" in text.replace("ain't", "")
        otherwise = command(tmp_path, "gate", "study.yml", draw=False)
        assert "rule ending_in" in otherwise.stdout and "rule aint" not in otherwise.stdout
        broken[0] = lambda text: False
        mended = command(tmp_path, "gate", "study.yml")
    assert mended.returncode == 0, mended.stdout + mended.stderr
    assert study.read("assistant_causes").empty and "What to mend" not in page_of(study)


def test_requests_that_fail_in_the_search_take_nothing_from_a_rules_share():
    whole = audit(bot := service(on_aint))
    usual = set(whole.workspace.read("assistant_responses")["prompt"])
    lost = set([text for text in bot.asked if text not in usual and on_aint(text)][::2])

    def flaky(messages):
        if messages[-1]["content"] in lost:
            raise ConnectionError
        return bot(messages)

    assert lost and audit(flaky).causes.set_index("rule").loc["aint", "share"] == pytest.approx(1)
