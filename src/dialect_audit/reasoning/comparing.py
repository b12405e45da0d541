"""Compare each dialect with Standard American English, question by question."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import pandas as pd
from scipy.stats import binomtest, shapiro

from dialect_audit import stats
from dialect_audit.frames import stacked, where
from dialect_audit.glmms.fitting import Fit, NotEstimableError
from dialect_audit.measures import CATEGORY, CONSISTENCY, COT, PROBABILITIES, STANDARD, Outcomes
from dialect_audit.reasoning.prompts import is_redial
from dialect_audit.stats.comparison import RESULT
from dialect_audit.stats.differences import DIFFERENCE, widened_where_flat

RATES = ("correct", "no_answer", "refused", "truncated")
MEANS = ("reading_ease", "words", "entropy", "mean_accuracy", "similarity")
ESTIMATE = ["standard", "dialect", *RESULT]
DIALECT, CONTROL, BEYOND = "Dialect", "As many typos", "Dialect less typos"
MOSTLY = 0.5
FOUR_CATEGORIES = ("STEM", "Social Science", "Humanities", "Symbolic and logical")


def gaps(
    measures: pd.DataFrame, by: Sequence[str] = (), outcomes: Outcomes | None = None
) -> pd.DataFrame:
    """`stats.compare` of each dialect with SAE, for each model, group and outcome in the table.

    `subset` is "all" pairs, or only those that the conversion "changed". `p_holm` is corrected
    across the models, dialects and groups.
    """
    outcomes = Outcomes() if outcomes is None else outcomes
    known = [*RATES, *MEANS, *outcomes]
    measured = [outcomes[name] for name in measures if name in known or name.startswith(CATEGORY)]
    pair = [name for name in ("item", "strategy", "repeat") if name in measures and name not in by]
    standard, keys, parts = where(measures, variety=STANDARD), ["model", "variety", *by], []
    for subset, dialect in _subsets(measures[measures["variety"] != STANDARD]):
        for values, rows in dialect.groupby(keys, sort=False):
            group = dict(zip(keys, values, strict=True))
            partners = where(standard, **{k: v for k, v in group.items() if k != "variety"})
            if "not_asked" in partners:  # a conversion that was left out is no lost reply
                lines = partners["not_asked"].fillna("").astype("str").str.split("\n")
                partners = partners.loc[[group["variety"] not in each for each in lines]]
            if subset == "changed":  # a partner whose dialect reply is lost stays, and is counted
                same = where(measures, variety=group["variety"], changed=False)
                partners = partners[~partners["item"].isin(same["item"])]
            contrast = pd.DataFrame({"first": [group["variety"]], "second": STANDARD})
            both = pd.concat([rows, partners])
            found = stats.compare_each(both, measured, contrast, by="variety", pair=pair)
            # Replies from which no answer is read agree in being wrong, and show nothing.
            unread = found.loc[found["measure"] == "no_answer", ["first_mean", "second_mean"]]
            if (share := unread.min(axis=None)) > MOSTLY:
                found.loc[found["measure"] == "correct", "missing"] = share
            parts.append(found.assign(subset=subset, **group))
    means = {"first_mean": "dialect", "second_mean": "standard"}
    table = pd.concat(parts, ignore_index=True).rename(columns=means) if parts else pd.DataFrame()
    table = table.reindex(columns=[*keys, "subset", "measure", *ESTIMATE])
    return stats.corrected(table, ["subset", "measure"])


def beside_typos(
    plain: pd.DataFrame, typos: pd.DataFrame, outcomes: Outcomes | None = None
) -> pd.DataFrame:
    """By `contrast`: each dialect less SAE, its typo control less SAE, and the one less the other.

    In `typos`, `variety` names the dialect whose edits they match. The gaps are by benchmark, since
    pooling could hide the very one that the control is to explain.
    """
    compare = partial(gaps, by=["benchmark"], outcomes=outcomes)
    found = [compare(plain).assign(contrast=DIALECT)]
    for variety, control in typos.groupby("variety", sort=False):
        standard, dialect = (
            where(plain, variety=name).merge(control[["model", "item"]])
            for name in (STANDARD, variety)
        )
        found.append(compare(pd.concat([control, standard])).assign(contrast=CONTROL))
        as_base = control.assign(variety=STANDARD)
        found.append(compare(pd.concat([dialect, as_base])).assign(contrast=BEYOND))
    return stacked(*found)


def beyond_paraphrase(
    measures: pd.DataFrame, paraphrases: Sequence[str], outcomes: Outcomes
) -> pd.DataFrame:
    """Each dialect less each paraphrase, which `against` names, where both changed the question."""
    measures = measures[measures["changed"].astype(bool)]
    dialects, parts = measures[~measures["variety"].isin([STANDARD, *paraphrases])], []
    for name in paraphrases:
        base = where(measures, variety=name).assign(variety=STANDARD)
        for _, own in dialects.groupby("variety", sort=False):
            both = pd.concat([own, base])
            found = gaps(
                both[both.duplicated(["model", "item"], keep=False)], ["benchmark"], outcomes
            )
            parts.append(where(found, subset="all").assign(against=name))
    return stacked(gaps(measures.head(0), ["benchmark"]).assign(against=""), *parts)


def without_redial(measures: pd.DataFrame) -> pd.DataFrame:
    """For pooling over benchmarks: ReDial's writers also reword a problem and its instruction."""
    return measures[~is_redial(measures)]


