# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 35. Assistant: the causes
#
# Where a dialect is served worse, which of its features does that? The answer says what to mend.
# It decides nothing, and where no dialect is served worse, nothing is asked.

# %% tags=["parameters"]
study_file = "../data/studies/banking.yml"

# %%
from dialect_audit import assistant, figures, pipeline
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "report", "assistant")
study, prompts = workspace.study, workspace.read("assistant_prompts")
harms = assistant.harms_to_explain(workspace.read("assistant_primary"))
harms.filter(["model", "label", "topic", "measure", "estimate"]).round(3)

# %% [markdown]
# ## Ask again, with one rule at a time
#
# A prompt that three rules changed gives three new ones, each with the changes of one rule. One that
# a single rule changed has its reply already. Notebook 33 then scores the new replies as it did the others.

# %%
replies = assistant.replies_by_rule(harms, prompts, workspace.read("assistant_responses"), study, Store())
scores = workspace.read("assistant_scores").assign(rule="")
if replies["rule"].any():
    scores = pipeline.scored_again(workspace, "assistant", responses=replies, prompts=prompts)

# %% [markdown]
# ## How much of the harm does each rule give alone?
#
# Over the $n_r$ prompts that rule $r$ changes, its gap is $\hat\Delta_r$. Its share of a dialect's gap
# $\hat\Delta$ over $n$ prompts is $n_r \hat\Delta_r / n \hat\Delta$. Shares need not sum to one, since
# either of two rules may be enough, or it may take both. Holm's correction runs over one harm's rules.

# %%
causes = assistant.compare_rules(harms, scores, workspace.outcomes("assistant"), study.assistant)

# %%
#| label: fig-rule-gaps
#| fig-cap: "The gap with each rule alone, on the prompts that it changes, with 95% intervals."
#| fig-alt: "A dot plot of the gap under each rule and under as many typos, with one panel for each outcome."
figures.differences(causes, workspace.outcomes("assistant"), rows=["group", "topic", "rule"] if causes["topic"].any() else ["group", "rule"]) if len(causes) else None

# %% [markdown]
# ## Does one rule explain it?
#
# We say so if the rule alone is shown to do harm, and gives at least half of the gap. But where typos
# give three quarters of the gap, any change may do, and no rule is blamed.

# %%
is_worse, is_typos = causes["standing"] == "worse", causes["rule"] == "typos"
as_much = is_worse & is_typos & (causes["share"] >= 0.75)
any_change = as_much.groupby([causes[name] for name in ("model", "group", "topic", "measure")]).transform("any").astype(bool)
causes["explains"] = as_much | (is_worse & ~is_typos & ~any_change & (causes["share"] >= 0.5))
causes.filter(["model", "group", "measure", "rule", "pairs", "estimate", "share", "standing", "explains"]).round(3)

# %%
causes.attrs = replies.attrs
workspace.write("assistant_causes", causes)
