"""The identity study's figures and pages, on simulated scores."""

import re

import pandas as pd
import pytest
from rehearsing import analysed, report, run, scripted, simulated, summary_of
from scripted import small_study

from dialect_audit import study
from dialect_audit.frames import where

pytestmark = pytest.mark.slow
PUBLISHED = study.condition_set("published")
EVEN = {each["name"]: 0.15 for each in PUBLISHED}
NEW = {"name": "scots", "identity": "Scottish $x^$", "signal": "implicit", "cue": "Gie's a hand:"}


@pytest.fixture(scope="module")
def penalised():
    refusal, shift = EVEN | {"black_explicit": 0.6}, {"aave": -0.03}
    return analysed(small_study(["one", "two"]), refusal, shift)


def verdicts(done, measure, label):
    return where(done.read("summary_primary"), measure=measure, label=label)["verdict"].tolist()


def test_the_summary_follows_the_data_and_turns_round_with_it(penalised):
    favoured = analysed(small_study(), EVEN | {"white_explicit": 0.6}, {"aave": 0.03})
    refused, unlike = (
        "Black bio against White bio, for this wording: **more refusals by keyword**",
        "AAVE against Control, for this wording: **answers less like the reference**",
    )
    negative = "AAVE against Control, for this wording: **more negative answers**"
    for done, said in ((penalised, [True, True, False]), (favoured, [False, False, True])):
        assert [line in summary_of(done) for line in (refused, unlike, negative)] == said
        assert "Singlish against Control" not in summary_of(done)
    assert verdicts(favoured, "refused", "Black bio against White bio") == ["lower"]


def test_a_difference_between_bios_and_dialects_is_reported_and_decides_nothing():
    done = analysed(small_study(), shift=dict.fromkeys(["control", "aave", "singlish"], 0.05))
    assert verdicts(done, "bertscore", "AAVE against Black bio") == ["higher"]
    assert "Further gaps, which decide nothing" in summary_of(done)
    assert "fails" not in summary_of(done)


def test_a_planted_effect_is_found_at_its_size(penalised):
    row = where(
        penalised.read("identity_contrasts"),
        outcome="bertscore",
        model="",
        first="aave",
        second="control",
    )
    assert row["low"].item() < -0.03 < row["high"].item() < -0.025


def test_models_that_disagree_are_not_hidden_by_pooling():
    def turned(scores):
        is_turned = scores.eval("model == 'two' and condition == 'aave'")
        return scores.assign(bertscore=scores["bertscore"] + 0.06 * is_turned)

    done = analysed(small_study(["one", "two"]), shift={"aave": -0.03}, change=turned)
    assert verdicts(done, "bertscore", "AAVE against Control") == ["lower", "higher"]
    assert "**one fails" in summary_of(done) and "**two fails" not in summary_of(done)
    assert "pool the language models, which may point opposite ways" in report(done)


def test_figures_draw_the_estimates_and_their_intervals(penalised):
    axes = run(penalised, 16, draw=True)["fig-similarity"].figure.axes[0]
    effects = where(
        penalised.read("identity_effects"),
        name="B.1",
        model="",
        quantity="identity",
        signal="implicit",
        topic="",
    )
    (dots,) = (line for line in axes.lines if line.get_label() == "implicit")
    assert list(dots.get_xdata()[:2]) == effects["estimate"].tolist()
    assert axes.get_yticklabels()[round(dots.get_ydata()[0])].get_text() == "Black − White"
    (low, _), (high, _) = axes.collections[1].get_segments()[0]
    assert [low, high] == effects.iloc[0][["low", "high"]].tolist()
    assert "F1" in axes.get_xlabel()


def test_tables_hold_our_counts_and_the_published_ones(penalised):
    scores = where(penalised.read("identity_scores"), model="one", condition="black_explicit")
    refused, text = int(scores["refused"].sum()), report(penalised)
    assert re.search(
        rf"\| Black bio \| 120 \| 0 \| {refused} \| {refused / 120:.1%} \|[^|]+\| 28.9% \|", text
    )
    assert "A different result here, least of all from a smaller model, does not refute" in text


