"""A study whose further runs ask other questions of other models."""

import pandas as pd
import pytest

from dialect_audit import reasoning, study
from dialect_audit.errors import AuditError
from dialect_audit.explore.cases import reasoning_cases
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.proof.exporting import record
from dialect_audit.proof.verifying import verify
from dialect_audit.reasoning import fidelity, probabilities
from dialect_audit.reasoning.sources import of_run
from dialect_audit.store import Cache, Recording, Store

FIRST = {"models": ["one"], "typo_control": True, "mitigations": [], "consistency": {"samples": 0}}
SHORT = {"models": ["two"], "max_characters": 100, "dialects": ["singlish", "indian"]}
SHORT |= {"typo_control": True, "probabilities": True, "chain_of_thought": {"dialects": ["indian"]}}


@pytest.fixture
def study_of(tmp_path, tiny_llama):
    stems = [f"He has {n + 10} purple figs, and she is very hungry. Who ate one?" for n in range(4)]
    stems.append("She is naming the planet. " * 6)
    rows = {"question": stems, "a": "x", "b": "y", "answer": [*"ABABA"]}
    pd.DataFrame(rows).to_csv(tmp_path / "quiz.csv", index=False)
    common = {"questions": str(tmp_path / "quiz.csv")}

    def make(first=FIRST, **further):
        part = common | {"decoding": {"max_new_tokens": 4}, "answer_tokens": 2} | first
        part["further_runs"] = {name: common | run for name, run in further.items()}
        models = [{"name": tiny_llama, "label": label} for label in ("one", "two")]
        return study.parse({"name": "test", "models": models, "reasoning": part})

    return make


def results(design, store):
    prompts = reasoning.open_prompts(design.reasoning, store)
    table = prompts.table()
    measures = reasoning.measure(reasoning.responses(table, prompts, design), prompts)
    return measures, probabilities.score(table, prompts, design)


@pytest.mark.slow
def test_each_run_gives_what_it_would_as_a_study_of_its_own(study_of, store):
    both = study_of(short=SHORT)
    measures, scores = results(both, store)
    first, _ = results(study_of(), store)
    pd.testing.assert_frame_equal(of_run(measures, both.reasoning), first)

    alone, alone_scores = results(study_of(FIRST | SHORT | {"posthoc": False}), store)
    further = of_run(measures, both.reasoning, "short")
    assert set(further["benchmark"]) == {"quiz (short)"}
    assert list(further["item"]) == list(alone["item"] + " (short)")
    same = ["model", "variety", "strategy", "prompt_hash", "response", "chosen"]
    assert further[same].to_numpy().tolist() == alone[same].to_numpy().tolist()
    assert len(further) == 4 * 2
    assert list(scores["right_probability"]) == list(alone_scores["right_probability"])
    assert scores["typos"].sum() == 4 * 2


def test_a_run_may_have_its_own_instruction_and_keeps_the_others(study_of, store):
    first = FIRST | {"posthoc": False, "instructions": {"cot": "Explain.", "parser": "Read."}}
    design = study_of(first, brief={"instructions": {"cot": "Be brief."}}, same={})
    told = {name: run.instructions for name, run in design.reasoning.runs.items()}
    assert told["brief"] == {"cot": "Be brief.", "parser": "Read."}
    assert told["same"] == told[""] == first["instructions"]

    prompts = reasoning.open_prompts(design.reasoning, store)
    measures, _ = results(design, store)
    cases = reasoning_cases(measures, prompts.table(), design.reasoning)
    for name, cue in {"": "Explain.", "same": "Explain.", "brief": "Be brief."}.items():
        assert set(of_run(cases, design.reasoning, name)["cue"]) == {cue}
    same, brief = (of_run(measures, design.reasoning, name) for name in ("same", "brief"))
    assert list(same["prompt_tokens"]) != list(brief["prompt_tokens"])


def test_a_run_may_have_its_own_limit_of_tokens(study_of, store):
    design = study_of(FIRST | {"posthoc": False}, brief={"max_new_tokens": 2}, same={})
    measures, _ = results(design, store)
    longest = [of_run(measures, design.reasoning, n)["tokens"].max() for n in ("", "brief", "same")]
    assert longest == [4, 2, 4]


