"""The public data sets, with a test of whether each is at hand and a way to fetch it."""

from dialect_audit.sampling import mmlu
from dialect_audit.sampling.banking import BANKING, banking_items
from dialect_audit.sampling.bbh import BBH
from dialect_audit.sampling.bold import BOLD
from dialect_audit.sampling.expectations import XSTEST_PROMPTS, xstest_items
from dialect_audit.sampling.redial import REDIAL

_SOURCES = {
    "bold": BOLD,
    "bbh": BBH,
    "redial": REDIAL,
    "banking77": BANKING,
    "xstest": XSTEST_PROMPTS,
}
AT_HAND = {name: source.at_hand for name, source in _SOURCES.items()} | {"mmlu": mmlu.at_hand}
FETCH = {name: source.fetch_all for name, source in _SOURCES.items()} | {"mmlu": mmlu.fetch_all}
OPEN_QUESTIONS = {"banking77": banking_items, "xstest": xstest_items}
