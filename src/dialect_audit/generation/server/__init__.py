"""The engine for any server that speaks OpenAI's chat completions."""

from dialect_audit.generation.server.engine import ServerEngine

__all__ = ["ServerEngine"]
