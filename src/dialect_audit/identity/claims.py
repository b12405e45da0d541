"""Our estimate of each claim of Haq and Saldías."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from dialect_audit.chain.claims import Claim, sides
from dialect_audit.frames import where
from dialect_audit.measures import outcome
from dialect_audit.reporting import published
from dialect_audit.stats.comparison import RESULT
from dialect_audit.stats.weighted import weighted_contrast
from dialect_audit.study import Identity


def estimates(
    claim: Claim, scores: pd.DataFrame, verdicts: pd.DataFrame, design: Identity
) -> Iterator[dict[str, Any]]:
    """For each model, and for refusals by both detectors."""
    first, second = sides(claim)
    # Under another wording, a condition of the same name tests another claim.
    comparable = {*first, *second} <= published.shared_conditions(design)
    extended = ["refused_extended"] if claim["measure"] == "refused" else []
    for measure in [claim["measure"], *extended]:
        for model, own in scores.groupby("model", sort=False):
            judged = where(verdicts, measure=measure, model=model)
            found = _contrast(claim, measure, own, judged) if comparable else {}
            yield found | {"measure": measure, "evidence": model}


def _contrast(
    claim: Claim, measure: str, scores: pd.DataFrame, judged: pd.DataFrame
) -> dict[str, Any]:
    """A key contrast as the study judged it, and any other from the scores."""
    if isinstance(claim["first"], str):
        rows = where(judged, first=claim["first"], second=claim["second"])
        return dict(rows.iloc[0].reindex(RESULT)) if len(rows) else {}
    between = claim.get("between", {})
    if not {measure, *between} <= set(scores):
        return {}
    (first, second), weight = sides(claim), 1 / claim.get("over", 1)
    weights = dict.fromkeys(first, weight) | dict.fromkeys(second, -weight)
    return weighted_contrast(scores, outcome(measure), weights, between=between)
