"""The shipped regard scorer: a logistic head on mean-pooled sentence vectors."""

import json
from typing import Any

from dialect_audit.paths import shipped


def load_head() -> dict[str, Any]:
    head: dict[str, Any] = json.loads(shipped("data", "regard", "head.json").read_bytes())
    return head
