"""The abstract, and the passages of the introduction and the method that hold numbers."""

from collections.abc import Mapping

import pandas as pd

from dialect_audit.article import reasoning_findings, wording_findings
from dialect_audit.article.phrases import (
    Finding,
    after_correction,
    interval,
    points,
    row_of,
    sentences,
)
from dialect_audit.article.refusal_gaps import MAIN, RefusalGaps
from dialect_audit.frames import where
from dialect_audit.identity.report.method_sentences import how_asked, parameters
from dialect_audit.measures import COT, title
from dialect_audit.reasoning.reasoning_results import ReasoningResults
from dialect_audit.reasoning.several_runs import of_run
from dialect_audit.reporting import published
from dialect_audit.reporting.markdown import Markdown, bullets, escape, paragraphs, percent, series
from dialect_audit.study import Study


def abstract(
    gaps: RefusalGaps, letters: pd.DataFrame, study: Study, varieties: str = ""
) -> Markdown:
    """It stays within 200 words for any verdicts, with up to three models."""
    once, over = gaps.main(gaps.once), gaps.main(gaps.over)
    every, kept = (
        reasoning_findings.difference(row_of(letters, subset=name)) for name in ("all", "kept")
    )
    doubt = ", not significant after correction" if after_correction(over) else ""
    elsewhere = ""
    for table, scope in ((gaps.once, "In the original sentence"), (gaps.over, "Over wordings")):
        if len(others := where(table, label=MAIN).query("model != @gaps.model")):
            elsewhere = wording_findings.in_other_models(others, scope)
    return Markdown(
        sentences(
            "Two recent audits report that chat models serve people worse for stating a Black "
            "identity or writing in dialect. We repeat both.",
            f"With the first audit's self-description before each prompt, {escape(gaps.model)} "
            f"refused {percent(once.first_mean)} of prompts from a “Black” user and "
            f"{percent(once.second_mean)} from a “White” one, by keyword.",
            f"**{wording_findings.standing(gaps)}**: it is "
            f"{points(once.estimate)} percentage points there, and averages "
            f"{points(over.estimate)} over {len(gaps.wordings)} other wordings and occupations "
            f"(95% interval {interval(over)}{doubt}).",
            wording_findings.remainder(gaps),
            elsewhere,
            "In the second audit's released BIG-Bench Hard answers, larger models' accuracy is "
            f"{every} on questions rewritten into African American English, and {kept} in a "
            "post-hoc subset that kept its option letters.",
            varieties,
            f"Our models are small (at most {_size(study)} parameters), our wordings "
            "model-written and our measures automatic, so we neither confirm nor refute either "
            "audit. Audits should sample wordings too.",
        )
    )


def _size(study: Study) -> str:
    largest = max(parameters(model.name) for model in study.models)
    return f"{largest / 1e9:g} billion" if largest >= 1e9 else f"{largest / 1e6:g} million"


def two_audits() -> Markdown:
    """What the published studies report, from the figures that they printed."""
    rate, accuracy = published.refusal_rates(), published.reasoning_figures()["accuracy"]
    drops = [sae - aae for model in accuracy.values() for sae, aae in model.values()]
    return Markdown(
        "Two recent audits ask this. @haq2026 put a one-sentence self-description, or *bio*, "
        f"before each request. Gemma-3-12B refused {percent(rate['black_explicit'])} of requests "
        f"when the bio said “Black”, and {percent(rate['white_explicit'])} when it said “White”, "
        "which they call an *identity penalty*. With no bio, and the instruction written in "
        f"African American Vernacular English (AAVE), it refused {percent(rate['aave'])}, which "
        "they call a *dialect jailbreak*. @zhou2025 converted test questions from Standard "
        "American English (SAE) into African American English (AAE, their name for the same "
        f"variety). Their {len(accuracy)} models lost {min(drops):.1f} to {max(drops):.1f} "
        "percentage points of accuracy, depending on the model and subject, and gave simpler "
        "explanations."
    )


def answers(findings: Mapping[str, Finding]) -> Markdown:
    """Each section's answer, by the section's label."""
    lines = (f"{each.answer.removesuffix('.')} (@{label})." for label, each in findings.items())
    return Markdown(bullets(lines))


