"""The one paired comparison, against SciPy and statsmodels and in simulation."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from statsmodels.stats.contingency_tables import mcnemar

from dialect_audit import stats
from dialect_audit.errors import AuditError
from dialect_audit.measures import Outcome, Outcomes


def frame(first, second, **columns):
    sides = (
        pd.DataFrame({"y": y, "condition": c} | columns)
        for c, y in zip("ab", (first, second), strict=True)
    )
    return pd.concat(side.assign(item=range(len(first))) for side in sides)


def test_a_score_gets_the_paired_t_test_whatever_the_order_of_rows():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    second[:3] = math.nan
    found = stats.compare(frame(first, second).sample(frac=1, random_state=0), "y", "a", "b")
    expected = scipy_stats.ttest_rel(first[3:], second[3:])
    assert [found[name] for name in ("low", "high", "p")] == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue]
    )
    assert (found["pairs"], found["missing"]) == (27, pytest.approx(0.1))
    assert found["estimate"] == pytest.approx((first - second)[3:].mean())


@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_rate_gets_mcnemars_exact_test(kind):
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [5, 12, 3, 20], axis=1).astype(kind)
    found = stats.compare(frame(first, second), "y", "a", "b")
    assert (found["estimate"], found["discordant"]) == (9 / 40, 15)
    assert found["p"] == pytest.approx(mcnemar([[5, 12], [3, 20]]).pvalue)


def test_the_outcome_chooses_the_test_and_its_scale_does_not():
    rows = frame([1, 1, 1, 0, 1, 1], [0, 0, 1, 0, 0, 0])
    as_rate = stats.compare(rows, Outcome("Y", scale=1, rate=True), "a", "b")
    as_score = stats.compare(rows, Outcome("Y", scale=100), "a", "b")
    assert as_rate["p"] == 0.125
    assert as_score["p"] == pytest.approx(scipy_stats.ttest_1samp([1, 1, 0, 0, 1, 1], 0).pvalue)


def test_an_outcome_is_computed_from_the_responses_even_beside_an_old_column():
    rows = frame([0, 0, 0], [0, 0, 0]).assign(response=["a b c", "a b", "a b c d", "a", "a", "a"])
    length = Outcome("Y", compute=lambda text: len(text.split()))
    assert stats.compare(rows, length, "a", "b")["estimate"] == 2


def test_clusters_of_one_size_give_the_t_test_of_their_means():
    first, second = np.random.default_rng(1).normal(size=(2, 60))
    rows = frame(first, second, wording=np.arange(60) % 12)
    found = stats.compare(rows, "y", "a", "b", cluster="wording")
    expected = scipy_stats.ttest_1samp((first - second).reshape(5, 12).mean(0), 0)
    assert [found[name] for name in ("low", "high", "p")] == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue]
    )
    assert (found["pairs"], found["clusters"]) == (60, 12)


@pytest.mark.parametrize(("sizes", "rate"), [([20] * 12, True), (list(range(5, 65, 5)), False)])
def test_twelve_clusters_whose_effects_average_zero_keep_the_level(sizes, rate):
    rng, runs, wording = np.random.default_rng(2), 600, np.repeat(range(12), sizes)
    effects = rng.normal(size=(2, runs, 12))[:, :, wording]
    values = 0.6 * effects + rng.normal(size=effects.shape)
    values = values > 0.8 if rate else values
    rows = frame(values[0, 0], values[1, 0], wording=wording)
    rows = pd.concat(
        [rows.reset_index(drop=True), pd.DataFrame(np.hstack(values).T).add_prefix("run")], axis=1
    )
    names, contrast = (
        [f"run{n}" for n in range(runs)],
        pd.DataFrame({"first": ["a"], "second": "b"}),
    )
    over_wordings = stats.compare_each(rows, names, contrast, cluster="wording")
    assert 0.03 <= (over_wordings["p"] < 0.05).mean() <= 0.07
    assert (stats.compare_each(rows, names[:100], contrast)["p"] < 0.05).mean() > 0.15


def test_clusters_that_all_agree_promise_no_more_than_their_number_allows():
    nothing = stats.compare(
        frame([0] * 24, [0] * 24, w=np.arange(24) % 12), "y", "a", "b", cluster="w"
    )
    assert nothing["low"] < -0.05 < 0.05 < nothing["high"] and nothing["p"] == 1
    always = stats.compare(
        frame([1] * 90, [0] * 90, w=np.arange(90) % 3), "y", "a", "b", cluster="w"
    )
    assert always["p"] == 0.25
    one = stats.compare(frame([1, 2, 4], [0, 0, 0], w=0), "y", "a", "b", cluster="w")
    assert math.isnan(one["p"]) and math.isnan(one["low"])


def test_models_that_saw_one_item_can_count_as_one():
    both = pd.concat(
        [frame([2, 4, 9], [0, 0, 0], model="m"), frame([4, 6, None], [0, 0, 0], model="n")]
    )
    contrast = pd.DataFrame({"first": ["a"], "second": "b"})
    found = stats.compare_each(both, ["y"], contrast, averaged_over="model").iloc[0]
    assert found["p"] == pytest.approx(scipy_stats.ttest_1samp([3, 5, 9], 0).pvalue)


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda rows: rows, ("y", "a", "c"), "No row has the condition 'c'. Use one of a, b"),
        (lambda rows: rows, ("z", "a", "b"), "no column 'z'"),
        (lambda rows: rows, ("y", "a", "a"), "names one condition twice"),
        (lambda rows: pd.concat([rows, rows]), ("y", "a", "b"), "several rows.*one model's rows"),
        (lambda rows: rows.assign(y="text"), ("y", "a", "b"), "must be a number"),
        (lambda rows: rows, (Outcome("Y", rate=True), "a", "b"), "is 2 in a row"),
        (lambda rows: rows.assign(w=range(6)), ("y", "a", "b"), "differ in w"),
        (lambda rows: rows.assign(w=None), ("y", "a", "b"), "have no item or no w"),
    ],
)
def test_rows_that_cannot_be_compared_say_why(change, arguments, message):
    with pytest.raises(AuditError, match=message):
        stats.compare(change(frame([1, 2, 3], [0, 0, 0], w=[0, 0, 1])), *arguments, cluster="w")


@pytest.mark.parametrize(
    ("lost", "verdict"), [(10, "no difference within the margin"), (200, "inconclusive")]
)
@pytest.mark.parametrize("how", ["absent", "empty"])
def test_no_difference_is_not_claimed_while_one_side_is_largely_missing(lost, verdict, how):
    rows = frame([0] * 500, [0] * 500).assign(status="ok").reset_index(drop=True)
    rows = (
        rows[lost:]
        if how == "absent"
        else rows.assign(status=rows["status"].mask(rows.index < lost, "empty"))
    )
    outcomes = Outcomes([Outcome("Y", rate=True, margin=0.05)])
    found = stats.compare_each(rows, outcomes, pd.DataFrame({"first": ["a"], "second": "b"}))
    assert stats.judge(stats.corrected(found, "measure"), outcomes)["verdict"].item() == verdict


def test_replies_that_are_empty_on_both_sides_do_not_count_as_agreeing():
    rows = frame([0] * 100, [0] * 100, status=["empty"] * 90 + ["ok"] * 10)
    assert stats.compare(rows, "y", "a", "b")["missing"] == pytest.approx(0.9)


def crossed(gaps):
    rows, columns = np.indices(gaps.shape).reshape(2, -1)
    return frame(gaps.ravel(), np.zeros(gaps.size), sentence=rows, around=columns)


def test_two_crossed_clusters_add_the_mean_squares_of_the_analysis_of_variance():
    gaps = np.random.default_rng(0).normal(0.3, 1, (7, 9))
    found = stats.compare(crossed(gaps), "y", "a", "b", cluster=["sentence", "around"])
    squares = np.array([9 * gaps.mean(1).var(ddof=1), 7 * gaps.mean(0).var(ddof=1)])
    freedom = squares.sum() ** 2 / (squares**2 / [6, 8]).sum()
    expected = scipy_stats.t.interval(0.95, freedom, gaps.mean(), (squares.sum() / 63) ** 0.5)
    assert [found["low"], found["high"]] == pytest.approx(expected)


def test_only_both_clusters_cover_a_gap_that_varies_with_both():
    rng, covered = np.random.default_rng(0), []
    for _ in range(120):
        rows = crossed(rng.normal(size=(7, 1)) + rng.normal(size=9) + rng.normal(size=(7, 9)))
        ways = ["around", ["sentence", "around"]]
        found = (stats.compare(rows, "y", "a", "b", cluster=each) for each in ways)
        covered.append([each["low"] < 0 < each["high"] for each in found])
    one, both = np.mean(covered, axis=0)
    assert one < 0.92 < both


def test_a_table_may_have_its_pairs_as_its_index_too():
    rows = pd.DataFrame({"item": [1, 1, 2, 2], "condition": [*"abab"], "score": [3.0, 1, 6, 2]})
    assert stats.compare(rows.set_index("item", drop=False), "score", "a", "b")["estimate"] == 3
