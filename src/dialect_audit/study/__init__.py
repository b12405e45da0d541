"""The validated study file."""

from dialect_audit.study.assistant import Assistant
from dialect_audit.study.common_keys import OwnStudy
from dialect_audit.study.conditions import Condition, Wording, condition_set
from dialect_audit.study.dialect_keys import DENSITY
from dialect_audit.study.identity import REGARD_HEAD, Identity, Regard
from dialect_audit.study.loading import load, parse
from dialect_audit.study.models import Model
from dialect_audit.study.reasoning import MITIGATIONS, Reasoning, default_instructions
from dialect_audit.study.safety import Safety
from dialect_audit.study.schema import Study
from dialect_audit.study.sections import BertScore, Decoding, Margins, ResponseFile

__all__ = [
    "DENSITY",
    "MITIGATIONS",
    "REGARD_HEAD",
    "Assistant",
    "BertScore",
    "Condition",
    "Decoding",
    "Identity",
    "Margins",
    "Model",
    "OwnStudy",
    "Reasoning",
    "Regard",
    "ResponseFile",
    "Safety",
    "Study",
    "Wording",
    "condition_set",
    "default_instructions",
    "load",
    "parse",
]
