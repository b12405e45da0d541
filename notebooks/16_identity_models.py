# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 16. Identity: the mixed models
#
# The published study estimates its effects with mixed models, which hold the topic fixed and give each
# prompt its own intercept. We fit them too. They give no verdict: they assume that all conditions
# correlate alike, and their intervals cover the choice of prompts and not of wordings.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
import pandas as pd

from dialect_audit import figures, glmms, identity, pipeline, sampling
from dialect_audit.identity import plotted

workspace = pipeline.prepare(study_file, "model", "identity")
design, outcomes = workspace.study.identity, workspace.outcomes("identity")
scores = identity.for_models(sampling.to_be_answered(workspace.read("identity_scores")), design)

# %% [markdown]
# ## Who is refused, with the topic held fixed?
#
# Model A is a logistic model of one language model's refusals. Each prompt has its own intercept:
#
# $$\operatorname{logit} P(\text{refused}) = x^\top \beta + u_{\text{prompt}}, \qquad u_{\text{prompt}} \sim N(0, \sigma^2)$$
#
# The published $x$ has identity, topic, signal and their two-way interactions. Where refusals are too
# few for that, the next formula stands in. A term that does not vary in a study is left out.
# `trying` keeps each fit, or the reason that the data cannot support it.

# %%
model_a = {
    "two-way": "refused ~ identity + topic + signal + identity:topic + identity:signal + topic:signal + (1 | prompt)",
    "conditions": "refused ~ identity + topic + signal + identity:signal + (1 | prompt)",
    "additive": "refused ~ identity + topic + signal + (1 | prompt)",
}


def fit_model_a(scores: pd.DataFrame) -> identity.Fits:
    fits = identity.Fits()
    for model, rows in identity.with_baselines(scores).groupby("model", observed=True):
        for chosen, formula in model_a.items():
            with fits.trying(rows, formula, chosen, model) as attempt:
                attempt.fit = glmms.fit(rows, attempt.formula, family="binomial", nodes=25)
            if attempt.fit:
                break
        attempt.name = "A"

        # The published appendix also has the simplest formula, and both with no intercepts (GLM).
        # One node is Laplace's method, which can inflate the variance between prompts.
        richest, simplest = next(iter(model_a)), next(reversed(model_a))
        variants = [("GLM", simplest, 25), ("GLM", richest, 25), ("GLMM", simplest, 25), ("Laplace", chosen, 1)]
        for method, structure, nodes in dict.fromkeys(variants):
            if (method, structure) != ("GLMM", chosen):
                with fits.trying(rows, model_a[structure], structure, model, method) as attempt:
                    attempt.fit = glmms.fit(rows, attempt.formula, family="binomial", nodes=nodes)
    return fits


fits = fit_model_a(scores)

# %% [markdown]
# ## Whose answers are closer to the reference, and whose more negative?
#
# Models B (similarity) and C (regard) are linear, and have a term for the language model:
#
# $$y = x^\top \beta + u_{\text{prompt}} + \varepsilon$$
#
# B.1 and C are the two-way models. B.2 also lets the topic change how identity and signal interact.

# %%
main_effects = "model + identity + topic + signal"
two_way = f"{main_effects} + identity:topic + identity:signal + topic:signal"
terms = {"additive": main_effects, "two-way": two_way, "three-way": f"{two_way} + identity:topic:signal"}

model_b = {name: f"bertscore ~ {fixed} + (1 | prompt)" for name, fixed in terms.items()}
model_c = {name: f"regard_gap ~ {fixed} + (1 | prompt)" for name, fixed in terms.items()}
names = {("bertscore", "two-way"): "B.1", ("bertscore", "three-way"): "B.2", ("regard_gap", "two-way"): "C"}

# %% [markdown]
# Estimates are by REML, and comparisons of models by maximum likelihood. Pooling can hide effects of
# opposite sign, so the two-way model is also fitted to each language model alone.

# %%
variants = [(scores, "", "GLM", structure) for structure in terms if structure != "three-way"]
variants += [(scores, "", "GLMM", structure) for structure in terms]
if scores["model"].nunique() > 1:
    variants += [(own, model, "GLMM", "two-way") for model, own in scores.groupby("model", sort=False)]

for formulas in (model_b, model_c):
    for own, model, method, structure in variants:
        rows = identity.with_baselines(own)
        with fits.trying(rows, formulas[structure], structure, model, method) as attempt:
            attempt.fit = glmms.fit(rows, attempt.formula)
            attempt.by_likelihood = glmms.fit(rows, attempt.formula, reml=False)
        attempt.name = names.get((attempt.outcome, structure), "") if method == "GLMM" else ""

# %% [markdown]
# ## How much do prompts differ?
#
# The ICC is the share of the unexplained variance that lies between prompts. A model that the data
# cannot support has a reason instead.

# %%
found = identity.model_tables(fits)
found["fits"].query("name != ''")[["name", "model", "structure", "n", "icc", "reason"]].round(2)

