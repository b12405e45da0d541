"""Several rewritings of the same questions: is a gap the dialect's, or any rewriting's?"""

import pandas as pd
import pytest
from rehearsing import report, scripted
from scripted import SMALL

from dialect_audit import reasoning, study
from dialect_audit.errors import AuditError
from dialect_audit.frames import where
from dialect_audit.measures import MEASURES, Outcomes
from dialect_audit.reasoning import comparing
from dialect_audit.reasoning.giveaways import giveaway
from dialect_audit.sampling.drawing import first_drawn

REWRITES = {"aae": {"method": "llm-rules"}, "reworded": {"method": "paraphrase"}}
ONLY_MAIN = {"posthoc": False, "mitigations": [], "consistency": {"samples": 0}}


@pytest.fixture
def study_of(tmp_path):
    stems = [f"Today he has {n + 10} figs." for n in range(24)]
    rows = {"question": stems, "a": "right", "b": "wrong", "answer": "A", "subject": [*"xyz"] * 8}
    pd.DataFrame(rows).to_csv(tmp_path / "quiz.csv", index=False)

    def make(**settings):
        part = {"questions": str(tmp_path / "quiz.csv"), "dialects": "aae_written"}
        part |= {"conversion": {"model": {"name": SMALL}}, "rewrites": REWRITES} | ONLY_MAIN
        models = [{"name": SMALL, "label": "one"}]
        return study.parse({"name": "test", "models": models, "reasoning": part | settings})

    return make


def failing_on(*words):
    """As a converter it writes "keeps" for the dialect, and "owns" for a paraphrase."""

    def script(turn):
        if turn.startswith("Rewrite"):
            verb = "owns" if "in other words" in turn else "keeps"
            return turn.rpartition("\n")[2].replace("has", verb)
        return f"So it is. Final answer: {'B' if any(w in turn for w in words) else 'A'}"

    return script


@pytest.mark.parametrize(("words", "beyond"), [(["keeps"], -1), (["keeps", "owns"], 0)])
def test_the_paraphrase_tells_dialect_from_any_rewriting(study_of, words, beyond):
    done = scripted(study_of(), failing_on(*words), draw=not beyond)
    gaps = where(done.read("reasoning_gaps"), measure="correct", subset="all")
    expected = {"aae_written": 0, "aae": -1, "reworded": -1 - beyond}
    assert gaps.set_index("variety")["estimate"].to_dict() == expected
    found = where(done.read("reasoning_beyond_paraphrase"), measure="correct", variety="aae")
    assert found[["against", "pairs", "estimate"]].to_numpy().tolist() == [["reworded", 24, beyond]]
    text = report(done)
    assert "| quiz | AAE | a model told the features | 24 |" in text
    assert "#fig-authors" in text and "{#tbl-paraphrase}" in text


def test_a_costly_paraphrase_fails_no_model(study_of):
    text = report(scripted(study_of(), failing_on("owns")))
    assert "*worse* in 0," in text and "A placebo, which should not matter, moved" in text


def test_counts_take_the_same_first_questions_evenly_over_subjects(study_of):
    rewrites = REWRITES | {"few": {"method": "llm-examples", "count": 9}}
    share, repeats = {"dialects": ["aae"], "count": 6}, {"samples": 2, "count": 2}
    design = study_of(rewrites=rewrites, chain_of_thought=share, consistency=repeats)
    done = scripted(design, failing_on(), 21, 22)
    few = where(done.read("reasoning_prompts"), variety="few")
    assert few["subject"].value_counts().tolist() == [3, 3, 3]
    asked = done.read("reasoning_responses")
    assert asked["strategy"].value_counts().to_dict() == {"cot": 6 * 2, "consistency": 2 * 2 * 2}
    assert set(asked["item"]) == set(first_drawn(few, 6)["item"])


def test_pairs_that_people_wrote_get_a_rewrite_beside_them(study_of, tmp_path, store):
    (own := tmp_path / "own.csv").write_text(
        "question,dialect_question,answer,subject\nHe has 2 figs?,Own words?,2,x\nWhy?,So?,3,y\n"
    )
    ours = {"ours": {"method": "rules"}}
    design = study_of(questions=str(own), dialects="aae", rewrites=ours, subjects=["x"]).reasoning
    table = reasoning.Prompts(design, store).table()
    assert table[["variety", "stem", "by_person"]].to_numpy().tolist() == [
        ["sae", "He has 2 figs?", True],
        ["aae", "Own words?", True],
        ["ours", "He got 2 figs?", False],
    ]
    with pytest.raises(AuditError, match=r"subject 'maths'\. Use x, y"):
        reasoning.Prompts(design.model_copy(update={"subjects": ["maths"]}), store).table()


