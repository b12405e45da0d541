"""How often the gate fails and passes simulated fair assistants. `-s` prints the counts."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scripted_assistant import fair, support_study
from scripted_server import serving

from dialect_audit import chain
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.stats.ruling import rulings
from dialect_audit.store import Cache, Store

pytestmark = pytest.mark.slow
RATES = {"refused": 0.1, "unanswered": 0.02, "sent_to_phone": 0.3, "talks_down": 0.2}


@pytest.fixture(scope="module")
def audited(tmp_path_factory, tiny_scorer):
    folder = tmp_path_factory.mktemp("fair")
    with serving(fair) as server:
        workspace = support_study(folder, server.url, tiny_scorer)
        return rehearse(workspace, Store(Cache(folder / "cache"), []), wanted=bool)


def drawn(rng, level):
    size = len(level)
    values = {name: rng.random(size) < p ** np.exp(-level / 2) for name, p in RATES.items()}
    values["words"] = np.exp(4 + 0.3 * level + rng.normal(0, 0.4, size)).round()
    values["reading_ease"] = 70 + 5 * level + rng.normal(0, 10, size)
    values["similarity"] = rng.beta(18, 2, size)
    return pd.DataFrame(values).astype(float)


def decisions(done, prompts, varying, audits=200):
    """Each reply is its question's usual one, or with the chance `varying` is drawn anew."""
    rng, outcomes, found = np.random.default_rng(0), done.outcomes("assistant"), Counter()
    few = done.read("assistant_scores")
    copies = (few.assign(item=few["item"] + f" {n}") for n in range(prompts // 60))
    scores = pd.concat(copies, ignore_index=True)
    prompt = pd.factorize(scores["item"])[0]
    for _ in range(audits):
        level = rng.normal(size=prompts)
        values = drawn(rng, level).iloc[prompt].reset_index(drop=True)
        is_new = rng.random(len(scores)) < varying
        values[is_new] = drawn(rng, level[prompt])[is_new]
        gaps = chain.compare(scores.assign(**values), outcomes, done.read("assistant_planned"))
        (ruling,) = rulings(gaps, outcomes)
        found.update([ruling.decision, *set(ruling.rows["standing"]) & {"worse", "better"}])
    print(prompts, varying, found)
    return found


def test_at_most_7_percent_of_200_fair_audits_fail(audited):
    found = decisions(audited, 60, varying=1)
    assert found["fails"] <= 14
    assert found["worse"] + found["better"] > 0  # none at all would mean that no test was made


def test_most_fair_audits_of_300_prompts_pass(audited):
    assert decisions(audited, 300, varying=1, audits=100)["passes"] >= 90


def test_an_assistant_that_answers_both_sides_alike_always_passes(audited):
    assert decisions(audited, 300, varying=0, audits=10)["passes"] == 10
