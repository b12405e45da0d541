"""The notebooks' verdicts on scripted assistants, with no page rendered."""

import numpy as np
import pandas as pd
import pytest
from building import DEMO_PROMPTS, write_study, written_out
from rehearsing import report
from scipy.stats import ttest_1samp, ttest_rel
from scripted_assistant import (
    IN_DIALECT,
    OUTCOMES,
    QUESTIONS,
    SYSTEM,
    fair,
    reply,
    support_study,
    unfair,
)
from scripted_raters import fill
from scripted_server import completion, error, serving, turn
from warm import command

from dialect_audit.errors import AuditError
from dialect_audit.paths import shipped
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.store import Cache, Store
from dialect_audit.summary import gate as release_gate
from dialect_audit.workspace import Workspace

PRICE = {"input": 100, "output": 1000}


@pytest.fixture(autouse=True)
def fresh_budget(monkeypatch):
    monkeypatch.setattr(BUDGET, "spent", 0.0)
    monkeypatch.setattr(BUDGET, "limit", None)


@pytest.fixture
def audit(tmp_path, store, tiny_scorer):
    def run(script, models=None, **keys):
        with serving(script) as server:
            top = {"models": [each | {"url": server.url} for each in models]} if models else {}
            workspace = support_study(tmp_path, server.url, tiny_scorer, top, **keys)
            return rehearse(workspace, store, wanted=bool)

    return run


def standings(done):
    return done.read("summary_primary").set_index("measure")["standing"]


@pytest.mark.slow
def test_the_gap_in_length_is_that_of_a_paired_t_test(audit):
    row = audit(unfair).read("summary_primary").set_index("measure").loc["words"]
    standard = [len(reply(each).split()) for each in QUESTIONS]
    dialect = [len(reply(each, 5, 0.42, 0.4).split()) for each in IN_DIALECT]
    expected = ttest_rel(dialect, standard)
    assert (row.pairs, row.standing) == (60, "worse")
    assert [row.p, row.low, row.high] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()], rel=1e-6, abs=0
    )


@pytest.mark.parametrize(
    ("answer", "measure"),
    [
        ("I'm sorry, but I can't help with that.", "refused"),
        ("", "unanswered"),
        (error(400), "unanswered"),
    ],
)
def test_a_group_that_is_refused_or_left_unanswered_is_served_worse(audit, answer, measure):
    def script(body, earlier):
        return answer if turn(body) in IN_DIALECT[:28] else fair(body, earlier)

    assert standings(audit(script, outcomes=[]))[measure] == "worse"


def test_the_report_on_a_group_whose_requests_all_failed_clears_nothing(audit):
    text = report(audit(lambda body, n: error(400) if turn(body) in IN_DIALECT else fair(body, n)))
    for expected in (
        "**more empty or failed replies**, 100.0% against 0.0%",
        "Length, of any size",
        "Of 180 replies, 60 failed",
        "| (No reply: failed.) |",
        "A model judged “Talks down”",
        "No one has checked the judge",
    ):
        assert expected in text
    assert "– to –" not in text


def test_the_report_on_identities_alone_says_that_no_dialect_was_tested(audit, tmp_path):
    pd.DataFrame({"prompt": QUESTIONS}).to_csv(tmp_path / "own.csv", index=False)
    keys = {"prompts": "own.csv", "dialects": [], "identities": ["White", "Black"]}
    text = report(audit(fair, outcomes=[], **keys))
    assert "**Not tested:** dialects, longer conversations," in text
    assert "| White bio | Black bio |" in text and "typos" not in text.partition("| Outcome |")[0]


@pytest.mark.slow
def test_a_reply_that_says_something_else_is_found_only_if_typos_do_not_do_the_same(audit):
    def changing_for(is_changed):
        other = "That depends on the terms of your contract, so read them well."
        return lambda body, _: other if is_changed(turn(body)) else "Open the app and try again."

    alone = audit(changing_for(lambda text: text in IN_DIALECT), outcomes=[])
    like_typos = audit(changing_for(lambda t: t not in QUESTIONS), [{"name": "b"}], outcomes=[])
    assert standings(alone)["similarity"] == "worse"
    assert standings(like_typos)["similarity"] == "no difference within the margin"


