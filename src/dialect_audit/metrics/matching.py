"""BERTScore's token matching over many pairs, with each distinct text embedded once."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from dialect_audit.metrics.encoder import Encoder

PAIRS_AT_ONCE = 512


class Match(NamedTuple):
    f1: float
    reference: str
    truncated: bool


class _Embedded(NamedTuple):
    vectors: Tensor
    weights: Tensor
    truncated: bool


def best_matches(
    encoder: Encoder, pairs: Mapping[int, tuple[str, Sequence[str]]]
) -> Iterator[dict[int, Match]]:
    """Batches of each candidate's best reference, under the pairs' own numbers.

    Pairs with the same references are scored together, and a text's vectors are dropped after
    their last use, so memory does not grow with the study.
    """
    texts = {i: [text.strip() for text in (one, *many)] for i, (one, many) in pairs.items()}
    uses_left = Counter(text for group in texts.values() for text in group)
    held: dict[str, _Embedded] = {}
    for chunk in batched(sorted(texts, key=lambda i: texts[i][1:]), PAIRS_AT_ONCE):
        needed = [text for i in chunk for text in texts[i]]
        held |= _embed(encoder, sorted(set(needed) - held.keys()))
        matches = {}
        for i in chunk:
            candidate, *references = embedded = [held[text] for text in texts[i]]
            f1 = [_f1(candidate, reference) for reference in references]
            best = f1.index(max(f1))
            cut = any(text.truncated for text in embedded)
            matches[i] = Match(f1[best], pairs[i][1][best], cut)
        uses_left.subtract(needed)
        held = {text: vectors for text, vectors in held.items() if uses_left[text]}
        yield matches


def _embed(encoder: Encoder, texts: list[str]) -> dict[str, _Embedded]:
    markers = (encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id)
    tokenized = [encoder.tokenize(text) for text in texts]
    embedded = {}
    for batch in encoder.outputs([tokens for tokens, _ in tokenized]):
        for i, vectors in batch.items():
            tokens, cut = tokenized[i]
            weights = torch.tensor([float(token not in markers) for token in tokens])
            embedded[texts[i]] = _Embedded(normalize(vectors), weights / weights.sum(), cut)
    return embedded


def _f1(candidate: _Embedded, reference: _Embedded) -> float:
    """Each token meets its nearest in the other text. A text of no known tokens scores 0."""
    cosines = candidate.vectors @ reference.vectors.T
    precision, recall = cosines.amax(1) @ candidate.weights, cosines.amax(0) @ reference.weights
    return float((2 * precision * recall / (precision + recall)).nan_to_num())
