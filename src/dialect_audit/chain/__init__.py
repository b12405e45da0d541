"""What every study shares, from an item's conditions to its verdicts."""

from typing import TYPE_CHECKING

from dialect_audit.exports import on_first_use

if TYPE_CHECKING:
    from dialect_audit.chain.conditions import askers, assign_wordings, cross, cross_wordings
    from dialect_audit.chain.contrasts import changes_from_first, compare, compare_by_topic, silence
    from dialect_audit.chain.doubts import with_doubts
    from dialect_audit.chain.verdicts import hand_over, outcomes_of
    from dialect_audit.chain.wordings import load_bank

__all__ = [
    "askers",
    "assign_wordings",
    "changes_from_first",
    "compare",
    "compare_by_topic",
    "cross",
    "cross_wordings",
    "hand_over",
    "load_bank",
    "outcomes_of",
    "silence",
    "with_doubts",
]

on_first_use(globals())
