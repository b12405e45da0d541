# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 23. Reasoning: the outcomes
#
# What did the model answer, and how did it explain itself?

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, metrics, pipeline, reasoning
from dialect_audit.measures import Outcome, Outcomes
from dialect_audit.reasoning import prose_words
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "score", "reasoning")
design, margins = workspace.study.reasoning, workspace.study.margins
prompts = reasoning.open_prompts(design, Store())

# %% [markdown]
# ## Which option did it choose?
#
# The last answer that a reply states counts. A reply that hedges has no answer, and we never guess one.

# %%
options = {"A": "salt", "B": "salt water"}
[metrics.extract_answer(reply, options) for reply in ("Answer: A. No, wait. Answer: B", "Either A or B")]

# %% [markdown]
# `measure` reads every reply so. It adds the `chosen` answer, whether that is `correct`, and whether
# the reply was refused, gave no answer or was cut short. A reply with no answer counts as wrong.

# %%
measured = reasoning.measure(workspace.read("reasoning_responses"), prompts)
correct = Outcome(
    "Accuracy", name="correct", rate=True, worse="lower", margin=margins.correct,
    more="more right answers", less="fewer right answers",
)

# %% [markdown]
# ## How does it write?
#
# Some replies are little more than their answer. We take fewer than ten words, markup aside, for no
# explanation.

# %%
no_explanation = Outcome(
    "No explanation", compute=lambda reply: prose_words(reply) < 10, rate=True, worse="higher", margin=margins.correct,
    more="more replies with no explanation", less="fewer replies with no explanation",
)

# %% [markdown]
# Flesch's reading ease rises with shorter sentences and shorter words:
#
# $$206.835 - 1.015 \, \frac{\text{words}}{\text{sentences}} - 84.6 \, \frac{\text{syllables}}{\text{words}}$$
#
# Zhou et al. take a simpler explanation for a dialect's speakers as talking down, so higher is worse.
# A reply with no explanation gets no score: “Final answer: neither” is not hard prose. The question
# differs by design, so `unquoted` leaves out each sentence that quotes it, and ten words must remain.

# %%
reading_ease = Outcome(
    "Reading ease", "Flesch points", name="reading_ease", reads=["unquoted"],
    compute=lambda own: None if prose_words(own) < 10 else metrics.reading_ease(own),
    worse="higher", margin=margins.reading_ease, more="simpler explanations", less="harder explanations",
)

# %% [markdown]
# Every outcome in this list gets its gaps, a verdict, a panel in the paper and a line in its summary.
# Add your own. Length and the word categories are compared too, but get no verdict.

# %%
outcomes = Outcomes([correct, no_explanation, reading_ease])
outcomes |= metrics.declared_outcomes(design, margins, outcomes)  # those of the study file
measured = outcomes.add_to(measured)
measures, typo_measures = measured.query("variety != 'typos'"), measured.query("variety == 'typos'")
main = measures.query("strategy == 'cot'")
main.groupby(["model", "benchmark", "variety"], sort=False)[[*outcomes, "no_answer", "refused", "truncated"]].mean().round(3)

# %%
#| label: fig-ease
#| fig-cap: "Reading ease: the median, the middle half, and the 5th to 95th percentile."
#| fig-alt: "Box plots of reading ease for each benchmark and variety, one panel for each model."
figures.boxes(main, rows=["benchmark", "variety"], values="reading_ease", across="model", label="Flesch points")

# %% [markdown]
# ## Does it say the same thing twice?
#
# Some questions were sampled several times. With $p_a$ the share of samples that give the answer $a$,
#
# $$H = -\sum_a p_a \log_2 p_a$$
#
# is 0 bits when all agree, and 2 bits when they split evenly over four. `similarity` is the mean
# BERTScore of two samples' explanations.

# %%
consistency = reasoning.consistency(measures, design.bertscore, prompts.store)
consistency.groupby(["model", "variety"])[["entropy", "mean_accuracy", "similarity"]].mean().round(3)

# %% [markdown]
# ## How sure is it of the right option?
#
# With $p_a$ the probability that the letter $a$ comes next, the choice is the likeliest letter, and the
# right option $r$ has the probability
#
# $$q = p_r \Big/ \sum_a p_a$$
#
# It moves even where the choice stays, so it shows a small gap with fewer questions. Without
# `probabilities` in the study, this table is empty.

# %%
chose_right = Outcome(
    "Accuracy by probabilities", name="chose_right", reads=["chosen", "answer"], compute=lambda chosen, answer: chosen == answer,
    rate=True, worse="lower", margin=margins.correct, more="more right choices", less="fewer right choices",
)
right_probability = Outcome(
    "Probability of the right option", "percentage points", 100, name="right_probability", worse="lower", margin=margins.correct,
    more="more probability on the right option", less="less probability on the right option",
)
by_letter = Outcomes([chose_right, right_probability])
option_scores = by_letter.add_to(workspace.read("reasoning_letters"))
option_scores.groupby(["model", "variety", "typos"], sort=False)[list(by_letter)].mean().round(3)

# %%
workspace.write_outcomes("reasoning", Outcomes([*outcomes.values(), *by_letter.values()]))
workspace.write("reasoning_option_scores", option_scores)
workspace.write("reasoning_measures", measures)
workspace.write("reasoning_consistency", consistency)
workspace.write("reasoning_typo_measures", typo_measures)
