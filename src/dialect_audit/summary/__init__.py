"""What all of a file's studies come to: their verdicts, the scorecard, and the gate."""

from dialect_audit.summary.gathering import primary_contrasts, scorecard

__all__ = ["primary_contrasts", "scorecard"]
