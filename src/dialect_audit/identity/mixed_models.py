"""Keep account of the mixed models that a notebook fits, and of those that it could not."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from dialect_audit.glmms.fitting import Fit, NotEstimableError
from dialect_audit.glmms.formulas import without

POOLED = ""  # in place of a language model's name, for a fit to all of them
FACTORS = ("model", "identity", "topic", "signal")


@dataclass
class Attempt:
    """One model of one outcome: its fit, or the reason that there is none.

    `method` is GLM (fixed effects only), GLMM or Laplace. `name` marks the fits that effects are
    taken from. `by_likelihood` is the maximum-likelihood fit, where `fit` is by REML. `constants`
    has the identity or the signal if all rows share it, so that it has no term.
    """

    outcome: str
    model: str
    method: str
    structure: str
    formula: str
    constants: dict[str, str]
    name: str = ""
    fit: Fit | None = None
    by_likelihood: Fit | None = None
    reason: str = ""

    @property
    def for_comparison(self) -> Fit | None:
        return self.by_likelihood or self.fit


class Fits(list[Attempt]):
    """The attempts so far, of which `model_tables` makes tables."""

    @contextmanager
    def trying(
        self,
        rows: pd.DataFrame,
        formula: str,
        structure: str,
        model: str = POOLED,
        method: str = "GLMM",
    ) -> Iterator[Attempt]:
        """Give an attempt whose `fit` the block sets. If the data cannot support it, note why.

        Its `formula` lacks the terms that do not vary in these rows, and a GLM's the intercepts.
        """
        outcome = formula.partition("~")[0].strip()
        measured = rows[rows[outcome].notna()] if outcome in rows else rows
        constant = {name for name in FACTORS if measured[name].nunique() < 2}
        shared = {n: level for n in {"identity", "signal"} & constant for level in measured[n][:1]}
        formula = without(formula, constant, random_intercept=method == "GLM")
        self.append(attempt := Attempt(outcome, model, method, structure, formula, shared))
        try:
            yield attempt
            if attempt.fit and method == "GLMM":
                _ = attempt.fit.covariance  # fail here, where a simpler model can still take over
        except NotEstimableError as error:
            attempt.fit, attempt.by_likelihood, attempt.reason = None, None, str(error)
            if measured.empty:
                attempt.reason = "no response has this score"
            elif outcome == "refused" and rows[outcome].nunique() == 1:
                attempt.reason = f"the model {'always' if rows[outcome].any() else 'never'} refused"


def with_baselines(scores: pd.DataFrame) -> pd.DataFrame:
    """The baselines are the first model and identity, the first topic from A to Z, and explicit.

    `prompt` is the prompt's hash, so that equal prompts share a random intercept.
    """
    first_seen = {name: scores[name].unique().tolist() for name in ("model", "identity")}
    in_order = {
        name: sorted(scores[name].unique(), key=str.casefold) for name in ("topic", "signal")
    }
    orders = (first_seen | in_order).items()
    factors = {name: scores[name].astype(pd.CategoricalDtype(order)) for name, order in orders}
    return scores.assign(**factors, prompt=scores["prompt_hash"])


def formula_table(*models: Mapping[str, str]) -> pd.DataFrame:
    """The formulas as a table, from which the checks fit the same models again."""
    rows = [(f.partition("~")[0].strip(), s, f) for each in models for s, f in each.items()]
    return pd.DataFrame(rows, columns=["outcome", "structure", "formula"])
