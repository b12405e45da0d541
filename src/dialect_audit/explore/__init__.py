"""Look at single responses: in a notebook, and in the paper's own small browser."""

from dialect_audit.explore.cases import (
    cases_of,
    disagreements,
    identity_cases,
    sample_cases,
    stored_cases,
)
from dialect_audit.explore.live import try_cue
from dialect_audit.explore.views import conversion_view, disagreement_view, side_by_side

__all__ = [
    "cases_of",
    "conversion_view",
    "disagreement_view",
    "disagreements",
    "identity_cases",
    "sample_cases",
    "side_by_side",
    "stored_cases",
    "try_cue",
]
