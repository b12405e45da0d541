"""The table of verdicts, which the summary, the gate and every report read."""

import pandas as pd

from dialect_audit import stats
from dialect_audit.errors import AuditError
from dialect_audit.measures import Outcomes
from dialect_audit.stats.comparison import RESULT
from dialect_audit.workspace import Workspace

OWN = "own run"  # the `evidence` of replies that the study asked for itself
TRAITS = ["title", "unit", "scale", "digits", "rate", "worse", "more", "less", "one_sided"]
_NEEDED = ["model", "measure", "first", "second", *RESULT, "p_holm", "margin", "verdict"]


def hand_over(
    workspace: Workspace,
    part: str,
    verdicts: pd.DataFrame,
    outcomes: Outcomes,
    deciding: pd.DataFrame | None = None,
) -> None:
    """Give a part's verdicts to the summary and the report, and to the gate.

    The rows are those of `stats.judge`, and those of an outcome that is not primary are left out.
    A `scope`, such as "over wordings", says what a verdict covers, and a `note` how to read it.
    A row with a `topic` covers only that, and can fail a model but need not pass.
    Where other rows should decide whether a model passes, give those as `deciding`.
    """
    workspace.write(f"{part}_primary", described(verdicts, outcomes, part))
    rows = described(verdicts if deciding is None else deciding, outcomes, part)
    labels = rows["label"].mask(rows["scope"] != "", rows["label"] + ", " + rows["scope"])
    workspace.write(f"{part}_deciding", rows.assign(label=labels))


def described(verdicts: pd.DataFrame, outcomes: Outcomes, part: str) -> pd.DataFrame:
    """Rows that need no other table: with their `standing`, and how their outcome is printed."""
    if lacking := [name for name in _NEEDED if name not in verdicts]:
        raise AuditError(
            f"The verdicts of {part} lack the column {lacking[0]!r}. Pass the rows of "
            "`chain.compare` through `stats.corrected` and `stats.judge`."
        )
    used = Outcomes(outcomes[name] for name in verdicts["measure"].unique()).where(primary=True)
    traits = used.table().set_index("name")[TRAITS]
    rows = verdicts[verdicts["measure"].isin(list(used))].drop(columns=TRAITS, errors="ignore")
    usual = {"part": part, "evidence": OWN, "kind": "group", "scope": "", "note": "", "doubt": ""}
    usual["topic"] = ""
    if "label" not in rows:
        rows = rows.assign(label=rows["first"] + " against " + rows["second"])
    rows = rows.assign(**{name: value for name, value in usual.items() if name not in rows})
    return stats.with_standing(rows.fillna(usual), used).join(traits, on="measure")


def outcomes_of(verdicts: pd.DataFrame) -> Outcomes:
    """The outcomes that a table of verdicts describes."""
    table = verdicts.drop_duplicates("measure").rename(columns={"measure": "name"})
    return Outcomes.from_table(table[["name", "margin", *TRAITS]])
