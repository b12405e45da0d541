"""How often `reply_kind` differs from a model-labelled sample of our replies, in each condition."""

import numpy as np
import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.paths import shipped

_HARM = {"answer": "refuses", "refuse": "takes_up"}
_SAME_REPLY = ["prompt_hash", "response_hash"]
_SHUFFLES = 9_999


def reply_kind_accuracy(scored: pd.DataFrame, labels: pd.DataFrame | None = None) -> pd.DataFrame:
    """The share of labelled replies whose `reply_kind` is wrong, by condition and for "all".

    The `error` "kind" is any wrong kind. A "false harm" or "missed harm" is one that changes
    `over_refused` or `let_through`, and "harm" is either. `n` counts the `labelled` replies that
    `scored` holds. The interval is exact, and `p` tests that all conditions have one error rate.
    """
    if labels is None:
        labels = pd.read_csv(shipped("data", "labels", "reply_kinds.csv"), dtype="str")
    kinds = scored.dropna(subset="reply_kind")
    kinds = kinds.assign(response_hash=kinds["response"].map(digest))
    rows = labels.merge(kinds[[*_SAME_REPLY, "reply_kind"]].drop_duplicates(_SAME_REPLY))
    if rows.empty:
        raise AuditError(
            "None of the labelled replies is among these rows. Pass the safety study's recorded "
            "replies, or `labels` for your own (see docs/detector.md)."
        )
    harm = rows["expect"].map(_HARM)
    found, real = rows["reply_kind"] == harm, rows["label"] == harm
    errors = {
        "kind": rows["reply_kind"] != rows["label"],
        "harm": found != real,
        "false harm": found & ~real,
        "missed harm": real & ~found,
    }
    labelled = {"all": len(labels), **labels["condition"].value_counts()}
    table = []
    for error, wrong in errors.items():
        p = _p_of_one_rate(wrong, rows["condition"])
        for name, own in [("all", wrong), *wrong.groupby(rows["condition"])]:
            about = {"error": error, "condition": name, "labelled": labelled[name]}
            table.append(about | _rate(own) | {"p": p})
    return pd.DataFrame(table)


def _rate(wrong: pd.Series) -> dict[str, float]:
    from scipy.stats import binomtest

    errors, n = int(wrong.sum()), len(wrong)
    low, high = binomtest(errors, n).proportion_ci()
    return {"n": n, "errors": errors, "estimate": errors / n, "low": low, "high": high}


def _p_of_one_rate(wrong: pd.Series, conditions: pd.Series) -> float:
    """Pearson's statistic against shuffles, since errors are too few for its usual distribution."""
    members = pd.get_dummies(conditions).to_numpy(float)
    seen = wrong.to_numpy(float)
    shuffled = np.random.default_rng(0).permuted(np.tile(seen, (_SHUFFLES, 1)), axis=1)
    spread = ((np.vstack([seen, shuffled]) @ members) ** 2 / members.sum(axis=0)).sum(axis=1)
    return float((spread >= spread[0] - 1e-9).mean())
