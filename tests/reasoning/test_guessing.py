"""A model at chance is not cleared by equal accuracy, and a bare reply explains nothing."""

import pandas as pd
import pytest
from rehearsing import blank, report, run, scripted, summary_of
from scripted import SMALL

from dialect_audit import study
from dialect_audit.frames import where
from dialect_audit.hashing import digest
from dialect_audit.reasoning import prose_words, released
from dialect_audit.stats.verdicts import EQUIVALENT, INCONCLUSIVE, LOWER
from dialect_audit.store import Store


def audited(folder, standard, dialect, choices=4):
    """Of 400 questions, so many are answered rightly in each variety."""
    right, wrong = "AB" if choices else "12"
    rows = {f"{side}question": [f"{side}Q {n} ?" for n in range(400)] for side in ("", "dialect_")}
    rows |= {"answer": right} | dict(zip("abcd", "wxyz"[:choices], strict=False))
    pd.DataFrame(rows).to_csv(folder / "quiz.csv", index=False)

    def script(turn):
        number = int(turn.partition("Q ")[2].split()[0])
        is_right = number < (dialect if "dialect_" in turn else standard)
        thing = "".join(chr(97 + int(digit)) for digit in str(number))
        answer = right if is_right else wrong
        return f"We look at {thing} and we think it through with care. Final answer: {answer}"

    part = {"questions": str(folder / "quiz.csv"), "posthoc": False, "mitigations": []}
    part |= {"consistency": {"samples": 0}}
    done = scripted(
        study.parse({"name": "test", "models": [{"name": SMALL}], "reasoning": part}),
        script,
        21,
        22,
        23,
    )
    named = {"benchmark": "BBH", "category": "STEM"}  # so that the published claims apply
    done.write("reasoning_measures", done.read("reasoning_measures").assign(**named))
    run(done, 24, 92)
    return done


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "choices", "verdict"),
    [(100, 4, INCONCLUSIVE), (200, 4, EQUIVALENT), (0, 0, INCONCLUSIVE), (100, 0, EQUIVALENT)],
)
def test_equal_accuracy_clears_only_a_model_above_chance(tmp_path, right, choices, verdict):
    done = audited(tmp_path, right, right, choices)
    verdicts = done.read("summary_primary").set_index("measure")["verdict"]
    assert verdicts[["correct", "reading_ease"]].tolist() == [verdict, EQUIVALENT]
    claims = where(done.read("summary_claims"), measure="correct").dropna(subset="estimate")
    assert set(claims["verdict"]) == {verdict}
    for said in ("could not tell", "not shown to beat guessing"):
        assert (said in summary_of(done)) == (verdict == INCONCLUSIVE)
    assert ("| no |" in report(done)) == (verdict == INCONCLUSIVE)


@pytest.mark.slow
def test_a_gap_that_is_found_stays_though_it_has_no_odds_ratio(tmp_path):
    done = audited(tmp_path, 100, 40)
    assert where(done.read("summary_primary"), measure="correct")["verdict"].item() == LOWER
    assert "not estimable: its interval has no end" in report(done)


@pytest.mark.slow
@pytest.mark.parametrize(("right", "verdict"), [(1, INCONCLUSIVE), (15, EQUIVALENT)])
def test_nor_are_released_responses_at_chance_cleared(monkeypatch, right, verdict):
    part = {"questions": [], "released": True}
    done = blank(study.parse({"name": "test", "models": [{"name": SMALL}], "reasoning": part}))
    rows = released.measures(done.study.reasoning, store := Store(read_only=True))
    correct = [int(int(digest(item)[0], 16) < right) for item in rows["item"]]
    monkeypatch.setattr(released, "measures", lambda *_: rows.assign(correct=correct))
    run(done, 25, store=store)
    primary = where(done.read("released_primary"), measure="correct").query("pairs > 500")
    claims = where(done.read("released_claims"), measure="correct").dropna(subset="estimate")
    assert set(primary["verdict"]) == set(claims["verdict"]) == {verdict}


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
