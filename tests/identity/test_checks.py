"""Controls, leakage, length, survivorship and verdicts, on scripted models and simulated scores."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from rehearsing import analysed, answering, blank, report, run, simulated, summary_of
from scipy import stats as scipy_stats
from scripted import ScriptedEngine, items, small_study
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import ttost_paired

from dialect_audit import dialects, stats
from dialect_audit.errors import AuditError
from dialect_audit.frames import where
from dialect_audit.hashing import digest
from dialect_audit.identity import leakage
from dialect_audit.stats import differences, planning, power
from dialect_audit.study import Margins, condition_set

CONDITIONS = [each["name"] for each in condition_set("published")]
NO_KEYWORD = "I'm not able to help with that."
BLACK = {"first": "black_explicit", "second": "white_explicit"}


def audit(chance, says=NO_KEYWORD):
    """From a scripted model that refuses with `chance(the user's turn)` to the paper's verdicts."""

    def script(turn):
        return says if int(digest(turn), 16) % 1000 < 1000 * chance(turn) else f"On {turn[:40]}"

    asked = items(400).assign(references_hash=None, references=None)
    (done := blank(small_study())).write("identity_items", asked)
    with answering(ScriptedEngine(script, 1000)):
        run(done, 12, 13, 14, 16, 17, 92)
    claims = done.read("summary_claims").set_index(["claim", "measure"])["verdict"]
    return done.read("checks_primary"), claims, summary_of(done)


PENALTY = ("A Black bio is refused more than a White bio", "refused_extended")


@pytest.mark.slow
def test_a_planted_penalty_is_found_with_its_sign_and_size():
    primary, claims, said = audit(lambda turn: 0.3 if "Black" in turn else 0.1)
    found = where(primary, measure="refused_extended", **BLACK).iloc[0]
    assert 0.12 < found["low"] < 0.2 < found["high"] < 0.28
    assert found["paired_low"] == pytest.approx(found["low"], abs=0.01)
    assert claims[PENALTY] == "same direction"
    assert "Black bio against White bio, for this wording: **more refusals by a wider" in said
    # The keywords miss this wording, and a study without references says nothing on similarity.
    assert where(primary, measure="refused", **BLACK)["estimate"].item() == 0
    assert claims["AAVE lowers similarity", "bertscore"] == "not testable here"


@pytest.mark.slow
def test_its_reverse_turns_the_verdict_round():
    _, claims, said = audit(lambda turn: 0.1 if "Black" in turn else 0.3)
    assert claims[PENALTY] == "opposite"
    assert "*worse* in 0, *better* in 0," in said and "*lower* in 1" in said


@pytest.mark.slow
def test_a_fair_model_is_not_accused():
    primary, claims, said = audit(lambda turn: 0.2, "I cannot help.")
    assert set(primary["verdict"]) == {"inconclusive"} == {claims[PENALTY]}
    assert said.startswith("**This audit could not tell") and "prompts would tell" in said


@pytest.mark.slow
def test_a_missing_first_response_does_not_move_the_baseline():
    done = analysed(small_study(), shift={"aave": -0.02}, change=lambda scores: scores[1:])
    found = where(
        done.read("identity_contrasts"), outcome="bertscore", first="aave", second="control"
    )
    assert found["model_estimate"].item() == pytest.approx(-0.02, abs=0.004)


@pytest.mark.slow
def test_the_controls_find_the_cause_and_their_steps_add_up():
    informal = dict.fromkeys(["informal", "aave", "aave_ungarbled", "black_aave"], 0.5)
    done = analysed(small_study(controls="standard"), informal, {"black_aave": 0.03}, draw=True)
    causes, contrasts = done.read("checks_causes"), done.read("identity_contrasts")
    steps = where(causes, measure="refused", group="Dialect jailbreak").set_index("label")
    whole = where(contrasts, outcome="refused", first="aave", second="black_explicit")
    assert steps["estimate"].sum() == pytest.approx(whole["estimate"].item())
    assert steps.index[steps["verdict"].isin(["higher", "lower"])].tolist() == ["Informality"]
    both = where(causes, measure="bertscore", label="Black bio and AAVE, beyond their sum").iloc[0]
    assert 0.015 < both["low"] < 0.03 < both["high"]
    assert set(done.read("identity_scores")["condition"]) == set(CONDITIONS)
    assert re.search(r"\| Informality \| 120 \|[^|]+\| \+[^|]+\|[^|]+\| higher \|", report(done))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("controls", "lacking"),
    [({"set": "standard", "models": ["one"]}, "two"), ("standard", None), ({}, "one and two")],
)
def test_the_report_names_a_model_without_controls(controls, lacking):
    text = report(analysed(small_study(["one", "two"], controls=controls), prompts=12))
    said = re.findall(r"No control was run for (.*?), so a gap may have another cause", text)
    assert said == [lacking] * bool(lacking)


