"""The engine for services: an OpenAI-style server, any HTTP service, or a Python function."""

from dialect_audit.generation.server.engine import ServerEngine

__all__ = ["ServerEngine"]
