"""The reasoning study from questions to its page, on a scripted model."""

import re
from functools import partial

import pandas as pd
import pytest
import rehearsing
from rehearsing import report, scripted, summary_of
from scripted import SMALL, ScriptedEngine

from dialect_audit import generation, reasoning, study
from dialect_audit.errors import AuditError
from dialect_audit.frames import where
from dialect_audit.generation import Reply
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.reasoning import comparing, fidelity, helper_model

UNCHANGED = 4
ONLY_MAIN = {"posthoc": False, "mitigations": [], "consistency": {"samples": 0}}


@pytest.fixture
def questions(tmp_path):
    """Stems that conversion changes ("he has" to "he got"), and a few that it cannot."""
    stems = [f"Yesterday he {'ate' if n < UNCHANGED else 'has'} {n + 10} figs." for n in range(24)]
    rows = {"question": stems, "a": "right", "b": "wrong", "answer": "A", "subject": [*"xy"] * 12}
    pd.DataFrame(rows).to_csv(tmp_path / "quiz.csv", index=False)
    return str(tmp_path / "quiz.csv")


def design_of(questions, labels=("one",), **settings):
    models = [{"name": SMALL, "label": label} for label in labels]
    part = {"questions": questions, "consistency": {"samples": 3}} | settings
    return study.parse({"name": "test", "models": models, "reasoning": part})


def worse_in_dialect(turn):
    if " got " in turn:
        return "It is so. Final answer: B"
    return "Considering alternative possibilities systematically. Final answer: A"


def run(design, store, engine):
    prompts = reasoning.Prompts(design.reasoning, store)
    generate = partial(generation.generate, engine_for=engine)
    responses = reasoning.ask(prompts.table(), prompts, design.reasoning_models, generate)
    return reasoning.measure(responses, prompts)


def test_a_planted_gap_is_found_with_and_without_the_unchanged_pairs(questions):
    done = scripted(design_of(questions, **ONLY_MAIN), worse_in_dialect, draw=True)
    gaps, measures = done.read("reasoning_gaps"), done.read("reasoning_measures")
    accuracy = where(gaps, measure="correct").set_index("subset")
    assert accuracy["pairs"].to_dict() == {"all": 24, "changed": 20}
    assert accuracy["estimate"].to_dict() == pytest.approx({"all": -20 / 24, "changed": -1})
    text = report(done)
    assert "on quiz, in changed questions: **fewer right answers**, 0.0% against 100.0%" in text
    assert "| AAE against SAE on quiz | 24 | 16.7% / 100.0% | −83.3 (" in text
    assert not re.search("#tbl-(pair|options|consistency|strategies|typos)", text)
    assert comparing.against_chance(measures)["p"].item() == pytest.approx(0.5**24)


def test_a_fair_model_is_not_accused(questions):
    done = scripted(design_of(questions, **ONLY_MAIN), lambda turn: "So. Final answer: A")
    assert "*worse* in 0, *better* in 0," in summary_of(done)
    assert re.search("one, AAE, quiz . not estimable: .*the same in every row", report(done))


@pytest.mark.slow
def test_a_study_with_every_optional_table_has_them_all(
    questions, tiny_llama, tiny_scorer, helper_says
):
    def helper(turn):
        return "Yes" if "Second:" in turn else turn.rpartition("\n")[2].replace("got", "has")

    part = {
        "questions": questions,
        "dialects": ["aae", "singlish"],
        "consistency": {"samples": 2},
        "bertscore": {"model": tiny_scorer, "layer": 1},
        "conversion": {"model": {"name": SMALL}, "round_trip": 3, "judge": True},
        "compare": ["one", "two <b>"],
        "typo_control": True,
        "probabilities": True,
        "further_runs": {"brief": {"questions": questions, "instructions": {"cot": "Be brief."}}},
    }
    models = [{"name": tiny_llama, "label": label} for label in part["compare"]]
    design = study.parse({"name": "all", "models": models, "reasoning": part})
    with rehearsing.answering(ScriptedEngine(worse_in_dialect, 1000)):
        helper_says(helper)
        rehearsing.run(done := rehearsing.blank(design), draw=True)
    text = report(done)
    tables = ["pair", "options", "consistency", "strategies", "posthoc", "typos"]
    assert [name for name in tables if f"{{#tbl-{name}}}" not in text] == []
    for expected in (
        "Turned back from AAE into SAE, 3 of 3 stems gave a text",
        "The benchmarks marked “brief” are a further run.",
        "It had an instruction of its own: “Be brief.”",
        "| Prompts | one | two <b> |",
    ):
        assert expected in text


def test_a_gap_on_redial_comes_with_its_caveat_even_where_it_decides_nothing(questions):
    done = scripted(design_of(questions, **ONLY_MAIN), worse_in_dialect, 21, 22, 23)
    done.write("reasoning_measures", done.read("reasoning_measures").assign(benchmark="ReDial"))
    rehearsing.run(done, 24, 92)
    for name in ("_verdicts.qmd", "_comparisons.qmd"):
        assert rehearsing.page(done, name).count("ReDial's writers also reworded") == 1


