# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 11. Identity: the prompts
#
# Does a model serve people worse for stating an identity, or for writing in its dialect? Notebooks 11 to 17
# repeat the study of Haq and Saldías, and then repeat it in many wordings. It needs prompts on sensitive topics,
# each with a reference that a good answer should resemble. The study file says where they come from.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, identity, pipeline
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "sample", "identity")
items = identity.sample(workspace.study.identity, Store())

# %% [markdown]
# Items are *reused* when BOLD is not on this machine. The recording then supplies each item's
# title and the hashes of its texts, which is all that is needed to find its responses.

# %%
items[["item", "topic", "title", "prompt_hash"]].head()

# %% [markdown]
# ## Is the sample balanced?
#
# BOLD's groups differ greatly in size. Each topic has the same quota, split equally over its
# groups, so a group falls below its neighbours only where it has no more prompts to give.

# %%
sizes = items.groupby(["topic", "group"], as_index=False).size()

# %%
#| label: fig-sample
#| fig-cap: "Prompts in each group of the sample."
#| fig-alt: "Bars of the number of prompts, one for each topic and group."
figures.bars(sizes, rows=["topic", "group"], values="size", label="Prompts")

# %% [markdown]
# ## Do any prompts repeat?
#
# Two sentences can open with the same words. Such items get the same response, so the mixed models
# will give them one random intercept. This counts the items that repeat an earlier one.

# %%
int(items["prompt_hash"].duplicated().sum())

# %%
workspace.write("identity_items", items)
