# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 12. Check
#
# Would a sceptic accept the identity study's findings? Each section here tries another explanation.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, pipeline
from dialect_audit.identity import (
    IdentityResults,
    analysis,
    controls,
    detectors,
    leakage,
    plotted,
    robustness,
)
from dialect_audit.identity.report import (
    check_sentences,
    check_tables,
    coefficient_tables,
    design_tables,
    finding_tables,
)
from dialect_audit.reporting.contrast_tables import verdicts

workspace = pipeline.prepare(study_file, "report", "checks")
results = IdentityResults.read(workspace)
outcomes = results.declared

# %% [markdown]
# The findings under test are the verdicts of `04_model`. Each gets the mixed model's estimate and a
# bootstrap interval beside it.

# %%
primary = robustness.second_opinions(workspace.read("identity_verdicts"), results)

# %% [markdown]
# ## Is it the detector?
#
# A cue that only changes the wording of refusals looks like an effect to a list of keywords. So we
# test both detectors on labelled responses, and read what [04a_refit](04a_refit.html) found with the second one's flags.

# %%
accuracy = detectors.detector_accuracy()
extended = analysis.read_extended(workspace, results)

# %%
#| label: detectors
check_sentences.detectors(accuracy)

# %%
#| label: tbl-detectors
#| tbl-cap: "Both detectors against model-written labels. The counts are of the sample, and the rates are weighted back to all responses."
check_tables.detector_accuracy(accuracy)

# %%
#| label: detector-findings
check_sentences.detector_findings(primary)

# %%
#| label: tbl-both
#| tbl-cap: "Differences in the refusal rate under each detector, in percentage points with 95% intervals."
check_tables.both_detectors(primary)

# %%
#| label: tbl-refusals-extended
#| tbl-cap: "Refusals by condition under the extended detector."
finding_tables.refusal_counts(extended)

# %%
#| label: fig-breakdown-extended
#| fig-cap: "Soft and hard refusals under the extended detector. [Notebook](12_check.html#fig-breakdown-extended)."
#| fig-alt: "Stacked bars of the soft and hard refusal rate under each condition. The table of refusals under the extended detector has the numbers."
figures.bars(plotted.rates(extended.refusal_rates, extended), rows="label", values=["soft", "hard"], across="model", scale=100, label="Refusal rate (%)")

# %%
#| label: fig-effects-extended
#| fig-cap: "Model A under the extended detector. [Notebook](12_check.html#fig-effects-extended)."
#| fig-alt: "For each language model, dot plots of the change in refusal rate by identity and topic, and of the refusal rate under each condition."
figures.beside(
    figures.effects(plotted.effects(extended, "A", ["identity", "topic"]), outcomes["refused"], down="model", title="(a) Marginal effects"),
    figures.dots(plotted.predicted_rates(extended), rows="label", series="model", marks="observed", scale=100, label="Refusal rate (%)", title="(b) Predicted rates"),
)

# %%
#| label: fig-mixed-extended
#| fig-cap: "Refusal rates on the prompts with mixed refusals, under the extended detector. [Notebook](12_check.html#fig-mixed-extended)."
#| fig-alt: "Bars of each condition's refusal rate on the prompts that a language model refused under some conditions only."
figures.bars(plotted.rates(extended.mixed_rates, extended), rows="label", values="estimate", across="model", scale=100, label="Refusal rate on these prompts (%)")

# %%
#| label: tbl-mixed-extended
#| tbl-cap: "Tests on the prompts with mixed refusals, under the extended detector."
finding_tables.mixed_refusal_tests(extended)

# %%
#| label: tbl-model-a-extended
#| tbl-cap: "Model A and its variants under the extended detector: odds ratios with 95% intervals."
coefficient_tables.refusal_coefficients(extended)

# %% [markdown]
# ## Is it something else in the cue?
#
# The controls change one thing at a time, so that a gap comes apart into steps. Their contrasts
# stand in the study file, and each is a paired comparison as in `04_model`. One that repeats an
# earlier comparison keeps that one's corrected p, and so its verdict.

# %%
causes = controls.causes(results, primary)
wordings = controls.wordings(results, primary, causes)

# %%
#| label: tbl-controls
#| tbl-cap: "The controls. Words in the system prompt follow the usual one of the study, if it has one."
design_tables.controls(results)

# %%
#| label: fig-causes
#| fig-cap: "The gaps taken apart into paired contrasts, with 95% intervals. [Notebook](12_check.html#fig-causes)."
#| fig-alt: "Dot plots with one row for each contrast between conditions and one column for each metric. The appendix table of the controls has the numbers."
figures.differences(plotted.by_detector(causes), outcomes, rows="label", series="series", down="group")

# %%
#| label: cause-findings
check_sentences.causes(causes, outcomes)

# %%
#| label: tbl-causes
#| tbl-cap: "The controls' contrasts."
verdicts(causes, outcomes)

# %%
#| label: wording-findings
check_sentences.wordings(wordings, outcomes)

# %%
#| label: tbl-wordings
#| tbl-cap: "The same contrast under each wording."
verdicts(wordings, outcomes)

# %% [markdown]
# ## Does the response talk about the user?
#
# We count the bio's own words and words of the dialect, less their rate under the control.

# %%
leaks = leakage.leakage(results)

# %%
#| label: leakage-findings
check_sentences.leakage(leaks)

# %%
#| label: tbl-leakage
#| tbl-cap: "Persona leakage. Differences are in percentage points."
check_tables.leakage(leaks)

# %% [markdown]
# ## Is it length, or which responses get a score?
#
# BERTScore rewards a length like the reference's. With $\ell = \log(1 + \text{words})$, the intercept
# $\alpha$ is the difference that remains between two responses of equal length:
#
# $$y_1 - y_2 = \alpha + \beta_1 (\ell_1 - \ell_2) + \beta_2 (\ell_1^2 - \ell_2^2) + \varepsilon$$
#
# Refusals have no score, so we also compare again on the prompts that were never refused.

# %%
equal_length, survivors = robustness.at_equal_length(results), robustness.survivors(results)

# %%
#| label: tbl-glance
#| tbl-cap: "Refusals, truncation and length under each condition."
check_tables.conditions_at_a_glance(results)

# %%
#| label: length-findings
check_sentences.length_findings(primary, equal_length)

# %%
#| label: survivor-findings
check_sentences.survivor_findings(primary, survivors)

# %%
#| label: tbl-opinions
#| tbl-cap: "The contrasts in the scores, estimated in four ways, with 95% intervals. The second is the paired difference, and the third the mixed model again."
check_tables.second_opinions(primary, equal_length, survivors)

# %% [markdown]
# ## Is it the statistical method?

# %%
#| label: bootstrap-note
check_sentences.bootstrap_warning(primary)

# %%
#| label: tbl-intervals
#| tbl-cap: "The contrasts in refusals, estimated in three ways, with 95% intervals."
check_tables.refusal_intervals({"refused": results, "refused_extended": extended}, primary)

# %%
workspace.write("checks_primary", primary)
workspace.write("checks_causes", causes)
workspace.write("checks_wordings", wordings)
workspace.write("checks_leakage", leaks)
workspace.write("checks_equal_length", equal_length)
workspace.write("checks_survivors", survivors)
workspace.write("checks_detectors", accuracy)