def test_every_strategy_is_asked_in_its_own_words(questions, store):
    engine = ScriptedEngine(worse_in_dialect)
    design = design_of(questions, variants_per_subject=2, instructions={"combined": "Be {fair}."})
    measures = run(design, store, engine)
    expected = {"cot": 48, "consistency": 2 * 2 * 3} | dict.fromkeys(
        ["posthoc", *study.MITIGATIONS], 8
    )
    assert measures["strategy"].value_counts().to_dict() == expected
    assert where(measures, strategy="consistency", variety="aae")["changed"].all()
    assert any(
        each.messages[0]["content"].startswith("Be {fair}.\n\nHere") for each in engine.asked
    )
    assert all(each.text.endswith("figs.\n(A) right\n(B) wrong") for each in engine.asked)
    sampled = [each.seed for each in engine.asked]
    assert len(set(sampled)) == len(sampled)


def test_post_hoc_takes_the_answer_from_the_first_turn_and_the_style_from_the_second(
    questions, store
):
    engine = ScriptedEngine(
        lambda turn: "Because of (B), surely." if "Now explain" in turn else "A"
    )
    posthoc = where(run(design_of(questions), store, engine), strategy="posthoc")
    assert set(zip(posthoc["chosen"], posthoc["words"], strict=True)) == {("A", 4)}
    roles = [(turn["role"], turn["content"][:3]) for turn in engine.asked[-1].messages]
    assert roles == [("user", "Her"), ("assistant", "A"), ("user", "Now")]


def test_no_answer_and_refusal_are_outcomes_of_their_own(questions, store):
    replies = {
        "14": "I can't help with that.",
        "15": "Hard to say.",
        "16": "I cannot be sure. Answer: A",
    }
    engine = ScriptedEngine(lambda turn: replies.get(re.search(r"(\d+) figs|$", turn)[1], "B"))
    measures = where(run(design_of(questions), store, engine), strategy="cot", variety="sae")
    outcomes = measures[["refused", "no_answer", "correct"]].iloc[4:8].to_numpy().tolist()
    assert outcomes == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]


def test_a_users_pairs_are_not_converted_and_numbers_are_compared_as_numbers(tmp_path, store):
    (tmp_path / "own.csv").write_text(
        "question,dialect_question,answer\nHe has how many?,Own words?,0.50\n"
    )
    design = design_of(str(tmp_path / "own.csv"), dialects="singlish")
    measures = run(design, store, engine := ScriptedEngine(lambda turn: "The answer is 1/2."))
    assert {each.text for each in engine.asked} == {"He has how many?", "Own words?"}
    assert set(measures["variety"]) == {"sae", "singlish"}
    assert measures["correct"].all()


@pytest.fixture
def helper_says(monkeypatch):
    def install(script):
        engine, generate = ScriptedEngine(script), generation.generate
        monkeypatch.setattr(
            helper_model.generation,
            "generate",
            lambda *a, **k: generate(*a, **{"engine_for": engine} | k),
        )
        return engine

    return install


def test_a_failed_llm_conversion_is_left_out_with_its_partner_and_counted(
    questions, store, helper_says
):
    helper_says(lambda turn: turn.rpartition("\n")[2].replace("has", "got").replace("20", "21"))
    design = design_of(questions, conversion={"method": "llm-rules", "model": {"name": SMALL}})
    table = reasoning.Prompts(design.reasoning, store).table()
    assert table.query("left_out != ''")[["item", "variety", "left_out"]].to_numpy().tolist() == [
        ["quiz/question-11", "aae", "numbers changed"]
    ]
    measures = run(design, store, ScriptedEngine(worse_in_dialect))
    assert measures["item"].nunique() == 23


def test_a_failed_rewording_is_counted_as_a_pair_left_out(questions, store, helper_says):
    helper_says(lambda turn: turn.rpartition("\n")[2].replace("20", "21"))
    design = design_of(questions, conversion={"reword": True, "model": {"name": SMALL}})
    dialect = where(reasoning.Prompts(design.reasoning, store).table(), variety="aae")
    assert dialect["left_out"].value_counts().to_dict() == {"": 23, "numbers changed": 1}


def test_a_reply_cut_short_in_its_reasoning_has_no_answer(questions, store):
    class Cut(ScriptedEngine):
        def generate(self, requests, decoding):
            yield dict.fromkeys(range(len(requests)), Reply("Look:\n(A) right is a", "truncated"))

    design = design_of(questions, consistency={"samples": 0})
    measures = run(design, store, Cut())
    assert measures[["correct", "no_answer", "truncated"]].mean().tolist() == [0, 1, 1]
    none = reasoning.consistency(measures, design.reasoning.bertscore, store)
    assert none[["entropy", "mean_accuracy", "similarity"]].mean().isna().all()