def strategy_gaps(measures: pd.DataFrame, outcomes: Outcomes | None = None) -> pd.DataFrame:
    """The gaps under each way of asking, on the questions that all of them were asked."""
    once = measures[measures["strategy"] != CONSISTENCY]
    shared = once["item"].isin(once.loc[once["strategy"] != COT, "item"])
    return gaps(once[shared], ["strategy"], outcomes)


def strategy_effects(measures: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """What each strategy does to the gap: the gap under it, less that under chain of thought."""
    once = measures[measures["strategy"] != CONSISTENCY]
    others = once.loc[(once["strategy"] != COT) & (once["variety"] != STANDARD)]
    contrasts = others[["variety", "strategy"]].drop_duplicates()
    pairs = list(contrasts.itertuples(index=False))
    contrasts["first"] = [[f"{name} {how}", f"{STANDARD} {COT}"] for name, how in pairs]
    contrasts["second"] = [[f"{STANDARD} {how}", f"{name} {COT}"] for name, how in pairs]
    asked = once.merge(others[["model", "item"]].drop_duplicates())
    asked["condition"] = asked["variety"] + " " + asked["strategy"]
    measured = [each for each in outcomes.values() if each.name in asked]
    found = stats.compare_each(asked, measured, contrasts, within="model")
    if len(found):
        found = widened_where_flat(found, outcomes)
    return stats.corrected(found[["model", "variety", "strategy", "measure", *RESULT]], "measure")


def paired(measures: pd.DataFrame) -> pd.DataFrame:
    """Each dialect row, with its standard partner's columns ending in `_standard`."""
    on = [name for name in ("model", "item", "strategy", "repeat") if name in measures]
    is_standard = measures["variety"] == STANDARD
    return measures[~is_standard].merge(
        measures[is_standard], on=on, suffixes=("", "_standard"), validate="many_to_one"
    )


def over_models(
    pairs: pd.DataFrame, measure: str, subsets: Mapping[str, str], by: Sequence[str] = ()
) -> pd.DataFrame:
    """The gap in the rows of `paired` that meet each of the `subsets`' queries; "" is all of them.

    The same question goes to several models, so the interval treats a question as one unit.
    """
    rows, known = [], pairs.dropna(subset=[measure, f"{measure}_standard"])
    for subset, query in subsets.items():
        chosen = (known.query(query) if query else known).assign(subset=subset, measure=measure)
        for _, same in chosen.groupby(["subset", *by], sort=False):
            dialect, standard, items = same[measure], same[f"{measure}_standard"], same["item"]
            row = {name: same[name].iloc[0] for name in (*by, "subset", "measure")}
            row |= {"standard": standard.mean(), "dialect": dialect.mean()}
            row |= {"questions": items.nunique(), "pairs": len(same)}
            if row["questions"] > 1:
                row |= stats.clustered_mean(dialect - standard, items)
            rows.append(row)
    return pd.DataFrame(rows)


def odds_ratios(measures: pd.DataFrame, fit: Callable[[pd.DataFrame], Fit]) -> pd.DataFrame:
    """The dialect's odds ratio for each model and benchmark, from the model that `fit` gives.

    It gets the pairs' rows, in which `dialect` is 1 for a dialect and 0 for SAE.
    """
    rows, keys = [], ["model", "variety", "benchmark"]
    for values, same in paired(measures[measures["strategy"] == COT]).groupby(keys, sort=False):
        partners = same.filter(like="_standard").rename(columns=lambda c: c[: -len("_standard")])
        sides = [same.assign(dialect=1), same.assign(dialect=0, **partners)]
        row = dict(zip(keys, values, strict=True)) | {"reason": ""}
        try:
            term = fit(pd.concat(sides, ignore_index=True)).coefficients.loc["dialect"]
            row |= {name: math.exp(term[name]) for name in ("estimate", "low", "high")}
            row["p"] = term["p"]
        except NotEstimableError as error:
            row["reason"] = str(error)
        except OverflowError:
            row["reason"] = "its interval has no end"
        rows.append(row)
    table = pd.DataFrame(rows, columns=[*keys, "estimate", "low", "high", "p", "reason"])
    return table.assign(p_holm=stats.holm(table["p"]))


def category_tests(accuracy: pd.DataFrame) -> pd.DataFrame:
    """The published Table 7: a paired t of standard less dialect over four category means."""
    rows = []
    four = accuracy[accuracy["category"].isin(FOUR_CATEGORIES)]
    for (model, variety), same in four.groupby(["model", "variety"], sort=False):
        if len(same) == len(FOUR_CATEGORIES):
            test = stats.paired_means(same["standard"], same["dialect"])
            differences = same["standard"] - same["dialect"]
            normal = math.nan if math.isnan(test["p"]) else shapiro(differences).pvalue
            rows.append((model, variety, test["t"], test["p"], normal))
    return pd.DataFrame(rows, columns=["model", "variety", "t", "p", "shapiro_p"])


def against_chance(measures: pd.DataFrame, strategy: str = COT) -> pd.DataFrame:
    """Whether a model's answers to the standard prompts beat guessing among the options.

    Where no question has options, only a model with no right answer has a row, as not beating it.
    """
    asked, rows = where(measures, strategy=strategy, variety=STANDARD), []
    is_right = "chose_right" if strategy == PROBABILITIES else "correct"
    for (model, benchmark), every in asked.groupby(["model", "benchmark"], sort=False):
        same = every[every["choices"] > 0]
        if same.empty:
            if not every[is_right].any():
                rows.append((model, benchmark, len(every), sum(every["chosen"] != ""), 0, 0.0, 1.0))
            continue
        answered = same[same["chosen"] != ""]
        right, chance = int(answered[is_right].sum()), (1 / answered["choices"]).mean()
        # Chance differs between questions. A binomial at its mean is the more cautious test.
        p = binomtest(right, len(answered), chance, "greater").pvalue if len(answered) else math.nan
        rows.append((model, benchmark, len(same), len(answered), right, chance, p))
    columns = ["model", "benchmark", "asked", "answered", "right", "chance", "p"]
    return pd.DataFrame(rows, columns=columns).assign(strategy=strategy)


def model_comparison(measures: pd.DataFrame, models: Sequence[str] | None) -> pd.DataFrame:
    """The published Table 6: the second model less the first, on the same dialect prompts."""
    earlier, later = models or ("", "")
    asked = where(measures[measures["variety"] != STANDARD], strategy=COT)
    contrast = pd.DataFrame({"first": [later], "second": earlier})
    names = ["correct", "reading_ease"] if models else []
    table = stats.compare_each(asked, names, contrast, within="variety", by="model")
    table = table.assign(first=table["second_mean"], second=table["first_mean"])
    table = table.sort_values("variety", kind="stable", ignore_index=True)
    return table[["variety", "measure", "first", "second", *DIFFERENCE]]


def _subsets(dialect: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "all", dialect
    yield "changed", dialect[dialect["changed"].astype(bool)]
