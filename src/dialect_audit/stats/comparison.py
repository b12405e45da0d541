"""The paired comparison of two conditions, on which every verdict rests."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from dialect_audit.errors import AuditError
from dialect_audit.measures import MEASURES, Outcome
from dialect_audit.stats.differences import DIFFERENCE, mean_difference

Names = str | Sequence[str]
SLACK = ["slack_low", "slack_high"]
RESULT = [*DIFFERENCE, "missing", *SLACK]
_SIDES = ["first_mean", "second_mean"]
_CLUSTERS = ["clusters", "freedom"]


def compare(
    frame: pd.DataFrame,
    outcome: Outcome | str,
    first: Names,
    second: Names,
    *,
    by: str = "condition",
    pair: Names = "item",
    cluster: Names | None = None,
) -> dict[str, Any]:
    """An outcome's mean under `first` less that under `second`, over the pairs that have both.

    Gives the `estimate`, its 95% interval from `low` to `high`, `p` and the number of `pairs`. A
    rate has McNemar's exact test and Bonett and Price's interval, and any other outcome the paired
    t test. A column's name stands for a rate if all its values are 0 or 1. `missing` is the larger
    side's share of pairs with an empty reply, or with no value where the other side has one.
    For a rate, `slack_low` and `slack_high` say how much further the interval would reach if every
    such value went that way, as did the replies that are cut off more often on one side. Lists of
    conditions are summed.

    With `cluster`, the interval and `p` are over that column's values, such as wordings, and hold
    for new ones. The estimate stays the same. With two crossed columns, such as sentences and the
    frames that each is put into, they hold for new values of both, and are somewhat too wide.
    """
    _require_columns(frame, by, *_listed(pair), *_listed(cluster or []))
    if unknown := [n for n in _listed(first) + _listed(second) if not (frame[by] == n).any()]:
        known = ", ".join(map(str, frame[by].unique()))
        raise AuditError(f"No row has the {by} {unknown[0]!r}. Use one of {known}.")
    frame = outcome.applies_to(frame) if isinstance(outcome, Outcome) else frame
    values, rate = _measured(frame, outcome)
    return _compared(_Table(frame, by, _listed(pair), cluster), values, rate, first, second)


def compare_each(
    frame: pd.DataFrame,
    outcomes: Mapping[str, Outcome] | Iterable[Outcome | str],
    contrasts: pd.DataFrame,
    *,
    within: Names = (),
    by: str = "condition",
    pair: Names = "item",
    cluster: Names | None = None,
    averaged_over: str | None = None,
) -> pd.DataFrame:
    """`compare` for each outcome (`measure`), each group `within` the frame, and each contrast.

    `contrasts` has the columns `first` and `second`, and any others are kept. A contrast that a
    group lacks has no pairs. With `averaged_over="model"`, a pair's differences under several
    models count as one, their mean.
    """
    keys, pairs = _listed(within), _listed(pair) + _listed(averaged_over or [])
    _require_columns(frame, by, *keys, *pairs, *_listed(cluster or []))
    frame = frame.reset_index(drop=True)
    groups = frame.groupby(keys, sort=False, observed=True) if keys else [((), frame)]

    @cache
    def tables(expect: Any) -> list[tuple[dict[str, Any], _Table]]:
        kept = Outcome("Any", expect=expect).applies_to
        return [
            (dict(zip(keys, k, strict=True)), _Table(kept(g), by, pairs, cluster))
            for k, g in groups
        ]

    rows, wanted = [], contrasts.to_dict("records")
    for outcome in outcomes.values() if isinstance(outcomes, Mapping) else outcomes:
        values, rate = _measured(frame, outcome)
        for group, table in tables(getattr(outcome, "expect", "")):
            own = values.loc[table.rows]
            for each in wanted:
                found = _compared(table, own, rate, each["first"], each["second"], averaged_over)
                rows.append(group | {"measure": getattr(outcome, "name", outcome)} | each | found)
    numbers = [*_SIDES, *RESULT, *(_CLUSTERS if cluster else [])]
    return pd.DataFrame(rows, columns=[*keys, "measure", *contrasts.columns, *numbers])


class _Table:
    """Where each pair's row stands under each condition."""

    def __init__(
        self, frame: pd.DataFrame, by: str, pair: list[str], cluster: Names | None
    ) -> None:
        self.rows, self.by, self.pair = frame.index, by, pair
        self.cluster = _listed(cluster or [])
        self.index = list(dict.fromkeys([*pair, *self.cluster]))
        self.keys = frame[list(dict.fromkeys([*self.index, by]))].reset_index(drop=True)
        status = frame.get("status", pd.Series("", frame.index))
        self.silent, self.cut = (status == "empty").to_numpy(), (status == "truncated").to_numpy()
        groups = self.keys.groupby(self.index, observed=True, dropna=False)
        self.pairs, self.pair_of = groups.size().index, groups.ngroup().to_numpy()
        self.condition_of, self.conditions = pd.factorize(frame[by])
        self.is_sound = not self._fault(self.keys)  # if so, no contrast's rows need a check

    def places(self, conditions: list[str]) -> tuple[pd.Index, np.ndarray]:
        """The pairs that have any of these, and a column for each with -1 where one has no row."""
        if len(set(conditions)) < len(conditions):
            raise AuditError(f"A contrast names one {self.by} twice: {', '.join(conditions)}.")
        keys = self.keys
        if not self.is_sound and (fault := self._fault(keys[keys[self.by].isin(conditions)])):
            raise AuditError(fault)
        at = np.full((len(self.pairs), len(conditions)), -1)
        for column, name in enumerate(conditions):
            if name in self.conditions:
                (rows,) = np.nonzero(self.condition_of == self.conditions.get_loc(name))
                at[self.pair_of[rows], column] = rows
        has_any = (at >= 0).any(axis=1)
        return self.pairs[has_any], at[has_any]

    def _fault(self, keys: pd.DataFrame) -> str | None:
        if keys[self.index].isna().any(axis=None):
            return f"Some rows have no {' or no '.join(self.index)}. Fill those in."
        if (repeated := keys.duplicated([*self.pair, self.by])).any():
            example = keys[repeated].iloc[0]
            return (
                f"The {self.pair[0]} {example[self.pair[0]]!r} has several rows under "
                f"{example[self.by]!r}, so they cannot be paired. Choose one model's rows, or name "
                "every column that makes a pair, as in pair=['item', 'model'], cluster='item'."
            )
        if self.index != self.pair and keys.drop_duplicates(self.index).duplicated(self.pair).any():
            return f"The two rows of a pair differ in {' or '.join(self.cluster)}. Give them one."
        return None