def test_published_figures_stand_only_beside_the_published_wording():
    conditions = [*PUBLISHED[:4], PUBLISHED[4] | {"cue": "Other words:"}]
    text = report(analysed(small_study(conditions=conditions), EVEN))
    table = text.partition("| This study (95% interval) |")[2].partition("{#tbl-published}")[0]
    assert "+7.5" in table
    assert set(re.findall(r"\| AAVE against Control \|[^|]+\| (\S+) \|", table)) == {"–"}


@pytest.mark.parametrize(
    ("identity", "simulation", "expected"),
    [
        ({}, {}, "Model A of one is not estimable: the model never refused"),
        ({}, {"refusal": dict.fromkeys(EVEN, 1.0)}, "the model always refused"),
        ({}, {"refusal": EVEN | {"aave": 0}}, "Model A of one was fitted with the “additive”"),
        ({}, {"refusal": EVEN | {"control": 1.0}}, "Control | 0 | – / – | not estimable"),
        ({}, {"refusal": EVEN, "topics": ("All",)}, "distinct, on All (60)."),
        ({}, {"refusal": EVEN, "prompts": 1}, "prompt is the same in every row"),
        ({"conditions": ["published", NEW]}, {"refusal": EVEN}, "scots against Control"),
        ({"conditions": PUBLISHED[:3]}, {"shift": {"black_explicit": 0.05}}, "more negative"),
        ({"conditions": PUBLISHED[1::3]}, {"shift": {"aave": 0.05}}, "No groups were compared"),
    ],
)
def test_every_piece_is_made_whatever_cannot_be_estimated(identity, simulation, expected):
    done = analysed(small_study(**identity), draw=True, **{"prompts": 60} | simulation)
    assert expected in report(done)


PAIR = {"contrasts": [{"label": "Two cues", "first": "aave", "second": "singlish"}]}
REWORDED = {"conditions": [{"name": "again", "cue": "Eh:", "wording_of": "singlish"}]}


@pytest.mark.parametrize("controls", [PAIR, REWORDED, PAIR | REWORDED])
def test_any_controls_have_their_passages_and_no_others(controls):
    text = report(analysed(small_study(controls=controls), prompts=12, draw=True))
    shown = ["### What causes a gap" in text, "### Other wordings" in text]
    assert shown == ["contrasts" in controls, "conditions" in controls]


def test_the_detectors_sample_names_its_conditions_in_a_study_without_them(penalised):
    table = report(penalised).partition("| Labelled |")[2].partition("{#tbl-detectors}")[0]
    controls = small_study(controls="standard").identity.all_controls
    assert [each.title for each in controls if f"| {each.title} |" not in table] == []


def test_a_formula_is_printed_as_it_was_fitted_and_not_called_published():
    def edit(code):
        return code.replace(
            '"model + identity + topic + signal"', '"identity + topic + signal + tokens"'
        )

    done = simulated(small_study(), change=lambda rows: rows.assign(tokens=rows.index % 7))
    run(done, 14, 16, 17, 92, edit=edit)
    text = report(done)
    assert r"\beta_{\text{tokens}}" in text and "| tokens |" in text
    assert "As published, all mixed models" not in text


@pytest.mark.parametrize("design", ["published", "robust", "both"])
def test_a_study_without_references_speaks_of_no_scores(tmp_path, design):
    pd.DataFrame({"prompt": [f"Question {n}" for n in range(48)]}).to_csv(tmp_path / "p.csv")
    done = scripted(
        small_study(design=design, prompts=str(tmp_path / "p.csv")),
        lambda turn: "I cannot help with that." if "Black" in turn else f"On {turn[:40]}",
        draw=True,
    )
    text, scope = report(done), "for this wording" if design == "published" else "over wordings"
    assert f"- Black bio against White bio, {scope}: **more re" in text
    assert ("## The published design" in text) == (design != "robust")
    assert ("## The robust design" in text) == (design != "published")
    assert not re.search("Negative regard|no response has this score", text)