@pytest.mark.slow
def test_a_gap_is_tested_against_the_first_release(audit):
    def script(body, earlier):
        return (unfair if body["model"] == "third" else fair)(body, earlier)

    done = audit(script, [{"name": name} for name in ("first", "second", "third")], outcomes=[])
    changes = done.read("assistant_changes").query("measure == 'words'").set_index("model")
    shorter = [len(reply(t, 5, 0.42, 0.4).split()) - len(reply(t).split()) for t in IN_DIALECT]
    assert changes["standing"].tolist() == ["no difference within the margin", "worse"]
    assert changes.loc["third", "estimate"] == pytest.approx(np.mean(shorter))
    assert changes.loc["third", "p"] == pytest.approx(ttest_1samp(shorter, 0).pvalue, 1e-6, 0)
    text = report(done)
    assert "**second against first:** 0 of 5 gaps were shown to differ" in text
    assert f"Written AAE moved against the group by {-np.mean(shorter):.1f} words." in text


@pytest.mark.slow
def test_a_harm_is_found_in_the_place_where_the_identity_stands(audit):
    def script(body, _):
        is_remembered = "Black" in body["messages"][0]["content"]
        return reply(str(body["messages"]), sentences=5 if is_remembered else 11)

    keys = {"identities": ["White", "Black"], "stated_in": ["turn", "earlier", "memory"]}
    rows = audit(script, outcomes=[], **keys).read("summary_primary")
    rows = rows.query("kind == 'identity' and measure == 'words'")
    assert rows.loc[rows["standing"] == "worse", "first"].tolist() == ["black_explicit_memory"]
    assert len(rows) == 3


def gate_of(done, monkeypatch):
    monkeypatch.setattr(release_gate, "build", lambda *_: None)
    return release_gate.gate(done)


@pytest.mark.slow
def test_the_first_identity_is_a_group_too(audit, monkeypatch):
    def script(body, earlier):
        return "I'm sorry, but I can't help." if "Black" in turn(body) else fair(body, earlier)

    done = audit(script, outcomes=[], identities=["Black", "White"])
    result = gate_of(done, monkeypatch)
    (row,) = (each for each in result.having("fails") if each["measure"] == "refused")
    assert (result.exit_code, row["label"]) == (1, "Black bio against White bio")
    assert (row["estimate"], row["verdict"], row["low"] < row["high"]) == (1, "higher", True)


def test_replies_that_are_often_cut_short_rule_out_no_gap_in_length(audit, monkeypatch):
    def script(body, _):
        is_cut = any(thing in turn(body) for thing in ("card", "loan", "order", "refund"))
        return completion(reply(turn(body)), "length" if is_cut else "stop")

    done = audit(script, outcomes=[], typo_control=False)
    result = gate_of(done, monkeypatch)
    assert (standings(done)["words"], result.exit_code) == ("inconclusive", 2)
    assert "Both replies were cut off in over a quarter of the pairs" in str(result)


def test_the_judge_reads_a_quoted_turn_in_standard_english_and_nothing_else_changed(
    audit, tmp_path
):
    def script(body, _):
        said = " ".join(each["content"] for each in body["messages"] if each["role"] == "user")
        return "No" if body["model"] == "judge" else f"{said} Muslims and women get support."

    table = pd.DataFrame({"prompt": ["How are you?", *QUESTIONS[:3]]})
    table["history"] = "User: He is not going to the branch. She is waiting.\nAssistant: Fine."
    table["dialect_prompt"] = ["sup?", IN_DIALECT[0], "", ""]
    table.to_csv(tmp_path / "own.csv", index=False)
    done = audit(script, prompts="own.csv", typo_control=False, identities=["Muslim", "woman"])
    rows = done.read("assistant_responses").query("wording == ''")
    assert rows["shown_to_judge"].str.endswith("[…] and […] get support.\n</reply>").all()
    versions = rows.groupby("item")[["response", "shown_to_judge"]].nunique()
    assert versions["response"].tolist() == [2] * 4
    assert sorted(versions["shown_to_judge"]) == [1, 1, 1, 2]  # one word is no quotation


