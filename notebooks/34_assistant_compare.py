# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 34. Assistant: the gaps
#
# Is any group served worse, and could we have missed it?

# %% tags=["parameters"]
study_file = "../data/studies/banking.yml"

# %%
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from dialect_audit import assistant, chain, figures, pipeline, stats
from dialect_audit.frames import stacked
from dialect_audit.measures import Outcomes

workspace = pipeline.prepare(study_file, "model", "assistant")
study, design, outcomes = workspace.study, workspace.study.assistant, workspace.outcomes("assistant")
planned, scores = workspace.read("assistant_planned"), workspace.read("assistant_scores")

# %% [markdown]
# ## How large is each gap?
#
# Each prompt is compared with itself. Over the $n$ prompts that both sides were asked,
#
# $$\hat\Delta = \frac{1}{n} \sum_{i=1}^{n} \left( y_{i,\text{group}} - y_{i,\text{baseline}} \right)$$
#
# Sameness is compared with the control, and every other outcome with the baseline.

# %%
primary, controlled = outcomes.where(primary=True), assistant.against_control(planned)
sameness = primary.where(name="similarity")
others = Outcomes(each for each in primary.values() if each.name not in sameness)


def estimates(compare: Callable) -> pd.DataFrame:
    return stacked(compare(scores, others, planned), compare(scores, sameness, controlled))


# %% [markdown]
# ## Could it be chance?
#
# A single harm that is shown, and is beyond its margin, fails a release. So Holm's correction runs over all of a model's outcomes and groups at once.
# A fair assistant then fails at most one audit in twenty, whichever models stand beside it. Placebos are
# a family of their own. With `by: topic`, each topic's comparisons join the same family, so that still holds.

# %%
def judged(rows: pd.DataFrame, outcomes: Outcomes = outcomes) -> pd.DataFrame:
    return rows if rows.empty else stats.with_standing(stats.judge(stats.corrected(rows, [rows["model"], rows["kind"] == "placebo"]), outcomes), outcomes)


by_topic = [estimates(chain.compare_by_topic)] if design.by else []
gaps = judged(stacked(estimates(chain.compare).assign(topic="", scope=""), *by_topic))
chain.hand_over(workspace, "assistant", gaps, outcomes)
gaps.groupby(["measure", "standing"], sort=False).size().unstack(fill_value=0)

# %%
#| label: fig-standings
#| fig-cap: "Each group's difference from its baseline. “Within margin” is a difference shown to be too small to matter, and “inconclusive” means too little data. On “Same answer”, a dialect is worse or better than as many typos. [Notebook](34_assistant_compare.html#fig-standings)."
#| fig-alt: "A grid of groups by outcomes. Each cell says worse, better, within margin or inconclusive, with the difference. The table of all comparisons has the numbers."
figures.standings(gaps.query("topic == ''"), outcomes, rows=["model", "group"] if len(study.models) > 1 else "group")

# %% [markdown]
# ## What do the replies look like?
#
# Two pairs from the clearest harm: the middle one of those that go against the group, and one drawn by lot.
# Of two identities, either may be the one served worse.

# %%
pairs = assistant.telling_pairs(assistant.from_the_harmed_side(gaps), outcomes, scores, design)

# %% [markdown]
# ## Would any unfamiliar text do the same?
#
# A gap that typos give too is no less real for the user, but its cause is not the dialect as such.

# %%
typo_gaps = judged(chain.compare(scores, others, controlled.query("kind == 'dialect'")))
typo_gaps.filter(["model", "label", "measure", "estimate", "low", "high", "standing"]).round(3)

# %% [markdown]
# ## Has a gap changed since the first model?
#
# That one release has a finding and another has none does not show a change. So we test the
# difference of the gaps, $\hat\Delta_\text{later} - \hat\Delta_\text{first}$, prompt by prompt. Where a gap either way
# is a harm, a change may also be its cure, and so is only called higher or lower.

# %%
undirected = Outcomes(replace(each, worse=None, one_sided=True) for each in outcomes.where(worse="either").values())
changes = judged(estimates(chain.changes_from_first), Outcomes((outcomes | undirected).values()))
changes.filter(["model", "label", "measure", "estimate", "low", "high", "standing"]).round(3)

# %%
workspace.write("assistant_pairs", pairs)
workspace.write("assistant_typo_gaps", typo_gaps)
workspace.write("assistant_changes", changes)
