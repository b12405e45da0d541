"""Gather the tables that each part of a study file has handed over."""

import pandas as pd

from dialect_audit.chain import claims
from dialect_audit.chain.verdicts import TRAITS
from dialect_audit.errors import AuditError
from dialect_audit.frames import stacked
from dialect_audit.reporting import published
from dialect_audit.workspace import Workspace

NO_EVIDENCE = "none in this study"
_FIRST = ["part", "evidence", "model", "measure", "kind", "first", "second", "label"]


def primary_contrasts(workspace: Workspace, kind: str = "primary") -> pd.DataFrame:
    """Every part's verdicts, or with "deciding" those by which a model passes or fails.

    Where two parts mean different things by one `measure`, the later one's has the part's name
    before it.
    """
    for key, design in workspace.study.designs.items():
        if not any(workspace.has(f"{part}_primary") for part in design.parts(key)):
            raise AuditError(
                f"The study {key!r} has no verdicts. End its last notebook with `chain.hand_over`."
            )
    parts, meanings = [], dict[str, tuple[object, ...]]()
    for part in (each for each in workspace.study.parts if workspace.has(f"{each}_primary")):
        defined = workspace.read(f"{part}_primary").groupby("measure")[["margin", *TRAITS]].first()
        taken = {
            name: f"{part}_{name}"
            for name, *meaning in defined.itertuples()
            if meanings.setdefault(name, tuple(meaning)) != tuple(meaning)
        }
        parts.append(workspace.read(f"{part}_{kind}").replace({"measure": taken}))
    table = stacked(*parts)
    return table[[*_FIRST, *table.columns.drop(_FIRST)]]


def scorecard(workspace: Workspace) -> pd.DataFrame:
    """One row for each published claim and each body of evidence on it, or one that has none."""
    lists, names = published.claims(), (f"{part}_claims" for part in workspace.study.parts)
    listed = pd.DataFrame(
        claims.described(key, claim)
        for of_studies in (lists, lists["untestable"])
        for key in lists["papers"]
        for claim in of_studies.get(key, [])
    ).assign(evidence=NO_EVIDENCE, verdict=claims.NOT_TESTABLE)
    tested = [workspace.read(name) for name in names if workspace.has(name)]
    is_tested = listed["claim"].isin([claim for each in tested for claim in each["claim"]])
    places = {claim: place for place, claim in enumerate(listed["claim"])}
    table = stacked(*tested, listed[~is_tested])
    table = table.reindex(columns=[*claims.DESCRIPTION, *claims.FINDING])
    return table.sort_values("claim", key=lambda each: each.map(places), kind="stable")
