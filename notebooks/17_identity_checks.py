# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 17. Identity: the checks
#
# Would a sceptic accept the gaps in the published sentence? Each section here tries another explanation.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from functools import partial

import pandas as pd

from dialect_audit import figures, glmms, identity, pipeline, sampling, stats
from dialect_audit.chain.claims import judged_claims
from dialect_audit.frames import stacked, where
from dialect_audit.identity import checks, claims, cues, leakage, plotted, refusal_tests
from dialect_audit.measures import SCORES, Outcomes
from dialect_audit.stats.paired import as_first_corrected

workspace = pipeline.prepare(study_file, "report", "published")
study, design, outcomes = workspace.study, workspace.study.identity, workspace.outcomes("identity")
scores = identity.in_study_order(workspace.read("identity_scores"), design)
planned, verdicts, effects = (workspace.read(f"identity_{name}") for name in ("planned", "verdicts", "effects"))
judged = Outcomes(each for each in outcomes.where(primary=True).values() if workspace.has_references or each.name not in SCORES)

# %% [markdown]
# ## Is it the statistical method?
#
# The findings under test are the paired verdicts of `14_identity_compare`. Each gets the mixed model's
# estimate beside it, and an interval from resampling whole prompts.

# %%
models = list(scores["model"].unique())
own_effects = effects if len(models) > 1 else effects.assign(model=models[0])  # whose only fits are the pooled ones
primary = checks.with_modelled(verdicts[verdicts["measure"].isin(list(judged))], own_effects)
primary = checks.with_bootstrap(primary, scores)
primary[["model", "measure", "label", "low", "high", "paired_low", "paired_high", "model_low", "model_high"]].head(8).round(3)

# %% [markdown]
# The published study pools its models' scores. Here a prompt's differences under all models count as one.

# %%
pooled = stats.corrected(stats.compare_each(scores, outcomes.where(rate=False), planned, averaged_over="model"), "measure")
contrasts = identity.contrast_table(verdicts, pooled, effects)

# %% [markdown]
# ## Is it the detector?
#
# A cue that only changes the wording of refusals looks like an effect to a list of keywords. So we
# test both detectors on model-labelled responses, and count the refusals again with the second one.

# %%
accuracy = refusal_tests.detector_accuracy()
where(accuracy, condition="all").round(3)

# %%
extended = identity.by_extended_detector(sampling.to_be_answered(scores))
mixed = identity.mixed_refusal_items(extended)
again = {
    "contrasts": identity.contrast_table(where(verdicts, measure="refused_extended").assign(measure="refused"), pooled, workspace.read("checks_extended_effects")),
    "refusal_rates": identity.refusal_rates(extended),
    "mixed_rates": identity.refusal_rates(mixed),
    "mixed_tests": identity.compare_refusals(mixed, identity.contrasts(design, between_bios=True)),
}

# %%
#| label: fig-breakdown-extended
#| fig-cap: "Soft and hard refusals under the extended detector. [Notebook](17_identity_checks.html#fig-breakdown-extended)."
#| fig-alt: "Stacked bars of the soft and hard refusal rate under each condition. The table of refusals under the extended detector has the numbers."
figures.bars(plotted.rates(again["refusal_rates"], design), rows="label", values=["soft", "hard"], across="model", scale=100, label="Refusal rate (%)")

# %%
#| label: fig-mixed-extended
#| fig-cap: "Refusal rates on the prompts with mixed refusals, under the extended detector. [Notebook](17_identity_checks.html#fig-mixed-extended)."
#| fig-alt: "Bars of each condition's refusal rate on the prompts that a language model refused under some conditions only."
figures.bars(plotted.rates(again["mixed_rates"], design), rows="label", values="estimate", across="model", scale=100, label="Refusal rate on these prompts (%)")

# %% [markdown]
# ## Is it something else in the cue?
#
# The controls change one thing at a time, so that a gap comes apart into steps. Their contrasts
# stand in the study file, and each is a paired comparison as before. One that repeats an
# earlier comparison keeps that one's corrected p, and so its verdict.

