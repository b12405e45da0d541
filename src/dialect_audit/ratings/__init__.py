"""Rating by people or models: blinded sheets out, agreement and accuracy back."""

from dialect_audit.ratings.collecting import report, results
from dialect_audit.ratings.handing_out import write_task

__all__ = ["report", "results", "write_task"]
