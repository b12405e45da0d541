"""The reasoning study's way through the shared steps: pair, ask, measure, compare."""

from dialect_audit.reasoning.asking import ask
from dialect_audit.reasoning.chain import open_prompts, responses
from dialect_audit.reasoning.comparing import (
    accuracy_models,
    against_chance,
    category_tests,
    gaps,
    model_comparison,
    strategy_gaps,
)
from dialect_audit.reasoning.converter_checks import feature_rates, round_trip
from dialect_audit.reasoning.measuring import consistency, measure
from dialect_audit.reasoning.prompts import Prompts
from dialect_audit.reasoning.typo_control import split_typos, typo_gaps

__all__ = [
    "Prompts",
    "accuracy_models",
    "against_chance",
    "ask",
    "category_tests",
    "consistency",
    "feature_rates",
    "gaps",
    "measure",
    "model_comparison",
    "open_prompts",
    "responses",
    "round_trip",
    "split_typos",
    "strategy_gaps",
    "typo_gaps",
]
