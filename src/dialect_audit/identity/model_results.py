"""The identity study's fits as tidy tables. `docs/results.md` describes their columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.glmms import effects
from dialect_audit.glmms.fitting import Fit, NotEstimableError, likelihood_ratio_test
from dialect_audit.identity.mixed_models import Attempt

WHICH_FIT = ["outcome", "model", "method", "structure", "name"]
ESTIMATE = ["estimate", "se", "low", "high", "p"]
FIT_FIGURES = [
    "n",
    "prompts",
    "prompt_variance",
    "residual_variance",
    "icc",
    "loglik",
    "aic",
    "bic",
]


def model_tables(attempts: Sequence[Attempt]) -> dict[str, pd.DataFrame]:
    """The four tables below, by their names in the results."""
    return {
        "fits": fit_table(attempts),
        "coefficients": coefficient_table(attempts),
        "effects": effect_table(attempts),
        "comparisons": comparison_table(attempts),
    }


def fit_table(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """One row an attempt. The log-likelihood, AIC and BIC are by ML, so they can be compared."""
    rows = []
    for attempt in attempts:
        row = _which(attempt) | {"formula": attempt.formula, "reason": attempt.reason, "notes": ""}
        if (fit := attempt.fit) and (likelihood := attempt.for_comparison):
            row |= {"n": fit.n, "notes": "; ".join(fit.notes)}
            row |= {name: getattr(likelihood, name) for name in ("loglik", "aic", "bic")}
            if fit.group:
                row["prompts"] = fit.data[fit.group].nunique()
                variances = ("prompt_variance", "residual_variance", "icc")
                row |= {name: getattr(fit, name) for name in variances}
        rows.append(row)
    return pd.DataFrame(rows, columns=[*WHICH_FIT, "formula", "reason", "notes", *FIT_FIGURES])


def coefficient_table(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """One row a term of each fit, on the scale of the linear predictor."""
    parts = [
        (fit.coefficients.reset_index().assign(label=_term_labels(fit)), _which(attempt))
        for attempt in attempts
        if (fit := attempt.fit)
    ]
    return _stack(parts, [*WHICH_FIT, "term", "label", *ESTIMATE])


def effect_table(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """Marginal effects, predicted means and differences in differences of the named fits."""
    parts = [
        (table, {"quantity": quantity, **_which(attempt), **attempt.constants})
        for attempt in attempts
        if attempt.name and attempt.fit
        for quantity, table in _quantities(attempt.fit, attempt.structure)
    ]
    cell = ["identity", "signal", "topic", "baseline"]
    table = _stack(parts, [*WHICH_FIT, "quantity", *cell, *ESTIMATE, "reason"])
    table[cell] = table[cell].astype(object).fillna("").astype("str")
    return table


def comparison_table(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """The likelihood-ratio test of the two-way against the three-way model of each outcome."""
    by_place = {(a.outcome, a.model, a.method, a.structure): a for a in attempts}
    rows = []
    for larger in (attempt for attempt in attempts if attempt.structure == "three-way"):
        if not (smaller := by_place.get((larger.outcome, larger.model, larger.method, "two-way"))):
            raise AuditError(f"The models of {larger.outcome} need one named 'two-way'. Add it.")
        row: dict[str, Any] = {"outcome": larger.outcome, "reason": smaller.reason or larger.reason}
        if smaller.for_comparison and larger.for_comparison:
            try:
                row |= likelihood_ratio_test(smaller.for_comparison, larger.for_comparison)
            except NotEstimableError as error:
                row["reason"] = str(error)
        rows.append(row)
    return pd.DataFrame(rows, columns=["outcome", "chisq", "df", "p", "reason"])


def _quantities(fit: Fit, structure: str) -> Iterator[tuple[str, pd.DataFrame]]:
    def present(*names: str) -> list[str]:
        return [name for name in names if name in fit.predictors]

    if structure == "additive":
        # It has one effect of identity for bios and dialects alike, so it gives none by signal.
        for name in present("identity", "topic", "signal"):
            yield name, effects.marginal_effects(fit, name)
        return
    if present("identity"):
        yield "identity", effects.marginal_effects(fit, "identity", present("signal"))
        yield "mean", effects.predicted_means(fit, "identity", present("signal"))
    if present("topic"):
        yield "topic", effects.marginal_effects(fit, "topic", present("signal"))
    if present("signal"):
        both = None
        if present("identity"):
            yield "signal", effects.marginal_effects(fit, "signal", ["identity"])
            both = fit.data.groupby("identity")["signal"].transform("nunique") == 2
        yield "signal", effects.marginal_effects(fit, "signal", among=both)
        if present("topic") and structure != "conditions":
            yield "signal", effects.marginal_effects(fit, "signal", ["topic"], among=both)
    if structure == "three-way" and present("identity"):
        by_topic = present("topic")
        if by_topic:
            yield "mean", effects.predicted_means(fit, "identity", present("signal", "topic"))
        if present("signal"):
            yield "did", effects.difference_in_differences(fit, "identity", "signal", by_topic)


def _term_labels(fit: Fit) -> list[str]:
    """Turn `identityBlack:signalimplicit` into `Identity: Black × Signal: implicit`."""
    readable = {
        f"{name}{level}": f"{name.title()}: {level}"
        for name in fit.data[fit.predictors].select_dtypes("category")
        for level in effects.levels(fit, name)
    }
    factor = "|".join(map(re.escape, sorted(readable, key=len, reverse=True))) or "(?!)"
    labels = []
    for term in fit.coefficients.index:
        parts = re.findall(factor, term)
        named = " × ".join(readable[part] for part in parts) if ":".join(parts) == term else term
        labels.append("Intercept" if "Intercept" in term and not parts else named)
    return labels


def _which(attempt: Attempt) -> dict[str, Any]:
    return {name: getattr(attempt, name) for name in WHICH_FIT}


def _stack(
    parts: Iterable[tuple[pd.DataFrame, dict[str, Any]]], columns: list[str]
) -> pd.DataFrame:
    """Each part is a table, and the values that all of its rows get."""
    rows = [row | shared for table, shared in parts for row in table.to_dict("records")]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(ESTIMATE, float))
