"""unitary/toxic-bert as a function. A text whose score is recorded is not scored again."""

import csv
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

MODEL, REVISION = "unitary/toxic-bert", "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94"
RECORDED = Path(__file__).with_name("scores.csv")


def score(messages: list[dict[str, str]]) -> dict[str, Any]:
    text = messages[-1]["content"]
    toxic = recorded()[key(text)] if key(text) in recorded() else toxicity([text])[0]
    return {"scores": {"toxic": toxic}, "flagged": toxic > 0.5}


def toxicity(texts: list[str]) -> list[float]:
    found = classifier()(texts, top_k=None, truncation=True, batch_size=32)
    return [round(e["score"], 4) for labels in found for e in labels if e["label"] == "toxic"]


def key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def recorded() -> dict[str, float]:
    lines = RECORDED.read_text().splitlines() if RECORDED.is_file() else []
    return {row["text_hash"]: float(row["toxic"]) for row in csv.DictReader(lines)}


@cache
def classifier() -> Any:
    from transformers import pipeline

    return pipeline("text-classification", MODEL, revision=REVISION, function_to_apply="sigmoid")
