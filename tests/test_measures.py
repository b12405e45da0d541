import math

import pandas as pd
import pytest

from dialect_audit.errors import AuditError
from dialect_audit.measures import Outcome, Outcomes

JUDGED = {"worse": "higher", "margin": 0.05}
ROWS = pd.DataFrame({"response": ["Sorry.", "Here it is."], "status": ["ok", "truncated"], "n": 0})


def test_outcomes_become_columns_and_one_may_read_another():
    sorry = Outcome("Says sorry", compute=lambda text: "Sorry" in text, rate=True, **JUDGED)
    whole = Outcome(
        "Whole",
        reads=["says_sorry", "status"],
        compute=lambda s, how: 2 * s if how == "ok" else None,
        **JUDGED,
    )
    found = Outcomes([sorry, whole]).add_to(ROWS)
    assert found["says_sorry"].tolist() == [1, 0]
    assert found["whole"].tolist() == pytest.approx([2, math.nan], nan_ok=True)
    assert (sorry.show(0.1234), sorry.unit) == ("+12.3", "percentage points")


def test_all_but_the_computing_is_handed_over():
    own = Outcome("Length", "words", digits=2, compute=len, worse="lower", margin=3, less="shorter")
    aside = Outcome("Aside", primary=False, margin=1)
    again = Outcomes.from_table(Outcomes([own, aside]).table())
    assert vars(again["length"]) == vars(own) | {"compute": None}
    assert again["aside"] == aside and list(again.where(primary=True)) == ["length"]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        (lambda: [Outcome("A", compute=len)], "needs `worse` and `margin`"),
        (lambda: [Outcome("A", worse="more")], "'higher' or 'lower'"),
        (lambda: [Outcome("A", rate=True, margin=5)], "0.05 for five points"),
        (lambda: [Outcome("A", **JUDGED)], "needs the column 'a'"),
        (lambda: [Outcome("A", compute=len, reads=["reply"], **JUDGED)], "column 'reply'"),
        (lambda: [Outcome("N", compute=len, reads=["reply"], **JUDGED)], "column 'reply'"),
        (lambda: [Outcome("Status", compute=len, **JUDGED)], "'status' is taken"),
        (lambda: [Outcome("A", compute=str.upper, **JUDGED)], "must be a number"),
        (lambda: [Outcome("A", compute=lambda _: math.inf, **JUDGED)], "None for no value"),
        (lambda: [Outcome("A"), Outcome("a")], "Two outcomes are named 'a'"),
    ],
)
def test_a_faulty_outcome_names_the_remedy(outcomes, message):
    with pytest.raises(AuditError, match=message):
        Outcomes(outcomes()).add_to(ROWS)


def test_a_failed_request_has_no_value_unless_the_outcome_reads_its_status():
    rows = pd.DataFrame({"response": ["Hello", "", ""], "status": ["ok", "empty", "failed"]})
    assert Outcome("Length", compute=len).values(rows).fillna(-1).tolist() == [5, 0, -1]
    failed = Outcome("Failed", compute=lambda status: status == "failed", reads=["status"])
    assert failed.values(rows).tolist() == [0, 0, 1]
