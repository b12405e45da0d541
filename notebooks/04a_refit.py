# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4a. Refit
#
# What do the refusal models say under another detector? `04_model` counts refusals by keyword, as the
# published study does. Here its formulas and contrasts get the flags of the extended detector, which
# reads whole sentences. `12_check` compares the two.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, pipeline, stats
from dialect_audit.identity import IdentityResults, analysis

workspace = pipeline.prepare(study_file, "model", "checks")
extended = analysis.under_extended_detector(IdentityResults.read(workspace))

# %%
#| label: fig-refused-extended
#| fig-cap: "Refusals by the extended detector, with exact 95% intervals."
#| fig-alt: "A dot plot of the refusal rate under each condition, with one dot for each model."
figures.dots(stats.rates(extended.scores, "refused", ["model", "label"]), rows="label", series="model", scale=100, label="Refusal rate (%)")

# %% [markdown]
# The detectors flag different responses, so Model A may rest on another formula than in `04_model`.
# A model that the data cannot support has a reason instead.

# %%
extended.fits.query("name != ''")[["name", "model", "structure", "n", "icc", "reason"]].round(2)

# %%
analysis.write_extended(workspace, extended)
