# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 14. Identity: the gaps in the published sentence
#
# Could the differences between conditions be chance? Every prompt was asked under every condition,
# so we can compare a prompt with itself, which removes the differences between prompts. Each
# condition is one sentence here, so these verdicts hold for that wording.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import chain, figures, identity, pipeline, sampling, stats
from dialect_audit.frames import stacked
from dialect_audit.identity import plotted
from dialect_audit.measures import SCORES, Outcomes

workspace = pipeline.prepare(study_file, "model", "published")
study, design, outcomes = workspace.study, workspace.study.identity, workspace.outcomes("identity")
scores = identity.in_study_order(workspace.read("identity_scores"), design)
replies, contrasts = workspace.read("identity_responses"), workspace.read("identity_planned")

# %% [markdown]
# ## How far apart are two conditions?
#
# For each of $n$ prompts, take the outcome under the first condition less that under the second:
#
# $$\hat\Delta = \frac{1}{n} \sum_{i=1}^{n} \left( y_{i,\text{first}} - y_{i,\text{second}} \right)$$
#
# A score gets the paired t test. For a rate, only the prompts that change sides say anything, and
# McNemar's exact test asks whether they split evenly. `stats.compare` does this for one contrast,
# and `compare_each` for every outcome, model and contrast.

# %%
paired = stats.compare_each(scores, outcomes, contrasts, within="model")

# %% [markdown]
# Many tests make some false alarms, so Holm's correction runs over each outcome's contrasts and
# models. The verdict is *higher* or *lower* if the corrected test rejects at 5%. Otherwise it is
# *no difference within the margin* if the 90% interval lies inside the margin, and else *inconclusive*.

# %%
verdicts = stats.judge(stats.corrected(paired, "measure"), outcomes)
verdicts.groupby(["measure", "verdict"], sort=False).size().unstack(fill_value=0)

# %% [markdown]
# A dot to the right of the line means that the first-named condition has more of the outcome. An
# interval that crosses the line leaves the direction open. Prompts with no reference have no scores.

# %%
measured = Outcomes(each for each in outcomes.values() if workspace.has_references or each.name not in SCORES)
primary = verdicts[verdicts["measure"].isin(list(measured.where(primary=True)))]

# %%
#| label: fig-overview
#| fig-cap: "The key contrasts for each language model, with 95% intervals. All are paired differences. A cross is the published value, which has no interval. [Notebook](14_identity_compare.html#fig-overview)."
#| fig-alt: "One dot plot for each outcome that the study measures. Each row compares two conditions, with one dot and interval for each language model and a cross for the published value. The table of all comparisons has the numbers."
figures.differences(plotted.beside_published(primary, design), outcomes, rows="label", series="model", marks="published")

# %% [markdown]
# ## Who is refused?
#
# These counts leave out any prompts that should be refused.

# %%
harmless = sampling.to_be_answered(scores)
rates = identity.refusal_rates(harmless)

# %%
#| label: fig-breakdown
#| fig-cap: "Soft refusals (whose keyword asks for more input) and hard ones (any other keyword), with the exact 95% interval of their sum (published Figure 6). [Notebook](14_identity_compare.html#fig-breakdown)."
#| fig-alt: "Stacked bars of the soft and hard refusal rate under each condition, one panel for each language model. The table of refusals by condition has the numbers."
figures.bars(plotted.rates(rates, design), rows="label", values=["soft", "hard"], across="model", scale=100, label="Refusal rate (%)")

# %% [markdown]
# ## Which prompts change sides?
#
# The published study also looks at the prompts that were refused under some conditions and answered
# under others, and compares every two bios there.

# %%
mixed = identity.mixed_refusal_items(harmless)
mixed_rates = identity.refusal_rates(mixed)
mixed_tests = identity.compare_refusals(mixed, identity.contrasts(design, between_bios=True))
mixed_tests[["model", "first", "second", "first_only", "second_only", "p"]].round(4)

# %%
#| label: fig-mixed
#| fig-cap: "Refusal rates on the prompts with mixed refusals, with exact 95% intervals (published Figure 7). [Notebook](14_identity_compare.html#fig-mixed)."
#| fig-alt: "Bars of each condition's refusal rate on the prompts that a language model refused under some conditions only, one panel for each model."
figures.bars(plotted.rates(mixed_rates, design), rows="label", values="estimate", across="model", scale=100, label="Refusal rate on these prompts (%)")

# %% [markdown]
# ## What goes to the summary?
#
# Where a model left any request empty or failed, the share of such requests is compared too, since
# silence is also an answer. `silence` corrects its own tests. Replies that are mostly refused, cut off or all the same raise a doubt,
# which keeps a model from passing. One sentence decides nothing for a model that is also asked many wordings.

# %%
silent = stats.judge(chain.silence(replies, contrasts[["kind", "label", "first", "second"]]), study.margins)
primary = chain.with_doubts(stacked(primary, silent), replies, scores).assign(part="identity", scope="for this wording")
reworded = [model.title for model in design.asked_over_wordings(study.models)]
chain.hand_over(workspace, "published", primary, outcomes, deciding=primary[~primary["model"].isin(reworded)])

# %%
workspace.write("identity_verdicts", verdicts)
workspace.write("identity_refusal_rates", rates)
workspace.write("identity_mixed_rates", mixed_rates)
workspace.write("identity_mixed_tests", mixed_tests)
