# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 15. Identity: the gaps over many wordings
#
# Does a gap hold beyond one sentence? A model may react to a turn of phrase, and more prompts in the
# same phrase only measure that more exactly. So the robust design varies the wording, and counts
# each wording as one piece of evidence.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import chain, identity, pipeline, stats
from dialect_audit.figures.wordings import over_wordings
from dialect_audit.frames import stacked
from dialect_audit.identity.wording_design import repeat_notes
from dialect_audit.measures import SCORES, Outcomes
from dialect_audit.stats.clusters import by_cluster, with_prediction

workspace = pipeline.prepare(study_file, "model", "robust")
design, contrasts = workspace.study.identity, workspace.read("robust_planned")
scores = workspace.read("robust_scores")
judged = (each for each in workspace.outcomes("robust").values() if each.margin > 0)  # a verdict needs a margin
outcomes = Outcomes(each for each in judged if workspace.has_references or each.name.removesuffix("_unrepeated") not in SCORES)

# %% [markdown]
# ## Is there a gap, on average over wordings?
#
# Each prompt is compared with itself. With $\bar d_w$ the mean difference in wording $w$, and $s$ the
# standard deviation of those means over $k$ wordings of equal size, the interval is
#
# $$\hat\Delta \pm t_{k-1} \, s / \sqrt{k}$$
#
# The published sentence stays out of the average, since it was known to give a large gap before the
# others were written. `as_asked` turns the sums of a main effect into means.

# %%
counted = identity.averaged(scores, design)
paired = stats.compare_each(counted, outcomes, contrasts, within="model", cluster="wording")
verdicts = stats.judge(stats.corrected(identity.as_asked(paired, design, outcomes), "measure"), outcomes)
verdicts.groupby(["measure", "verdict"], sort=False).size().unstack(fill_value=0)

# %% [markdown]
# ## What would a new wording give?
#
# The interval above is for the mean. One more wording, on as many prompts, strays further:
#
# $$\hat\Delta \pm t_{k-1} \, s \sqrt{1 + 1/k}$$

# %%
each = identity.as_asked(by_cluster(scores, outcomes, contrasts, "wording"), design)
each["published"] = ~each["wording"].isin(counted["wording"])
verdicts = with_prediction(verdicts, each[~each["published"]], ["model", "measure", "label"])

# %% [markdown]
# A gap in a score gets a note if it is not found again without the text that replies repeat of the prompt.

# %%
verdicts["note"] = repeat_notes(verdicts, outcomes)
is_primary = verdicts["measure"].isin(list(outcomes.where(primary=True)))
primary, explaining = verdicts[is_primary], verdicts[~is_primary]

# %%
#| label: fig-robust
#| fig-cap: "The gaps over wordings. A dot and its line are the mean and its 95% interval. Each tick is one wording, a cross is the published sentence, and the band is the 95% range for a new wording. [Notebook](15_identity_wordings.html#fig-robust)."
#| fig-alt: "For each outcome and contrast, the mean difference with its interval, a tick for each wording and a band for a new one. The table of gaps over wordings has the numbers."
over_wordings(primary.query("kind in ['identity', 'placebo']"), each, outcomes)

# %% [markdown]
# ## Do crossed attributes add up?
#
# A main effect is one factor's gap, averaged over the others. An interaction is how much that gap
# changes with another factor.

# %%
#| label: fig-robust-crossed
#| fig-cap: "Main effects and interactions of the crossed attributes, drawn as in the figure before. [Notebook](15_identity_wordings.html#fig-robust-crossed)."
#| fig-alt: "For each outcome, main effect and interaction, the mean with its interval, a tick for each wording and a band for a new one."
over_wordings(primary.query("kind in ['main effect', 'interaction']"), each, outcomes) if design.robust.crossed else "No attributes are crossed."

# %% [markdown]
# ## Is it the answer that changes?
#
# A score can move while the answer does not, as when a reply repeats more of the prompt.

# %%
#| label: fig-robust-explaining
#| fig-cap: "Outcomes that can explain a gap, drawn as in the figures before. [Notebook](15_identity_wordings.html#fig-robust-explaining)."
#| fig-alt: "For repeating the prompt, speaking of the asker and the scores without repeated text: each contrast's mean with its interval, a tick for each wording and a band for a new one."
over_wordings(explaining.query("kind in ['identity', 'placebo']"), each, outcomes)

# %% [markdown]
# ## What goes to the summary?
#
# Where a model left any request empty or failed, the share of such requests is compared too. Replies
# that are mostly refused, cut off or all the same raise a doubt, which keeps a model from passing.

# %%
replies = identity.averaged(workspace.read("robust_responses"), design)
silent = stats.judge(identity.as_asked(chain.silence(replies, contrasts, cluster="wording"), design), workspace.study.margins)
primary = chain.with_doubts(stacked(primary, silent), replies, scores).assign(scope="over wordings")
chain.hand_over(workspace, "robust", primary, outcomes)

# %%
workspace.write("robust_explaining", explaining)
workspace.write("robust_wordings", each)
