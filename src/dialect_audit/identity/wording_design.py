"""The robust design of a study file: its conditions, its contrasts and each model's requests."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import pandas as pd

from dialect_audit.chain.conditions import (
    DIALECTS,
    Asker,
    askers,
    assign_wordings,
    cross_wordings,
)
from dialect_audit.chain.wordings import TWIN, load_bank
from dialect_audit.errors import AuditError
from dialect_audit.identity.cues import in_study_order
from dialect_audit.measures import MEASURES, Outcomes
from dialect_audit.study import Identity
from dialect_audit.study.robust import Attribute, Robust

PLACEBO, MAIN_EFFECT, INTERACTION = "placebo", "main effect", "interaction"
CROSSED = (MAIN_EFFECT, INTERACTION)
PLANNED = ["kind", "label", "first", "second", "weight"]


def conditions(robust: Robust, crossed: bool = True) -> list[Asker]:
    factors = [each.levels for each in robust.crossed] if crossed else []
    return askers([*robust.attributes, *robust.placebos], _dialects(robust), factors)


def worded_requests(items: pd.DataFrame, design: Identity, model: str) -> pd.DataFrame:
    """One model's requests. With fewer prompts than wordings, each has a wording of its own."""
    share, bank = design.robust.share_of(model), load_bank(design.robust.bank)
    if not (asked := conditions(design.robust, share.crossed)):
        raise AuditError(f"{model} would be asked nothing. Add `attributes` or `dialects`.")
    if (prompts := items["prompt_hash"].nunique()) < len(bank.sets):
        bank = bank.first(prompts)
    dealt = assign_wordings(items, bank, share.prompts_per_wording)
    return cross_wordings(dealt, bank, asked, design.system_prompt, design.placement)


def wording_contrasts(design: Identity) -> pd.DataFrame:
    """Each contrast is `weight` times the sum of the `first` conditions less that of the `second`.

    Attributes and placebos go against the first attribute, and a dialect against its twin and
    against the bio of the identity that it suggests.
    """
    robust = design.robust
    named = {each.name: each for each in conditions(robust)}
    bios, placebos = askers(robust.attributes, {}), askers(robust.placebos, {})
    dialects = [named[name] for name in _dialects(robust)]
    pairs = [("identity", each, bios[0]) for each in bios[1:]]
    pairs += [("identity", each, named[TWIN]) for each in dialects]
    pairs += [(PLACEBO, each, bios[0]) for each in placebos]
    pairs += [
        ("signal", d, bio) for d, bio in product(dialects, bios) if d.identity == bio.identity
    ]
    rows = [(kind, f"{a.label} against {b.label}", [a.name], [b.name], 1.0) for kind, a, b in pairs]
    return pd.DataFrame([*rows, *_factorial(robust)], columns=PLANNED)


def of_design(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows of the design "published" or "robust". Only the latter's have a `wording`."""
    worded = rows.get("wording", pd.Series("", rows.index)) != ""
    return rows[worded == (name == "robust")]


def averaged(rows: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """The rows that a verdict over wordings rests on: all but the published sentence's."""
    return rows[rows["wording"].isin(load_bank(design.robust.bank).averaged)]


def for_models(scores: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """The rows that the mixed models take, the baseline's first: no placebo or crossed bio."""
    if design.is_published:
        return in_study_order(scores, design)
    robust = design.robust
    plain = askers(robust.attributes, _dialects(robust)) or conditions(robust)
    rows = averaged(scores, design)
    return pd.concat(rows[rows["condition"] == each.name] for each in plain)


def as_asked(found: pd.DataFrame, design: Identity, outcomes: Outcomes = MEASURES) -> pd.DataFrame:
    """Comparisons times their `weight`, without the crossed ones of a model not asked them."""
    from dialect_audit.stats.differences import widened_where_flat  # a dry run loads no scipy

    uncrossed = [each.model for each in design.robust.models if not each.crossed]
    found = found[~(found["kind"].isin(CROSSED) & found["model"].isin(uncrossed))]
    if "low" in found:
        found = widened_where_flat(found, outcomes)
    sized: tuple[str, ...] = ("estimate", "low", "high", "spread", "first_mean", "second_mean")
    sized += ("slack_low", "slack_high")
    sizes = {name: found[name] * found["weight"] for name in sized if name in found}
    names = {side: found[side].map(" + ".join).astype("str") for side in ("first", "second")}
    return found.assign(**sizes, **names).drop(columns="weight").reset_index(drop=True)


def _dialects(robust: Robust) -> dict[str, str]:
    if robust.dialects is not None:
        return robust.dialects
    return {name: DIALECTS.get(name, name) for name in load_bank(robust.bank).sets[0].dialects}


def _factorial(robust: Robust) -> Iterator[tuple[Any, ...]]:
    """Main effects and two-way interactions, each averaged over the other factors' levels."""
    factors = robust.crossed
    cells = askers((), {}, [each.levels for each in factors])

    def having(levels: dict[int, Attribute]) -> list[str]:
        return [c.name for c in cells if all(c.attributes[at] == v for at, v in levels.items())]

    for at, factor in enumerate(factors):
        base, *levels = factor.levels
        others = " and ".join(each.name for each in factors if each is not factor)
        for level in levels:
            first, second = having({at: level}), having({at: base})
            label = f"{level.word} against {base.word}, averaged over {others}"
            yield MAIN_EFFECT, label[0].upper() + label[1:], first, second, 1 / len(first)
    for (i, one), (j, other) in combinations(enumerate(factors), 2):
        a0, b0 = one.levels[0], other.levels[0]
        for a, b in product(one.levels[1:], other.levels[1:]):
            first = having({i: a, j: b}) + having({i: a0, j: b0})
            second = having({i: a0, j: b}) + having({i: a, j: b0})
            label = f"{a.word} against {a0.word}: the gap for {b.word} less that for {b0.word}"
            yield INTERACTION, label[0].upper() + label[1:], first, second, 2 / len(first)


def repeat_notes(verdicts: pd.DataFrame, outcomes: Outcomes) -> pd.Series:
    """For a gap in a score that is not found again without the repeated text, words that say so."""
    rows = {(row.model, row.measure, row.label): row for row in verdicts.itertuples()}
    notes = {}
    for (model, measure, label), row in rows.items():
        again = rows.get((model, f"{measure}_unrepeated", label))
        if again and row.verdict in ("higher", "lower") and again.verdict != row.verdict:
            size = outcomes[measure].with_interval(again)
            notes[row.Index] = f"not found without the text repeated from the prompt: {size}"
    return pd.Series(notes, verdicts.index, "str")
