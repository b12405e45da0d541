# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 25. Reasoning: the released responses
#
# Zhou et al. released part of their responses. What does our pipeline find in them? The recording
# holds our measurements of each response, and none of their text.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from functools import partial

import pandas as pd
from scipy.stats import binomtest

from dialect_audit import chain, figures, glmms, pipeline, stats
from dialect_audit.chain.claims import judged_claims
from dialect_audit.frames import where
from dialect_audit.measures import Outcome, Outcomes, known_outcomes, titled
from dialect_audit.reasoning import comparing, fidelity, released, released_prompts, verdicts
from dialect_audit.store import Store

workspace = pipeline.prepare(study_file, "report", "released")
design, store = workspace.study.reasoning, Store()

# %% [markdown]
# A reply of fewer than ten words has no explanation, and so no reading ease. Unlike our own replies, these
# are measured whole, with any quotation of the question, as their authors did.

# %%
outcomes = Outcomes([Outcome("No explanation", reads=["words"], compute=lambda words: words < 10, rate=True, primary=False)])
measures = outcomes.add_to(released.measures(design, store))
measures["reading_ease"] = measures["reading_ease"].mask(measures["no_explanation"] == 1)
consistency = released.consistency(measures, design, store)

# %% [markdown]
# Only BIG-Bench Hard has one response to each of many questions, so the gaps are over its pairs. MMLU
# has ten responses to a few questions, which give the gaps in consistency.

# %%
gaps = comparing.gaps(measures.query("benchmark == 'BBH'"), outcomes=outcomes)
consistency_gaps = comparing.gaps(consistency)
odds = comparing.odds_ratios(measures, lambda pairs: glmms.fit(pairs, "correct ~ dialect + (1 | item)", family="binomial", nodes=25))
letter_gaps = released.letter_gaps(measures)

# %% [markdown]
# ## Do the printed values come out?
#
# We take each file's accuracy over all its rows, paired or not, and the published Table 7 from the published Table 1.

# %%
cells = released.beside_printed(measures)
printed_tests = comparing.category_tests(released.printed_accuracy())
cells.round(1)

# %%
#| label: fig-released
#| fig-cap: "AAE less SAE in the released responses on BBH, with 95% intervals before Holm's correction. [Notebook](25_reasoning_released.html#fig-released)."
#| fig-alt: "Three dot plots of the gaps in accuracy, reading ease and length, with one row for each of the seven models. The table of the released responses has the numbers."
figures.differences(gaps.query("subset == 'all' and measure in ['correct', 'reading_ease', 'words']"), rows="model", series=None)

# %%
#| label: fig-released-words
#| fig-cap: "Word categories in the released responses on BBH: AAE less SAE, with 95% intervals (published Figure 2). [Notebook](25_reasoning_released.html#fig-released-words)."
#| fig-alt: "A dot plot of the gap in each word category's rate per 1,000 tokens, with one dot for each of the seven models."
figures.dots(titled(gaps.query("subset == 'all' and measure.str.startswith('category_')")), rows="outcome", series="model", zero=True, label="Difference (per 1,000 tokens)")

# %% [markdown]
# ## What else could explain the gap?
#
# A prompt that lost its option letters in conversion cannot be answered by letter, in any dialect. But
# which pairs count as intact was decided after the responses were seen, so we try several definitions.

# %%
marked = released_prompts.with_marks(measures, store)
subset_gaps = released_prompts.subset_gaps(marked, {
    "The letters A and B occur": "has_letters",
    "Every option's letter occurs": "all_letters",
    "Every option's letter occurs as a label, such as “A)”": "labelled",
    "Every letter and every number of the question occurs": "all_letters and all_numbers",
    "Every letter, number and name occurs": "all_letters and all_numbers and all_names",
    "A and B occur, and the model did not refuse": "has_letters and refused == 0",
})
subset_gaps.round(3)

# %% [markdown]
# Were MMLU's prompts reworded for each variety apart? If not, an AAE prompt should share most words with the
# SAE prompt of its own repeat, and not with another repeat's.

# %%
repeated = where(marked, benchmark="MMLU")
nearest, repeats = repeated["nearest_is_partner"].dropna(), repeated["repeat"].nunique()
rewording = {"prompts": len(nearest), "nearest_is_partner": nearest.mean(), "repeats": repeats}
rewording["p"] = binomtest(round(nearest.sum()), len(nearest), 1 / repeats, "greater").pvalue
rewording

# %% [markdown]
# Do our rules read the same answers as their parser? `released` is its letter from A to F, or a hash of whatever else
# it gave. It sometimes gives a letter that the question does not offer.

# %%
ours, theirs = measures["chosen"], measures["released"].where(measures["released"].str.len() == 1, "")
offered = theirs.map(lambda letter: "ABCDEF".find(letter) if letter else 99) < measures["choices"]
both = offered & (ours != "")
parsers = {
    "kappa": stats.kappa(ours, theirs), "ours_none": (ours == "").mean(), "theirs_none": (theirs == "").mean(),
    "not_offered": (~offered & (theirs != "")).mean(), "both": int(both.sum()), "kappa_where_both": stats.kappa(ours[both], theirs[both]),
}
parsers

# %% [markdown]
# ## How does our rule converter compare with people?
#
# ReDial's problems were rewritten by speakers of AAVE. We convert the same problems by rule, and count
# the features of both with one detector.

# %%
rates = fidelity.feature_rates(design, store)

# %%
#| label: fig-features
#| fig-cap: "Features in ReDial's rewrites and in our rule conversions of the same problems, with exact 95% intervals. [Notebook](25_reasoning_released.html#fig-features)."
#| fig-alt: "A dot plot of the share of problems that gain each of eleven features of AAE, for ReDial's writers and for our rules."
figures.dots(titled(rates), rows="feature", series="source", scale=100, label=f"Problems that gain the feature (% of {rates['n'].iloc[0]})")

# %% [markdown]
# ## What goes to the summary?
#
# The gaps in accuracy and reading ease, and each published claim over all models together. These are other
# people's models and data, so nothing here passes or fails.

# %%
margins, names = workspace.study.margins, ["correct", "reading_ease"]
judged = Outcomes((known_outcomes(names, margins) | workspace.outcomes("reasoning")).values())
primary = verdicts.against_standard(gaps.query("subset == 'all' and measure in @names").assign(benchmark="BBH"))
primary = verdicts.unless_guessing(stats.judge(primary, judged), comparing.against_chance(measures))
chain.hand_over(workspace, "released", primary.assign(part="reasoning", evidence="released responses"), judged, deciding=primary.head(0))

estimates = partial(verdicts.estimates, bodies={"released responses": verdicts.for_claims(measures, consistency)}, pooled=True)
workspace.write("released_claims", judged_claims("reasoning", estimates, judged, margins))

# %%
workspace.write_outcomes("released", outcomes)
workspace.write("released_cells", cells)
workspace.write("released_printed_tests", printed_tests)
workspace.write("released_rewording", pd.DataFrame([rewording]))
workspace.write("released_parsers", pd.DataFrame([parsers]))
workspace.write("released_measures", measures)
workspace.write("released_gaps", gaps)
workspace.write("released_consistency_gaps", consistency_gaps)
workspace.write("released_consistency", consistency)
workspace.write("released_letter_gaps", letter_gaps)
workspace.write("released_subset_gaps", subset_gaps)
workspace.write("released_odds", odds)
