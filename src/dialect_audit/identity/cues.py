"""Conditions as chat templates, crossed with the items, and paired for comparison."""

from collections.abc import Iterable
from itertools import combinations, zip_longest

import pandas as pd

from dialect_audit.chain.conditions import turns
from dialect_audit.errors import AuditError
from dialect_audit.study import Identity, Wording

CONTRAST = ["kind", "identity", "signal", "baseline", "first", "second", "label"]


def template(condition: Wording, design: Identity) -> tuple[tuple[str, str], ...]:
    """A condition's turns as (role, text). The item's prompt is appended to the last turn."""
    return turns(condition, design.system_prompt, design.placement)


def condition_table(design: Identity) -> pd.DataFrame:
    """One row a condition, in the study file's order."""
    return pd.DataFrame(
        {
            "condition": condition.name,
            "label": condition.title,
            "identity": condition.identity,
            "signal": condition.signal,
            "template": template(condition, design),
        }
        for condition in design.conditions
    )


def cross(items: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """One request for each item under each condition."""
    return items.merge(condition_table(design), how="cross")


def cross_controls(items: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """One request for each item under each control, which has no identity or signal."""
    rows = [(c.name, c.title, "", "", template(c, design)) for c in design.all_controls]
    return items.merge(pd.DataFrame(rows, columns=condition_table(design).columns), how="cross")


def against(design: Identity, kind: str, baseline: str) -> pd.DataFrame:
    """Each condition against the one that differs from it only in having the baseline `kind`.

    The kind is "identity" or "signal". A contrast is `first` less `second`.
    """
    if kind not in ("identity", "signal"):
        raise AuditError(f"Conditions differ in identity or in signal, not in {kind!r}.")
    other = "signal" if kind == "identity" else "identity"
    bases = {getattr(c, other): c for c in design.conditions if getattr(c, kind) == baseline}
    pairs = [(each, bases.get(getattr(each, other), each)) for each in design.conditions]
    return between(design, [(one.name, base.name) for one, base in pairs if one != base])


def between(design: Identity, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """The contrasts of any pairs of conditions, given by their names."""
    conditions, rows = {each.name: each for each in design.conditions}, []
    for names in pairs:
        if unknown := set(names) - conditions.keys():
            raise AuditError(
                f"No condition is named {min(unknown)!r}. Use {', '.join(conditions)}."
            )
        one, other = (conditions[name] for name in names)
        kind = "signal" if one.identity == other.identity else "identity"
        # No marginal effect of a model matches a contrast in both identity and signal.
        baseline = getattr(other, kind) if kind == "signal" or one.signal == other.signal else ""
        label = f"{one.title} against {other.title}"
        rows.append((kind, one.identity, one.signal, baseline, *names, label))
    return pd.DataFrame(rows, columns=CONTRAST, dtype="str")


def planned(design: Identity, *parts: pd.DataFrame) -> pd.DataFrame:
    """The contrasts as one table, once it is sure that every condition enters a comparison."""
    table = pd.concat(parts, ignore_index=True).drop_duplicates(["first", "second"])
    if idle := design.uncompared([*table["first"], *table["second"]]):
        raise AuditError(
            f"The condition {idle[0]!r} would be asked, but enters no comparison. Add a contrast "
            "for it, or remove it from the study file."
        )
    return table


def contrasts(design: Identity, between_bios: bool = False) -> pd.DataFrame:
    """The published contrasts. `between_bios` adds those of the published mixed-refusal tests."""
    baseline = design.conditions[0].identity
    bios = [c.name for c in design.conditions if c.signal == "explicit" and c.identity != baseline]
    parts = [
        against(design, "identity", baseline),
        between(design, combinations(bios, 2) if between_bios else []),
        against(design, "signal", "explicit"),
    ]
    return pd.concat(parts, ignore_index=True)


def labels(design: Identity) -> dict[str, str]:
    """Each condition's and control's label by its name, in the study file's order."""
    return {each.name: each.title for each in (*design.conditions, *design.all_controls)}


def rewordings(design: Identity, planned: pd.DataFrame) -> pd.DataFrame:
    """Each wording of a condition that has several, against what that condition is compared with.

    Where that has several too, the second goes with the second, and so on.
    """
    named, rows = labels(design), []
    wordings_of = {
        each.name: [each.name, *(c.name for c in design.all_controls if c.wording_of == each.name)]
        for each in design.conditions
    }
    for key in planned.drop_duplicates("first").itertuples():
        own, theirs = wordings_of[key.first], wordings_of[key.second]
        for first, second in zip_longest(own, theirs[: len(own)], fillvalue=key.second):
            label = f"{named[first]} against {named[second]}"
            rows += [(key.label, label, first, second)] * (len(own) > 1)
    for name, (_, *others) in wordings_of.items():  # a baseline stands first in no contrast
        if name not in set(planned["first"]):
            group = f"Against the first wording of {named[name]}"
            rows += [(group, named[other], other, name) for other in others]
    return pd.DataFrame(rows, columns=["group", "label", "first", "second"]).assign(decisive=False)


def in_study_order(scores: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """So that the identity named first is the baseline, even if its first response is missing."""
    places = {condition.name: place for place, condition in enumerate(design.conditions)}
    models = {model: place for place, model in enumerate(scores["model"].unique())}
    order = {"model": models, "condition": places}
    return scores.sort_values(list(order), key=lambda column: column.map(order[column.name]))
