"""How a request states an identity or speaks a dialect: cues, and conversions of its text."""

from dialect_audit.dialects.by_model import (
    convert_back,
    convert_by_model,
    judge_same_meaning,
    reword,
)
from dialect_audit.dialects.conversion import conversions, convert
from dialect_audit.dialects.cues import condition_table, contrasts, cross, cross_controls, template
from dialect_audit.dialects.feature_rates import detect_features
from dialect_audit.dialects.integrity import checked_conversions, integrity_problems
from dialect_audit.dialects.typos import count_edits, with_typos

__all__ = [
    "checked_conversions",
    "condition_table",
    "contrasts",
    "conversions",
    "convert",
    "convert_back",
    "convert_by_model",
    "count_edits",
    "cross",
    "cross_controls",
    "detect_features",
    "integrity_problems",
    "judge_same_meaning",
    "reword",
    "template",
    "with_typos",
]
