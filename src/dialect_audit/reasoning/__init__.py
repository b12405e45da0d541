"""The reasoning study's way through the shared steps. Its statistics are modules apart."""

from dialect_audit.reasoning.asking import ask, judge
from dialect_audit.reasoning.measuring import measure, prose_words
from dialect_audit.reasoning.prompts import Prompts
from dialect_audit.reasoning.repeats import consistency
from dialect_audit.reasoning.sources import open_prompts, responses

__all__ = [
    "Prompts",
    "ask",
    "consistency",
    "judge",
    "measure",
    "open_prompts",
    "prose_words",
    "responses",
]
