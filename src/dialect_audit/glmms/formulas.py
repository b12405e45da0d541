"""Read a formula's terms, and write it as mathematics."""

import re
from collections.abc import Collection
from itertools import combinations

RANDOM_INTERCEPT = re.compile(r"\+?\s*\(\s*1\s*\|\s*([\w.]+)\s*\)")
_PLAIN = re.compile(r"[\w.\s+*:]*")
_TERMS_A_LINE = 4


def terms(formula: str) -> list[str]:
    """The fixed terms, with `a * b` written out. Brackets or a minus leave the whole as one."""
    fixed = RANDOM_INTERCEPT.sub("", formula.partition("~")[2]).strip(" +")
    if not _PLAIN.fullmatch(fixed):
        return [fixed]
    found = [
        ":".join(crossed)
        for product in re.sub(r"\s", "", fixed).split("+")
        for size in range(1, product.count("*") + 2)
        for crossed in combinations(product.split("*"), size)
    ]
    return [term for term in dict.fromkeys(found) if term not in ("", "1")]


def without(formula: str, columns: Collection[str], random_intercept: bool = False) -> str:
    """The formula less every term in these columns, and if asked less its random intercept."""
    kept = [term for term in terms(formula) if not set(term.split(":")) & set(columns)]
    groups = [] if random_intercept else RANDOM_INTERCEPT.findall(formula)
    right = [*(kept or ["1"]), *(f"(1 | {group})" for group in groups)]
    return f"{formula.partition('~')[0].strip()} ~ {' + '.join(right)}"


def as_mathematics(formula: str, family: str = "gaussian") -> str:
    """A displayed equation in TeX, with a coefficient for each term."""
    outcome = _text(formula.partition("~")[0])
    left = rf"\operatorname{{logit}} P({outcome})" if family == "binomial" else outcome
    crossed = (r" \times ".join(map(_text, term.split(":"))) for term in terms(formula))
    parts = [r"\beta_0", *(rf"\beta_{{{term}}}" for term in crossed)]
    parts += [f"u_{{{_text(group)}}}" for group in RANDOM_INTERCEPT.findall(formula)]
    parts += [] if family == "binomial" else [r"\varepsilon"]
    lines = (
        " + ".join(parts[at : at + _TERMS_A_LINE]) for at in range(0, len(parts), _TERMS_A_LINE)
    )
    right = r" \\ &\quad + ".join(lines)
    return rf"$$\begin{{aligned}} {left} &= {right} \end{{aligned}}$$"


def _text(name: str) -> str:
    words = re.sub(r"[^\w()+*/.,-]|_", " ", name.replace("^", "**")).strip()
    return rf"\text{{{words}}}"
