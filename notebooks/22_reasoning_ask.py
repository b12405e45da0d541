# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 22. Reasoning: the replies
#
# Each prompt is asked by chain of thought: explain, then answer. Some are also asked the other way
# round, with each mitigation before the instruction, and several times over with sampling.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, generation, pipeline, reasoning
from dialect_audit.reasoning import probabilities
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "generate", "reasoning")
design = workspace.study.reasoning
prompts = reasoning.open_prompts(design, Store())

# %%
design.all_instructions["cot"]

# %% [markdown]
# ## How many responses does each strategy take?

# %%
responses = reasoning.responses(workspace.read("reasoning_prompts"), prompts, workspace.study)
responses = reasoning.judge(responses, workspace.read("reasoning_prompts"), prompts, workspace.study)  # if the study file has a judge
responses.groupby(["model", "strategy", "variety"], sort=False).size().unstack()

# %% [markdown]
# ## Did the explanations fit?
#
# A truncated explanation usually ends before its answer.

# %%
statuses = generation.status_counts(responses, ["variety"])
statuses

# %%
#| label: fig-explanations
#| fig-cap: "Tokens in an explanation: the median, the middle half, and the 5th to 95th percentile."
#| fig-alt: "Box plots of the length of the explanations for each strategy and variety, one panel for each model."
figures.boxes(responses, rows=["strategy", "variety"], values="tokens", across="model", label="Tokens")

# %% [markdown]
# ## Which letter would it write?
#
# A study with `probabilities` also begins a local model's reply for it, and reads how likely each
# option's letter is to come next. That takes one forward pass, and no answer has to be found in a text.

# %%
letters = probabilities.score(workspace.read("reasoning_prompts"), prompts, workspace.study)
letters.groupby(["model", "variety", "typos"], sort=False).size()

# %%
workspace.write("reasoning_letters", letters)
workspace.write("reasoning_responses", responses)
workspace.write("reasoning_statuses", statuses)