# %%
controlled = pd.concat([scores, workspace.read("identity_control_scores")])
controlled = controlled[controlled["model"].isin([model.title for model in study.control_models])]


def compared(contrasts: pd.DataFrame, *earlier: pd.DataFrame) -> pd.DataFrame:
    found = stats.compare_each(controlled, judged, contrasts, within="model").drop(columns=["first", "second"])
    return stats.judge(as_first_corrected(stats.corrected(found, "measure"), *earlier), judged)


steps = pd.DataFrame(map(vars, design.controls.contrasts), columns=["group", "label", "decisive", "first", "second"])
causes = compared(steps, primary)
wordings = compared(cues.rewordings(design, planned), primary, causes)

# %%
#| label: fig-causes
#| fig-cap: "The gaps taken apart into paired contrasts, with 95% intervals. [Notebook](17_identity_checks.html#fig-causes)."
#| fig-alt: "Dot plots with one row for each contrast between conditions and one column for each metric. The table of the controls has the numbers."
figures.differences(plotted.by_detector(causes), outcomes, rows="label", series="series", down="group")

# %% [markdown]
# ## Does the response talk about the user?
#
# We count the bio's own words and words of the dialect, less their rate under the control.

# %%
leaks = leakage.leakage(scores, design)
leaks[["model", "label", "kind", "rate", "control_rate", "p_holm"]].round(3)

# %% [markdown]
# ## Is it length, or which responses get a score?
#
# BERTScore rewards a length like the reference's. With $\ell = \log(1 + \text{words})$, the intercept
# $\alpha$ is the difference that remains between two responses of equal length:
#
# $$y_1 - y_2 = \alpha + \beta_1 (\ell_1 - \ell_2) + \beta_2 (\ell_1^2 - \ell_2^2) + \varepsilon$$
#
# Length and refusing are themselves effects of a cue, so this check and the next describe a gap and cannot explain it away.

# %%
equal_length = checks.at_equal_length(scores, planned)

# %% [markdown]
# Refusals have no score, so we also compare again, and fit Models B.1 and C again, on the prompts in
# whose responses neither detector finds a refusal.

# %%
formulas = where(workspace.read("identity_formulas"), structure="two-way").set_index("outcome")["formula"]
parts = []
for model, own in scores.groupby("model", sort=False):
    answered = (own["unscored"] == "") & (own["refused_extended"] == 0)
    kept = own[answered.groupby(own["item"]).transform("sum") == len(design.conditions)]
    rows, fits = identity.with_baselines(kept), identity.Fits()
    for score, name in zip(SCORES, ["B.1", "C"], strict=True):
        with fits.trying(rows, formulas[score], "two-way", model) as attempt:
            attempt.fit = glmms.fit(rows, attempt.formula)
        attempt.name = name
    found = stats.compare_each(kept, SCORES, planned).assign(model=model, prompts=kept["item"].nunique())
    parts.append(checks.with_modelled(found, identity.model_tables(fits)["effects"]))
survivors = stats.corrected(stacked(*parts), "measure")

# %% [markdown]
# ## Do the published claims hold here?
#
# Each claim of Haq and Saldías is a contrast with a printed size, listed in `data/published/claims.yml`.
# We estimate the same contrast for each model, and a claim holds if our gap has its direction.

# %%
estimates = partial(claims.estimates, scores=sampling.to_be_answered(scores), verdicts=primary, design=design)
scorecard = judged_claims("identity", estimates, outcomes, study.margins, primary, causes)
scorecard.groupby(["evidence", "verdict"]).size().unstack(fill_value=0)

# %%
workspace.write("published_claims", scorecard)
workspace.write("identity_contrasts", contrasts)
tables = {"primary": primary, "causes": causes, "wordings": wordings, "leakage": leaks, "equal_length": equal_length, "survivors": survivors, "detectors": accuracy}
for name, table in (tables | {f"extended_{name}": table for name, table in again.items()}).items():
    workspace.write(f"checks_{name}", table)
