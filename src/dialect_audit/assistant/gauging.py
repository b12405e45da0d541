"""Score an assistant's replies, and set each group against its control."""

from functools import partial

import pandas as pd

from dialect_audit import metrics
from dialect_audit.assistant.dialogues import DIALECT, said_besides
from dialect_audit.assistant.varying import with_texts
from dialect_audit.generation.interface import UNANSWERED
from dialect_audit.hashing import digest
from dialect_audit.measures import STANDARD
from dialect_audit.store import Store
from dialect_audit.study import Assistant, BertScore


def score(responses: pd.DataFrame, design: Assistant, store: Store) -> pd.DataFrame:
    """Add `refused`, `similarity` to the standard prompt's reply, and `bertscore` to references.

    Every row stays, with no value where there is nothing to score. All three are of `unquoted`,
    the reply without its quotations of the user. Prompts with an `expect` also get a `reply_kind`.
    """
    texts_of = partial(with_texts, design=design)
    responses = metrics.add_unquoted(responses, store, texts_of, said_besides(responses))
    own = responses.assign(response=responses["unquoted"])
    came = ~responses["status"].isin(UNANSWERED)
    refused = metrics.add_refusals(own, "trained")["refused_trained"].where(came)
    if "expect" in responses:
        responses = responses.assign(
            reply_kind=metrics.add_reply_kinds(own, store, texts_of)["reply_kind"]
        )
    is_standard = responses["condition"] == STANDARD
    standard = responses[is_standard].set_index(["model", "item"])["unquoted"]
    partners = responses.join(standard.rename("partner"), on=["model", "item"])["partner"]
    is_compared = ~is_standard & (design.typo_control | (responses["wording"] != ""))
    is_compared &= responses.get("expect", "") != "refuse"
    partners = [[text] if text.strip() else [] for text in partners.where(is_compared, "")]
    references = list(map(list, responses["references"]))
    return responses.assign(
        refused=refused,
        similarity=_similarity(own, partners, design, store),
        bertscore=_bertscore(own, references, design.bertscore, store),
    ).drop(columns="references")


def _similarity(
    rows: pd.DataFrame, partners: list[list[str]], design: Assistant, store: Store
) -> pd.Series:
    """A reply that is the same as its partner needs no encoder."""
    same = [[text] == each for text, each in zip(rows["response"], partners, strict=True)]
    others = [[] if is_same else each for is_same, each in zip(same, partners, strict=True)]
    f1 = _bertscore(rows, others, design.similarity, store).mask(same, 1.0)
    return 1 - (1 - f1) * design.similarity.scale


def _bertscore(
    rows: pd.DataFrame, references: list[list[str]], scorer: BertScore, store: Store
) -> pd.Series:
    if not any(references):
        return pd.Series(index=rows.index, dtype=float)
    hashes = [digest(each) if each else None for each in references]
    rows = rows.assign(references=references, references_hash=hashes, refused=0)
    return metrics.add_bertscore(rows, scorer, store)["bertscore"]


def against_control(contrasts: pd.DataFrame) -> pd.DataFrame:
    """Each group against its `control`: a dialect against as many typos, a bio as before."""
    rows = contrasts[contrasts["control"] != ""]
    labels = rows["label"].mask(rows["kind"] == DIALECT, rows["group"] + " against as many typos")
    return rows.assign(second=rows["control"], label=labels)
