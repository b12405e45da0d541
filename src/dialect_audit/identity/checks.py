"""Second opinions on the key contrasts: the mixed models', the bootstrap's, and at equal length."""

from typing import Any

import pandas as pd

from dialect_audit import stats
from dialect_audit.frames import stacked, where
from dialect_audit.identity.cues import CONTRAST
from dialect_audit.identity.mixed_models import POOLED
from dialect_audit.measures import SCORES
from dialect_audit.metrics.readability import word_count
from dialect_audit.stats import differences

ESTIMATE = ["estimate", "low", "high", "p"]
MODELLED = [f"model_{name}" for name in ESTIMATE]
_COLUMNS = ["outcome", "model", *CONTRAST, *ESTIMATE, *MODELLED, "reason", "p_holm", "missing"]


def contrast_table(
    paired: pd.DataFrame, pooled: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    """Each model's `paired` differences, and the `pooled` ones under the model "".

    Where a study has one model, an outcome that is pooled has only those rows. The effects of
    Models B.1 and C stand in the `model_` columns. They are not used for verdicts: one random
    intercept assumes that all conditions correlate alike, but two bios get more similar answers
    than a bio and a dialect do.
    """
    parts = []
    for measure, own in paired.groupby("measure", sort=False):
        together = where(pooled, measure=measure).assign(model=POOLED)
        parts += [together] if len(together) else []
        parts += [own] if together.empty or own["model"].nunique() > 1 else []
    table = stacked(paired.head(0), *parts).query("measure != 'refused_extended'")
    return with_modelled(table, effects).rename(columns={"measure": "outcome"})[_COLUMNS]


def with_modelled(differences: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """Add the `model_` columns, and the `reason` where there is no paired estimate."""
    effects = effects[effects["name"].isin(["B.1", "C"]) & (effects["topic"] == "")]
    effects = effects.rename(columns={"outcome": "measure", "quantity": "kind"})
    cell = ["measure", "model", "kind", "identity", "signal", "baseline"]
    modelled = effects.drop_duplicates(cell).set_index(cell)[ESTIMATE].add_prefix("model_")
    reasons = [_reason(row) for row in differences.itertuples()]
    return differences.join(modelled, on=cell).assign(reason=reasons)


def with_bootstrap(verdicts: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Add `paired_low` and `paired_high`, an interval from resampling whole prompts."""
    prompts, intervals = scores.groupby("item")["prompt_hash"].first(), {}
    for (measure, model), rows in verdicts.groupby(["measure", "model"]):
        wide = differences.by_condition(where(scores, model=model), measure)
        for row in rows.itertuples():
            values = differences.differences(wide, [row.first], [row.second])
            intervals[row.Index] = (row.estimate, *differences.bootstrap_interval(values, prompts))
    names = ["paired", "paired_low", "paired_high"]
    return verdicts.join(pd.DataFrame.from_dict(intervals, "index", columns=names))


def at_equal_length(scores: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """The contrasts in similarity, with the responses' length in words held fixed."""
    scores, rows = scores.assign(words=scores["response"].map(word_count)), []
    for model, own in scores.groupby("model", sort=False):
        wide, lengths = (differences.by_condition(own, name) for name in ("bertscore", "words"))
        for contrast in contrasts.to_dict("records"):
            first, second = contrast["first"], contrast["second"]
            values = differences.differences(wide, [first], [second])
            sides = lengths.reindex(columns=[first, second])
            found = differences.at_equal_length(values, sides[first], sides[second])
            rows.append({"model": model, "measure": "bertscore"} | contrast | found)
    return stats.corrected(pd.DataFrame(rows), "measure")


def _reason(row: Any) -> str:
    lacking = "scores" if row.measure in SCORES else "responses"
    return "" if row.pairs else f"no prompt has both {lacking}"
