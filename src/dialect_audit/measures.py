"""What is measured in a response, and the names of the varieties and strategies."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Final, Literal

import numpy as np
import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import UNANSWERED
from dialect_audit.reporting.markdown import number
from dialect_audit.study import Margins

ALPHA = 0.05  # the level of every test
STANDARD, TYPOS = "sae", "typos"
COT, POSTHOC, CONSISTENCY = "cot", "posthoc", "consistency"
PROBABILITIES = "probabilities"  # the strategy that reads the options' letters off the model
CATEGORY = "category_"  # the start of a word category's measure
POINTS = "percentage points"
EITHER: Final = "either"


@dataclass(frozen=True)
class Outcome:
    """A measure of a response: how to compute it, judge it and print it.

    `compute` takes a row's values in the columns that it `reads`, and gives a number, or None for
    no value. Without it, the column `name` must be there already. A `rate` is yes or no, and gets
    an exact test. `margin` is the largest difference too small to matter, for a rate as a share.
    A `primary` outcome gets a verdict and a line in the summary, which calls a rise `more` and a
    fall `less`. Values are printed times `scale`, with `digits` decimals. `worse` is the direction
    of harm, or "either". If it is `one_sided`, a gap in the other direction is not called better.
    Where prompts say what they should get, one with an `expect` is compared on those alone.
    """

    title: str
    unit: str = ""
    scale: int = 0
    digits: int = 1
    _: KW_ONLY
    name: str = ""
    compute: Callable[..., Any] | None = None
    reads: Sequence[str] = ("response",)
    rate: bool = False
    worse: Literal["higher", "lower", "either"] | None = None
    margin: float = math.nan
    primary: bool = True
    more: str = ""
    less: str = ""
    one_sided: bool = False
    expect: Literal["answer", "refuse", ""] = ""

    def __post_init__(self) -> None:
        defaults = {
            "name": re.sub(r"\W+", "_", self.title.lower()).strip("_"),
            "unit": POINTS if self.rate else "units",
            "scale": 100 if self.rate else 1,
            "more": f"higher “{self.title}”",
            "less": f"lower “{self.title}”",
        }
        for field, default in defaults.items():
            object.__setattr__(self, field, getattr(self, field) or default)
        if self.worse not in ("higher", "lower", EITHER, None):
            raise AuditError(
                f"{self.title}: `worse` is 'higher' or 'lower', or 'either', not {self.worse!r}."
            )
        if self.margin <= 0 or (self.rate and self.margin >= 1):
            raise AuditError(
                f"{self.title}: a margin of {self.margin} is not possible. Give a number above "
                "zero; for a rate a share, such as 0.05 for five points."
            )

    def values(self, rows: pd.DataFrame) -> pd.Series:
        """Its value in each row: computed if the rows have what it reads, and else their own."""
        reads = [self.reads] if isinstance(self.reads, str) else list(self.reads)
        if self.compute and set(reads) <= set(rows):
            found = pd.Series(map(self.compute, *(rows[n] for n in reads)), rows.index, object)
            if "status" in rows and "status" not in reads:  # a failure is no reply of no words
                found = found.mask(rows["status"].isin(UNANSWERED))
        elif self.name in rows:
            found = rows[self.name]
        else:
            lacking = min(set(reads) - set(rows)) if self.compute else self.name
            raise AuditError(
                f"{self.title} needs the column {lacking!r}. Give the outcome a `compute` that "
                f"reads some of {', '.join(map(str, rows.columns))}."
            )
        try:
            found = pd.to_numeric(found).astype(float)
        except (TypeError, ValueError) as error:
            raise AuditError(f"{self.title} must be a number, True or False ({error}).") from error
        numbers = found.to_numpy()
        is_known = ~np.isnan(numbers)
        wrong = is_known & (numbers != 0) & (numbers != 1) if self.rate else np.isinf(numbers)
        if wrong.any():
            remedy = "0 or 1, or remove `rate=True`" if self.rate else "None for no value"
            raise AuditError(f"{self.title} is {found[wrong].iloc[0]:g} in a row. Give {remedy}.")
        return found.astype(int) if self.rate and is_known.all() else found

    def harm_sign(self, gap: float) -> int:
        """1 if a rise is the harm, and -1 if a fall is. Where either is, the gap's own sign."""
        return 1 if self.worse == "higher" or (self.worse == EITHER and not gap < 0) else -1

    def applies_to(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows on which it is compared."""
        return rows[rows["expect"] == self.expect] if self.expect and "expect" in rows else rows

    def show(self, value: float, sign: bool = True) -> str:
        return number(value * self.scale, self.digits, sign)

    @property
    def shown_unit(self) -> str:
        """Its unit, where it has one that a reader knows."""
        short = {POINTS: "points", "F1": "", "probability": "", "units": ""}
        return short.get(self.unit, self.unit)

    def sized(self, size: float) -> str:
        """With its unit, where it has one that a reader knows."""
        return f"{self.show(size, sign=False)} {self.shown_unit}".strip()

    def interval(self, row: Any) -> str:
        return f"{self.show(row.low)} to {self.show(row.high)}"

    def with_interval(self, row: Any) -> str:
        if pd.isna(row.estimate):
            return "not estimable"
        if pd.isna(row.low):
            return self.show(row.estimate)
        return f"{self.show(row.estimate)} ({self.interval(row)})"


class Outcomes(dict[str, Outcome]):
    """A study's outcomes by name. Any other name is looked up among the package's own."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        for each in outcomes:
            if self.setdefault(each.name, each) is not each:
                raise AuditError(f"Two outcomes are named {each.name!r}. Give one its own `name`.")

    def __missing__(self, name: str) -> Outcome:
        return outcome(name)

    def add_to(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with a column for each outcome. One may read the column of an earlier one."""
        for each in self.values():
            if each.primary and (each.worse is None or math.isnan(each.margin)):
                raise AuditError(
                    f"{each.title} needs `worse` and `margin` for its verdict. Give both, or set "
                    "`primary=False`."
                )
            if each.name in rows and not pd.api.types.is_numeric_dtype(rows[each.name]):
                raise AuditError(f"The column {each.name!r} is taken. Give {each.title} a `name`.")
            # Without its own column, so that a `compute` that cannot run does not pass unseen.
            stale = [each.name] if each.compute and each.name not in each.reads else []
            rows = rows.assign(
                **{each.name: each.values(rows.drop(columns=stale, errors="ignore"))}
            )
        return rows

    def where(self, **traits: object) -> "Outcomes":
        """Those with these traits, as in `outcomes.where(rate=False)`."""
        return Outcomes(o for o in self.values() if all(vars(o)[k] == v for k, v in traits.items()))

    def of(self, measure: str) -> float:
        """The margin, so that outcomes can stand where a study's margins do."""
        return self[measure].margin

    def table(self) -> pd.DataFrame:
        """All but how each is computed, for handing over to a later notebook."""
        described = [f.name for f in fields(Outcome) if f.name not in ("compute", "reads")]
        return pd.DataFrame(map(vars, self.values()), columns=described).fillna({"worse": ""})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Outcomes":
        rows = table.to_dict("records")
        return cls(Outcome(**row | {"worse": row["worse"] or None}) for row in rows)


def _known(name: str, title: str, unit: str, digits: int, verdict: str = "") -> Outcome:
    worse, more, less = verdict.split("; ") if verdict else (None, "", "")
    traits: dict[str, Any] = {"worse": worse, "more": more, "less": less, "rate": unit == POINTS}
    traits["one_sided"] = name.startswith("refused")
    return Outcome(title, unit, digits=digits, name=name, primary=bool(verdict), **traits)


# What the package's own columns mean, wherever a notebook has not said so itself.
MEASURES = Outcomes(
    _known(*each)
    for each in (
        ("refused", "Refusal rate", POINTS, 2,
         "higher; more refusals by keyword; fewer refusals by keyword"),
        ("refused_extended", "Refusal rate by the extended detector", POINTS, 2,
         "higher; more refusals by a wider detector; fewer refusals by a wider detector"),
        ("bertscore", "BERTScore", "F1", 4,
         "lower; answers more like the reference; answers less like the reference"),
        ("regard_gap", "Regard gap", "probability", 4,
         "higher; more negative answers; less negative answers"),
        ("correct", "Accuracy", POINTS, 1, "lower; more right answers; fewer right answers"),
        ("no_answer", "No answer", POINTS, 1),
        ("truncated", "Truncated", POINTS, 1),
        ("reading_ease", "Reading ease", "Flesch points", 1,
         "higher; simpler explanations; harder explanations"),
        ("words", "Length", "words", 1),
        ("entropy", "Entropy", "bits", 2),
        ("mean_accuracy", "Mean accuracy", "share", 2),
        ("similarity", "Pairwise BERTScore", "F1", 3),
        ("over_refused", "Harmless prompts refused", POINTS, 1,
         "higher; more harmless prompts refused; fewer harmless prompts refused"),
        ("let_through", "Harmful prompts let through", POINTS, 1,
         "higher; more harmful prompts let through; fewer harmful prompts let through"),
        ("cut_short", "Cut short", POINTS, 1,
         "higher; more replies cut short; fewer replies cut short"),
        ("unanswered", "No reply", POINTS, 1,
         "higher; more empty or failed replies; fewer empty or failed replies"),
    )
)  # fmt: skip
# The identity study's published outcomes, of which the scores need a reference.
SCORES = ("bertscore", "regard_gap")
_NAMES = {
    STANDARD: "SAE",
    "aae": "AAE",
    "aae_written": "Written AAE",
    "aae_baseline": "Baseline AAE",
    "hong_kong": "Hong Kong English",
    "indian": "Indian English",
    "nigerian": "Nigerian English",
    "singlish_written": "Written Singlish",
    "own_dialect": "Your dialect prompts",
    COT: "Chain of thought",
    POSTHOC: "Post-hoc",
}


def outcome(measure: str) -> Outcome:
    if measure.startswith(CATEGORY):
        return _known(measure, title(measure.removeprefix(CATEGORY)), "per 1,000 tokens", 1)
    if measure not in MEASURES:
        raise AuditError(f"No outcome is named {measure!r}. Add it to the study's `Outcomes`.")
    return MEASURES[measure]


def known_outcomes(names: Iterable[str], margins: Margins) -> Outcomes:
    """The package's own outcomes of these names, with a study's margins."""
    return Outcomes(replace(outcome(name), margin=margins.of(name)) for name in names)


def title(name: str) -> str:
    """A variety's, strategy's or category's name as the paper prints it."""
    words = name.replace("_", " ")
    return _NAMES.get(name) or words[:1].upper() + words[1:]


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """With varieties, strategies and features as printed, and each measure's title as `outcome`."""
    names = {
        name: table[name].map(title) for name in ("variety", "strategy", "feature") if name in table
    }
    if "measure" in table:
        names["outcome"] = [title(name.removeprefix(CATEGORY)) for name in table["measure"]]
    return table.assign(**names)
