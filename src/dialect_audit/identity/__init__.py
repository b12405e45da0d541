"""The identity study's way through the shared steps. Fitting and the checks are modules apart."""

from dialect_audit.identity.chain import ask, sample, score, split_controls

__all__ = ["ask", "sample", "score", "split_controls"]
