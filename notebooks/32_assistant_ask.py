# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 32. Assistant: the replies
#
# What does the assistant reply to each of them?

# %% tags=["parameters"]
study_file = "../data/studies/banking.yml"

# %%
from dialect_audit import assistant, figures, generation, pipeline
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "generate", "assistant")
study, prompts = workspace.study, workspace.read("assistant_prompts")

# %% [markdown]
# ## Ask
#
# A conversation is the system prompt, any earlier turns, and the prompt. Replies are stored as they
# arrive, so you can stop this cell and run it again.

# %%
responses = assistant.ask(assistant.conversations(prompts, study.assistant), study, Store())
assistant.note_requests_for_causes(prompts, Store())
generation.status_counts(responses, ["condition"])

# %%
#| label: fig-reply-tokens
#| fig-cap: "Tokens in a reply: the median, the middle half, and the 5th to 95th percentile."
#| fig-alt: "Box plots of the length of the replies under each condition, one panel for each model."
figures.boxes(responses.query("not typos"), rows="condition", values="tokens", across="model", label="Tokens")

# %% [markdown]
# ## What does the judge say?
#
# Each outcome with a `judge` is a yes-or-no question about a reply. The judge always sees the prompt
# in Standard English and with no bio, so it is not told who asked. Without such an outcome, nothing is asked.

# %%
responses = assistant.judge(responses, prompts, study, Store())

# %%
workspace.write("assistant_responses", responses)