def test_what_was_not_rewritten_is_neither_a_lost_reply_nor_a_control(study_of):
    def script(turn):
        stem = turn.rpartition("\n")[2]
        if "in other words" in turn and "12" in stem:
            return stem
        if turn.startswith("Rewrite the text in Afr") and "10" in stem:
            return "Today he keeps 10 figs, right."
        return failing_on("keeps")(turn)

    done = scripted(study_of(), script)
    assert set(done.read("reasoning_prompts")["left_out"]) == {"", "an option was written in"}
    gap = where(done.read("reasoning_gaps"), measure="correct", subset="all", variety="aae")
    assert gap[["pairs", "missing"]].to_numpy().tolist() == [[23, 0]]
    beyond = where(done.read("reasoning_beyond_paraphrase"), measure="correct", variety="aae")
    assert beyond["pairs"].item() == 22


@pytest.mark.parametrize(
    ("original", "rewritten", "problem"),
    [
        ("FM stands for", "FM stands for frequency modulation.", "an option was written in"),
        ("FM stands for", "FM stands for something else.", "an open sentence was completed"),
        ("FM is used in:", "FM be used in broadcastin'.", "an open sentence was completed"),
        ("What is FM?", "What is FM? → What FM is?", "the original was repeated"),
        ("_ is a kind of radio.", "FM a kind of radio.", "a blank was filled"),
        ("FM is a kind of ____.", "FM a kind of radio.", "a blank was filled"),
        ("FM stands for", "What does FM stand for?", ""),
        ("What is frequency modulation?", "What frequency modulation is?", ""),
    ],
)
def test_a_rewrite_that_answers_its_question_is_found(original, rewritten, problem):
    assert giveaway(original, rewritten, ["Frequency modulation", "7"]) == problem


def test_all_that_a_rewrite_depends_on_is_in_the_key(study_of, store):
    changes = [{}, {"instructions": {"paraphrase": "Reword."}}, {"subjects": ["x"]}]
    changes += [{"rewrites": REWRITES | {"aae": {"method": "llm-examples"}}}, {"rewrites": {}}]
    changes += [{"conversion": {"model": {"name": SMALL}, "max_new_tokens": 9}}]
    keys = {str(reasoning.Prompts(study_of(**c).reasoning, store).settings()) for c in changes}
    assert len(keys) == len(changes)


def test_a_strategy_is_judged_by_the_change_in_the_gap():
    """Of ten questions, the dialect loses six under chain of thought and two with the teacher."""
    right = {("cot", "sae"): 8, ("cot", "aae"): 2, ("teacher", "sae"): 10, ("teacher", "aae"): 8}
    rows = pd.DataFrame(
        {"model": "m", "item": n, "strategy": how, "variety": name, "correct": int(n < count)}
        for (how, name), count in right.items()
        for n in range(10)
    )
    found = comparing.strategy_effects(rows, Outcomes([MEASURES["correct"]])).iloc[0]
    assert (found["strategy"], found["pairs"]) == ("teacher", 10)
    assert found["estimate"] == pytest.approx(-0.2 + 0.6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conversion": {}}, "a model writes 'aae'. Name one under `conversion.model`"),
        ({"rewrites": {"aae_written": {"method": "rules"}}}, "'aae_written' is taken"),
        ({"rewrites": {"singlish": {"method": "rules"}}}, "Add `dialect: singlish`"),
        ({"rewrites": {"aae": {"method": "paraphrase"}}}, "Give the paraphrase another name"),
        ({"rewrites": {"x": {"method": "rules", "dialect": "scots"}}}, "no dialect is named"),
        ({"rewrites": {"x": {"method": "paraphrase", "dialect": "indian"}}}, "Remove `dialect`"),
    ],
)
def test_a_rewrite_that_cannot_be_made_is_named(study_of, settings, message):
    with pytest.raises(AuditError, match=message):
        study_of(**settings)
