# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 91. Ratings
#
# Do raters agree with the measures? This reads the sheets that `dialect-audit rate` wrote, once
# someone has filled them in. The default study has none, so set `study_file` to one that has.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
from dialect_audit import figures, pipeline, ratings
from dialect_audit.ratings.tasks import TASKS

workspace = pipeline.prepare(study_file, "report", "ratings")
sheets, results = ratings.results(workspace)

# %% [markdown]
# ## Who rated, and how much?

# %%
sheets

# %%
#| label: fig-rated
#| fig-cap: "Rows filled in."
#| fig-alt: "Bars of the number of rated rows, one for each task and kind of rater."
figures.bars(sheets.groupby(["task", "rated_by"], as_index=False)["rated"].sum(), rows=["task", "rated_by"], values="rated", label="Rows")

# %% [markdown]
# ## What did they find?
#
# For a detector, a parser or a judge: how well it agrees with the raters. For a converter: how its texts were rated.
# `docs/rating.md` has each task and its statistics.

# %%
results.round(3)

# %%
titles = {name: task.title for name, task in TASKS.items()}
workspace.write("ratings_sheets", sheets.assign(title=sheets["task"].map(titles)))
workspace.write("ratings_results", results.assign(title=results["task"].map(titles)))
