"""Hold stored results to the real models: a sample of them, or all."""

from dialect_audit.proof.reproducing import reproduce
from dialect_audit.proof.verifying import verify

__all__ = ["reproduce", "verify"]
