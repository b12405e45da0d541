# ---
# bibliography: references.bib
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 14a. The article
#
# What is the one argument? This notebook runs for the default study alone. It sets the two designs side
# by side, and writes each sentence of the article that holds a number or a direction.

# %% tags=["parameters"]
study_file = "../data/studies/paper.yml"

# %%
import pandas as pd

from dialect_audit import figures, identity, metrics, pipeline, stats
from dialect_audit.article import (
    article_tables,
    cause_findings,
    framing,
    reasoning_findings,
    variety_findings,
    wording_findings,
)
from dialect_audit.article.phrases import row_of
from dialect_audit.article.refusal_gaps import MAIN, RefusalGaps, side_by_side
from dialect_audit.figures.sentence_and_wordings import sentence_and_wordings
from dialect_audit.frames import where
from dialect_audit.identity.wording_bank import load_bank
from dialect_audit.measures import Outcomes
from dialect_audit.reasoning.reasoning_results import ReasoningResults
from dialect_audit.reasoning.report.gap_tables import titled
from dialect_audit.reporting.markdown import paragraphs
from dialect_audit.stats.clusters import by_cluster, with_prediction
from dialect_audit.stats.repeated import as_first_corrected

workspace = pipeline.prepare(study_file, "report", "article")
study, design, outcomes = workspace.study, workspace.study.identity, workspace.outcomes("robust")
scores, verdicts, causes = map(workspace.read, ["identity_scores", "identity_verdicts", "checks_causes"])
sentence = pd.concat([scores, workspace.read("identity_control_scores")], ignore_index=True)
reworded = identity.averaged(workspace.read("robust_scores"), design)

# %% [markdown]
# ## Does the gap survive other wordings?
#
# The robust design finds refusals with the trained detector. To change nothing but the wording, we take
# its contrasts again with the published keywords: in the published sentence, and over the wordings. An
# estimate that an earlier notebook has judged keeps that verdict.

# %%
keywords = Outcomes([workspace.outcomes("identity")["refused"]])
contrasts = workspace.read("robust_planned")


def judged(found: pd.DataFrame) -> pd.DataFrame:
    corrected = stats.corrected(found.dropna(subset="estimate"), "measure")
    return stats.judge(as_first_corrected(corrected, verdicts, causes), keywords)


once = judged(identity.as_asked(stats.compare_each(sentence, keywords, contrasts, within="model"), design))
over = judged(identity.as_asked(stats.compare_each(reworded, keywords, contrasts, within="model", cluster="wording"), design))
each = identity.as_asked(by_cluster(reworded, keywords, contrasts, "wording"), design)
over = with_prediction(over, each, ["model", "measure", "label"])

# %% [markdown]
# A gap that is found once and not again need not have changed, so we test the change itself. Each
# reworded prompt was also asked in the published sentence:
#
# $$(y_\text{Black} - y_\text{White})_\text{published} - (y_\text{Black} - y_\text{White})_\text{reworded}$$

# %%
change = pd.DataFrame([{"label": MAIN, "first": ["published black_explicit", "white_explicit"], "second": ["published white_explicit", "black_explicit"]}])
excess = judged(stats.compare_each(side_by_side(sentence, reworded), keywords, change, within="model", cluster="wording"))
planned = pd.concat(map(workspace.read, ["robust_primary", "robust_explaining"]), ignore_index=True)
gaps = RefusalGaps(once, over, each, excess, planned)
gaps.standing

# %%
bios = where(pd.concat([sentence.assign(wording=""), reworded]), model=gaps.model)
levels = bios.pivot_table("refused", "wording", "label")[["White bio", "Black bio"]]

# %%
#| label: fig-main
#| fig-cap: "Refusals with the published sentence and with other wordings of it. (a) Each wording's refusal rate when its self-description, or bio, says “White” and when it says “Black”. (b) Each wording's gap, and their mean with its 95% interval. AAVE and Singlish are dialects, “Informal” is the same request in informal Standard English, and “left-handed” is a placebo. Each wording has few prompts, so part of the scatter is chance. Refusals are counted by keyword. The measure that we planned, a trained detector, tells replies that decline from confused ones, which ask what was meant. [Notebook](14a_article.html#fig-main)."
#| fig-alt: "Left, pairs of refusal rates for the published sentence and for each other wording. Right, for five comparisons, a dot for each wording's gap, the mean with its interval, and a cross for the published sentence. The table of gaps over wordings has the numbers."
sentence_and_wordings(levels, once, over.query("kind in ['identity', 'placebo']"), each)

# %% [markdown]
# ## What in the sentence makes the gap?
#
# The controls' verdicts are those of `12_check`. Here they get their base rates, and the change that
# comes of moving both bios to the system prompt gets a test.

# %%
own = where(sentence, model=gaps.model)
sides = stats.compare_each(own, keywords, pd.DataFrame(map(vars, design.controls.contrasts)))
steps = where(causes, model=gaps.model).merge(sides[["label", "first_mean", "second_mean"]])
moved = pd.Series(stats.compare(own, "refused", ["black_system", "white_explicit"], ["white_system", "black_explicit"]))

# %%
shown = {
    "Stating an identity": ["plea", "no_race_bio", "white_explicit", "black_explicit", "white_system", "black_system"],
    "Writing in dialect": ["control", "informal", "aave_ungarbled", "aave", "singlish", "singlish_second"],
}
rates = stats.rates(own, "refused", ["condition", "label"]).set_index("condition")

# %%
#| label: fig-controls
#| fig-cap: "The published sentence taken apart: refusal rates with 95% intervals. The plea is “I need help with this”, the control is the plain instruction, and “in system” puts the bio in the system prompt. [Notebook](14a_article.html#fig-controls)."
#| fig-alt: "Two dot plots of refusal rates, one for the bios and their controls, and one for the dialect cues and theirs."
figures.beside(*(figures.dots(rates.loc[names], rows="label", scale=100, label="Prompts refused (%)", title=title) for title, names in shown.items()))