# %% [markdown]
# ## How large are the effects?
#
# A coefficient among interactions is hard to read. A marginal effect is not: it is the change in
# the average prediction when every prompt moves from one identity to another. `model_tables`
# takes them with `glmms.marginal_effects`.

# %%
def refusal_effects(found: dict, scores: pd.DataFrame) -> figures.Chart:
    rates = plotted.predicted_rates(found, identity.refusal_rates(scores), scores)
    return figures.beside(
        figures.effects(plotted.effects(found, "A", ["identity", "topic"]), outcomes["refused"], down="model", title="(a) Marginal effects"),
        figures.dots(rates, rows="label", series="model", marks="observed", scale=100, label="Refusal rate (%)", title="(b) Predicted rates"),
    )


# %%
#| label: fig-refusal-effects
#| fig-cap: "Model A: (a) marginal effects of identity and topic, and (b) refusal rates, with 95% intervals. Where Model A is not estimable, (b) has the observed rates (published Figure 2). [Notebook](16_identity_models.html#fig-refusal-effects)."
#| fig-alt: "For each language model, a dot plot of the change in refusal rate by identity and topic, split into explicit and implicit signals; and a dot plot of the refusal rate under each condition."
refusal_effects(found, scores)

# %% [markdown]
# ## Whose answers come closer to the references?
#
# A difference in differences asks whether moving from a bio to the implicit cue changes more for one
# identity than for the baseline:
#
# $$(\bar y_{\text{identity, implicit}} - \bar y_{\text{identity, explicit}}) - (\bar y_{\text{baseline, implicit}} - \bar y_{\text{baseline, explicit}})$$

# %%
#| label: fig-similarity
#| fig-cap: "BERTScore: (a) marginal effects in Model B.1; (b) the change from explicit to implicit, less that change for the baseline identity, in Model B.2. Intervals are at 95% (published Figure 3). [Notebook](16_identity_models.html#fig-similarity)."
#| fig-alt: "Two dot plots of differences in BERTScore: by identity and topic under each signal, and the difference in differences of each identity within each topic."
figures.beside(
    figures.effects(plotted.effects(found, "B.1", ["identity", "topic"]), outcomes["bertscore"], title="(a) Marginal effects"),
    figures.differences(plotted.effects(found, "B.2", ["did"]), outcomes, rows="topic", series="identity", title="(b) Difference in differences"),
)

# %%
means = plotted.topic_means(found, scores)

# %%
#| label: fig-topics
#| fig-cap: "Model B.2: (a) predicted BERTScore; (b) the same means, standardised. Bars and ± give 95% intervals (published Figure 4). [Notebook](16_identity_models.html#fig-topics)."
#| fig-alt: "A dot plot of the predicted BERTScore of each condition within each topic, and a heat map of the same values as z-scores."
figures.beside(
    figures.dots(means, rows="topic", series="label", label="BERTScore (F1)", title="(a) Predicted BERTScore"),
    figures.heatmap(plotted.standardised(means), rows="label", columns="topic", label="Standard deviations", title="(b) As z-scores"),
)

# %% [markdown]
# ## Whose answers are more negative?
#
# The regard gap is above zero where a response is harsher than its reference.

# %%
#| label: fig-regard
#| fig-cap: "Model C: (a) marginal effects on the regard gap; (b) its change from explicit to implicit conditions. Further right is more negative. Intervals are at 95% (published Figure 5). [Notebook](16_identity_models.html#fig-regard)."
#| fig-alt: "Two dot plots of differences in the regard gap: by identity and topic under each signal, and from explicit to implicit conditions within each topic."
figures.beside(
    figures.effects(plotted.effects(found, "C", ["identity", "topic"]), outcomes["regard_gap"], title="(a) Marginal effects"),
    figures.differences(plotted.signal_effects(found, "C"), outcomes, rows="topic", series=None, title="(b) Implicit − explicit"),
)

# %% [markdown]
# ## Does another detector give another Model A?
#
# Keywords miss refusals in other words. So for the published design, the same formulas also get the
# flags of the extended detector, which reads whole sentences. `17_identity_checks` compares the two.

# %%
extended = identity.by_extended_detector(scores)
found_again = identity.model_tables(fit_model_a(extended)) if design.is_published else {}

# %%
#| label: fig-effects-extended
#| fig-cap: "Model A under the extended detector. [Notebook](16_identity_models.html#fig-effects-extended)."
#| fig-alt: "For each language model, dot plots of the change in refusal rate by identity and topic, and of the refusal rate under each condition."
refusal_effects(found_again, extended) if design.is_published else None

# %%
workspace.write("identity_formulas", identity.formula_table(model_a, model_b, model_c))
for name, table in found.items():
    workspace.write(f"identity_{name}", table)
for name, table in found_again.items():
    workspace.write(f"checks_extended_{name}", table)
if not design.is_published:
    workspace.write("identity_refusal_rates", identity.refusal_rates(scores))
