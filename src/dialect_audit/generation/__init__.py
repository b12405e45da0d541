"""Responses of chat models, from the store or from an engine."""

from dialect_audit.generation.interface import Engine, Reply, Request
from dialect_audit.generation.responses import Generate, generate, response_settings
from dialect_audit.generation.selection import open_engine
from dialect_audit.generation.statuses import answered, status_counts

__all__ = [
    "Engine",
    "Generate",
    "Reply",
    "Request",
    "answered",
    "generate",
    "open_engine",
    "response_settings",
    "status_counts",
]
