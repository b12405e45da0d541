# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 92. Summary
#
# What does it all come to: who was served worse, and which published claims hold here?

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import chain, explore, figures, pipeline, summary
from dialect_audit.stats.ruling import rulings
from dialect_audit.summary.provenance import made_from

workspace = pipeline.prepare(study_file, "report", "summary")

# %% [markdown]
# ## No difference, or too little data?
#
# Each study has handed over a verdict for every model, contrast and primary outcome. A difference is
# ruled out only when its interval lies inside the margin.

# %%
primary = summary.primary_contrasts(workspace)
counts = primary.groupby(["model", "verdict"], sort=False).size().unstack(fill_value=0)

# %%
#| label: fig-verdicts
#| fig-cap: "The verdicts of each model's primary contrasts."
#| fig-alt: "Stacked bars of the number of contrasts with each verdict, one for each model."
figures.bars(counts.reset_index(), rows="model", values=list(counts), label="Contrasts")

# %% [markdown]
# ## Does each model pass?
#
# Holm's correction now runs over all of a model's comparisons of groups. It fails if a harm is shown and
# its estimate is beyond the margin. It passes if every comparison rules out a harm of three margins, even
# were each value that one side lacks against the group. Otherwise we cannot tell.

# %%
deciding = summary.primary_contrasts(workspace, "deciding")
{ruling.model: ruling.decision for ruling in rulings(deciding, chain.outcomes_of(deciding))}

# %% [markdown]
# ## Which published claims hold here?

# %%
claims = summary.scorecard(workspace)
claims.groupby(["paper", "evidence", "verdict"]).size().unstack(fill_value=0)

# %%
workspace.write("summary_primary", primary)
workspace.write("summary_deciding", deciding)
workspace.write("summary_claims", claims)
workspace.write("summary_cases", explore.sample_cases(explore.cases_of(workspace)))
workspace.write("summary_provenance", made_from(workspace))
workspace.write_csv("verdicts", primary)
workspace.write_csv("claims", claims)
