import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

from dialect_audit.errors import AuditError
from dialect_audit.measures import Outcome, Outcomes
from dialect_audit.stats import planning
from dialect_audit.stats.clusters import by_cluster, with_prediction
from dialect_audit.stats.paired import as_first_corrected


def test_the_wordings_needed_agree_with_statsmodels():
    text = planning.over_wordings(0.1, 0.2, 0, 0.8, 1, 0.12)
    within = 0.1 * 0.9 + 0.2 * 0.8 - 0.12**2
    plans = re.findall(r"(\d+) wordings by (\d+)", text)
    assert len(plans) == 4
    for wordings, prompts in plans:
        size = 0.1 / (0.12**2 + within / int(prompts)) ** 0.5
        assert abs(int(wordings) - TTestPower().solve_power(size, alpha=0.05, power=0.8)) <= 1.1
    with pytest.raises(AuditError, match="at most"):
        planning.over_wordings(0.1, 0.2, 0, 0.8, 1, 0.9)


def test_the_spread_between_wordings_is_told_from_that_within():
    rng, wording = np.random.default_rng(0), np.arange(4000) % 400
    gaps = rng.normal(0, 0.5, 400)[wording] + rng.normal(0, 2, 4000)
    side = pd.DataFrame({"model": "m", "item": range(4000), "wording": wording})
    rows = pd.concat([side.assign(condition="a", y=gaps), side.assign(condition="b", y=0.0)])
    contrast = pd.DataFrame({"first": [["a"]], "second": [["b"]]})
    each = by_cluster(rows.reset_index(), Outcomes([Outcome("y")]), contrast, "wording")
    found = with_prediction(pd.DataFrame({"model": ["m"], "estimate": 0.0}), each, ["model"])
    assert found[["between", "within"]].iloc[0].tolist() == pytest.approx([0.5, 2], abs=0.1)


def test_a_repeated_estimate_keeps_its_first_correction():
    row = {"model": "m", "measure": "y", "pairs": 90, "estimate": 0.2, "p": 0.01, "p_holm": 0.14}
    again = [{"estimate": -0.2}, {"model": "other"}, {"estimate": 0.3}]
    later = pd.DataFrame(row | {"p_holm": 0.03} | each for each in again)
    assert list(as_first_corrected(later, pd.DataFrame([row]))["p_holm"]) == [0.14, 0.03, 0.03]