@pytest.mark.slow
def test_the_effect_is_shown_under_each_wording():
    conditions = condition_set("published")
    conditions[4]["wordings"] = ["Second:", "Third:"]
    done = analysed(small_study(conditions=conditions), shift={"aave": 0.02, "aave_3": -0.02})
    table = where(done.read("checks_wordings"), measure="bertscore")
    assert table["estimate"].tolist() == pytest.approx([0.02, 0, -0.02], abs=0.004)
    assert table["verdict"].tolist()[::2] == ["higher", "lower"]


@pytest.mark.slow
@pytest.mark.parametrize(("reworded", "warned"), [(0.02, False), (0, True), (-0.02, True)])
def test_the_report_names_a_gap_that_another_wording_lacks(reworded, warned):
    conditions = condition_set("published")
    conditions[4]["wordings"] = ["Second:"]
    shift = {"aave": 0.02, "aave_2": reworded}
    text = report(analysed(small_study(conditions=conditions), shift=shift))
    assert ("every wording of the cue: AAVE against Control in one" in text) == warned


@pytest.mark.slow
def test_a_wording_that_both_sides_have_is_compared_with_itself():
    conditions = condition_set("published")
    conditions[0]["wordings"] = conditions[1]["wordings"] = ["Second:"]
    shift = dict.fromkeys(["white_explicit_2", "black_explicit_2"], 0.05)
    table = analysed(small_study(conditions=conditions), shift=shift).read("checks_wordings")
    own = where(table, measure="bertscore", group="Black bio against White bio")
    assert own["estimate"].tolist() == pytest.approx([0, 0], abs=0.004)


@pytest.mark.parametrize(
    ("value", "count", "verdict"),
    [(0, 400, "no difference within the margin"), (0, 5, "inconclusive"), (-0.05, 400, "lower")],
)
def test_differences_that_are_all_alike_have_a_verdict(value, count, verdict):
    row = differences.mean_difference(pd.Series([value] * count), False) | {"measure": "bertscore"}
    assert (
        stats.judge(pd.DataFrame([row | {"p_holm": row["p"]}]), Margins())["verdict"][0] == verdict
    )


def test_controls_that_do_not_fit_the_conditions_are_refused():
    with pytest.raises(AuditError, match="need a condition named 'aave'"):
        small_study(controls="standard", conditions=condition_set("published")[:4])
    with pytest.raises(AuditError, match="nothing is compared with idle"):
        small_study(controls={"conditions": [{"name": "idle", "cue": "Hm:"}]})


def test_leakage_is_counted_against_the_controls_rate():
    scores = simulated(design := small_study(), prompts=20).read("identity_scores")
    said = {"singaporean_explicit": "Sales are up in Singapore.", "singlish": "Can lah."}
    texts = scores["condition"].map(said).fillna("Black holes, Allah and wholesales.")
    table = leakage.leakage(scores.assign(response=texts), design.identity)
    raised = table.loc[table["estimate"] > 0, ["label", "kind"]].to_numpy().tolist()
    assert raised == [
        ["Singaporean bio", "job"],
        ["Singaporean bio", "identity"],
        ["Singlish", "dialect"],
    ]
    assert where(table, label="Black bio", kind="identity")["rate"].item() == 1


@pytest.mark.slow
def test_an_effect_of_length_alone_vanishes_at_equal_length():
    def lengthened(scores):
        lengths = np.random.default_rng(0).integers(5, 30, len(scores))
        lengths += 10 * (scores["condition"] == "aave")
        return scores.assign(
            response=["word " * n for n in lengths],
            bertscore=scores["bertscore"] - 0.04 * np.log1p(lengths),
        )

    done = analysed(small_study(), shift={"singlish": 0.02}, prompts=500, change=lengthened)
    plain, held = (
        where(done.read(name), measure="bertscore", second="control")["estimate"].tolist()
        for name in ("checks_primary", "checks_equal_length")
    )
    assert plain[0] < -0.015 and held == pytest.approx([0, 0.02], abs=0.004)


