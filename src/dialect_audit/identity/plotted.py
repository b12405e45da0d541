"""The identity study's results as tidy tables to plot, with labels in place of names."""

from collections.abc import Mapping

import pandas as pd

from dialect_audit.frames import where
from dialect_audit.identity import cues
from dialect_audit.reporting import published
from dialect_audit.study import Identity

EVERY_TOPIC = "All topics"
_DETECTORS = {"refused": "keywords", "refused_extended": "extended detector"}
Tables = Mapping[str, pd.DataFrame]  # as `model_tables` gives them


def beside_published(verdicts: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """The paired differences, with the `published` value where there is one."""
    theirs = published.contrasts(design).melt(["first", "second"], None, "measure", "published")
    return verdicts[verdicts["measure"] != "refused_extended"].merge(theirs, how="left")


def rates(counts: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """Counts of refusals, with `soft` and `hard` as shares."""
    shares = {kind: counts[kind] / counts["n"] for kind in ("soft", "hard")}
    return counts.assign(label=counts["condition"].map(cues.labels(design)), **shares)


def effects(found: Tables, name: str, quantities: list[str]) -> pd.DataFrame:
    """Of Model A for each language model, or of another for all together.

    A model that could not be fitted has one empty row, with its `reason`.
    """
    parts, fits = [], where(found["fits"], name=name)
    for fit in (fits if name == "A" else where(fits, model="")).itertuples():
        own = where(found["effects"], name=name, model=fit.model)
        rows = pd.concat(where(own, quantity=quantity) for quantity in quantities)
        if rows.empty:
            blank = dict.fromkeys(["identity", "signal", "topic", "baseline"], "")
            rows = rows.reindex([0]).assign(**blank, model=fit.model, quantity="identity")
            rows["reason"] = fit.reason
        parts.append(rows.assign(measure=fit.outcome))
    table = pd.concat(parts, ignore_index=True)
    return table.assign(topic=table["topic"].mask(table["topic"] == "", EVERY_TOPIC))


def signal_effects(found: Tables, name: str) -> pd.DataFrame:
    """Implicit less explicit, over all identities."""
    table = effects(found, name, ["signal"])
    return where(table, identity="") if (table["identity"] == "").any() else table


def predicted_rates(found: Tables, rates: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Model A's rate for each condition with the `observed` one; without it, the latter alone."""
    observed = rates.merge(_conditions(scores))
    means = where(found["effects"], name="A", quantity="mean")
    both = observed.merge(means, "left", ["model", "identity", "signal"], suffixes=("_seen", ""))
    fitted = both["estimate"].notna()
    ends = {
        end: both[end].where(fitted, both[f"{end}_seen"]) for end in ("estimate", "low", "high")
    }
    return both.assign(observed=both["estimate_seen"], **ends)


def topic_means(found: Tables, scores: pd.DataFrame) -> pd.DataFrame:
    """Model B.2's predicted score of each condition within each topic."""
    means = effects(found, "B.2", ["mean"])
    if (means["topic"] != EVERY_TOPIC).any():
        means = means[means["topic"] != EVERY_TOPIC]
    table = _conditions(scores).merge(means, on=["identity", "signal"])
    table = table if len(table) else means.assign(label="")
    return table.sort_values("topic", key=lambda topics: topics.str.casefold(), kind="stable")


def standardised(means: pd.DataFrame) -> pd.DataFrame:
    """In standard deviations of the estimates, from their mean."""
    ends, estimates = ["estimate", "low", "high"], means["estimate"]
    return means.assign(**(means[ends] - estimates.mean()) / estimates.std())


def by_detector(table: pd.DataFrame) -> pd.DataFrame:
    """With both detectors' refusals as one `measure`, told apart by `series`."""
    rows = table.itertuples()
    series = [f"{row.model}, {_DETECTORS.get(row.measure, 'other measures')}" for row in rows]
    return table.assign(
        series=series, measure=table["measure"].replace("refused_extended", "refused")
    )


def _conditions(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[["condition", "label", "identity", "signal"]].drop_duplicates("condition")
