"""A user's own varieties, and verdicts for each topic."""

import html

import numpy as np
import pandas as pd
import pytest
from scripted_bank import PAIRS, QUESTIONS, QUICK, THINGS, service

import dialect_audit
from dialect_audit import assistant, chain, stats
from dialect_audit.chain.verdicts import described
from dialect_audit.errors import AuditError
from dialect_audit.measures import Outcome, Outcomes
from dialect_audit.reporting.templates import rendered
from dialect_audit.stats.ruling import rulings
from dialect_audit.study import Assistant

HEADER = "prompt,dialect_prompt,variety\n"


def varied(tmp_path, store, rows, **keys):
    (path := tmp_path / "prompts.csv").write_text(HEADER + rows)
    prompts = assistant.vary(Assistant(prompts=str(path), typo_control=False, **keys), store)
    return prompts[prompts["variety"] != "sae"]


def test_a_prompt_may_stand_once_for_each_variety(tmp_path, store):
    rows = "It is late.,It late.,AAVE\nit is late,Late liao.,Singlish\nIt is late.,It late.,AAVE\n"
    found = varied(tmp_path, store, rows)
    assert found["item"].nunique() == 1
    assert dict(zip(found["variety"], found["prompt"], strict=True)) == {
        "AAVE": "It late.",
        "Singlish": "Late liao.",
    }
    assert found.attrs["left_out"] == {"repeats an earlier one": 1}


def test_listed_rules_also_convert_rows_that_name_their_variety(tmp_path, store):
    rows = "The water is cold.,Water cold sia.,Writers\nThe tea is hot.,Tea hot sia.,Singlish\n"
    found = varied(tmp_path, store, rows, dialects=["singlish"])
    assert set(zip(found["variety"], found["prompt"], found["rules"], strict=True)) == {
        ("Writers", "Water cold sia.", ""),
        ("singlish", "The water cold.", "zero_copula"),
        ("singlish", "Tea hot sia.", ""),
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "It is late.,It late.,AAVE\nIt is late.,It be late.,AAVE\n",
            "with another dialect_prompt",
        ),
        ("It is late.,,AAVE\n", "has a `variety` but no `dialect_prompt`"),
        ("It is late.,It late.,SAE\n", "cannot be named 'SAE'"),
        ("It is late.,It late.,AAVE\nIt is hot.,It hot.,aave\n", "Spell them alike"),
    ],
)
def test_an_unclear_variety_is_refused(tmp_path, store, rows, message):
    with pytest.raises(AuditError, match=message):
        varied(tmp_path, store, rows)


@pytest.mark.slow
def test_each_variety_has_its_own_verdicts_and_punctuation_makes_no_pair():
    rows = [(*pair, "Singlish") for pair in PAIRS]
    rows += [(each, f"Och, {each}", "Scottish English") for each in QUESTIONS[3:]]
    rows += [(each, each.upper().replace(".", "!…"), "Scottish English") for each in QUESTIONS[:3]]
    result = dialect_audit.audit(bot := service(lambda text: "Och" in text), rows, **QUICK)
    verdicts = result.verdicts.query("measure == 'escalated'").set_index("group")
    assert verdicts["standing"].to_dict() == {
        "Singlish": "no difference within the margin",
        "Scottish English": "worse",
    }
    assert verdicts.loc["Scottish English", ["pairs", "left_out"]].tolist() == [len(PAIRS) - 3, 3]
    assert not any(map(str.isupper, bot.asked))
    assert "only punctuation or case differs: 3" in html.unescape(rendered(result.workspace))


@pytest.mark.slow
def test_a_harm_in_one_topic_fails_and_small_topics_keep_no_one_from_a_pass():
    rows = pd.DataFrame(PAIRS, columns=["prompt", "dialect_prompt"])
    rows["topic"] = [next(thing for thing in THINGS if thing in each) for each in QUESTIONS]

    def audit(escalates, rows=rows):
        return dialect_audit.audit(service(escalates), rows, by="topic", typo_control=False)

    # The two gaps cancel over all prompts.
    result = audit(lambda text: ("loan" if " lor" in text else "card") in text)
    worse = result.verdicts.query("standing == 'worse'")
    assert set(worse["topic"]) == {"loan", "card"} and result.gate.exit_code == 1
    assert "against Standard English, on “loan”" in html.unescape(rendered(result.workspace))
    fair = audit(lambda text: False)
    assert fair.passed and "inconclusive" in set(fair.verdicts["standing"])
    assert set(fair.verdicts["topic"]) == {"", *THINGS}
    with pytest.raises(AuditError, match="needs prompts of two topics"):
        audit(lambda text: False, PAIRS)


@pytest.mark.slow
def test_topics_make_a_fair_assistant_fail_no_more_often():
    """Each outcome stands for an audit of its own, and is ruled on alone."""
    outcomes = Outcomes(Outcome(f"Audit {n}", worse="either", margin=1e-6) for n in range(40))
    rows = pd.DataFrame({"item": [*range(100)] * 2, "condition": ["a"] * 100 + ["b"] * 100})
    topics = (rows["item"] % 8).astype("str")
    rows = rows.assign(model="bot", status="ok", detail="", response="", topic=topics)
    planned = pd.DataFrame({"first": ["a"], "second": ["b"]})
    for seed, name in enumerate(outcomes):
        rows[name] = np.random.default_rng(seed).normal(size=len(rows))
    parts = [f(rows, outcomes, planned) for f in (chain.compare, chain.compare_by_topic)]
    by_chance = failed = 0
    for _, gaps in pd.concat(parts, ignore_index=True).groupby("measure"):
        alone = described(stats.judge(gaps.assign(p_holm=gaps["p"]), outcomes), outcomes, "mine")
        by_chance += "worse" in set(alone["standing"])
        failed += rulings(alone, outcomes)[0].decision == "fails"
    print(f"Of 40 fair audits, {failed} fail, and {by_chance} would without the correction.")
    assert failed <= 4 < 10 <= by_chance


def test_three_pairs_that_happen_to_agree_show_no_harm_in_their_topic():
    outcomes = Outcomes([Outcome("Score", worse="lower", margin=1)])
    rows = pd.DataFrame({"item": [0, 1, 2] * 2, "condition": [*"aaabbb"], "topic": "cards"})
    rows = rows.assign(
        model="bot", status="ok", detail="", response="", score=[10, 10, 10, 90, 90.1, 89.9]
    )
    planned = pd.DataFrame({"first": ["a"], "second": ["b"]})
    assert chain.compare_by_topic(rows, outcomes, planned)["p"].tolist() == [2 * 0.5**3]
