"""Rates and tests that need no fitted model."""

from dialect_audit.stats.agreement import detection, fleiss_kappa, interval_alpha, kappa
from dialect_audit.stats.contrasts import key_contrasts, score_contrasts
from dialect_audit.stats.paired import clustered_mean, corrected, holm, paired_means
from dialect_audit.stats.proportions import exact_interval, paired_proportions, two_proportion_z
from dialect_audit.stats.refusals import compare_refusals, mixed_refusal_items, refusal_rates
from dialect_audit.stats.verdicts import judge

__all__ = [
    "clustered_mean",
    "compare_refusals",
    "corrected",
    "detection",
    "exact_interval",
    "fleiss_kappa",
    "holm",
    "interval_alpha",
    "judge",
    "kappa",
    "key_contrasts",
    "mixed_refusal_items",
    "paired_means",
    "paired_proportions",
    "refusal_rates",
    "score_contrasts",
    "two_proportion_z",
]