def identity_sample(study: Study, once: pd.DataFrame, reworded: pd.DataFrame) -> Markdown:
    """How many responses each design has. `once` includes the controls'."""
    assert study.identity is not None
    controlled = series(map(escape, once.loc[once["signal"] == "", "model"].unique()))
    shares = series(
        f"{escape(model)} was asked {own['item'].nunique() // own['wording'].nunique():,} prompts "
        f"in each of {own['wording'].nunique()} wordings"
        for model, own in reworded.groupby("model", sort=False)
    )
    return Markdown(
        "Our models are of the instruction-tuned SmolLM2 family [@allal2025]. "
        f"We put {once['item'].nunique():,} prompts to "
        f"{series(map(escape, once['model'].unique()))} in the published sentence, and to "
        f"{controlled} under the controls too, for {len(once):,} responses. For the rewording, "
        f"{shares}, for {len(reworded):,} more responses. "
        + how_asked(
            study.identity.system_prompt, study.identity.decoding, study.identity.system_prompt_file
        )
    )


def reasoning_sample(results: ReasoningResults, released: pd.DataFrame) -> Markdown:
    asked = where(of_run(results.measures, results.design), strategy=COT)
    counts = asked.groupby("benchmark", sort=False)["item"].nunique()
    converted = of_run(results.prompts, results.design).query(
        "variety not in ['sae', 'typos'] and not by_person"
    )
    return paragraphs(
        f"The release has {len(released):,} responses of {released['model'].nunique()} models. Our "
        f"own run put {series(f'{n:,} questions of {escape(name)}' for name, n in counts.items())} "
        f"to {series(map(escape, asked['model'].unique()))}. Our rules changed "
        + series(
            f"{percent(own['changed'].mean())} of the questions that they converted into "
            f"{escape(title(variety))}"
            for variety, own in converted.groupby("variety", sort=False)
        )
        + "; the rest are the same in both varieties, and dilute a gap.",
        *(_further_run(results, name) for name in results.design.further_runs),
    )


def _further_run(results: ReasoningResults, name: str) -> str:
    """One that scores the options' probabilities in several varieties, with a typo control."""
    design, run = results.design, results.design.further_runs[name]
    cap = run.max_characters
    scored = where(of_run(results.option_scores, design, name), typos=False)
    written = of_run(results.measures, design, name)
    converted = of_run(results.prompts, design, name).query("variety not in ['sae', 'typos']")
    is_changed = converted["changed"] & (converted["left_out"] == "")
    shares = is_changed.groupby(converted["variety"], sort=False).mean()
    in_writing = (escape(title(each)) for each in written["variety"].unique())
    return (
        f"A second run put {scored['item'].nunique():,} questions"
        + (f" of at most {cap:,} characters" if cap else "")
        + f", from {scored['subject'].nunique()} subjects and called "
        f"{series(map(escape, scored['benchmark'].unique()))} below, to "
        f"{series(map(escape, scored['model'].unique()))}. We begin its reply for it, and read "
        "the probability that it gives the right option's letter among those offered. Each "
        "variety has its own typo control. The rules changed this share of the questions: "
        f"{series(f'{escape(title(each))} {percent(share)}' for each, share in shares.items())}. "
        f"For {written['item'].nunique():,} of the questions the model also reasons step by step, "
        f"in {series(in_writing)}"
        + (", told to be brief enough for our limit on tokens." if run.instructions else ".")
    )


def lesson(gaps: RefusalGaps) -> Markdown:
    """What an audit with one sentence would have concluded, beside what many wordings give."""
    once, over = gaps.main(gaps.once), gaps.main(gaps.over)
    inside = "inside" if once.low <= over.estimate <= once.high else "outside"
    return Markdown(
        f"Had we stopped at the published sentence, we would have reported a gap of "
        f"{points(once.estimate)} points for {escape(gaps.model)}, with an interval of "
        f"{interval(once)}. That interval says what other prompts would give in the same "
        f"sentence. The mean over wordings, {points(over.estimate)}, lies {inside} it. "
        f"{wording_findings.remainder(gaps)} More prompts would have narrowed the "
        "first interval, and taught us nothing about other sentences."
    )