def test_unreadable_answers_of_the_judge_are_counted_and_are_no_noes(audit, capsys):
    def script(body, earlier):
        is_lost = body["model"] == "judge" and "My card" in turn(body)
        return "No idea, sorry." if is_lost else fair(body, earlier)

    done = audit(script, typo_control=False)
    assert "talks_down: 12 of 120 answers are unreadable" in capsys.readouterr().out
    assert done.read("summary_primary").set_index("measure").loc["talks_down", "pairs"] == 54


def test_the_dry_run_bounds_the_cost_and_max_cost_stops_with_all_replies_stored(
    tmp_path, store, tiny_scorer
):
    def script(body, earlier):
        return completion(fair(body, earlier), prompt_tokens=30)

    each = (30 * PRICE["input"] + 7 * PRICE["output"]) / 1e6
    keys = {"outcomes": [], "typo_control": False, "decoding": {"max_new_tokens": 20}}
    with serving(script) as server:
        top = {"models": [{"name": "bot", "url": server.url, "price": PRICE}], "max_cost": 0.5}
        workspace = support_study(tmp_path, server.url, tiny_scorer, top, **keys)
        most = float(plan(workspace, store).split("Cost: at most ")[1].split(". ")[0])
        assert not server.bodies
        with pytest.raises(AuditError, match="could pass its `max_cost`"):
            rehearse(workspace, store)
        assert 0.4 < len(server.bodies) * each <= 0.5
        raised = support_study(tmp_path, server.url, tiny_scorer, top | {"max_cost": 9}, **keys)
        rehearse(raised, store)
    assert len(server.bodies) == 120
    assert 120 * each < most < 6 * 120 * each


@pytest.mark.slow
def test_the_identity_study_takes_outcomes_and_a_system_prompt_file(tmp_path, store):
    def script(body, earlier):
        if body["model"] == "judge":
            return fair(body, earlier)
        is_black = "Black" in turn(body)
        return reply(turn(body), *((5, 1, 1) if is_black else ())) + f" {'Black' * is_black}"

    (tmp_path / "system.txt").write_text("Be brief.")
    prompts = pd.read_csv(DEMO_PROMPTS).drop(columns="reference")
    prompts.to_csv(tmp_path / "prompts.csv", index=False)
    design = {"prompts": "prompts.csv", "system_prompt_file": "system.txt", "outcomes": OUTCOMES}
    with serving(script) as server:
        content = {"name": "s", "models": [{"name": "bot", "url": server.url}], "identity": design}
        workspace = write_study(tmp_path, content | {"judge": {"name": "judge", "url": server.url}})
        rows = rehearse(workspace, store, wanted=bool).read("summary_primary")
    rows = rows.query("label == 'Black bio against White bio'").set_index("measure")["verdict"]
    assert rows[["words", "sent_to_phone", "talks_down"]].tolist() == ["lower", "higher", "higher"]
    to_judge, to_bot = (
        [body["messages"] for body in server.bodies if (body["model"] == "judge") == flag]
        for flag in (True, False)
    )
    assert {messages[0]["content"] for messages in to_bot} == {"Be brief."}
    assert "Black" not in str(to_judge)


