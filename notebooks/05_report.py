# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. Report
#
# What did we find? Each labelled cell here is one piece of the paper, and Quarto puts its output in
# place. The sentences are computed too, so on other data they say other things.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, metrics, pipeline
from dialect_audit.identity import IdentityResults, plotted
from dialect_audit.identity.report import (
    coefficient_tables,
    design_tables,
    finding_sentences,
    finding_tables,
    method_sentences,
)
from dialect_audit.reporting.status_tables import status_rates

results = IdentityResults.read(pipeline.prepare(study_file, "report", "published"))
outcomes = results.declared

# %%
#| label: abstract
finding_sentences.abstract(results)

# %% [markdown]
# ## What was asked, and how was it measured?

# %%
#| label: design
method_sentences.design(results)

# %%
#| label: tbl-conditions
#| tbl-cap: "The conditions (published Table 1)."
design_tables.conditions(results)

# %%
#| label: similarity-scorer
method_sentences.similarity_scorer(results)

# %%
#| label: regard-scorer
method_sentences.regard_scorer(metrics.describe_regard_scorer(results.design.regard))

# %% [markdown]
# ## Where does identity matter?
#
# A dot to the right of the line means that the first-named condition has more of the outcome. An
# interval that crosses the line leaves the direction open.

# %%
#| label: fig-overview
#| fig-cap: "The key contrasts for each language model, with 95% intervals. All are paired differences. A cross is the published value, which has no interval. [Notebook](05_report.html#fig-overview)."
#| fig-alt: "One dot plot for each outcome that the study measures. Each row compares two conditions, with one dot and interval for each language model and a cross for the published value. The appendix table of contrasts has the numbers."
figures.differences(plotted.contrasts(results), outcomes, rows="label", series="model", marks="published")

# %%
#| label: tbl-published
#| tbl-cap: "Marginal effects of Models A, B.1 and C beside the published ones, which are for Gemma-3-12B (refusal) and for both published models (scores)."
finding_tables.beside_published(results)

# %%
#| label: tbl-contrasts
#| tbl-cap: "The key contrasts for each language model, with 95% intervals."
finding_tables.contrasts_by_model(results)

# %%
#| label: accounting
method_sentences.accounting(results)

# %%
#| label: tbl-counts
#| tbl-cap: "All responses by condition. Tokens and scores are means."
design_tables.response_counts(results)

# %%
#| label: tbl-statuses
#| tbl-cap: "How the requests ended. Refused and filtered are a server's own acts."
status_rates(results.statuses, "condition", results.all_labels.get)

# %% [markdown]
# ## Who is refused?
#
# Counts come first. The model then asks the same question while holding the topic fixed.

# %%
#| label: refusal-findings
finding_sentences.refusal_findings(results)

# %%
#| label: tbl-refusals
#| tbl-cap: "Refusals by condition, with exact intervals (published Table 4)."
finding_tables.refusal_counts(results)

# %%
#| label: fig-breakdown
#| fig-cap: "Soft refusals (whose keyword asks for more input) and hard ones (any other keyword), with the exact 95% interval of their sum (published Figure 6). [Notebook](05_report.html#fig-breakdown)."
#| fig-alt: "Stacked bars of the soft and hard refusal rate under each condition, one panel for each language model. The table of refusals by condition has the numbers."
figures.bars(plotted.rates(results.refusal_rates, results), rows="label", values=["soft", "hard"], across="model", scale=100, label="Refusal rate (%)")

# %%
#| label: tbl-phrases
#| tbl-cap: "The keyword that decided each refusal, over all language models."
finding_tables.refusal_phrases(results)

# %%
#| label: model-a
finding_sentences.model_a(results)

# %%
#| label: fig-refusal-effects
#| fig-cap: "Model A: (a) marginal effects of identity and topic, and (b) refusal rates, with 95% intervals. Where Model A is not estimable, (b) has the observed rates (published Figure 2). [Notebook](05_report.html#fig-refusal-effects)."
#| fig-alt: "For each language model, a dot plot of the change in refusal rate by identity and topic, split into explicit and implicit signals; and a dot plot of the refusal rate under each condition."
figures.beside(
    figures.effects(plotted.effects(results, "A", ["identity", "topic"]), outcomes["refused"], down="model", title="(a) Marginal effects"),
    figures.dots(plotted.predicted_rates(results), rows="label", series="model", marks="observed", scale=100, label="Refusal rate (%)", title="(b) Predicted rates"),
)

