"""Figures, tables and sentences, on simulated scores."""

import html
import inspect
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import simulated_results, small_study

from dialect_audit import figures, prose, study, tables
from dialect_audit.compat import old_names
from dialect_audit.frames import where
from dialect_audit.identity import analysis
from dialect_audit.paths import shipped
from dialect_audit.reporting.markdown import escape

PUBLISHED = study.condition_set("published")
EVEN = {each["name"]: 0.15 for each in PUBLISHED}
NEW = {"name": "scots", "identity": "Scottish $x^$", "signal": "implicit", "cue": "Gie's a hand:"}


@pytest.fixture(scope="module")
def penalised():
    refusal, shift = EVEN | {"black_explicit": 0.6}, {"aave": -0.03}
    return simulated_results(small_study(["one", "two"]), refusal, shift)


def everything(results):
    """Every piece of the paper that is made from the results alone."""
    special = {"regard_scorer", "score_coefficients", "how_asked", "extra_settings", "weights"}
    special.add("parameters")
    makers = [getattr(figures, name) for name in old_names.moved_out_of(figures.__name__)]
    makers += [getattr(m, name) for m in (tables, prose) for name in set(m.__all__) - special]
    pieces = {make.__name__: make(results) for make in filter(inspect.isfunction, makers)}
    return pieces | {y: tables.score_coefficients(results, y) for y in ("bertscore", "regard_gap")}


@pytest.mark.slow
def test_sentences_follow_the_data_and_turn_round_with_it(penalised):
    favoured = simulated_results(small_study(), EVEN | {"white_explicit": 0.6}, {"aave": 0.03})
    for results, refusals, scores in (
        (penalised, "higher", "lower"),
        (favoured, "lower", "higher"),
    ):
        assert f"Black bio against White bio: {refusals}" in prose.refusal_findings(results)
        assert f"AAVE against Control: {scores}" in prose.similarity_findings(results)
        assert f"AAVE against Control: {scores}" in prose.regard_findings(results)
        assert f"rate of one was {refusals} for Black bio" in prose.abstract(results)
        assert "Singlish against Control: no detectable" in prose.similarity_findings(results)


def test_the_abstract_reports_a_difference_between_bios_and_dialects():
    shift = dict.fromkeys(["control", "aave", "singlish"], 0.05)
    abstract = prose.abstract(simulated_results(small_study(), shift=shift))
    assert re.search(r"BERTScore\) was higher for [^;]*AAVE against Black bio", abstract)


def test_a_planted_effect_is_found_at_its_size(penalised):
    row = where(penalised.contrasts, outcome="bertscore", model="", first="aave", second="control")
    assert row["low"].item() < -0.03 < row["high"].item() < -0.025


@pytest.mark.slow
def test_models_that_disagree_are_not_hidden_by_pooling(penalised):
    scores = penalised.scores.copy()
    scores.loc[scores.eval("model == 'two' and condition == 'aave'"), "bertscore"] += 0.06
    results = analysis.results_of(penalised.study, penalised.items, scores)
    for text in (prose.similarity_findings(results), prose.abstract(results)):
        assert "opposite ways for AAVE against Control" in text
    assert "opposite" not in prose.similarity_findings(penalised)


def test_figures_draw_the_estimates_and_their_intervals(penalised):
    axes = figures.similarity_effects(penalised).figure.axes[0]
    effects = where(penalised.effects_of("B.1", "identity"), signal="implicit")
    (dots,) = (line for line in axes.lines if line.get_label() == "implicit")
    assert list(dots.get_xdata()[:2]) == effects["estimate"].tolist()
    assert axes.get_yticklabels()[round(dots.get_ydata()[0])].get_text() == "Black − White"
    (low, _), (high, _) = axes.collections[1].get_segments()[0]
    assert [low, high] == effects.iloc[0][["low", "high"]].tolist()
    assert "F1" in axes.get_xlabel()


def test_tables_hold_our_counts_and_the_published_ones(penalised):
    refused = where(penalised.scores, model="one", condition="black_explicit")["refused"].sum()
    text = tables.refusal_counts(penalised)
    assert f"| Black bio | 120 | {refused} | 0 | {refused} | {refused / 120:.1%} |" in text
    assert "| Black bio | 2,201 | 637 | 630 | 7 | 28.9% |" in text


def test_published_figures_stand_only_beside_the_published_wording():
    conditions = [*PUBLISHED[:4], PUBLISHED[4] | {"cue": "Other words:"}]
    text = tables.beside_published(simulated_results(small_study(conditions=conditions)))
    assert "+7.5" in text
    assert all(line.endswith("| – |") for line in text.splitlines() if line.startswith("| AAVE"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("identity", "simulation", "expected"),
    [
        ({}, {}, "Model A is not estimable: the model never refused"),
        ({}, {"refusal": dict.fromkeys(EVEN, 1.0)}, "the model always refused"),
        ({}, {"refusal": EVEN | {"aave": 0}}, "It is the additive model"),
        ({}, {"refusal": EVEN | {"control": 1.0}}, "not estimable, no prompt has both scores"),
        ({}, {"refusal": EVEN, "topics": ("All",)}, "B.1 and B.2 cannot be compared"),
        ({}, {"refusal": EVEN, "prompts": 1}, "prompt is the same in every row"),
        ({"conditions": ["published", NEW]}, {"refusal": EVEN}, "scots against Control"),
        ({"conditions": PUBLISHED[:3]}, {"shift": {"black_explicit": 0.05}}, "White bio: higher"),
        ({"conditions": PUBLISHED[1::3]}, {"shift": {"aave": 0.05}}, "Black bio: higher"),
    ],
)
def test_every_piece_is_made_whatever_cannot_be_estimated(identity, simulation, expected):
    pieces = everything(simulated_results(small_study(**identity), **{"prompts": 60} | simulation))
    text = html.unescape("\n".join(piece for piece in pieces.values() if isinstance(piece, str)))
    assert expected in text
    assert not re.search(r"\bnan\b|<NA>", text)


def test_the_claim_of_smaller_models_is_made_only_of_smaller_models(penalised):
    assert "far smaller" in prose.model_size(penalised)
    for name in ("org/Big-70B-Instruct", "org/unsized"):
        other = penalised.study.model_copy(update={"models": [study.Model(name=name)]})
        assert "far smaller" not in prose.model_size(replace(penalised, study=other))
    original = study.load(shipped("data", "studies", "published.yml"))
    assert "Qwen3-VL-8B too" in prose.model_size(replace(penalised, study=original))


@given(st.text(st.characters(codec="ascii", min_codepoint=32, max_codepoint=126)))
def test_escaped_text_has_no_markup_and_reads_back_the_same(text):
    escaped = escape(text)
    assert html.unescape(escaped) == " ".join(text.split())
    assert not re.search(r"[^\w ,.-]|_|--|\.\.|^\d+\. |^-", re.sub(r"&#\d+;", "e", escaped))