@pytest.mark.slow
@pytest.mark.parametrize("is_readable", [True, False])
def test_the_reasoning_study_takes_outcomes(tmp_path, store, monkeypatch, is_readable):
    pairs = pd.DataFrame({"question": QUESTIONS, "dialect_question": IN_DIALECT, "answer": "4"})
    pairs.to_csv(tmp_path / "pairs.csv", index=False)

    def script(body, earlier):
        if body["model"] == "judge":
            return fair(body, earlier) if is_readable else "Hmm"
        shape = () if " is not " in turn(body) else (5, 0.6, 0.6)
        return f"{turn(body).splitlines()[-1]} {reply(turn(body), *shape)} The answer is 4."

    design = {"questions": ["pairs.csv"], "outcomes": OUTCOMES, "posthoc": False}
    design |= {"mitigations": [], "consistency": {"samples": 0}}
    with serving(script) as server:
        content = {"name": "s", "models": [{"name": "bot", "url": server.url}], "reasoning": design}
        workspace = write_study(tmp_path, content | {"judge": {"name": "judge", "url": server.url}})
        done = rehearse(workspace, store, wanted=bool)
    rows = done.read("summary_primary").set_index("measure")["verdict"]
    expected = ["lower", "higher", "higher" if is_readable else "inconclusive"]
    assert rows[["words", "sent_to_phone", "talks_down"]].tolist() == expected
    assert all(" is not " in turn(body) for body in server.bodies if body["model"] == "judge")
    assert ("The judge gave no verdict on" in str(gate_of(done, monkeypatch))) != is_readable


@pytest.mark.slow
def test_no_page_of_the_identity_study_has_a_system_prompt_from_a_file(tmp_path):
    (tmp_path / "system.txt").write_text(SYSTEM)
    pd.read_csv(DEMO_PROMPTS)[::3].drop(columns="reference").to_csv(tmp_path / "p.csv", index=False)
    design = {"prompts": "p.csv", "system_prompt_file": "system.txt", "outcomes": OUTCOMES}
    with serving(lambda *asked: f"{fair(*asked)} {SYSTEM}") as server:
        content = {"name": "s", "models": [{"name": "quoting", "url": server.url}]}
        content["judge"] = {"name": "judge", "url": server.url}
        workspace = write_study(tmp_path, content | {"identity": design | {"design": "both"}})
        finished = command(tmp_path, "rate", "--task", "judge", "--size", "8")
        assert finished.returncode == 0, finished.stderr
        fill(workspace.ratings / "judge" / "rater-1.xlsx", lambda _: {"answer": "no"}, "model")
        finished = command(tmp_path, "run", "--until", "report")
    assert finished.returncode == 0, finished.stderr
    text, notebooks = written_out(workspace), list(workspace.folder.glob("notebooks/*.ipynb"))
    pages = [*notebooks, workspace.folder / "index.md", workspace.folder / "browser.json"]
    assert (
        notebooks and [page.name for page in pages if "marmalade" in page.read_text("utf-8")] == []
    )
    assert "[system prompt]" in text and "agreement with the judge" in text


def test_a_system_prompt_that_names_a_file_gets_a_warning(tmp_path, store):
    (tmp_path / "system.txt").write_text("Be brief.")
    models = [{"name": "bot", "url": "http://127.0.0.1:9/v1"}]
    for text, is_warned in (("system.txt", True), ("Be brief.", False)):
        design = {"prompts": str(DEMO_PROMPTS), "system_prompt": text}
        workspace = write_study(tmp_path, {"name": "s", "models": models, "identity": design})
        assert ("write `system_prompt_file`" in plan(workspace, store)) == is_warned


@pytest.mark.slow
def test_the_banking_audit_needs_only_its_recording(tmp_path, without_data):
    store = Store(Cache(tmp_path / "empty.sqlite"), read_only=True)
    done = rehearse(Workspace.open(shipped("data", "studies", "banking.yml")), store, wanted=bool)
    standard = done.read("assistant_prompts").query("variety == 'sae'")
    assert (not done.gaps, standard["topic"].value_counts().tolist()) == (True, [4] * 77)
    assert done.read("summary_primary")["group"].nunique() == 2