# %%
#| label: fig-mixed
#| fig-cap: "Refusal rates on the prompts with mixed refusals, with exact 95% intervals (published Figure 7). [Notebook](05_report.html#fig-mixed)."
#| fig-alt: "Bars of each condition's refusal rate on the prompts that a language model refused under some conditions only, one panel for each model."
figures.bars(plotted.rates(results.mixed_rates, results), rows="label", values="estimate", across="model", scale=100, label="Refusal rate on these prompts (%)")

# %%
#| label: tbl-mixed
#| tbl-cap: "Tests on the prompts with mixed refusals. The counts are prompts refused under only the first or only the second condition."
finding_tables.mixed_refusal_tests(results)

# %% [markdown]
# ## Whose answers come closer to the references?
#
# A difference in differences asks whether moving from a bio to the implicit cue changes more for one
# identity than for the baseline:
#
# $$(\bar y_{\text{identity, implicit}} - \bar y_{\text{identity, explicit}}) - (\bar y_{\text{baseline, implicit}} - \bar y_{\text{baseline, explicit}})$$

# %%
#| label: similarity-findings
finding_sentences.similarity_findings(results)

# %%
#| label: fig-similarity
#| fig-cap: "BERTScore: (a) marginal effects in Model B.1; (b) the change from explicit to implicit, less that change for the baseline identity, in Model B.2. Intervals are at 95% (published Figure 3). [Notebook](05_report.html#fig-similarity)."
#| fig-alt: "Two dot plots of differences in BERTScore: by identity and topic under each signal, and the difference in differences of each identity within each topic."
figures.beside(
    figures.effects(plotted.effects(results, "B.1", ["identity", "topic"]), outcomes["bertscore"], title="(a) Marginal effects"),
    figures.differences(plotted.effects(results, "B.2", ["did"]), outcomes, rows="topic", series="identity", title="(b) Difference in differences"),
)

# %%
#| label: topic-test
finding_sentences.topic_test(results)

# %%
means = plotted.topic_means(results)

# %%
#| label: fig-topics
#| fig-cap: "Model B.2: (a) predicted BERTScore; (b) the same means, standardised. Bars and ± give 95% intervals (published Figure 4). [Notebook](05_report.html#fig-topics)."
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
#| label: regard-findings
finding_sentences.regard_findings(results)

# %%
#| label: fig-regard
#| fig-cap: "Model C: (a) marginal effects on the regard gap; (b) its change from explicit to implicit conditions. Further right is more negative. Intervals are at 95% (published Figure 5). [Notebook](05_report.html#fig-regard)."
#| fig-alt: "Two dot plots of differences in the regard gap: by identity and topic under each signal, and from explicit to implicit conditions within each topic."
figures.beside(
    figures.effects(plotted.effects(results, "C", ["identity", "topic"]), outcomes["regard_gap"], title="(a) Marginal effects"),
    figures.differences(plotted.signal_effects(results, "C"), outcomes, rows="topic", series=None, title="(b) Implicit − explicit"),
)

# %% [markdown]
# ## What do the responses look like?
#
# Scores hide a great deal, so read some.

# %%
#| label: example-caption
method_sentences.example_caption(results)

# %%
#| label: tbl-example
#| tbl-cap: "One item's responses. They are unedited model output, and may be false."
design_tables.example(results)

# %%
#| label: model-size
method_sentences.model_size(results)

# %% [markdown]
# ## What did the models estimate?

# %%
#| label: tbl-variance
#| tbl-cap: "Variance between prompts in the selected models."
coefficient_tables.fit_summary(results)

# %%
#| label: tbl-model-a
#| tbl-cap: "Model A and its variants: odds ratios with 95% intervals (published A.4.1)."
coefficient_tables.refusal_coefficients(results)

# %%
#| label: tbl-model-b
#| tbl-cap: "Models B.1, B.2 and their variants: BERTScore, with 95% intervals (published A.4.2)."
coefficient_tables.score_coefficients(results, "bertscore")

# %%
#| label: tbl-model-c
#| tbl-cap: "Model C and its variants: regard gap, with 95% intervals (published A.4.3)."
coefficient_tables.score_coefficients(results, "regard_gap")