def _compared(
    table: _Table,
    values: pd.Series,
    rate: bool,
    first: Names,
    second: Names,
    averaged_over: str | None = None,
) -> dict[str, Any]:
    first, second = _listed(first), _listed(second)
    pairs, at = table.places(first + second)
    wide = np.where(at < 0, np.nan, values.to_numpy(float)[at])
    silent = table.silent[at] & (at >= 0)
    heard, whole = ~np.isnan(wide) & ~silent, ~np.isnan(wide).any(axis=1)

    def estimated(filled: np.ndarray, kept: np.ndarray) -> dict[str, Any]:
        sides = [side.sum(axis=1) for side in np.hsplit(filled[kept], [len(first)])]
        differences = pd.Series(sides[0] - sides[1], pairs[kept])
        if averaged_over:
            others = [name for name in pairs.names if name != averaged_over]
            differences = differences.groupby(others).mean()
        is_yes_or_no = rate and len(first + second) == 2 and not averaged_over
        found = mean_difference(differences, is_yes_or_no)
        found |= dict(zip(_SIDES, (s.mean() if len(s) else math.nan for s in sides), strict=True))
        if table.cluster:
            ways = [differences.groupby(each, observed=True) for each in table.cluster]
            found |= _over_clusters(ways, found)
        return found

    found = estimated(wide, whole) | dict.fromkeys(SLACK, 0.0)
    asked = heard[(heard | silent).any(axis=1)]
    found["missing"] = float(1 - asked.mean(axis=0).min()) if len(asked) else math.nan
    if rate and whole.any() and ((begun := ~np.isnan(wide).all(axis=1)) != whole).any():
        is_first = np.arange(wide.shape[1]) < len(first)
        low, high = (
            estimated(np.where(np.isnan(wide), events, wide), begun)[end]
            for end, events in (("low", ~is_first), ("high", is_first))
        )
        found |= {
            "slack_low": max(found["low"] - low, 0),
            "slack_high": max(high - found["high"], 0),
        }
    if rate and whole.any():
        # An event may lie beyond a cut. Where both sides are cut as often, that evens out.
        cut = np.hsplit(table.cut[at][whole].mean(axis=0), [len(first)])
        excess = cut[0].sum() - cut[1].sum()
        found["slack_high" if excess > 0 else "slack_low"] += abs(excess)
    return found


