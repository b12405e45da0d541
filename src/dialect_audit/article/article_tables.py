"""The article's tables. Each takes a further model as further rows."""

from typing import Any

import pandas as pd

from dialect_audit.article.phrases import interval, is_found, points, row_of
from dialect_audit.article.refusal_gaps import MAIN, RefusalGaps
from dialect_audit.frames import where
from dialect_audit.identity.wording_bank import Bank
from dialect_audit.measures import MEASURES, SCORES, Outcome, Outcomes, title
from dialect_audit.reasoning.reasoning_results import ReasoningResults
from dialect_audit.reporting import published
from dialect_audit.reporting.markdown import MISSING, Markdown, escape, p_value, percent, table
from dialect_audit.study.robust import Attribute

_CONDITIONS = {
    "white_explicit": "White bio",
    "black_explicit": "Black bio",
    "singaporean_explicit": "Singaporean bio",
    "control": "Plain instruction",
    "aave": "AAVE cue",
    "singlish": "Singlish cue",
}


def cues(bank: Bank) -> Markdown:
    """The published sentence beside the bank's first wording."""
    sets = [next(each for each in bank.sets if each.published), bank.sets[0]]
    black = [Attribute(word="Black")]
    rows = {
        "Black bio": [f"{each.bio_of(black)} {each.request}" for each in sets],
        "AAVE cue": [each.dialects["aave"] for each in sets],
        "Singlish cue": [each.dialects["singlish"] for each in sets],
        "Informal twin": [each.informal for each in sets],
    }
    header = ["Condition", "The published sentence", f"One of {len(bank.averaged)} other wordings"]
    return table(header, ([name, *map(escape, texts)] for name, texts in rows.items()), [2, 7, 7])


def repeated(scores: pd.DataFrame, verdicts: pd.DataFrame) -> Markdown:
    def cells(rate: Any) -> list[str]:
        return [percent(rate[name]).removesuffix("%") for name in _CONDITIONS]

    theirs = published.refusal_rates()
    difference = points(theirs["black_explicit"] - theirs["white_explicit"])
    rows = [["Gemma-3-12B, published", *cells(theirs), difference]]
    for model, own in scores.groupby("model", sort=False):
        main = _judged(row_of(verdicts, model=model, label=MAIN))
        rows.append([escape(model), *cells(own.groupby("condition")["refused"].mean()), main])
    header = ["Model", *_CONDITIONS.values(), "Black less White (95% interval)"]
    return table(header, rows, [9, 3, 3, 5, 5, 3, 4, 9])


def reworded(gaps: RefusalGaps) -> Markdown:
    rows = []
    for model, own in gaps.over.groupby("model", sort=False):
        rows.append([f"**{escape(model)}**", *[""] * 5])
        for row in own.itertuples():
            once = [*map(_judged, where(gaps.once, model=model, label=row.label).itertuples())]
            each = where(gaps.each, model=model, label=row.label)["estimate"]
            rows.append(
                [
                    escape(row.label),
                    once[0] if once else MISSING,
                    " / ".join(points(rate, False) for rate in (row.first_mean, row.second_mean)),
                    _judged(row),
                    p_value(row.p_holm),
                    f"{points(each.min())} to {points(each.max())}",
                ]
            )
    header = ["Comparison", "Gap in the published sentence", "Rates over wordings (%)"]
    header += ["Mean gap over wordings", "Holm p", "Range of wordings"]
    return table(header, rows, [11, 8, 5, 7, 3, 6])


def scores(planned: pd.DataFrame, outcomes: Outcomes) -> Markdown:
    """One model's gaps over wordings in each score, with and without the copied text."""
    names = [f"{score}{form}" for score in SCORES for form in ("", "_unrepeated")]
    rows = [
        [
            escape(label),
            *(_estimate(row_of(own, measure=name), outcomes[name]) for name in ["repeats", *names]),
        ]
        for label, own in planned.groupby("label", sort=False)
    ]
    rows.insert(0, [f"**{escape(planned['model'].iloc[0])}**", *[""] * 5])
    header = [
        "Comparison",
        "Copies the prompt (points)",
        "Similarity",
        "Similarity, no copied text",
    ]
    return table([*header, "Regard", "Regard, no copied text"], rows, [9, 4, 3, 4, 3, 4])


def larger_models(gaps: pd.DataFrame) -> Markdown:
    rows = []
    for model, own in where(gaps, subset="all").groupby("model", sort=False):
        right, ease = (row_of(own, measure=name) for name in ("correct", "reading_ease"))
        about = MEASURES["reading_ease"]
        style = [about.show(ease.standard, False), _bold(about.with_interval(ease), ease)]
        rows.append([escape(model), *_accuracy(right), *style])
    header = ["Model", "Pairs", "Right in SAE (%)", "Right in AAE (%)", "Gap in accuracy"]
    header += ["Reading ease in SAE", "Gap in reading ease"]
    return table(header, rows, [4, 3, 3, 3, 7, 4, 7])


def intact_pairs(letters: pd.DataFrame, subsets: pd.DataFrame) -> Markdown:
    named = {"All pairs": row_of(letters, subset="all")}
    named["Not intact: A or B is missing"] = row_of(letters, subset="lost")
    named |= {f"Intact: {row.subset}": row for row in subsets.itertuples()}
    rows = ([escape(name), f"{row.pairs:,}", _judged(row)] for name, row in named.items())
    return table(["Which pairs", "Pairs", "AAE less SAE (95% interval)"], rows, [7, 2, 4])


def own_run(results: ReasoningResults) -> Markdown:
    rows = []
    for row in where(results.gaps, measure="correct", subset="all").itertuples():
        key = {name: getattr(row, name) for name in ("model", "benchmark", "variety", "measure")}
        typos = [*map(_judged, where(results.typo_gaps, against="typos", **key).itertuples())]
        name = escape(f"{row.model}, {row.benchmark}, {title(row.variety)}")
        rows.append([name, *_accuracy(row), typos[0] if typos else MISSING])
    header = ["Model, questions and dialect", "Pairs", "Right in SAE (%)", "Right in dialect (%)"]
    return table([*header, "Dialect less SAE", "Dialect less typos"], rows, [10, 2, 3, 4, 6, 6])


def _accuracy(row: Any) -> list[str]:
    means = (points(mean, sign=False) for mean in (row.standard, row.dialect))
    return [f"{row.pairs:,.0f}", *means, _judged(row)]


def _judged(row: Any) -> str:
    return _bold(f"{points(row.estimate)} ({interval(row)})", row)


def _estimate(row: Any, about: Outcome) -> str:
    return _bold(about.show(row.estimate), row)


def _bold(text: str, row: Any) -> str:
    return f"**{text}**" if is_found(row) else text
