"""One gap for several models together."""

import pandas as pd

from dialect_audit import stats
from dialect_audit.frames import stacked
from dialect_audit.measures import Outcomes
from dialect_audit.stats.differences import widened_where_flat

TOGETHER = "All models"


def pooled(scores: pd.DataFrame, outcomes: Outcomes, contrasts: pd.DataFrame) -> pd.DataFrame:
    """For each contrast that several models were asked, an item's mean gap over those models.

    The interval is over the wordings, if it has any. Where no pair differs at all, it is the exact
    bound for no events.
    """
    parts = []
    for place in range(len(contrasts)):
        own = contrasts.iloc[[place]]
        rows = scores[scores["condition"].isin([*own["first"], *own["second"]])]
        if rows["model"].nunique() > 1:
            cluster = "wording" if rows["wording"].fillna("").ne("").all() else None
            found = stats.compare_each(rows, outcomes, own, cluster=cluster, averaged_over="model")
            parts.append(widened_where_flat(found, outcomes))
    return stacked(pd.DataFrame(), *parts).assign(model=TOGETHER)