def _over_clusters(ways: list[Any], unclustered: dict[str, Any]) -> dict[str, Any]:
    """The jackknife over clusters, with Kish's effective number of them for its t distribution.

    For clusters of one size this is the t test of their means. The usual sandwich estimate with a
    normal quantile is too narrow below some fifty clusters (MacKinnon, Nielsen and Webb, 2023).
    The variances of several ways to cluster are added, with Satterthwaite's degrees of freedom.
    """
    estimate, count = unclustered["estimate"], min(len(groups.size()) for groups in ways)
    found = {"clusters": count, "discordant": math.nan}
    if count < 2:
        return found | dict.fromkeys(["low", "high", "p", "freedom"], math.nan)
    variances, freedoms = np.array([_jackknife(groups, estimate) for groups in ways]).T
    error, found["freedom"] = math.sqrt(variances.sum()), freedoms.min()
    if error < 1e-12:  # clusters that agree exactly have no spread to go by, but a sign test
        p = max(unclustered["p"], 0.5 ** (count - 1) if estimate else 1.0)
        return found | {"p": p}
    if len(ways) > 1:
        found["freedom"] = error**4 / (variances**2 / freedoms).sum()
    reach = stats.t.ppf(0.975, freedom := found["freedom"]) * error
    p = 2 * stats.t.sf(abs(estimate) / error, freedom)
    return found | {"low": estimate - reach, "high": estimate + reach, "p": p}


def _jackknife(groups: Any, estimate: float) -> tuple[float, float]:
    """The estimate's variance, and its degrees of freedom."""
    sums, sizes = groups.sum(), groups.size()
    without_each = (sums.sum() - sums) / (sizes.sum() - sizes)
    variance = (len(sizes) - 1) / len(sizes) * ((without_each - estimate) ** 2).sum()
    return variance, max(sizes.sum() ** 2 / (sizes**2).sum() - 1, 1)


def _measured(frame: pd.DataFrame, outcome: Outcome | str) -> tuple[pd.Series, bool]:
    """The outcome's values, and whether it is a rate."""
    if isinstance(outcome, Outcome):
        return outcome.values(frame), outcome.rate
    _require_columns(frame, outcome)
    values = Outcome(outcome, name=outcome).values(frame)
    is_score = outcome in MEASURES and not MEASURES[outcome].rate
    return values, not is_score and bool(values.dropna().isin([0, 1]).all())


def _require_columns(frame: pd.DataFrame, *names: str) -> None:
    if lacking := [name for name in names if name not in frame]:
        columns = ", ".join(map(str, frame.columns))
        raise AuditError(f"There is no column {lacking[0]!r}. Use one of {columns}.")


def _listed(names: Any) -> list[Any]:
    return list(names) if pd.api.types.is_list_like(names) else [names]
