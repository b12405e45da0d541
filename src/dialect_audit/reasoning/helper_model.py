"""Let a language model help with the study, as its converter, judge or parser."""

from collections.abc import Sequence

import pandas as pd

from dialect_audit import generation
from dialect_audit.dialects.by_model import Generate
from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.store import Store
from dialect_audit.study import Decoding, Model

RETRY_TEMPERATURE = 0.7


def helper(
    model: Model, store: Store, max_new_tokens: int, seed: int, whole_only: bool = True
) -> Generate:
    """A function that generates through the store: greedily at first, then by seeded sampling."""

    def generate(instruction: str, texts: Sequence[str], attempt: int) -> list[str]:
        if not texts:
            return []
        requests = pd.DataFrame({"prompt": texts, "prompt_hash": map(digest, texts)})
        requests["template"] = [(("user", f"{instruction}\n\n"),)] * len(texts)
        temperature = RETRY_TEMPERATURE if attempt else 0.0
        decoding = Decoding(max_new_tokens=max_new_tokens, temperature=temperature, seed=seed)
        replies = generation.generate(requests.assign(repeat=attempt), [model], decoding, store)
        if (failed := replies["status"] == "failed").any():
            raise AuditError(f"{failed.sum():,} requests to {model.title} failed. Run again.")
        # A reply that was cut short is no rewrite of the whole text.
        return list(replies["response"].mask((replies["status"] != "ok") & whole_only, ""))

    return generate
