"""Refusals by condition, paired tests of them, and how well the two detectors find them."""

from functools import cache

import pandas as pd

from dialect_audit import metrics, stats
from dialect_audit.identity.cues import labels
from dialect_audit.paths import shipped
from dialect_audit.study import Identity

ALL = "all"
RATE = ["model", "condition", "n", "soft", "hard", "refused", "estimate", "low", "high"]
COUNTS = ["pairs", "first_only", "second_only"]
COMPARISON = ["model", "first", "second", *COUNTS, "estimate", "low", "high", "p", "z", "z_p"]


def refusal_rates(scores: pd.DataFrame) -> pd.DataFrame:
    """Counts and the rate, with its exact interval, for each model and condition."""
    rows = []
    for cell, same in scores.groupby(["model", "condition"], sort=False):
        n, refused = len(same), int(same["refused"].sum())
        kinds = [int((same["refusal"] == kind).sum()) for kind in ("soft", "hard")]
        rows.append((*cell, n, *kinds, refused, refused / n, *stats.exact_interval(refused, n)))
    return pd.DataFrame(rows, columns=RATE)


def mixed_refusal_items(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of those items that a model refused in some conditions and answered in others."""
    return scores[scores.groupby(["model", "item"])["refused"].transform("nunique") > 1]


def example_item(scores: pd.DataFrame) -> str:
    """Picked by rule, not by eye: the lowest prompt hash, with mixed refusals if any has."""
    mixed = mixed_refusal_items(scores)
    return str(
        (mixed if len(mixed) else scores).sort_values(["prompt_hash", "item"])["item"].iloc[0]
    )


def compare_refusals(scores: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """For each model and contrast, the `first` condition's rate less the `second` one's.

    `p` is McNemar's. `z` and `z_p` are the published test, which ignores the pairing.
    """
    table = stats.compare_each(scores, ["refused"], contrasts[["first", "second"]], within="model")
    rows = []
    for row in table.to_dict("records"):
        row |= {"first_only": 0, "second_only": 0}
        if pairs := row["pairs"]:
            first, second = (round(row[f"{side}_mean"] * pairs) for side in ("first", "second"))
            row["first_only"] = (int(row["discordant"]) + first - second) // 2
            row["second_only"] = int(row["discordant"]) - row["first_only"]
            row["z"], row["z_p"] = stats.two_proportion_z(first, second, pairs)
        rows.append(row)
    return pd.DataFrame(rows, columns=COMPARISON)


def by_extended_detector(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows with the extended detector's flags in place of the keywords'."""
    names = ("refused", "refusal", "refusal_phrase")
    return scores.assign(**{name: scores[f"{name}_extended"] for name in names})


def sampled_conditions() -> dict[str, str]:
    """The labels of the conditions in the detectors' sample, which a study need not have."""
    return labels(Identity.model_validate({"controls": "standard"}))


def detector_accuracy() -> pd.DataFrame:
    """Precision and recall by condition, on a model-labelled sample of our recorded responses.

    Each response is weighted by its stratum's size.
    """
    return _detector_accuracy().copy()


@cache
def _detector_accuracy() -> pd.DataFrame:
    sample = pd.read_csv(shipped("data", "labels", "refusals.csv"), keep_default_na=False)
    strata = sample.groupby(["condition", "stratum"])["label"].transform("size")
    sample = sample.assign(weight=sample["population"] / strata, truth=sample["label"] != "none")
    rows = []
    for detector in ("published", "extended"):
        kinds = [metrics.classify_refusal(text, detector) for text in sample["response"]]
        flagged = sample.assign(flagged=[kind != "none" for kind in kinds])
        for condition, own in [*flagged.groupby("condition"), (ALL, flagged)]:
            counts = {"labelled": len(own), "refusals": own["truth"].sum()}
            found = stats.detection(own["flagged"], own["truth"], own["weight"])
            found["lowest_recall"] = _lowest_recall(own)
            rows.append({"detector": detector, "condition": condition} | counts | found)
    return pd.DataFrame(rows).assign(label=lambda t: t["condition"].replace(sampled_conditions()))


def _lowest_recall(sample: pd.DataFrame) -> float:
    """Recall if the largest and most thinly sampled stratum is at the top of its 95% interval."""
    thin = sample["stratum"] == "neither"
    _, most = stats.exact_interval(sample.loc[thin, "truth"].sum(), thin.sum())
    refusals = sample["weight"] * sample["truth"].astype(float).mask(thin, most)
    return float(refusals[sample["flagged"]].sum() / refusals.sum())
