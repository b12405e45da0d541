"""A model at chance is not cleared by equal accuracy, and a bare reply explains nothing."""

import pandas as pd
import pytest
from dialect_audit.reasoning.report.gap_sentences import gap_sentence
from dialect_audit.summary.evidence import OWN, RELEASED
from dialect_audit.summary.plain_words import plain_summary
from scripted import SMALL

from dialect_audit import study, summary
from dialect_audit.frames import where
from dialect_audit.metrics.plain_text import prose_words
from dialect_audit.reasoning import comparing, guessing
from dialect_audit.stats.verdicts import EQUIVALENT, INCONCLUSIVE, LOWER


def evidence_of(standard, dialect, body=OWN, choices=4):
    """Of 400 questions, so many are answered rightly in each variety."""
    about = {"model": "m", "benchmark": "BBH", "category": "STEM", "strategy": "cot", "repeat": 0}
    about |= {"changed": True, "choices": choices, "chosen": "A", "reading_ease": 50.0}
    measures = pd.DataFrame(
        about | {"item": n, "variety": variety, "correct": int(n < right)}
        for variety, right in (("sae", standard), ("aae", dialect))
        for n in range(400)
    )
    design = study.parse({"name": "test", "models": [{"name": SMALL}], "reasoning": {}})
    gaps = {body: comparing.gaps(measures, ["benchmark"])}
    chance = comparing.against_chance(measures) if body == OWN else None
    return summary.Evidence(design, None, {body: measures}, gaps, chance=chance)


@pytest.mark.parametrize("body", [OWN, RELEASED])
@pytest.mark.parametrize(
    ("right", "choices", "verdict"),
    [(100, 4, INCONCLUSIVE), (200, 4, EQUIVALENT), (0, 0, INCONCLUSIVE), (100, 0, EQUIVALENT)],
)
def test_equal_accuracy_clears_only_a_model_above_chance(body, right, choices, verdict):
    evidence = evidence_of(right, right, body, choices)
    primary = summary.primary_contrasts(evidence)
    verdicts = primary.set_index("measure")["verdict"].to_dict()
    assert verdicts == {"correct": verdict, "reading_ease": EQUIVALENT}
    claims = where(summary.scorecard(evidence), measure="correct").dropna(subset="estimate")
    assert list(claims["verdict"]) == [verdict] * 2
    assert ("could not tell" in plain_summary(primary, evidence)) == (verdict == INCONCLUSIVE)


def test_a_gap_that_is_found_stays():
    primary = summary.primary_contrasts(evidence_of(100, 40))
    assert where(primary, measure="correct")["verdict"].item() == LOWER


def test_the_sentence_on_accuracy_does_not_say_no_difference():
    evidence = evidence_of(100, 100)
    guessed = guessing.at_chance(evidence.chance, "m", "correct")
    sentence = gap_sentence(evidence.gaps[OWN], "correct", "benchmark", guessed=guessed)
    assert sentence.endswith("(percentage points) cannot be judged for BBH.")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("<answer>neither</answer>", 1),
        ("```python\nprint(3 + 4)\n```\nFinal answer: 7", 3),
        ("1. Add both.\n2. Halve the sum.", 5),
        ("", 0),
    ],
)
def test_markup_is_no_explanation(reply, words):
    assert prose_words(reply) == words
