"""The `power` command: how many prompts and wordings a study needs."""

import math
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import t

from dialect_audit.errors import AuditError
from dialect_audit.measures import ALPHA
from dialect_audit.stats.power import pairs_for_means, pairs_for_rates, wordings_needed
from dialect_audit.workspace import Workspace

SMALLEST_DIFFERENCE = 1e-4
PROMPTS_PER_WORDING = (8, 16, 48, 96)


def from_rates(first: float, second: float, correlation: float, power: float, tests: int) -> str:
    pairs = pairs_for_rates(*_only_one(first, second, correlation), power, ALPHA / tests)
    return (
        f"{pairs:,} prompts, each asked under both conditions, tell {first:.2%} from {second:.2%} "
        f"with power {power:.0%} (McNemar's exact test at {ALPHA:g}/{tests}; correlation "
        f"{correlation:g})."
    )


def over_wordings(
    first: float, second: float, correlation: float, power: float, tests: int, spread: float | None
) -> str:
    """The same for the robust design. The gap's `spread` over wordings is by default its size."""
    gap = abs(first - second)
    between = gap if spread is None else spread
    # What the wordings add is part of a difference's whole variance, which the rates fix.
    within = sum(_only_one(first, second, correlation)) - gap**2 - between**2
    if within < 0 and spread is not None:
        most = math.floor(1000 * math.sqrt(max(within + between**2, 0))) / 1000
        raise AuditError(f"With these rates, the gap's spread is at most {most}. Give less.")
    sizes = (gap, min(between, math.sqrt(max(within + between**2, 0))), math.sqrt(max(within, 0)))
    needed = {n: wordings_needed(*sizes, n, power, ALPHA / tests) for n in PROMPTS_PER_WORDING}
    return "\n".join(
        [
            "That holds for one wording. If the gap varies over wordings with a standard deviation "
            f"of {sizes[1]:.3g} (--wording-spread), the robust design needs one of:",
            *(f"  {k:,} wordings by {n} prompts ({k * n:,} in all)" for n, k in needed.items()),
        ]
    )


def _only_one(first: float, second: float, correlation: float) -> tuple[float, float]:
    """The chances that a prompt has the event under only the first, and only the second."""
    if not (0 <= first <= 1 and 0 <= second <= 1) or abs(first - second) < SMALLEST_DIFFERENCE:
        raise AuditError("Give two different rates from 0 to 1, such as 0.05 0.08 for 5% and 8%.")
    spread = math.sqrt(first * (1 - first) * second * (1 - second))
    both = first * second + correlation * spread
    if both > min(first, second) + 1e-12:
        most = math.floor(100 * (min(first, second) - first * second) / spread) / 100
        raise AuditError(f"Outcomes with these rates correlate by at most {most}. Give less.")
    return max(first - both, 0), max(second - both, 0)


def from_pilot(study_file: Path, power: float) -> str:
    """For each primary contrast, the prompts that detect a difference as large as the margin."""
    workspace = Workspace.open(study_file)
    if not workspace.path("summary_primary").is_file():
        raise AuditError(f"The pilot has no results yet. Run `dialect-audit run {study_file}`.")
    rows = workspace.read("summary_primary").query("evidence == 'own run'")
    # A margin in the study file may have changed since, and an own outcome has only its own.
    changed = workspace.study.margins
    is_set = rows["measure"].map(changed.key_of).isin(changed.model_fields_set)
    rows["margin"] = rows["margin"].mask(is_set, rows["measure"].map(changed.of))
    rows["tests"] = rows.groupby(["part", "measure"])["p"].transform("size")
    rows["prompts needed"] = [_needed(row, power) for row in rows.itertuples()]
    shown = rows[["model", "measure", "label", "margin", "pairs", "prompts needed"]]
    return (
        f"{shown.rename(columns={'pairs': 'pilot'}).to_string(index=False)}\n"
        f"That many detect a difference as large as the margin with power {power:.0%}, at Holm's "
        "strictest step. The pilot gives only the spread; its effects are too noisy to plan for."
    )


def _wordings(row: Any, power: float, alpha: float) -> str:
    """At the pilot's prompts a wording, so that its own standard error says how many."""
    if pd.isna(row.low) or not row.spread > 0:
        return "not estimable"
    error = (row.high - row.low) / 2 / t.isf(ALPHA / 2, row.freedom)
    prompts = round(row.pairs / row.clusters)
    needed = pairs_for_means(row.margin, error * math.sqrt(row.clusters), power, alpha)
    plans = [f"{needed:,} wordings by {prompts}"]
    if pd.notna(row.between):
        more = wordings_needed(row.margin, row.between, row.within, 4 * prompts, power, alpha)
        plans.append(f"{more:,} by {4 * prompts}")
    return ", or ".join(plans)


def _needed(row: Any, power: float) -> str:
    alpha = ALPHA / row.tests
    if row.part == "robust":
        return _wordings(row, power, alpha)
    if pd.notna(row.discordant):
        # One is added on each side, so that a pilot without events promises no precision.
        rarer = max((row.discordant + 2) / (row.pairs + 2) - row.margin, 0) / 2
        return f"{pairs_for_rates(min(rarer + row.margin, 1), rarer, power, alpha):,}"
    if pd.isna(row.spread):
        return "not estimable"
    return f"{pairs_for_means(row.margin, row.spread, power, alpha):,} scored"
