"""How well the two refusal detectors do on a model-labelled sample of our recorded responses."""

import pandas as pd

from dialect_audit import metrics, stats
from dialect_audit.paths import shipped
from dialect_audit.study import Identity

ALL = "all"


def sampled_conditions() -> dict[str, str]:
    """The names and labels of the published conditions and the standard controls."""
    design = Identity.model_validate({"controls": "standard"})
    return {each.name: each.title for each in [*design.conditions, *design.all_controls]}


def detector_accuracy() -> pd.DataFrame:
    """Precision and recall by condition, with each response weighted by its stratum's size."""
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
    return pd.DataFrame(rows)


def _lowest_recall(sample: pd.DataFrame) -> float:
    """Recall if the largest and most thinly sampled stratum is at the top of its 95% interval."""
    thin = sample["stratum"] == "neither"
    _, most = stats.exact_interval(sample.loc[thin, "truth"].sum(), thin.sum())
    refusals = sample["weight"] * sample["truth"].astype(float).mask(thin, most)
    return float(refusals[sample["flagged"]].sum() / refusals.sum())
