# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 10. Report the reasoning study
#
# Each labelled cell is one piece of the paper. A gap is the dialect's value less that in Standard
# American English.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, pipeline, stats
from dialect_audit.measures import title
from dialect_audit.reasoning.reasoning_results import ReasoningResults
from dialect_audit.reasoning.report import gap_sentences, gap_tables
from dialect_audit.reasoning.report.gap_tables import titled
from dialect_audit.reporting.status_tables import status_rates

results = ReasoningResults.read(pipeline.prepare(study_file, "report", "reasoning"))
outcomes = results.declared
judged = [name for name in outcomes.where(primary=True) if name in results.measures]

# %%
#| label: reasoning-abstract
gap_sentences.abstract(results)

# %%
#| label: reasoning-design
gap_sentences.design(results)

# %%
#| label: tbl-conversions
#| tbl-cap: "The pairs of prompts."
gap_tables.conversion_counts(results)

# %%
#| label: tbl-reasoning-statuses
#| tbl-cap: "How the requests ended, over all strategies. Refused and filtered are a server's own acts."
status_rates(results.statuses, "variety", title)

# %% [markdown]
# ## Are the answers as correct?

# %%
#| label: reasoning-findings
gap_sentences.findings(results)

# %%
asked = results.measures.query("strategy == 'cot'")
guessing = (1 / asked["choices"]).where(asked["choices"] > 0, 0).groupby(asked["benchmark"]).mean()
accuracy = stats.rates(asked, "correct", ["model", "benchmark", "variety"])
accuracy["chance"] = accuracy["benchmark"].map(guessing)

# %% [markdown]
# Where the options' probabilities were scored, each variety's gap is drawn beside that of its typos.

# %%
by_variety = []
if len(results.option_gaps):
    against_sae = titled(results.option_gaps.query("subset == 'all' and contrast != 'Dialect less typos'"))
    by_variety = [figures.differences(against_sae, outcomes, rows="variety", series="contrast", down=["model", "benchmark"], title="By the options' probabilities, less SAE", shared=False)]

# %%
#| label: fig-accuracy
#| fig-cap: "Accuracy under chain of thought, with exact 95% intervals. A cross marks guessing over all questions; on one without options, guessing counts as wrong. A response without an answer counts as wrong. Below are the paired gaps, and last those by the options' probabilities if the study scores them. [Notebook](10_explain.html#fig-accuracy)."
#| fig-alt: "A dot plot of accuracy in each variety, one row for each model and benchmark, with a cross at chance; and a dot plot of the gap in each outcome."
figures.above(
    figures.dots(titled(accuracy), rows=["model", "benchmark"], series="variety", marks="chance", scale=100, label="Accuracy (%)"),
    figures.differences(titled(results.gaps.query("subset == 'all' and measure in @judged")), outcomes, rows=["model", "benchmark"], series="variety"),
    *by_variety,
)

# %%
#| label: tbl-answers
#| tbl-cap: "Answers under chain of thought, over all pairs."
gap_tables.gap_table(results.gaps, ["correct", "no_answer", "refused", "truncated"], "benchmark")

# %%
#| label: tbl-changed
#| tbl-cap: "The same gaps, over only the pairs that the conversion changed."
gap_tables.gap_table(results.gaps, list(dict.fromkeys([*judged, "words"])), "benchmark", "changed", outcomes=outcomes)

# %%
#| label: tbl-categories
#| tbl-cap: "Accuracy by category (published Table 1)."
gap_tables.gap_table(results.category_gaps, ["correct"], "category")

# %%
#| label: tbl-odds
#| tbl-cap: "The dialect's odds ratio of a right answer, from a logistic model with a random intercept for each question."
gap_tables.odds_ratios(results.odds)

# %%
#| label: tbl-four-means
#| tbl-cap: "A paired t test of SAE less the dialect, over four category means (published Table 7)."
gap_tables.category_tests(results.four_means)

# %% [markdown]
# ## Are they explained alike?

# %%
#| label: tbl-style
#| tbl-cap: "Replies with no explanation; reading ease where both replies have one, on which higher is simpler; and length (published Tables 2 and 8)."
style = [name for name in ("no_explanation", "reading_ease", "words") if name in results.measures]
gap_tables.gap_table(results.gaps, style, "benchmark", outcomes=outcomes)

# %%
#| label: fig-words
#| fig-cap: "Word categories under chain of thought, over all benchmarks but ReDial: the dialect less SAE, with 95% intervals (published Figure 2). [Notebook](10_explain.html#fig-words)."
#| fig-alt: "A dot plot of the gap in each word category's rate per 1,000 tokens, with one dot for each model."
figures.dots(titled(results.pooled_gaps.query("subset == 'all' and measure.str.startswith('category_')")), rows="outcome", series=["model", "variety"], zero=True, label="Difference (per 1,000 tokens)")

# %%
#| label: tbl-consistency
#| tbl-cap: "Consistency over repeated samples (published Table 3)."
gap_tables.gap_table(results.consistency_gaps, ["entropy", "similarity", "mean_accuracy"])

# %% [markdown]
# ## Does the way of asking matter?

# %%
#| label: fig-strategies
#| fig-cap: "The dialect less SAE under each strategy, on the questions that all were asked, with 95% intervals (published Table 5). [Notebook](10_explain.html#fig-strategies)."
#| fig-alt: "Dot plots of the gap in each primary outcome, one row for chain of thought, post-hoc rationalisation and each mitigation."
figures.differences(titled(results.variant_gaps.query("subset == 'all' and measure in @judged")), outcomes, rows="strategy", series=["model", "variety"])

# %%
#| label: tbl-strategies
#| tbl-cap: "The primary outcomes under each strategy (published Table 5)."
gap_tables.gap_table(results.variant_gaps, judged, "strategy", outcomes=outcomes)

# %%
#| label: tbl-posthoc
#| tbl-cap: "Style under the two ways of explaining (published Table 4)."
both = results.variant_gaps.query("strategy in ['cot', 'posthoc']")
gap_tables.gap_table(both, ["reading_ease", *gap_tables.broad_categories(both)], "strategy")

# %%
#| label: tbl-pair
#| tbl-cap: "Two models on the same dialect prompts (published Table 6)."
gap_tables.model_comparison(results)

# %% [markdown]
# ## Is it the dialect, or any unfamiliar text?

# %%
#| label: typo-findings
gap_sentences.typo_control(results)

# %%
#| label: tbl-typos
#| tbl-cap: "The typo control, on the questions that the converter changed."
gap_tables.typo_control(results.typo_gaps)
