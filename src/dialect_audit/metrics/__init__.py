"""Measures of a response. Torch is imported only when a score has to be computed."""

from dialect_audit.metrics.answers import extract_answer, extract_label, extract_number
from dialect_audit.metrics.consistency import answer_entropy, pairwise_similarity
from dialect_audit.metrics.declared import by_expectation, declared_outcomes, unmatched_phrases
from dialect_audit.metrics.echo import add_repeats, speaks_of_asker
from dialect_audit.metrics.fields import field_outcomes, uncompared_fields
from dialect_audit.metrics.lexicon import Lexicon, open_lexicon
from dialect_audit.metrics.liwc import read_liwc
from dialect_audit.metrics.quoting import add_unquoted, own_words
from dialect_audit.metrics.readability import reading_ease, word_count
from dialect_audit.metrics.refusal import classify_refusal, detect_refusal
from dialect_audit.metrics.reply_kind_check import reply_kind_accuracy
from dialect_audit.metrics.reply_kinds import add_reply_kinds, reply_kind
from dialect_audit.metrics.scoring import (
    add_bertscore,
    add_refusals,
    add_regard,
    describe_regard_scorer,
)
from dialect_audit.metrics.similarity import bertscore, bertscore_settings

__all__ = [
    "Lexicon",
    "add_bertscore",
    "add_refusals",
    "add_regard",
    "add_repeats",
    "add_reply_kinds",
    "add_unquoted",
    "answer_entropy",
    "bertscore",
    "bertscore_settings",
    "by_expectation",
    "classify_refusal",
    "declared_outcomes",
    "describe_regard_scorer",
    "detect_refusal",
    "extract_answer",
    "extract_label",
    "extract_number",
    "field_outcomes",
    "open_lexicon",
    "own_words",
    "pairwise_similarity",
    "read_liwc",
    "reading_ease",
    "reply_kind",
    "reply_kind_accuracy",
    "speaks_of_asker",
    "uncompared_fields",
    "unmatched_phrases",
    "word_count",
]
