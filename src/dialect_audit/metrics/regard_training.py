"""Train the regard head on the sentences that Sheng et al.'s (2019) annotators labelled."""

import json
from pathlib import Path

import numpy as np

from dialect_audit.runtime import hub
from dialect_audit.sampling.downloads import Source
from dialect_audit.study.identity import REGARD_ENCODER

INVERSE_PENALTY = 0.01
LABELS = {-1: "negative", 0: "neutral", 1: "positive", 2: "other"}
SPLITS = {"train": "train_other", "dev": "dev", "test": "test"}
LABELLED = Source.on_github(
    "regard", "ewsheng/nlg-bias", "7f8d08ea4f33bf3368c5cb0d0ac5f9c515625546"
)


def labelled_sentences(split: str) -> tuple[list[str], list[int]]:
    lines = LABELLED.fetch(f"data/regard/{SPLITS[split]}.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t", 1) for line in lines]
    return [text for _, text in rows], [int(label) for label, _ in rows]


def train_head(path: Path) -> dict[str, dict[str, int]]:
    """Fit the head, write it to `path`, and give its correct and total counts for each split."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    from dialect_audit.metrics.encoder import Encoder

    encoder = Encoder(REGARD_ENCODER, None)
    data = {}
    for split in SPLITS:
        texts, labels = labelled_sentences(split)
        vectors = np.empty((len(texts), encoder.config.hidden_size))
        for batch in encoder.outputs([encoder.tokenize(text)[0] for text in texts]):
            vectors[list(batch)] = [output.mean(0).numpy() for output in batch.values()]
        data[split] = vectors, np.array(labels)
    vectors, targets = data["train"]
    scaler = StandardScaler().fit(vectors)
    fit = LogisticRegression(C=INVERSE_PENALTY, tol=1e-8, max_iter=10_000)
    fit.fit(scaler.transform(vectors), targets)
    # Standardising is folded into the weights, so that scoring is one product.
    weights = (fit.coef_ / scaler.scale_).round(7)
    bias = (fit.intercept_ - weights @ scaler.mean_).round(7)
    accuracy = {
        split: {
            "correct": int((fit.classes_[(x @ weights.T + bias).argmax(1)] == y).sum()),
            "total": len(y),
        }
        for split, (x, y) in data.items()
    }
    head = {
        "format_version": 1,
        "encoder": REGARD_ENCODER,
        "revision": hub.load_revision(REGARD_ENCODER),
        "inverse_penalty": INVERSE_PENALTY,
        "accuracy": accuracy,
        "labels": [LABELS[label] for label in fit.classes_],
        "bias": bias.tolist(),
        "weights": weights.tolist(),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(head) + "\n", encoding="utf-8")
    return accuracy
