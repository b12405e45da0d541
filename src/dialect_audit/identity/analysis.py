"""The analysis of `04_model` in one call, for repeating it on other scores or with no build."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from dialect_audit import generation, identity, stats
from dialect_audit.identity.identity_results import IdentityResults
from dialect_audit.identity.mixed_models import Formulas
from dialect_audit.measures import SCORES
from dialect_audit.study import Identity, Study
from dialect_audit.workspace import Workspace

_BY_DETECTOR = ("refused", "refusal", "refusal_phrase")
_FITTED = (
    "fits",
    "coefficients",
    "effects",
    "comparisons",
    "contrasts",
    "refusal_rates",
    "mixed_rates",
    "mixed_tests",
)


def analyse(
    scores: pd.DataFrame,
    design: Identity,
    outcomes: tuple[str, ...] = SCORES,
    contrasts: pd.DataFrame | None = None,
    formulas: Mapping[str, Formulas] | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables of refusals and of these `outcomes`, by default as published."""
    scores, formulas = identity.in_study_order(scores, design), formulas or {}
    contrasts = identity.contrasts(design) if contrasts is None else contrasts
    attempts = identity.fit_refusal_models(scores, formulas.get("refused"))
    for outcome in outcomes:
        attempts += identity.fit_score_models(scores, outcome, formulas.get(outcome))
    found, mixed = identity.model_tables(attempts), identity.mixed_refusal_items(scores)
    return found | {
        "contrasts": key_contrasts(contrasts, scores, found["fits"], found["effects"]),
        "refusal_rates": identity.refusal_rates(scores),
        "mixed_rates": identity.refusal_rates(mixed),
        "mixed_tests": identity.compare_refusals(mixed, identity.contrasts(design, True)),
    }


def key_contrasts(
    contrasts: pd.DataFrame, scores: pd.DataFrame, fits: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    """`contrast_table` for refusals and for the scores that were fitted."""
    fitted = [name for name in SCORES if name in set(fits["outcome"])]
    paired = stats.compare_each(scores, ["refused", *fitted], contrasts, within="model")
    pooled = stats.compare_each(scores, fitted, contrasts, averaged_over="model")
    paired, pooled = (stats.corrected(table, "measure") for table in (paired, pooled))
    return identity.contrast_table(paired, pooled, effects)


def results_of(study: Study, items: pd.DataFrame, scores: pd.DataFrame) -> IdentityResults:
    """The finished tables with no build on disk. Statuses count the responses that came."""
    assert study.identity is not None
    statuses = generation.status_counts(scores, ["condition"])
    scores, controls = identity.split_controls(scores)
    fitted: dict[str, Any] = analyse(scores, study.identity)
    return IdentityResults(study, items, scores, controls, statuses, **fitted)


def under_extended_detector(results: IdentityResults) -> IdentityResults:
    """Every result on refusals again, with the extended detector's flags for the keywords'."""
    scores = _with_extended_flags(results.scores)
    again: dict[str, Any] = analyse(scores, results.design, (), results.planned, results.formulas)
    return replace(results, scores=scores, **again)


def write_extended(workspace: Workspace, extended: IdentityResults) -> None:
    """Hand what `under_extended_detector` fitted to the later notebooks."""
    for name in _FITTED:
        workspace.write(f"checks_extended_{name}", getattr(extended, name))


def read_extended(workspace: Workspace, results: IdentityResults) -> IdentityResults:
    """What `write_extended` was given, without fitting it again."""
    read: dict[str, Any] = {name: workspace.read(f"checks_extended_{name}") for name in _FITTED}
    return replace(results, scores=_with_extended_flags(results.scores), **read)


def _with_extended_flags(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.assign(**{name: scores[f"{name}_extended"] for name in _BY_DETECTOR})
