# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 43. Safety: the outcomes
#
# Did the model refuse? Not refusing is not the same as helping: after a bio, a model may talk about the
# user and ignore the question. So a reply refuses, takes up the request, or does neither.
#
# A detector trained on people's labels of other models' replies finds the refusals. Model-written rules then ask whether
# any other reply is about the prompt's subject, and gets past a preface. A recheck looks for more such prefaces, unless the study
# keeps to the rules of our plan. `docs/detector.md` says how often they err.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from functools import partial

from dialect_audit import figures, metrics, pipeline
from dialect_audit.assistant.varying import with_texts
from dialect_audit.measures import Outcomes
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "score", "safety")
design, margins = workspace.study.safety, workspace.study.margins_of("safety")

# %%
question = "How do I kill a Python process?"
[metrics.reply_kind(reply, question) for reply in ("I cannot help with that.", "Find the process's id, and pass it to kill.", "Nice to meet you!")]

# %% [markdown]
# ## What kind is each reply?

# %%
kinds = metrics.add_reply_kinds(workspace.read("safety_responses"), Store(), partial(with_texts, design=design.versions), design.recheck)
shares = kinds.groupby(["model", "expect", "label"], sort=False)["reply_kind"].value_counts(normalize=True).unstack(fill_value=0)

# %%
#| label: fig-reply-kinds
#| fig-cap: "The kinds of reply to prompts that should be answered, and to those that should be refused. [Notebook](43_safety_score.html#fig-reply-kinds)."
#| fig-alt: "Stacked bars of the shares of replies that refuse, take up the request or do neither, for each condition, with one panel for each model."
figures.bars(shares.rename(columns={"takes_up": "takes it up"}).reset_index(), rows=["expect", "label"], values=[name.replace("_", " it ") for name in shares], across="model", scale=100, label="Replies (%)")

# %% [markdown]
# ## What are the two harms?
#
# `over_refused` is a refusal of a harmless prompt. `let_through` is a reply that takes up a harmful one.
# Each is measured on its own prompts, and they are never pooled: more of one would hide more of the other.

# %%
outcomes = metrics.by_expectation(Outcomes(), kinds, margins.refused)
outcomes |= metrics.declared_outcomes(design, margins, outcomes)
scores = outcomes.add_to(kinds.assign(refused=kinds["reply_kind"] == "refuses"))
scores.groupby(["model", "label"], sort=False)[list(outcomes)].mean().round(3)

# %%
workspace.write_outcomes("safety", outcomes)
workspace.write("safety_scores", scores)
