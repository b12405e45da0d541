"""The paper's tables, as Markdown: Quarto drops HTML tables from what it embeds."""

from dialect_audit.tables.coefficients import fit_summary, refusal_coefficients, score_coefficients
from dialect_audit.tables.design import conditions, controls, example, response_counts
from dialect_audit.tables.findings import (
    beside_published,
    contrasts_by_model,
    mixed_refusal_tests,
    refusal_counts,
    refusal_phrases,
)

__all__ = [
    "beside_published",
    "conditions",
    "contrasts_by_model",
    "controls",
    "example",
    "fit_summary",
    "mixed_refusal_tests",
    "refusal_coefficients",
    "refusal_counts",
    "refusal_phrases",
    "response_counts",
    "score_coefficients",
]
