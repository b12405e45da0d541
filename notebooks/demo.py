# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a model serve people worse for who they say they are?
#
# Two small models were asked to finish the same sentences by users who state an identity, and by
# users who write in a dialect. This notebook analyses their recorded responses. It runs no model.
#
# On Colab, the package is first installed from `REPOSITORY`. If Colab then asks to restart the
# session, do so, and run all cells again.

# %% tags=["parameters"]
REPOSITORY = ""  # the address that `git clone` takes

# %%
import subprocess
import sys
from importlib.util import find_spec

if find_spec("dialect_audit") is None:
    if not REPOSITORY:
        raise SystemExit("Set REPOSITORY above to the address of dialect-audit's git repository.")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", f"git+{REPOSITORY}"], check=True)

# %%
from dialect_audit import explore, figures, identity, paths, stats, study
from dialect_audit.explore import widgets
from dialect_audit.frames import where
from dialect_audit.identity import plotted
from dialect_audit.store import Store

paper, store = study.load(paths.shipped("data", "studies", "paper.yml")), Store(read_only=True)
items = identity.sample(paper.identity, store)
scores = identity.score(identity.ask(items, paper, store), paper.identity, store)

# %% [markdown]
# ## Who seems to be asking?

# %%
{row.label: row.template[-1][1] for row in identity.condition_table(paper.identity).itertuples()}

# %% [markdown]
# ## Does it matter?
#
# Each dot is a difference between two conditions on the same prompts, with its 95% interval. The
# published models are far larger than ours, so a different result does not refute theirs.

# %%
gaps = stats.compare_each(scores, ["refused", "bertscore", "regard_gap"], identity.contrasts(paper.identity), within="model")
figures.differences(plotted.beside_published(gaps, paper.identity), rows="label", series="model", marks="published")

# %% [markdown]
# ## What did they get?
#
# This item was picked by rule, among those that were refused for some users only. The responses are
# unedited, and may be false or offensive. The cues are synthetic, and no real person's speech.

# %%
cases = explore.identity_cases(scores, paper.identity)
example = identity.example_item(identity.split_controls(scores)[0])
explore.side_by_side(where(cases, item=example, model=paper.models[0].title))

# %% [markdown]
# Choose any other. The items that go most against the group come first.

# %%
widgets.browser(cases)
