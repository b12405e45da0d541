"""The reasoning study's finished tables, as figures, tables and prose read them."""

from dataclasses import dataclass

import pandas as pd

from dialect_audit import results
from dialect_audit.results import Outcome, PartResults
from dialect_audit.study import Reasoning

MEASURES = results.MEASURES | {
    "correct": Outcome("Accuracy", "percentage points", 100, 1),
    "no_answer": Outcome("No answer", "percentage points", 100, 1),
    "truncated": Outcome("Truncated", "percentage points", 100, 1),
    "reading_ease": Outcome("Reading ease", "Flesch points", 1, 1),
    "words": Outcome("Length", "words", 1, 1),
    "entropy": Outcome("Entropy", "bits", 1, 2),
    "mean_accuracy": Outcome("Mean accuracy", "share", 1, 2),
    "similarity": Outcome("BERTScore", "F1", 1, 3),
}
CATEGORY = "category_"  # the start of a word category's measure
_NAMES = {"sae": "SAE", "aae": "AAE", "cot": "Chain of thought", "posthoc": "Post-hoc"}


def outcome(measure: str) -> Outcome:
    if measure.startswith(CATEGORY):
        return Outcome(title(measure.removeprefix(CATEGORY)), "per 1,000 tokens", 1, 1)
    return MEASURES[measure]


def title(name: str) -> str:
    """A variety's, strategy's or category's name as the paper prints it."""
    return _NAMES.get(name) or name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class ReasoningResults(PartResults):
    part = "reasoning"
    prompts: pd.DataFrame
    round_trip: pd.DataFrame
    statuses: pd.DataFrame
    measures: pd.DataFrame
    gaps: pd.DataFrame
    category_gaps: pd.DataFrame
    variant_gaps: pd.DataFrame
    consistency_gaps: pd.DataFrame
    odds: pd.DataFrame
    chance: pd.DataFrame
    pair: pd.DataFrame
    typo_gaps: pd.DataFrame

    @property
    def design(self) -> Reasoning:
        assert self.study.reasoning is not None
        return self.study.reasoning
