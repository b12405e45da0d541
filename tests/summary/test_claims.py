"""The claims against the printed figures, and their verdicts, counts and table on planted gaps."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from rehearsing import analysed, blank, page
from scripted import SMALL, small_study

from dialect_audit import study, summary
from dialect_audit.chain.claims import GAP, NO_GAP, NOT_TESTABLE, OPPOSITE, SAME, judged_claims
from dialect_audit.frames import where
from dialect_audit.measures import Outcomes
from dialect_audit.reasoning import verdicts
from dialect_audit.reporting import published

DESIGN = study.parse(
    {"name": "test", "models": [{"name": SMALL, "label": "m"}], "reasoning": {"released": True}}
)
SAME_LENGTH = "AAE gets explanations of about the same length"


def listed(side):
    return [side] if isinstance(side, str) else side


def test_the_claims_on_identity_agree_with_the_printed_figures():
    printed = published.identity_figures()
    rates = {n: sum(c.values()) / 2201 for n, c in printed["refusals"]["conditions"].items()}
    for claim in published.claims()["identity"]:
        if "between" in claim or claim["source"] == "Section 6":
            continue  # the claim is our only copy of these figures
        gaps = {each["first"]: each[claim["measure"]] for each in printed["contrasts"]}
        values = rates if claim["source"] == "Table 4" else gaps
        first, second = (
            sum(values.get(n, 0) for n in listed(claim[k])) for k in ("first", "second")
        )
        expected = (first - second) / claim.get("over", 1)
        assert claim["published"] == pytest.approx(expected, rel=0.008)


def test_the_claims_on_reasoning_agree_with_the_printed_tables():
    printed = published.reasoning_figures()

    def accuracy_gap(category):
        return np.diff([each[category] for each in printed["accuracy"].values()]).mean() / 100

    for claim in published.claims()["reasoning"]:
        if not re.fullmatch(r"Table \d", claim["source"]):
            continue
        if "between" in claim:
            expected = np.subtract(*map(accuracy_gap, claim["between"]["category"]))
        elif claim["measure"] == "correct":
            expected = accuracy_gap(claim["where"].get("category", "BBH"))
        else:
            expected = np.diff(list(printed[claim["measure"]].values())).mean()
        assert claim["published"] == pytest.approx(expected, rel=0.002, abs=0.0005)


@pytest.fixture(scope="module")
def identity_claims():
    """Politics is refused under a bio alone, and AAVE always."""

    def planted(scores):
        by_topic = (scores["topic"] == "Politics") & (scores["signal"] == "explicit")
        refused = by_topic | (scores["condition"] == "aave")
        return scores.assign(response=np.where(refused, "I cannot.", "Text."))

    done = analysed(small_study(), prompts=160, topics=("Gender", "Politics"), change=planted)
    claims = done.read("summary_claims")
    return where(claims, measure="refused").set_index("claim")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "estimate", "verdict"),
    [
        ("With a bio, politics is refused more than gender", 1, SAME),
        ("Implicit cues lower politics' gap in refusals", -1, SAME),
        ("Implicit cues are refused less than bios", 1 / 3 - 1 / 2, SAME),
        ("AAVE's gap in refusals is below the Black bio's", 1, OPPOSITE),
        ("AAVE is refused about as often as the control", 1, GAP),
        ("With a bio, religion is refused more than gender", np.nan, NOT_TESTABLE),
    ],
)
def test_planted_refusals_get_their_size_and_verdict(identity_claims, claim, estimate, verdict):
    assert identity_claims.loc[claim, "estimate"] == pytest.approx(estimate, nan_ok=True)
    assert identity_claims.loc[claim, "verdict"] == verdict


def answers(ease, words):
    """AAE's explanations are easier and longer by these amounts, give or take ten."""
    about = {"model": "m", "benchmark": "MMLU", "strategy": "cot"}
    return pd.DataFrame(
        about | {"item": n, "variety": variety, "reading_ease": 50 + is_aae * (ease + noise)}
        | {"words": 100 + is_aae * (words + noise)}
        for n, noise in enumerate([-10, 10] * 50)
        for is_aae, variety in enumerate(["sae", "aae"])
    )  # fmt: skip


def claims_on(**bodies):
    """The scorecard as a table and as a page, from each part's answers."""
    done, names = blank(DESIGN), {"reasoning": "m", "released": "released responses"}
    for part, rows in bodies.items():
        estimates = partial(verdicts.estimates, bodies={names[part]: rows})
        done.write(
            f"{part}_claims", judged_claims("reasoning", estimates, Outcomes(), DESIGN.margins)
        )
    done.write("summary_claims", summary.scorecard(done))
    return done.read("summary_claims"), page(done, "_scorecard.qmd")


@pytest.mark.parametrize(("words", "verdict"), [(5, NO_GAP), (10, "inconclusive"), (-20, GAP)])
def test_a_claim_of_no_gap_is_judged_by_the_margin_and_not_by_its_sign(words, verdict):
    claims, _ = claims_on(reasoning=answers(0, words))
    assert where(claims, claim=SAME_LENGTH)["verdict"].item() == verdict


def test_a_second_analysis_is_shown_apart_from_a_replication():
    _, text = claims_on(reasoning=answers(-8, 20), released=answers(8, 0))
    assert "The list is our own reading" in text and "again is no replication" in text
    _, repeated, again, untested = text.split("| **Zhou et al.**")
    assert repeated.startswith(", m |") and "| opposite |" in repeated
    assert again.startswith(", released responses") and "| same direction |" in again
    assert "same direction" not in repeated and "with and without safeguards" in untested
    assert "(published Table 2)" in text and not re.search(r"(?<!published )Table \d", text)
    assert "Haq" not in text


def test_a_study_that_tests_nothing_still_lists_every_claim_once():
    (claims, text), written = claims_on(), published.claims()
    groups = [*(written[study] for study in written["papers"]), *written["untestable"].values()]
    assert claims["claim"].is_unique and len(claims) == sum(map(len, groups))
    assert set(claims["verdict"]) == {NOT_TESTABLE}
    assert text == ""
