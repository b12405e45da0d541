"""Compare conditions item by item, and account for the replies that one side lacks."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from dialect_audit import stats
from dialect_audit.chain.doubts import with_doubts
from dialect_audit.errors import AuditError
from dialect_audit.frames import stacked
from dialect_audit.generation.interface import LIMIT_USED_UP
from dialect_audit.generation.statuses import without_text
from dialect_audit.measures import EITHER, Outcome
from dialect_audit.sampling.expectations import to_be_answered
from dialect_audit.stats.differences import widened_where_flat
from dialect_audit.stats.verdicts import LARGELY_MISSING

BOTH_CUT = (
    "Both replies were cut off in over a quarter of the pairs, which hides their lengths. Raise "
    "max_new_tokens."
)


def compare(
    scores: pd.DataFrame, outcomes: Mapping[str, Outcome], contrasts: pd.DataFrame
) -> pd.DataFrame:
    """`stats.compare` for each model, contrast and outcome, on the prompts that both sides have.

    `contrasts` names conditions in `first` and `second`. Where rows have a `wording`, the interval
    is over wordings. `missing` counts every such prompt that gave no pair, and `doubt` says what
    keeps the comparison from showing that the model is fair.
    """
    if unknown := {*contrasts["first"], *contrasts["second"]} - set(scores["condition"]):
        known = ", ".join(scores["condition"].unique())
        raise AuditError(f"No reply has the condition {min(unknown)!r}. Use one of {known}.")
    found = [
        {"model": model}
        | contrast
        | row
        | {"doubt": BOTH_CUT * (row["both_cut"] > LARGELY_MISSING)}
        for model, own in scores.groupby("model", sort=False)
        for contrast in contrasts.to_dict("records")
        for row in _rows(own, outcomes, [contrast["first"]], [contrast["second"]])
    ]
    return with_doubts(pd.DataFrame(found), scores, scores) if found else pd.DataFrame()


def changes_from_first(
    scores: pd.DataFrame, outcomes: Mapping[str, Outcome], contrasts: pd.DataFrame
) -> pd.DataFrame:
    """Each later model's gap less the first model's, prompt by prompt."""
    base, *later = scores["model"].unique()
    crossed, found = scores.assign(condition=scores["model"] + "\n" + scores["condition"]), []
    for model in later:
        for contrast in contrasts.to_dict("records"):
            one, other = contrast["first"], contrast["second"]
            sides = [f"{model}\n{one}", f"{base}\n{other}"], [f"{model}\n{other}", f"{base}\n{one}"]
            about = {"model": model, "baseline": base} | contrast
            found += [about | row for row in _rows(crossed, outcomes, *sides)]
    return pd.DataFrame(found).drop(columns=["first_mean", "second_mean"], errors="ignore")


def _rows(
    scores: pd.DataFrame, outcomes: Mapping[str, Outcome], first: list[str], second: list[str]
) -> list[dict[str, Any]]:
    rows = scores[scores["condition"].isin(first + second)]
    rows = rows[rows.groupby("item")["item"].transform("size") == len(first + second)]
    # What thinking left no room for is our limit's doing, and says nothing of the assistant.
    rows = rows.reset_index(drop=True)
    known = rows[rows["detail"] != LIMIT_USED_UP]
    rows = rows.assign(**{name: each.applies_to(known)[name] for name, each in outcomes.items()})
    cluster = "wording" if (rows.get("wording", pd.Series()) != "").any() else None
    sides = pd.DataFrame({"first": [first], "second": [second]})
    found = stats.compare_each(rows, list(outcomes), sides, cluster=cluster)
    found = widened_where_flat(found, outcomes).drop(columns=["first", "second"])
    # Only some prompts have a reference.
    asked = found["measure"].map(lambda name: _could_have(rows, outcomes[name]))
    is_moot = asked.isna()
    asked = found["pairs"].where(found["measure"] == "bertscore", asked)
    lost = (1 - found["pairs"] / asked).fillna(0)
    # Two replies that both reach the limit show nothing of their lengths.
    answers = to_be_answered(rows)
    is_cut = (answers["status"] == "truncated").groupby(answers["item"]).all()
    found["both_cut"] = (found["measure"] == "words") * is_cut.mean()
    missing = pd.concat([found["missing"], lost, found["both_cut"]], axis=1).max(axis=1)
    missing = missing.mask(found["measure"] == "unanswered", lost)  # where silence is the value
    return list(found.assign(missing=missing)[~is_moot].to_dict("records"))


def _could_have(rows: pd.DataFrame, about: Outcome) -> float:
    """How many items could have given a pair. NaN if the outcome does not apply to this model.

    Two replies with no text lack no outcome of text, and no model lacks another's fields.
    """
    lacks = (rows := about.applies_to(rows))[about.name].isna()
    if "fields" not in rows or not lacks.any():
        return int(rows["item"].nunique())
    is_moot = lacks & (without_text(rows) | (about.worse == EITHER and lacks.all()))
    return int((~is_moot).groupby(rows["item"]).any().sum()) or math.nan


def compare_by_topic(
    scores: pd.DataFrame, outcomes: Mapping[str, Outcome], contrasts: pd.DataFrame
) -> pd.DataFrame:
    """`compare` within each `topic`, for the contrasts that have pairs there."""
    parts = [pd.DataFrame()]
    for topic, own in scores.groupby("topic"):
        asked = contrasts[contrasts[["first", "second"]].isin(set(own["condition"])).all(axis=1)]
        if len(rows := compare(own, outcomes, asked.assign(left_out=0))):
            # On a few pairs the t test gives a p that no arrangement of their signs could.
            rows["p"] = rows["p"].clip(lower=(0.5 ** (rows["pairs"] - 1)).clip(upper=1))
            parts.append(rows[rows["pairs"] > 0].assign(topic=topic, scope=f"on “{topic}”"))
    return stacked(*parts)


def silence(
    responses: pd.DataFrame,
    contrasts: pd.DataFrame,
    by: str = "condition",
    cluster: str | None = None,
) -> pd.DataFrame:
    """The contrasts in requests with no reply, for each model that has any such.

    Every other outcome leaves these requests out or counts them as answered, and so hides them.
    Replies cut short by the limit on tokens are compared too, where most of a group's are.
    What was never asked, or lost its room to thinking, is no silence, and has no value.
    """
    is_known = (responses["status"] != "missing") & (responses["detail"] != LIMIT_USED_UP)
    responses = responses[is_known]
    rows = responses[["model", "item", by, *filter(None, [cluster])]].assign(
        unanswered=responses["status"].isin(["empty", "failed"]),
        cut_short=responses["status"] == "truncated",
    )
    parts = []
    for measure, unremarkable in (("unanswered", 0), ("cut_short", 0.5)):
        worst = rows.groupby(["model", by])[measure].mean().groupby("model").max()
        own = rows[rows["model"].isin(worst.index[worst > unremarkable])]
        options: dict[str, Any] = {"within": "model", "by": by, "cluster": cluster}
        parts.append(stats.compare_each(own, [measure], contrasts, **options))
    return stats.corrected(stacked(*parts), "measure")
