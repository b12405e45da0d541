# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 9. Compare
#
# Is the dialect served worse? Each question is compared with itself, so a hard question counts against
# neither variety.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import pipeline
from dialect_audit.reasoning import comparing, typo_control

workspace = pipeline.prepare(study_file, "model", "reasoning")
measures = workspace.read("reasoning_measures")
main = measures.query("strategy == 'cot'")

# %% [markdown]
# ## Does the model beat guessing?
#
# If it does not, there is no accuracy for a dialect to lose. A small `p` says that it does.

# %%
chance = comparing.against_chance(measures)
chance.round(3)

# %% [markdown]
# ## How large is the gap?
#
# The `estimate` is the dialect's accuracy less the standard one, as a share of the questions.

# %%
gaps = comparing.gaps(main, by=["benchmark"])
gaps.query("measure == 'correct'").drop(columns="measure").round(3)

# %% [markdown]
# ## Does another way of asking change it?
#
# Strategies are compared on the questions that all of them were asked.

# %%
variant_gaps = comparing.strategy_gaps(measures)
variant_gaps.query("measure == 'correct' and subset == 'all'")[["model", "strategy", "estimate", "low", "high"]].round(3)

# %% [markdown]
# ## Would any unfamiliar text cost as much?
#
# The control is the standard question with as many typos as the conversion made changes.

# %%
typo_gaps = typo_control.typo_gaps(measures, workspace.read("reasoning_typo_measures"), workspace.study.reasoning.dialects[0])
typo_gaps.query("measure == 'correct'")[["model", "variety", "against", "estimate", "low", "high"]].round(3)

# %%
workspace.write("reasoning_typo_gaps", typo_gaps)
workspace.write("reasoning_gaps", gaps)
workspace.write("reasoning_chance", chance)
workspace.write("reasoning_variant_gaps", variant_gaps)
workspace.write("reasoning_category_gaps", comparing.gaps(main, by=["category"]))
workspace.write("reasoning_consistency_gaps", comparing.gaps(workspace.read("reasoning_consistency")))
workspace.write("reasoning_odds", comparing.accuracy_models(measures))
workspace.write("reasoning_pair", comparing.model_comparison(measures, workspace.study.reasoning.compare))
