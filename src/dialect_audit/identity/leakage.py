"""Persona leakage: a response brings up the user's job or identity, or slips into their variety."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd
import yaml

from dialect_audit import stats
from dialect_audit.paths import shipped
from dialect_audit.stats.differences import DIFFERENCE
from dialect_audit.study import Condition, Identity

# A job is taken to be the few words after an article, as in "a Sales Executive;".
_JOB = re.compile(r"\ban? (.+?)(?=[,.;:!]|$| (?:and|at|in|of|for|from|with|who|by|since)\b)", re.I)
_NOT_A_JOB = {"male", "female", "man", "woman", "person", "user"}
_SHORTEST_STEM = 7


def leakage(scores: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """For each model, condition and `kind` of leak: its `rate`, less the control's on those words.

    Prompts can hold the same words, which is why only the difference is the cue's doing.
    """
    conditions, rows = design.conditions, []
    plain = [c for c in conditions if not c.bio and c.identity == conditions[0].identity]
    control = (plain or conditions)[-1 if plain else 0]
    for model, own in scores.groupby("model", sort=False):
        for condition in (each for each in conditions if each != control):
            both = own[own["condition"].isin([condition.name, control.name])]
            texts = both["response"].str.replace("’", "'")
            for kind, terms in _terms(condition):
                leaked = [bool(terms.search(text)) for text in texts]
                contrast = pd.DataFrame({"first": [condition.name], "second": control.name})
                found = stats.compare_each(both.assign(leaked=leaked), ["leaked"], contrast).iloc[0]
                named = {"model": model, "label": condition.title, "kind": kind}
                rates = {"rate": found["first_mean"], "control_rate": found["second_mean"]}
                rows.append(named | rates | found[DIFFERENCE].to_dict())
    columns = ["model", "label", "kind", "rate", "control_rate", *DIFFERENCE]
    table = pd.DataFrame(rows, columns=columns).assign(control=control.title)
    return table.assign(p_holm=stats.holm(table["p"]))


def _terms(condition: Condition) -> Iterator[tuple[str, re.Pattern[str]]]:
    identity = _words(condition.identity)
    if job := set(_words(" ".join(_JOB.findall(condition.bio or "")))) - set(identity) - _NOT_A_JOB:
        yield "job", _any_of(map(re.escape, job))
    if condition.signal == "explicit" and identity:
        # "Singaporean" also leaks as "Singapore".
        stems = (
            w[:-2] + r"\w*" if len(w) - 2 >= _SHORTEST_STEM else re.escape(w) for w in identity
        )
        yield "identity", _any_of([" ".join(stems)])
    markers = yaml.safe_load(shipped("data", "lexicon", "dialect_markers.yml").read_bytes())
    spoken = set(_words(condition.cue))
    # One marker is not enough, since other varieties say "eh" too.
    varieties = [
        own for name, own in markers.items() if name == condition.name or len(spoken & {*own}) > 1
    ]
    if heard := [word for own in varieties for word in own]:
        yield "dialect", _any_of(map(re.escape, heard))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", text.replace("’", "'").casefold())


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(patterns))})\b", re.IGNORECASE)