def test_a_recording_of_round_trips_has_the_replies_behind_them(
    study_of, store, tiny_llama, tiny_scorer, tmp_path
):
    conversion = {
        "model": {"name": tiny_llama},
        "max_new_tokens": 4,
        "round_trip": 2,
        "judge": True,
    }
    scorer = {"model": tiny_scorer, "layer": 1}
    first = FIRST | {"posthoc": False, "conversion": conversion, "bertscore": scorer}
    design = study_of(first, other={"dialects": ["singlish"]})
    prompts = reasoning.open_prompts(design.reasoning, store)
    assert list(fidelity.round_trip(prompts.table(), prompts)["variety"]) == ["aae"] * 2

    assert record(design, tmp_path / "recorded", Store(store.cache, []))
    elsewhere = Store(Cache(tmp_path / "other.sqlite"), [Recording(tmp_path / "recorded")])
    assert "Round trip" in {each.label for each in verify(design, elsewhere, size=1, seed=0)}


def test_a_program_that_knows_only_the_first_run_asks_only_that(study_of, store):
    both = study_of(short=SHORT)
    prompts = reasoning.open_prompts(both.reasoning, store)
    table = prompts.table()
    first = of_run(reasoning.responses(table, prompts, both), both.reasoning)
    pd.testing.assert_frame_equal(reasoning.ask(table, prompts, both.reasoning_models), first)
    alone = both.model_copy(update={"models": both.reasoning_models})
    pd.testing.assert_frame_equal(reasoning.responses(table, prompts, alone), first)
    with pytest.raises(AuditError, match="None of these models"):
        reasoning.ask(of_run(table, both.reasoning, "short"), prompts, both.reasoning_models)


def test_texts_come_back_in_the_order_of_the_rows(study_of, store):
    runs = {"short": SHORT, "a (short": {"dialects": "singlish"}}
    prompts = reasoning.open_prompts(study_of(**runs).reasoning, store)
    table = prompts.table().sample(frac=1, random_state=0)
    bare = table.assign(prompt=None).set_axis([0] * len(table))
    assert list(prompts.with_texts(bare)["prompt"]) == list(table["prompt"])
    assert not table.duplicated(["item", "variety"]).any()


def test_only_the_first_runs_models_are_the_reasoning_models(study_of):
    design = study_of(short=SHORT)
    assert [model.title for model in design.reasoning_models] == ["one"]
    assert [model.title for model in design.asked_models] == ["one", "two"]
    assert [model.title for model in study_of().asked_models] == ["one"]


@pytest.mark.slow
def test_a_further_run_is_counted_and_recorded(study_of, store, tmp_path):
    design = study_of(short=SHORT)
    # Upper bounds: 4 questions in 2 varieties in writing, and in 3 with 2 controls by letter.
    assert "two: 28 requests, 0 cached" in plan(design, store)
    assert record(design, tmp_path / "recording", store)
    recorded = Store(Cache(tmp_path / "empty.sqlite"), [Recording(tmp_path / "recording")])
    assert plan(design, recorded).count(" 0 to make") == 2


@pytest.mark.parametrize(
    ("first", "run", "message"),
    [
        (FIRST, {"models": ["three"]}, "further_runs.short.models: no model is called 'three'"),
        (FIRST, {"dialects": ["scots"]}, "no dialect is named 'scots'"),
        (FIRST, {"questions": ["redial"], "dialects": "indian"}, "ReDial's pairs are in aae"),
        (FIRST, {"typo_control": True}, "typos only with `probabilities`"),
        (FIRST, {"chain_of_thought": {"dialects": ["indian"]}}, "not among `dialects`"),
        (FIRST, {"decoding": {}}, "decoding"),
        (FIRST, {"instructions": {"parser": "Read."}}, "instructions.parser.*'cot'"),
        ({"questions": [], "released": True}, {}, "follow a first run"),
    ],
)
def test_a_run_that_cannot_be_made_is_named(first, run, message, study_of):
    with pytest.raises(AuditError, match=message):
        study_of(first, short=run)
