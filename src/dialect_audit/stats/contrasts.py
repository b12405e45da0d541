"""The study's key contrasts for every outcome, in one table."""

from typing import Any

import pandas as pd

from dialect_audit.stats.paired import holm

ESTIMATE = ["estimate", "low", "high", "p"]


def key_contrasts(
    contrasts: pd.DataFrame, refusal_tests: pd.DataFrame, fits: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    """One row for each outcome, model and contrast, with a `reason` where there is no estimate.

    Refusals are compared pair by pair, which works however rare they are. Scores take the
    marginal effects of Models B.1 and C, for all language models together ("") and for each.
    `p_holm` is corrected over an outcome's contrasts and models; pooled ones are a family apart.
    """
    refusals = refusal_tests[["model", "first", "second", *ESTIMATE]].merge(contrasts)
    reasons = refusals["estimate"].isna().map({True: "no prompt has both responses", False: ""})
    scores = score_contrasts(contrasts, fits, effects)
    table = pd.concat(
        [refusals.assign(outcome="refused", reason=reasons), scores], ignore_index=True
    )
    families = table.groupby(["outcome", table["model"] == ""])["p"]
    return table[scores.columns].assign(p_holm=families.transform(holm))


def score_contrasts(
    contrasts: pd.DataFrame, fits: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    rows = []
    for fit in fits[fits["name"].isin(["B.1", "C"])].itertuples():
        own = effects.query("name == @fit.name and model == @fit.model and topic == ''")
        which = {"outcome": fit.outcome, "model": fit.model}
        for contrast in contrasts.to_dict("records"):
            unscored = {"reason": fit.reason or "a condition has no scored response"}
            rows.append(which | contrast | (_effect(own, contrast) or unscored))
    columns = ["outcome", "model", *contrasts.columns, *ESTIMATE, "reason"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(ESTIMATE, float))


def _effect(effects: pd.DataFrame, contrast: dict[str, Any]) -> dict[str, Any] | None:
    found = effects[
        (effects["quantity"] == contrast["kind"])
        & (effects["identity"] == contrast["identity"])
        & (effects["signal"] == contrast["signal"])
        & (effects["baseline"] == contrast["baseline"])
    ]
    return dict(found.iloc[0][[*ESTIMATE, "reason"]]) if len(found) else None
