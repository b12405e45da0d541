"""What the released prompts kept of their questions."""

import pandas as pd
import pytest

from dialect_audit.reasoning import released_prompts

QUESTION = "What does Ada get from 12 and 5?\nOptions:\n(A) 17\n(B) 7\n(C) 60"


def marked(prompts, **columns):
    about = {"pure_question": QUESTION, "model": "m", "subject": "s", "strategy": "cot"}
    rows = pd.DataFrame({"question": prompts} | about | columns)
    return rows.join(released_prompts.marks(rows))


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Ada: 12 and 5? A) 17, B. 7 or (C) 60", [True, True, True, True]),
        ("Twelve and 5? A is 17, B is 7, C is 60", [True, False, False, False]),
        ("12 and 5? (A) 17, (B) 7 or 60", [False, False, True, False]),
    ],
)
def test_each_mark_asks_for_something_else(prompt, expected):
    marks = ["all_letters", "labelled", "all_numbers", "all_names"]
    assert marked([prompt])[marks].iloc[0].tolist() == expected


@pytest.mark.parametrize(("shift", "share"), [(0, 1), (1, 0)])
def test_a_prompt_is_marked_if_it_follows_its_partners_wording(shift, share):
    prompts = [f"hello word{n}" for n in range(6)] + [
        f"hey word{(n + shift) % 6}" for n in range(6)
    ]
    sides = {"variety": ["sae"] * 6 + ["aae"] * 6, "repeat": [*range(6)] * 2}
    rows = marked(prompts, strategy="consistency", benchmark="MMLU", has_letters=True, **sides)
    assert rows["nearest_is_partner"].dropna().tolist() == [share] * 6


def test_a_subset_needs_both_sides():
    sides = {"variety": ["sae"] * 4 + ["aae"] * 4, "item": [*"abcd"] * 2}
    rows = pd.DataFrame(sides | {"correct": [1, 1, 1, 1, 0, 0, 1, 1], "strategy": "cot"})
    rows["kept"] = [False, True, True, True, True, True, True, True]
    (gap,) = released_prompts.subset_gaps(rows, {"Kept": "kept"}).itertuples()
    assert (gap.pairs, gap.estimate) == (3, pytest.approx(-1 / 3))