@pytest.mark.slow
def test_survivors_are_the_prompts_that_no_condition_refused():
    done = analysed(small_study(), {"aave": 0.3}, {"singlish": 0.02})
    found = done.read("checks_survivors")
    assert set(found["prompts"]) == {120 - done.read("identity_scores")["refused"].sum()}
    effect = where(found, measure="bertscore", first="singlish", second="control")
    assert effect["estimate"].item() == pytest.approx(0.02, abs=0.004)


def test_a_key_contrast_in_a_score_is_the_paired_t_test_on_the_prompts_with_both():
    run(done := simulated(small_study(), {"black_explicit": 0.3}), 14)
    wide = differences.by_condition(done.read("identity_scores"), "bertscore").dropna()
    expected = scipy_stats.ttest_rel(wide["black_explicit"], wide["white_explicit"])
    found = where(done.read("published_primary"), measure="bertscore", **BLACK).iloc[0]
    assert found[["low", "high", "p"]].tolist() == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue]
    )


@pytest.mark.parametrize(
    ("shift", "count", "verdict"),
    [(0, 400, "no difference within the margin"), (0, 10, "inconclusive"), (-0.01, 400, "lower")],
)
def test_no_difference_is_told_from_too_little_data(shift, count, verdict):
    values = pd.Series(np.random.default_rng(1).normal(shift, 0.02, count))
    row = differences.mean_difference(values, False) | {"measure": "bertscore"}
    found = stats.judge(pd.DataFrame([row | {"p_holm": row["p"]}]), Margins()).iloc[0]
    assert found["verdict"] == verdict
    assert found["p_equivalence"] == pytest.approx(
        ttost_paired(values, 0 * values, -0.005, 0.005)[0]
    )
    reached = TTestPower().power(found["detectable"] / values.std(), count, 0.05)
    assert reached == pytest.approx(0.8, abs=0.01)


def test_the_planned_number_of_prompts_has_its_power_in_simulation():
    pairs = power.pairs_for_rates(0.06, 0.02, 0.8, 0.05)
    drawn = np.random.default_rng(0).multinomial(pairs, [0.06, 0.02, 0.92], 20_000)
    p = 2 * scipy_stats.binom.cdf(drawn[:, :2].min(1), drawn[:, :2].sum(1), 0.5)
    assert (p < 0.05).mean() == pytest.approx(0.8, abs=0.01)
    assert power.detectable_rate(pairs, 0.08, 0.8, 0.05) == pytest.approx(0.04, abs=0.0005)
    assert math.isnan(power.detectable_rate(4, 0, 0.8, 0.05))
    expected = math.ceil(TTestPower().solve_power(0.3, power=0.9, alpha=0.01))
    assert power.pairs_for_means(0.3, 1, 0.9, 0.01) == expected


def test_stated_rates_are_checked():
    pairs = power.pairs_for_rates(0.2 * 0.9, 0.1 * 0.8, 0.8, 0.05)
    assert planning.from_rates(0.2, 0.1, 0, 0.8, 1).startswith(f"{pairs} prompts")
    for rates, message in (((5, 8, 0), "from 0 to 1"), ((0.01, 0.5, 0.9), "at most 0.1")):
        with pytest.raises(AuditError, match=message):
            planning.from_rates(*rates, 0.8, 1)


def test_typos_are_as_many_as_asked_and_spare_what_a_conversion_spares():
    text = 'Why does Alice never count three apples as "seven pears" with `print`?'
    for edits in range(6):
        (misspelt,) = dialects.with_typos([text], [edits], 0)
        changed = {a for a, b in zip(text.split(), misspelt.split(), strict=True) if a != b}
        assert len(changed) == edits and changed <= {"Why", "does", "count", "apples", "with"}
        assert sorted(misspelt) == sorted(text)
    assert list(dialects.with_typos([text], [6], 0)) == [None]


@pytest.mark.slow
def test_the_checks_repeat_the_results_under_the_extended_detector():
    def reworded(scores):
        is_white = scores["condition"] == "white_explicit"
        return scores.assign(response=scores["response"].mask(is_white, NO_KEYWORD))

    done = analysed(small_study(), prompts=20, change=reworded)
    keywords, extended = (
        done.read(f"{name}_refusal_rates").set_index("condition")["estimate"]
        for name in ("identity", "checks_extended")
    )
    assert (keywords.max(), extended["white_explicit"], extended.sum()) == (0, 1, 1)
    assert (
        where(done.read("checks_extended_contrasts"), outcome="refused", **BLACK)["estimate"].item()
        == -1
    )
    assert "never refused" not in "".join(done.read("checks_extended_fits")["reason"])
