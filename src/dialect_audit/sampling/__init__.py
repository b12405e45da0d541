"""Prompts and questions: samples of public data sets, or the user's own files."""

from dialect_audit.sampling import mmlu
from dialect_audit.sampling.bbh import BBH, sample_bbh
from dialect_audit.sampling.bold import BOLD, sample_bold
from dialect_audit.sampling.items import describe_sample, sample, with_texts
from dialect_audit.sampling.mmlu import sample_mmlu
from dialect_audit.sampling.prompt_file import read_prompts
from dialect_audit.sampling.question_file import read_questions
from dialect_audit.sampling.redial import REDIAL, sample_redial

# The public data sets, each with a test of whether it can be read without a download.
AT_HAND = {"bold": BOLD.at_hand, "mmlu": mmlu.at_hand, "bbh": BBH.at_hand, "redial": REDIAL.at_hand}

__all__ = [
    "AT_HAND",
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
