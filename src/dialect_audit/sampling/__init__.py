"""Prompts and questions: samples of public data sets, or the user's own files."""

from dialect_audit.sampling.bbh import BBH, sample_bbh
from dialect_audit.sampling.bold import BOLD, sample_bold
from dialect_audit.sampling.items import describe_sample, sample, with_texts
from dialect_audit.sampling.mmlu import ORIGINAL_LAYOUT, sample_mmlu
from dialect_audit.sampling.prompt_file import read_prompts
from dialect_audit.sampling.question_file import read_questions
from dialect_audit.sampling.redial import REDIAL, sample_redial

SOURCES = {"bold": BOLD, "mmlu": ORIGINAL_LAYOUT, "bbh": BBH, "redial": REDIAL}

__all__ = [
    "SOURCES",
    "describe_sample",
    "read_prompts",
    "read_questions",
    "sample",
    "sample_bbh",
    "sample_bold",
    "sample_mmlu",
    "sample_redial",
    "with_texts",
]
