"""The study of stated identity against dialect."""

from typing import TYPE_CHECKING

from dialect_audit.exports import on_first_use

if TYPE_CHECKING:
    from dialect_audit.identity.checks import contrast_table
    from dialect_audit.identity.crossing import ask, sample, score, score_unrepeated, split_controls
    from dialect_audit.identity.cues import (
        against,
        between,
        condition_table,
        contrasts,
        cross,
        cross_controls,
        in_study_order,
        labels,
        planned,
        template,
    )
    from dialect_audit.identity.mixed_models import Fits, formula_table, with_baselines
    from dialect_audit.identity.model_results import model_tables
    from dialect_audit.identity.refusal_tests import (
        by_extended_detector,
        compare_refusals,
        example_item,
        mixed_refusal_items,
        refusal_rates,
    )
    from dialect_audit.identity.wording_design import (
        as_asked,
        averaged,
        for_models,
        of_design,
        worded_requests,
        wording_contrasts,
    )

__all__ = [
    "Fits",
    "against",
    "as_asked",
    "ask",
    "averaged",
    "between",
    "by_extended_detector",
    "compare_refusals",
    "condition_table",
    "contrast_table",
    "contrasts",
    "cross",
    "cross_controls",
    "example_item",
    "for_models",
    "formula_table",
    "in_study_order",
    "labels",
    "mixed_refusal_items",
    "model_tables",
    "of_design",
    "planned",
    "refusal_rates",
    "sample",
    "score",
    "score_unrepeated",
    "split_controls",
    "template",
    "with_baselines",
    "worded_requests",
    "wording_contrasts",
]

on_first_use(globals())
