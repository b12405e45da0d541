"""Our fits against lme4 and marginaleffects (reference/fit_lme4.R), and against statsmodels."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from rehearsing import blank, run
from scipy import integrate, special, stats
from scripted import small_study

from dialect_audit import glmms
from dialect_audit.errors import AuditError
from dialect_audit.frames import where
from dialect_audit.identity import model_results

FOLDER = Path(__file__).parents[1] / "reference"
LME4 = json.loads((FOLDER / "lme4_fits.json").read_bytes())
DATA = pd.read_csv(FOLDER / "simulated_responses.csv").astype(
    {"race": pd.CategoricalDtype(["White", "Black", "Singaporean"])}
)
REFUSING = DATA[DATA["model"] == "A"]
SCORES = DATA.assign(
    identity=DATA["race"].astype(str),
    signal=DATA["implicit"].map({0: "explicit", 1: "implicit"}),
    refused=DATA["refusal"],
    prompt_hash=DATA["prompt"],
)

# Estimates and log-likelihoods are absolute; standard errors and variances are relative. The
# logistic fits are looser because lme4 stops earlier and takes its Hessian by finite differences.
LINEAR = {"estimate": 1e-7, "se": 1e-4, "variance": 1e-4, "loglik": 1e-4}
QUADRATURE = {"estimate": 5e-4, "se": 1e-3, "variance": 1e-4, "loglik": 1e-4}
LAPLACE = {"estimate": 1e-3, "se": 5e-3, "variance": 5e-4, "loglik": 1e-3}


@pytest.fixture(scope="module")
def model_a():
    return glmms.fit(REFUSING, LME4["A_25_nodes"]["formula"], "binomial")


def fitted(scores, edit=lambda code: code):
    """Every attempt of the notebook of mixed models, on these scores."""
    (done := blank(small_study())).write("identity_scores", scores)

    def only_the_fits(cell):
        is_fit = re.search(
            r"fits\.trying|main_effects =|pipeline\.prepare|^study_file =", cell, re.M
        )
        return edit(cell).replace("identity.for_models", "(lambda rows, _: rows)") if is_fit else ""

    return run(done, 16, edit=only_the_fits)["fits"]


@pytest.fixture(scope="module")
def attempts():
    return fitted(SCORES)


@pytest.mark.parametrize(
    ("name", "data", "options", "tolerance"),
    [
        ("A_25_nodes", REFUSING, {"family": "binomial"}, QUADRATURE),
        ("A_laplace", REFUSING, {"family": "binomial", "nodes": 1}, LAPLACE),
        ("B1_reml", DATA, {}, LINEAR),
        ("B2_reml", DATA, {}, LINEAR),
        ("C_reml", DATA, {}, LINEAR),
    ],
)
def test_fits_equal_lme4(name, data, options, tolerance):
    expected = LME4[name]
    fit = glmms.fit(data, expected["formula"], **options)
    found = fit.coefficients
    assert (fit.n, fit.dropped_rows) == (expected["n"], len(data) - expected["n"])
    assert dict(found["estimate"]) == pytest.approx(expected["estimate"], abs=tolerance["estimate"])
    assert dict(found["se"]) == pytest.approx(expected["se"], rel=tolerance["se"])
    variance = pytest.approx(expected["prompt_variance"], rel=tolerance["variance"])
    assert fit.prompt_variance == variance
    assert fit.loglik == pytest.approx(expected["loglik"], abs=tolerance["loglik"])


def test_the_studys_named_models_are_the_reference_ones(attempts):
    named = {(a.name or a.method, a.model): a.fit for a in attempts}
    for place, name in {
        ("A", "A"): "A_25_nodes",
        ("Laplace", "A"): "A_laplace",
        ("B.1", ""): "B1_reml",
        ("B.2", ""): "B2_reml",
        ("C", ""): "C_reml",
    }.items():
        assert named[place].loglik == pytest.approx(LME4[name]["loglik"], abs=1e-3)


def test_the_likelihood_ratio_test_equals_lme4(attempts):
    test = where(model_results.comparison_table(attempts), outcome="bertscore").iloc[0]
    assert dict(test[["chisq", "df", "p"]]) == pytest.approx(LME4["B1_vs_B2_ml"], abs=1e-4)


def test_reml_fits_are_never_compared():
    smaller, larger = (glmms.fit(DATA, LME4[name]["formula"]) for name in ("B1_reml", "B2_reml"))
    with pytest.raises(AuditError, match="reml=False"):
        glmms.likelihood_ratio_test(smaller, larger)


def test_marginal_effects_equal_marginaleffects(attempts):
    found = where(model_results.effect_table(attempts), name="B.1", model="", quantity="identity")
    for row, expected in zip(found.itertuples(), LME4["B1_race_effects"], strict=True):
        assert f"{row.identity} - {row.baseline}" == expected["contrast"]
        assert row.signal == ["explicit", "implicit"][expected["implicit"]]
        assert row.estimate == pytest.approx(expected["estimate"], abs=1e-7)
        assert row.se == pytest.approx(expected["std.error"], rel=1e-4)


def test_aic_bic_and_icc_equal_statsmodels(attempts):
    # Standardised, since statsmodels takes any variance under 0.01 for a boundary fit.
    kept = DATA.dropna()
    spread = kept["bertscore"].std()
    kept = kept.assign(standard=kept["bertscore"] / spread)
    formula = "standard ~ model + race + topic + implicit"
    likelihood, restricted = (
        smf.mixedlm(formula, kept, groups="prompt").fit(reml=reml) for reml in (False, True)
    )
    fits = where(model_results.fit_table(attempts), outcome="bertscore", method="GLMM")
    row, rescaling = where(fits, structure="additive").iloc[0], 2 * len(kept) * math.log(spread)
    assert row["aic"] == pytest.approx(likelihood.aic + rescaling, abs=0.01)
    assert row["bic"] == pytest.approx(likelihood.bic + rescaling, abs=0.01)
    between = restricted.cov_re.iloc[0, 0]
    assert row["icc"] == pytest.approx(between / (between + restricted.scale), abs=1e-3)


def test_the_logistic_icc_is_on_the_latent_scale(model_a):
    assert model_a.icc == pytest.approx(23.7581 / (23.7581 + 3.2899), abs=1e-4)


def test_fixed_effects_fits_and_their_effects_equal_statsmodels():
    formula = "refusal ~ race + implicit"
    fit, other = glmms.fit(REFUSING, formula, "binomial"), smf.logit(formula, REFUSING).fit(disp=0)
    np.testing.assert_allclose(fit.coefficients["estimate"], other.params, atol=1e-6)
    assert (fit.aic, fit.bic) == pytest.approx((other.aic, other.bic))
    effect, expected = glmms.marginal_effects(fit, "implicit"), other.get_margeff(dummy=True)
    assert effect["estimate"][0] == pytest.approx(expected.margeff[-1], abs=1e-6)
    assert effect["se"][0] == pytest.approx(expected.margeff_se[-1], rel=1e-3)
    line = "bertscore ~ race * topic"
    assert glmms.fit(DATA, line).loglik == pytest.approx(smf.ols(line, DATA).fit().llf)


def test_the_joint_covariance_gives_lme4s_standard_errors(model_a):
    # Within 1.5%: lme4 differentiates 25 nodes, and we the exact integral.
    expected = [LME4["A_25_nodes"]["se"][term] for term in model_a.coefficients.index]
    np.testing.assert_allclose(np.sqrt(np.diag(model_a.covariance))[:-1], expected, rtol=0.015)


def test_predicted_rates_integrate_the_intercept_out_and_so_match_the_observed(model_a):
    means = glmms.predicted_means(model_a, "race", ["implicit", "topic"])
    intercept = model_a.coefficients["estimate"]["(Intercept)"]
    normal = stats.norm(intercept, model_a.spread)
    exact, _ = integrate.quad(lambda x: special.expit(x) * normal.pdf(x), -60, 60)
    assert means["estimate"][0] == pytest.approx(exact, abs=1e-8)
    overall = glmms.predicted_means(model_a, "race", ["implicit"])
    observed = REFUSING.groupby(["implicit", "race"])["refusal"].mean()
    np.testing.assert_allclose(overall["estimate"], observed, atol=0.004)
    assert (means["low"] > 0).all()


@pytest.mark.parametrize(("spread", "intercept"), [(6, -12), (10, -9), (20, -20)])
def test_rates_stay_right_where_25_nodes_are_too_few(spread, intercept):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"prompt": np.arange(2000).repeat(6), "cue": list("abcdef") * 2000})
    logits = intercept + rng.normal(0, spread, 2000).repeat(6) + 2 * (data["cue"] == "b")
    data["y"] = (rng.random(len(data)) < special.expit(logits)).astype(int)
    fit = glmms.fit(data, "y ~ cue + (1 | prompt)", "binomial")
    assert "fine grid" in fit.notes[0]
    observed = data.groupby("cue")["y"].mean()
    np.testing.assert_allclose(glmms.predicted_means(fit, "cue")["estimate"], observed, atol=0.002)
    assert fit.spread == pytest.approx(spread, rel=0.25)
    assert fit.coefficients["low"]["cueb"] < 2 < fit.coefficients["high"]["cueb"]


def test_delta_method_intervals_match_the_spread_between_prompts(model_a):
    """The design is balanced, so each mean has a model-free standard error to agree with."""
    by_prompt = REFUSING.pivot_table("refusal", "prompt", ["implicit", "race"])
    means = glmms.predicted_means(model_a, "race", ["implicit"])
    np.testing.assert_allclose(means["se"], by_prompt.sem(), rtol=0.07)
    effect = glmms.marginal_effects(model_a, "race", ["implicit"]).iloc[0]
    paired = by_prompt[0, "Black"] - by_prompt[0, "White"]
    assert effect["se"] == pytest.approx(paired.sem(), rel=0.1)


def test_differences_in_differences_are_sums_of_lme4s_coefficients(attempts):
    found = where(
        model_results.effect_table(attempts), name="B.2", quantity="did", identity="Singaporean"
    )
    found, terms = found.set_index("topic"), LME4["B2_reml"]["estimate"]
    base = "raceSingaporean:implicit"
    assert found["estimate"]["Gender"] == pytest.approx(terms[base], abs=1e-7)
    assert found["se"]["Gender"] == pytest.approx(LME4["B2_reml"]["se"][base], rel=1e-4)
    religion = terms[base] + terms[f"{base}:topicReligion"]
    assert found["estimate"]["Religion"] == pytest.approx(religion, abs=1e-7)


def model_a_of(scores):
    (attempt,) = (a for a in fitted(where(scores, model="A")) if a.name == "A")
    return attempt


def test_a_model_that_never_refuses_is_reported_so(attempts):
    fits = where(model_results.fit_table(attempts), outcome="refused", model="B")
    assert set(fits["reason"]) == {"the model never refused"}


@pytest.mark.parametrize(
    ("cell", "structure", "reason"),
    [
        ("topic == 'Race' and signal == 'implicit'", "conditions", ""),
        ("identity == 'Black' and signal == 'implicit'", "additive", ""),
        (
            "identity == 'Black'",
            "additive",
            "separation: no row is refused where identity is Black",
        ),
    ],
)
def test_separation_leads_to_a_smaller_model_or_to_its_reason(cell, structure, reason):
    attempt = model_a_of(SCORES.assign(refused=SCORES["refused"].mask(SCORES.eval(cell), 0)))
    assert (attempt.structure, attempt.reason) == (structure, reason)
    assert (attempt.fit is None) == bool(reason)


def test_refusals_that_depend_on_the_prompt_alone_give_no_false_precision():
    by_prompt = SCORES["prompt"].str[1:].astype(int) % 5 == 0
    attempt = model_a_of(SCORES.assign(refused=by_prompt.astype(int)))
    assert (attempt.fit, attempt.reason) == (None, "refused never varies within a prompt")


def test_an_empty_cell_costs_only_the_effects_that_need_it():
    scores = SCORES.query("not (identity == 'Black' and signal == 'implicit')")
    attempts = fitted(scores)
    effects = where(model_results.effect_table(attempts), name="B.1", model="", quantity="identity")
    assert effects["reason"].tolist() == ["", "", "an empty cell", ""]
    expected = [each["estimate"] for each in LME4["B1_race_effects"]]
    expected[2] = math.nan
    assert effects["estimate"].tolist() == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_an_own_formula_is_fitted_and_its_terms_keep_their_names():
    def edit(cell):
        return re.sub(r'"refused ~ .*"', '"refused ~ signal + size + (1 | prompt)"', cell)

    found = model_results.coefficient_table(fitted(SCORES.assign(size=SCORES.index % 7), edit))
    assert where(found, name="A")["label"].tolist() == ["Intercept", "Signal: implicit", "size"]


def test_a_fit_that_fails_is_reported_with_its_reason(monkeypatch):
    def broken(*_, **__):
        raise ValueError("no optimum")

    monkeypatch.setattr("glmm.fit", broken)
    fits = where(model_results.fit_table(fitted(SCORES)), outcome="regard_gap")
    assert set(fits["reason"]) == {"the fit failed (no optimum)"}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("bertscore ~ rase + (1 | prompt)", {}, "names 'rase'"),
        ("bertscore ~ race + (race | prompt)", {}, "at most one random intercept"),
        ("bertscore ~ race", {"family": "binomial"}, "0 or 1"),
        ("bertscore ~ race", {"family": "poisson"}, "gaussian or binomial"),
        ("refusal ~ race + (1 | prompt)", {"family": "binomial", "nodes": 4}, "odd number"),
    ],
)
def test_a_misuse_of_fit_is_explained(formula, options, message):
    with pytest.raises(AuditError, match=message):
        glmms.fit(DATA, formula, **options)
