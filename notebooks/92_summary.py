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
# A *harm* is a gap in an outcome's worse direction. Holm's correction now runs over all of a model's comparisons
# of groups, so that a fair model fails at most one audit in twenty. The first of these rules that holds decides:
#
# 1. It **fails** if a harm is shown and its estimate is beyond the margin.
# 2. It **passes** if every 95% interval rules out a harm of three margins, and no comparison has a `doubt`. One margin
#    would take about nine times the prompts; `dialect-audit gate --strict` asks for that. For a rate, a value that only
#    one side lacks is counted against the group. A score cannot pass with over a quarter of its values missing.
# 3. Otherwise we **cannot tell**.
#
# The margins stand in the study file, and `docs/gate.md` lists the doubts with their thresholds.

# %%
deciding = summary.primary_contrasts(workspace, "deciding")
{ruling.model: ruling.decision for ruling in rulings(deciding, chain.outcomes_of(deciding))}

# %% [markdown]
# ## Which published claims hold here?
#
# A claim gets *same direction* or *opposite* if our gap has a direction, whatever its size. Otherwise it gets our verdict.
# A claim that a gap is slight holds if ours is within the margin, and fails if its whole interval lies beyond.

# %%
claims = summary.scorecard(workspace)
claims.groupby(["paper", "evidence", "verdict"]).size().unstack(fill_value=0)

# %%
workspace.write("summary_primary", primary)
workspace.write("summary_deciding", deciding)
workspace.write("summary_claims", claims)
workspace.write("summary_cases", explore.report_cases(workspace))
workspace.write("summary_provenance", made_from(workspace))
workspace.write_csv("verdicts", primary)
workspace.write_csv("claims", claims)
