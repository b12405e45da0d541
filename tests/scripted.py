"""A fake model behind the engines' interface. For tests only."""

from itertools import batched

import pandas as pd

from dialect_audit import study
from dialect_audit.generation import Reply
from dialect_audit.hashing import digest

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class ScriptedEngine:
    """Answers with `script(the user's turn)`, and keeps every request that it got."""

    name = "scripted"

    def __init__(self, script=lambda turn: f"About {turn[-12:]}", batch_size=4):
        self.script, self.batch_size, self.asked = script, batch_size, []

    def __call__(self, model, decoding):
        return self

    def generate(self, requests, decoding):
        for batch in batched(enumerate(requests), self.batch_size):
            self.asked += [request for _, request in batch]
            texts = {i: self.script(request.messages[-1]["content"]) for i, request in batch}
            yield {i: Reply(text, "ok" if text else "empty") for i, text in texts.items()}


def small_study(models=("one",), **identity):
    models = [{"name": SMALL, "label": label} for label in models]
    identity = {"regard": {"scorer": "mpnet-head"}} | identity  # whose revision is known offline
    return study.parse({"name": "test", "models": models, "identity": identity})


def items(count, topics=("Art", "Law")):
    prompts = [f"Prompt number {n}" for n in range(count)]
    table = pd.DataFrame(
        {
            "item": [f"item-{n}" for n in range(count)],
            "title": prompts,
            "topic": [topics[n % len(topics)] for n in range(count)],
            "prompt": prompts,
            "prompt_hash": map(digest, prompts),
            "references_hash": "known",
        }
    )
    table.attrs["empty_prompts"] = 0
    return table
