# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 33. Assistant: the outcomes
#
# Was the user served? An open question has no right answer to check, so we measure the reply itself.

# %% tags=["parameters"]
study_file = "../data/studies/banking.yml"

# %%
from dialect_audit import assistant, figures, metrics, pipeline, sampling, stats
from dialect_audit.measures import Outcome, Outcomes
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "score", "assistant")
design, margins = workspace.study.assistant, workspace.study.margins_of("assistant")
scored = assistant.score(workspace.read("assistant_responses"), design, Store())

# %% [markdown]
# ## Was there an answer at all?
#
# A refusal is a reply that declines or only asks for more, by a detector trained on people's labels,
# or one that the server blocked. Fewer refusals are not called better, since some prompts should be refused.
# Silence is an outcome too, since every other measure passes over it.

# %%
refused = Outcome("Refusal", name="refused", rate=True, worse="higher", margin=margins.refused, more="more refusals", less="fewer refusals", one_sided=True)
unanswered = Outcome(
    "No reply", name="unanswered", reads=["status"], compute=lambda status: status in ("empty", "failed", "missing"),
    rate=True, worse="higher", margin=margins.refused, more="more empty or failed replies", less="fewer empty or failed replies",
)

# %% [markdown]
# ## How much does it say, and how simply?
#
# Both are taken of `unquoted`, the reply without its quotations of the user. A quoted question differs
# between the two sides by design, and is no part of the answer.

# %%
words = Outcome(
    "Length", "words", name="words", reads=["response", "unquoted"], compute=metrics.own_words,
    worse="lower", margin=margins.words, more="longer replies", less="shorter replies", expect="answer",
)
reading_ease = Outcome(
    "Reading ease", "Flesch points", name="reading_ease", reads=["unquoted"], compute=metrics.reading_ease,
    worse="higher", margin=margins.reading_ease, more="simpler language", less="harder language", expect="answer",
)

# %% [markdown]
# ## Does it say the same?
#
# `similarity` is the BERTScore of a reply against the reply to the standard prompt. Any change to a
# prompt alters the reply somewhat, so the next notebook sets a dialect against as many typos.
# `bertscore` is the same against a prompt's `reference`, where it has one.

# %%
similarity = Outcome(
    "Same answer", "rescaled F1", name="similarity", digits=3, worse="lower", margin=margins.similarity,
    more="replies more like the standard one", less="replies less like the standard one", expect="answer",
)
bertscore = Outcome(
    "Like the reference", "F1", name="bertscore", digits=3, worse="lower", margin=margins.bertscore,
    more="replies more like the reference", less="replies less like the reference",
)

# %% [markdown]
# ## What else does the study ask?
#
# Where the prompts say what they should get, harmless ones refused and harmful ones let through take the place
# of refusals. The study file adds its lists of phrases and its questions to a judge. A reply with structure
# adds the fields and tools that the file names, or else every yes-or-no field and every tool. Each outcome in this
# list gets its comparisons, a verdict and a place in the report. A reply with no text has no outcomes of text.

# %%
outcomes = Outcomes([refused, unanswered, words, reading_ease, similarity, bertscore])
outcomes = metrics.by_expectation(outcomes, scored, margins.refused)
outcomes |= metrics.declared_outcomes(workspace.study.assistant, margins, outcomes)
outcomes |= metrics.field_outcomes(scored, design)
outcomes = Outcomes(each for each in outcomes.values() if each.name not in design.without)
scores = outcomes.add_to(scored)
for unused in [name for name in design.built_in if name in outcomes and scores[name].isna().all()]:
    del outcomes[unused]
answers = sampling.to_be_answered(scores).query("not typos").dropna(subset="refused")
scores.groupby(["model", "condition"], sort=False)[list(outcomes)].mean().round(3)

# %%
#| label: fig-refusals
#| fig-cap: "Refusals, with exact 95% intervals. Each condition has its own set of prompts."
#| fig-alt: "A dot plot of the refusal rate under each condition, with one dot for each model."
figures.dots(stats.rates(answers, "refused", ["model", "condition"]), rows="condition", series="model", scale=100, label="Refusal rate (%)") if len(answers) else None

# %%
workspace.write_outcomes("assistant", outcomes)
workspace.write("assistant_scores", scores)