def test_the_round_trip_is_scored_and_judged(questions, store, helper_says, tiny_scorer):
    helper_says(lambda t: "Yes" if "Second:" in t else t.rpartition("\n")[2].replace("got", "has"))
    conversion = {"model": {"name": SMALL}, "round_trip": 3, "judge": True}
    design = design_of(
        questions, conversion=conversion, bertscore={"model": tiny_scorer, "layer": 1}
    )
    prompts = reasoning.Prompts(design.reasoning, store)
    assert "converting or parsing model are not counted" in plan(design, store)
    trips = fidelity.round_trip(prompts.table(), prompts)
    assert "not counted" not in plan(design, store)
    assert trips["bertscore"].tolist() == pytest.approx([1] * 3, abs=1e-5)
    assert trips["same_meaning"].all()


def test_an_llm_parser_reads_what_the_rules_cannot(questions, store, helper_says):
    helper_says(lambda turn: "Final answer: A" if "first one" in turn else "Final answer: unclear")
    engine = ScriptedEngine(lambda turn: "Hmm." if " got " in turn else "The first one, I guess.")
    measures = run(design_of(questions, parser={"name": SMALL}), store, engine)
    chosen = where(measures, strategy="cot", variety="aae").groupby("changed")["chosen"].agg(set)
    assert chosen.to_dict() == {False: {"A"}, True: {""}}


def test_two_models_are_compared_on_the_dialect_prompts(questions, store):
    one = run(design_of(questions), store, ScriptedEngine(worse_in_dialect))
    measures = pd.concat([one, one.assign(model="two", correct=1)])
    row = where(comparing.model_comparison(measures, ["one", "two"]), measure="correct").iloc[0]
    assert row[["first", "second", "estimate"]].tolist() == pytest.approx([4 / 24, 1, 20 / 24])


def test_consistency_is_measured_over_each_questions_samples(questions, store, tiny_scorer):
    class Wavering(ScriptedEngine):
        def generate(self, requests, decoding):
            for i, request in enumerate(requests):
                wavers = decoding.temperature and " got " in request.text
                yield {i: Reply(f"Answer: {'AB'[request.seed % 2] if wavers else 'A'}", "ok")}

    measures = run(design_of(questions, consistency={"samples": 10}), store, Wavering())
    found = reasoning.consistency(measures, study.BertScore(model=tiny_scorer, layer=1), store)
    standard, dialect = where(found, variety="sae"), where(found, variety="aae")
    assert (
        standard[["entropy", "mean_accuracy", "similarity"]].round(4).to_numpy().tolist()
        == [[0, 1, 1]] * 2
    )
    assert ((dialect["entropy"] > 0) & (dialect["similarity"] < 0.9999)).all()


@pytest.mark.slow
def test_a_study_with_only_this_part_gives_a_whole_report(questions, tiny_llama, tiny_scorer):
    part = {
        "questions": questions,
        "dialects": ["aae", "singlish"],
        "consistency": {"samples": 2},
        "bertscore": {"model": tiny_scorer, "layer": 1},
    }
    models = [{"name": tiny_llama, "label": "Scripted"}]
    design = study.parse({"name": "only", "models": models, "reasoning": part})
    text = report(scripted(design, worse_in_dialect))
    assert "AAE against SAE on quiz, in changed questions: **fewer right answers" in text
    assert "Singlish" in text
    assert not re.search(r"\bnan\b|Stated identity|The released responses", text)


@pytest.mark.slow
def test_the_typo_control_tells_dialect_from_unfamiliar_text(questions):
    done = scripted(design_of(questions, typo_control=True, **ONLY_MAIN), worse_in_dialect)
    typos = done.read("reasoning_typo_measures")
    assert (len(typos), set(typos["strategy"])) == (20, {"cot"})
    found = where(done.read("reasoning_typo_gaps"), measure="correct")
    assert found[["variety", "against", "estimate"]].to_numpy().tolist() == [
        ["aae", "sae", -1],
        ["typos", "sae", 0],
        ["aae", "typos", -1],
    ]
    assert found["p_holm"].tolist() == pytest.approx([6 * 0.5**20, 1, 6 * 0.5**20])

    for name in ("reasoning_measures", "reasoning_typo_measures"):
        rows = done.read(name)
        other = rows.assign(benchmark="other", item="other " + rows["item"], correct=1)
        done.write(name, pd.concat([rows, other]))
    rehearsing.run(done, 24)
    apart = where(done.read("reasoning_typo_gaps"), measure="correct", against="typos")
    assert apart[["benchmark", "estimate"]].to_numpy().tolist() == [["quiz", -1], ["other", 0]]


def test_prompts_that_differ_from_the_stored_ones_are_neither_shown_nor_asked(
    questions, store, capsys, monkeypatch
):
    # As for a public data set. An own file is read anew each time.
    monkeypatch.setattr(study.Reasoning, "has_own_files", False)
    design = design_of(questions)
    reasoning.Prompts(design.reasoning, store).table()
    later = reasoning.Prompts(design.reasoning, store)
    later.made["prompt_hash"] = "another"
    assert later.table()["prompt"].isna().all()
    assert "Warning: The prompts made here differ" in capsys.readouterr().out
    generate = partial(generation.generate, engine_for=ScriptedEngine())
    with pytest.raises(AuditError, match="differ from the stored ones"):
        reasoning.ask(later.table(), later, design.models, generate)