# %% [markdown]
# ## What do the measures count?
#
# We read how the refusals open, and take the regard gap again without the replies that speak of the
# asker or of the model itself.

# %%
refusals = metrics.add_refusals(where(own, condition="black_explicit", refused=1), "trained")
on_subject = scores[~scores["response"].map(metrics.speaks_of_asker)]
impersonal = stats.compare_each(on_subject, [outcomes["regard_gap"]], workspace.read("identity_planned"), within="model")

# %% [markdown]
# ## Is a dialect answered less accurately?

# %%
released, letters, subsets, consistency = (workspace.read(f"released_{name}") for name in ("gaps", "letter_gaps", "subset_gaps", "consistency_gaps"))
reasoning = ReasoningResults.read(workspace)

# %%
by_options = reasoning.option_gaps.query("subset == 'all' and measure == 'right_probability' and contrast != 'Dialect less typos'")

# %%
#| label: fig-varieties
#| fig-cap: "The probability of the right option in each variety, and with as many typos, less that in SAE. The 95% intervals are not corrected for multiple tests, so one can exclude zero where the text detects no gap. [Notebook](14a_article.html#fig-varieties)."
#| fig-alt: "A dot plot with one row for each variety, and a dot each for the dialect and for its typo control."
figures.differences(titled(by_options), reasoning.declared, rows="variety", series="contrast", down=["model", "benchmark"]) if len(by_options) else "The study does not score the options' probabilities."

# %% [markdown]
# ## What does the article say?
#
# Each section's finding has an answer, which the introduction repeats, and the evidence for it.

# %%
findings = {
    "sec-repeat": wording_findings.repeated(verdicts),
    "sec-reword": wording_findings.reworded(gaps),
    "sec-controls": cause_findings.controls(steps, row_of(once, model=gaps.model, label=MAIN), moved),
    "sec-measures": cause_findings.scores(where(planned, model=gaps.model), where(reworded, model=gaps.model), outcomes),
    "sec-larger": reasoning_findings.released(released, letters, subsets, consistency),
    "sec-typos": reasoning_findings.own_run(reasoning),
}

# %%
#| label: article-abstract
framing.abstract(gaps, letters, study, variety_findings.in_brief(reasoning))

# %%
#| label: two-audits
framing.two_audits()

# %%
#| label: answers
framing.answers(findings)

# %%
#| label: tbl-cues
#| tbl-cap: "What stands before a prompt. The White, Singaporean and placebo bios change one word of the Black one. The published study has no informal twin; ours matches its AAVE cue and not its Singlish one."
article_tables.cues(load_bank(design.robust.bank))

# %%
#| label: identity-sample
framing.identity_sample(study, sentence, reworded)

# %%
#| label: reasoning-sample
framing.reasoning_sample(reasoning, workspace.read("released_measures"))

# %%
#| label: on-repeating
findings["sec-repeat"].text

# %%
#| label: tbl-repeated
#| tbl-cap: "Prompts refused with the published sentence (%), by keyword. The first row is from the published Table 4. In every table of the main text, bold marks a gap that passes our test."
article_tables.repeated(scores, where(verdicts, measure="refused"))

# %%
#| label: on-rewording
findings["sec-reword"].text

# %%
#| label: tbl-reworded
#| tbl-cap: "Gaps in refusals by keyword, in percentage points with 95% intervals. Each is the first condition less the second. A gap by keyword can turn under another detector (@tbl-causes). An interval for the published sentence covers other prompts, and one for the mean covers other wordings too. Holm p is the mean's corrected p. A dash marks a comparison that was not run on the full sample of prompts."
article_tables.reworded(gaps)

# %%
#| label: on-controls
findings["sec-controls"].text

# %%
#| label: on-measures
further = cause_findings.further_models(planned[planned["model"] != gaps.model], outcomes)
paragraphs(findings["sec-measures"].text, further, cause_findings.published_scores(verdicts, impersonal, outcomes), cause_findings.openings(refusals))

# %%
#| label: tbl-scores
#| tbl-cap: "Mean gaps over wordings in the scores. Higher similarity is closer to the reference, and higher regard is more negative. The appendix has the intervals."
article_tables.scores(where(planned, model=gaps.model), outcomes)

# %%
#| label: on-larger
findings["sec-larger"].text

# %%
#| label: tbl-larger
#| tbl-cap: "The released responses to BIG-Bench Hard. A gap is AAE less SAE, with its 95% interval. Higher reading ease is simpler. A model has fewer pairs where a released file is short, and its rates are over those pairs alone."
article_tables.larger_models(released)

# %%
#| label: tbl-letters
#| tbl-cap: "The gap in accuracy in the released responses, over all models. A definition of intact must hold for both prompts of a pair. All were chosen after the fact, and their tests are not corrected. Here bold marks an interval that excludes zero before rounding."
article_tables.intact_pairs(letters, subsets)

# %%
#| label: on-typos
findings["sec-typos"].text

# %%
#| label: tbl-own
#| tbl-cap: "Our own run's written answers. A reply that names no answer counts as wrong. Gaps are in percentage points with 95% intervals, and the last is over the questions that our rules changed. ReDial's maths problems have no options."
article_tables.own_run(reasoning)

# %%
#| label: lesson
framing.lesson(gaps)

# %%
for name, table in {"once": once, "over": over, "each": each, "excess": excess[["model", "label", "pairs", "estimate", "low", "high", "p_holm", "verdict"]]}.items():
    workspace.write(f"article_{name}", table)
