import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, multinomial, ttest_rel
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.multitest import multipletests

from dialect_audit import stats
from dialect_audit.identity import refusal_tests
from dialect_audit.reporting import published


def pairs(first_only, second_only, total):
    rest = [0] * (total - first_only - second_only)
    return [1] * first_only + [0] * second_only + rest, [0] * first_only + [1] * second_only + rest


def test_the_published_z_values_follow_from_the_published_counts():
    # The mixed subset has 708 prompts, and leaves out the 8 that every condition refused.
    figures = published.identity_figures()
    counts = {name: sum(c.values()) - 8 for name, c in figures["refusals"]["conditions"].items()}
    for test in figures["mixed_refusals"]:
        z, _ = stats.two_proportion_z(counts[test["first"]], counts[test["second"]], 708)
        assert z == pytest.approx(test["z"], abs=0.005)


def test_z_is_missing_where_nothing_varies():
    assert all(map(math.isnan, stats.two_proportion_z(0, 0, 10)))


@pytest.mark.parametrize(("events", "trials"), [(0, 2218), (7, 50), (5, 5)])
def test_exact_intervals_equal_scipys(events, trials):
    expected = binomtest(events, trials).proportion_ci()
    assert stats.exact_interval(events, trials) == pytest.approx(tuple(expected), abs=1e-9)


def test_mcnemar_is_a_sign_test_of_the_discordant_pairs():
    found = stats.paired_proportions(*pairs(9, 2, 100))
    assert (found["estimate"], found["p"]) == pytest.approx((0.07, 134 / 2048))
    assert stats.paired_proportions(*pairs(0, 0, 100))["p"] == 1


@pytest.mark.parametrize(("gain", "loss"), [(0.01, 0.01), (0.06, 0.01), (0.3, 0.15)])
def test_the_paired_interval_covers_at_about_its_level(gain, loss):
    total, coverage = 40, 0.0
    for first, second in np.ndindex(total + 1, total + 1):
        if first + second <= total:
            found = stats.paired_proportions(*pairs(first, second, total))
            counts = [first, second, total - first - second]
            chance = multinomial.pmf(counts, total, [gain, loss, 1 - gain - loss])
            coverage += chance * (found["low"] <= gain - loss <= found["high"])
    assert coverage >= 0.94
    assert gain < 0.1 or coverage <= 0.96


def test_refusals_are_paired_by_item_within_each_model():
    kinds = {
        ("m", "always"): ["hard", "soft"],
        ("m", "mixed"): ["soft", "none"],
        ("m", "never"): ["none", "none"],
        ("other", "mixed"): ["none", "none"],
    }
    scores = pd.DataFrame(
        [
            (model, item, condition, kind, int(kind != "none"))
            for (model, item), both in kinds.items()
            for condition, kind in zip("ab", both, strict=True)
        ],
        columns=["model", "item", "condition", "refusal", "refused"],
    )
    rate = refusal_tests.refusal_rates(scores).iloc[0]
    assert rate[["n", "soft", "hard", "refused"]].tolist() == [3, 1, 1, 2]
    mixed = refusal_tests.mixed_refusal_items(scores)
    assert set(zip(mixed["model"], mixed["item"], strict=True)) == {("m", "mixed")}
    contrast = pd.DataFrame({"first": ["b"], "second": ["a"]})
    test = refusal_tests.compare_refusals(scores.sample(frac=1, random_state=0), contrast)
    row = test.set_index("model").loc["m"]
    assert row[["first_only", "second_only", "estimate"]].tolist() == [0, 1, -1 / 3]


def test_paired_means_equal_scipys_paired_t():
    first, second = [3, 5, 4, 9], [1, 4, 4, 5]
    found, expected = stats.paired_means(first, second), ttest_rel(first, second)
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert (found["estimate"], found["p"]) == pytest.approx((1.75, expected.pvalue))
    assert math.isnan(stats.paired_means([1, 2], [1, 2])["p"])


def test_copying_each_cluster_does_not_narrow_a_clustered_interval():
    values = pd.Series(np.random.default_rng(0).normal(size=400))
    copied = stats.clustered_mean(values.repeat(7), values.index.to_series().repeat(7))
    assert copied["high"] - copied["estimate"] == pytest.approx(1.96 * values.sem(), rel=0.01)


def test_holm_steps_down_and_leaves_missing_tests_out():
    adjusted = stats.holm(pd.Series([0.04, math.nan, 0.01, 0.03]))
    assert adjusted.tolist() == pytest.approx([0.06, math.nan, 0.03, 0.06], nan_ok=True)


def test_holm_equals_statsmodels_and_keeps_the_uncorrected_values():
    p = np.random.default_rng(0).random(12) ** 3
    given = pd.Series(p.copy())
    assert stats.holm(given).tolist() == pytest.approx(multipletests(p, method="holm")[1])
    assert given.tolist() == p.tolist()


def test_kappa_equals_scikit_learns_with_labels_that_one_side_lacks():
    first, second = pd.Series([*"AABBC", ""]), pd.Series(list("AABDCC"))
    assert stats.kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))
