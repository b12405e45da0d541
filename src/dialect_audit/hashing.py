"""Content hashes. Stored results are found by them, so their definition never changes."""

import hashlib
import json
import uuid
from collections.abc import Callable
from pathlib import Path

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False).encode


def digest(value: object) -> str:
    """The first 128 bits of the SHA-256 of a value's canonical JSON, in hexadecimal."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:32]


def digester(around: Callable[[str], object]) -> Callable[[str], str]:
    """`digest(around(text))` for many texts, with the value around them serialised only once."""
    hole = uuid.uuid4().hex
    before, after = _canonical(around(hole)).split(f'"{hole}"')
    opening = hashlib.sha256(before.encode())

    def digest_with(text: str) -> str:
        state = opening.copy()
        state.update((_canonical(text) + after).encode())
        return state.hexdigest()[:32]

    return digest_with


def file_checksum(path: Path) -> str:
    """The SHA-256 of a file, as `sha256sum` prints it."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
