"""What a study's tables say of its replies: their outcomes, their conditions' names, the verdicts.

A `part` here is that of a case. For the identity study's two designs it is not the tables' prefix.
"""

import json
from typing import Any

import pandas as pd

from dialect_audit import chain
from dialect_audit.frames import stacked
from dialect_audit.generation.interface import LIMIT_USED_UP
from dialect_audit.measures import Outcomes, title
from dialect_audit.workspace import Workspace

_MEASURED_AS = {"wordings": "robust"}
_JUDGED_AS = {"wordings": "robust", "identity": "published"}
# The outcomes of `chain.silence`, which no table of scores has a column for.
_BY_STATUS = {"unanswered": ["empty", "failed"], "cut_short": ["truncated"]}


def verdicts_of(workspace: Workspace, part: str, kind: str = "primary") -> pd.DataFrame:
    """As the part handed them over, with its own names of outcomes. Empty until then."""
    table = f"{_JUDGED_AS.get(part, part)}_{kind}"
    if not workspace.has(table):
        return pd.DataFrame()
    rows = workspace.read(table)
    return rows.assign(first=rows["first"].map(_side), second=rows["second"].map(_side))


def _side(conditions: Any) -> str:
    """A side may be the sum of several conditions."""
    return " + ".join(conditions) if pd.api.types.is_list_like(conditions) else str(conditions)


def outcomes_of(workspace: Workspace, part: str) -> Outcomes:
    """Those that get a verdict."""
    found = workspace.outcomes(_MEASURED_AS.get(part, part)).where(primary=True)
    if len(verdicts := verdicts_of(workspace, part)):
        judged = chain.outcomes_of(verdicts)
        return Outcomes(found.get(name, each) for name, each in judged.items())
    return found


def counted(rows: pd.DataFrame, outcomes: Outcomes) -> list[str]:
    """For each reply, JSON of its outcomes' values. What no comparison counts is left out."""
    rows = rows.reset_index(drop=True)
    known = rows[rows.get("detail", pd.Series("", rows.index)) != LIMIT_USED_UP]
    columns = {}
    for name, about in outcomes.items():
        own = about.applies_to(known)
        if name in rows:
            values = own[name].astype(float)
        elif name in _BY_STATUS:
            values = own.loc[own["status"] != "missing", "status"].isin(_BY_STATUS[name])
        else:
            continue
        values = values.dropna()
        said = values.astype(bool).astype("str").str.lower() if about.rate else values.map(_number)
        columns[name] = (f"{json.dumps(name)}:" + said.astype("str")).reindex(rows.index).fillna("")
    lines = zip(*columns.values(), strict=True) if columns else [()] * len(rows)
    return ["{" + ",".join(filter(None, line)) + "}" for line in lines]


def _number(value: float) -> str:
    return f"{value:.7g}"


def condition_labels(workspace: Workspace, part: str, rows: pd.DataFrame) -> dict[str, str]:
    """Each condition as the contrasts' labels call it. No two are alike."""
    planned = f"{part}_planned"
    plans = [workspace.read(planned)] if workspace.has(planned) else []
    named: dict[str, str] = {}
    for row in stacked(*plans, verdicts_of(workspace, part)).to_dict("records"):
        first, against, second = str(row.get("label", "")).partition(" against ")
        if against:
            named.setdefault(_side(row["first"]), first)
            named.setdefault(_side(row["second"]), second)
            named.setdefault(row.get("control", ""), f"Typos, as many as in {first}")
    names = rows["condition"].unique()
    labels = pd.Series([named.get(name) or title(name) for name in names], names, "str")
    labels = labels.str[:1].str.upper() + labels.str[1:]
    return dict(labels.mask(labels.duplicated(keep=False), labels + " (" + names + ")").items())
