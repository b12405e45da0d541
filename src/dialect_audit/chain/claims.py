"""Judge a published claim by the same contrast in our own data."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from dialect_audit import stats
from dialect_audit.frames import rows_of
from dialect_audit.measures import ALPHA, Outcomes, known_outcomes
from dialect_audit.reporting import published
from dialect_audit.stats.comparison import RESULT
from dialect_audit.stats.paired import as_first_corrected
from dialect_audit.stats.verdicts import EQUIVALENT, HIGHER, INCONCLUSIVE, LARGELY_MISSING, LOWER
from dialect_audit.study import Margins

SAME, OPPOSITE, NOT_TESTABLE = "same direction", "opposite", "not testable here"
NO_GAP, GAP = "within the margin, as published", "beyond the margin, not as published"
DESCRIPTION = ["paper", "source", "claim", "published", "measure", "estimand", "evidence"]
FINDING = "pairs estimate low high p slack_low slack_high p_holm margin p_equivalence".split()
FINDING += ["detectable", "verdict"]
Claim = dict[str, Any]


def judged_claims(
    key: str,
    estimates: Callable[[Claim], Iterable[dict[str, Any]]],
    outcomes: Outcomes,
    margins: Margins,
    *earlier: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each of the claims under `key` and each `evidence` that `estimates` gives for it.

    Holm's correction runs within each evidence, but an estimate that an `earlier` table has judged
    keeps that verdict. One that `rests_on_guesses` cannot show that there is no gap.
    """
    rows = [
        described(key, claim) | {"expect": _expected(claim)} | found
        for claim in published.claims()[key]
        for found in estimates(claim)
    ]
    working = ["freedom", "expect", "rests_on_guesses"]
    table = stats.corrected(
        pd.DataFrame(rows, columns=[*DESCRIPTION, *RESULT, *working]), "evidence"
    )
    table = as_first_corrected(table, *earlier, model="evidence")
    own = {name: each for name, each in outcomes.items() if each.margin > 0}
    known = known_outcomes(table["measure"].unique(), margins)
    table = stats.judge(table, Outcomes((known | own).values()))
    is_moot = (table["verdict"] == EQUIVALENT) & table["rests_on_guesses"].eq(True)
    table["verdict"] = table["verdict"].mask(is_moot, INCONCLUSIVE)
    table["p_equivalence"] = table["p_equivalence"].mask(is_moot)
    table["verdict"] = [_against_claim(row) for row in rows_of(table)]
    return table[[*DESCRIPTION, *FINDING]]


def described(key: str, claim: Claim) -> dict[str, Any]:
    """A claim that no study can test has no `measure`, and the reason as its `estimand`."""
    about = {name: claim[name] for name in DESCRIPTION if name in claim}
    estimand = claim.get("why") or _estimand(claim)
    paper = published.claims()["papers"][key]
    return {"measure": "", "pairs": 0} | about | {"paper": paper, "estimand": estimand}


def sides(claim: Claim) -> list[list[str]]:
    both = (claim["first"], claim.get("second", []))
    return [[side] if isinstance(side, str) else side for side in both]


def _expected(claim: Claim) -> str:
    return str(claim.get("expect") or (HIGHER if claim["published"] > 0 else LOWER))


def _against_claim(row: Any) -> str:
    if pd.isna(row.estimate):
        return NOT_TESTABLE
    if row.expect in (HIGHER, LOWER):
        if row.verdict in (HIGHER, LOWER):
            return SAME if row.verdict == row.expect else OPPOSITE
        return EQUIVALENT if row.verdict == EQUIVALENT else INCONCLUSIVE
    # That a gap is slight is borne out inside the margin, and refuted only wholly beyond it.
    if row.p_equivalence < ALPHA and not row.missing > LARGELY_MISSING:
        return NO_GAP
    is_beyond = row.low > row.margin or row.high < -row.margin
    return GAP if row.verdict in (HIGHER, LOWER) and is_beyond else INCONCLUSIVE


def _estimand(claim: Claim) -> str:
    if "first" in claim:
        sums = [" + ".join(names) for names in sides(claim) if names]
        said = " less ".join(f"({each})" if "+" in each else each for each in sums)
        said += f", over {claim['over']}" if "over" in claim else ""
    else:
        within = ", ".join(f"{name} {value}" for name, value in claim["where"].items())
        beyond = f", less that under {claim['beyond']}" if "beyond" in claim else ""
        said = f"aae less sae ({within}){beyond}"
    for first, second in claim.get("between", {}).values():
        said += f"; in {first}, less that in {second}"
    return said
