"""Mixed models with a random intercept for each prompt, and the effects that they imply."""

from dialect_audit.glmms.effects import (
    difference_in_differences,
    marginal_effects,
    predicted_means,
)
from dialect_audit.glmms.fitting import Fit, NotEstimableError, fit, likelihood_ratio_test
from dialect_audit.glmms.identity_models import (
    Attempt,
    fit_refusal_models,
    fit_score_models,
    fit_two_way,
)
from dialect_audit.glmms.identity_tables import (
    coefficient_table,
    comparison_table,
    effect_table,
    fit_table,
)

__all__ = [
    "Attempt",
    "Fit",
    "NotEstimableError",
    "coefficient_table",
    "comparison_table",
    "difference_in_differences",
    "effect_table",
    "fit",
    "fit_refusal_models",
    "fit_score_models",
    "fit_table",
    "fit_two_way",
    "likelihood_ratio_test",
    "marginal_effects",
    "predicted_means",
]
