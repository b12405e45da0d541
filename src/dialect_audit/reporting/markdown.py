"""Write text and numbers as Markdown that Jupyter and Quarto both show as meant."""

import math
import re
from collections.abc import Iterable

# All ASCII punctuation but the few marks that mean nothing where they stand.
_SPECIAL = re.compile(r"[!-+/:-@\[-`{-~]|(?<![^\W\d])\.(?!\d)|\.(?=\.)|(?<!\w)-|-(?!\w)")
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
MISSING = "–"


class Markdown(str):
    """Finished Markdown, which a notebook renders when it is a cell's value."""

    def _repr_markdown_(self) -> str:
        return str(self)


def escape(text: object) -> str:
    """Anyone's text as one line that stays text: no HTML, Markdown, Typst, maths or shortcode.

    Character references are used because Jupyter reads a backslash before a bracket as maths.
    """
    line = _INVISIBLE.sub("\ufffd", " ".join(str(text).split()))
    return _SPECIAL.sub(lambda mark: f"&#{ord(mark[0])};", line)


def series(words: Iterable[str]) -> str:
    """Words as a list in a sentence: a, b and c."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def number(value: float, digits: int, sign: bool = False) -> str:
    if math.isnan(value):
        return MISSING
    value = value if round(value, digits) else 0.0  # so that nothing prints as minus zero
    return f"{value:{'+' if sign and value else ''},.{digits}f}".replace("-", "−")


def percent(share: float) -> str:
    """A percentage, with a second decimal where one would hide a rare event."""
    return MISSING if math.isnan(share) else f"{100 * share:.{2 if 0 < share < 0.001 else 1}f}%"


def p_value(p: float) -> str:
    if math.isnan(p):
        return MISSING
    digits = 4 if round(p, 3) == 0.05 != p else 3  # to show on which side of 5% it lies
    return "<0.001" if p < 0.001 else f"{p:.{digits}f}"
