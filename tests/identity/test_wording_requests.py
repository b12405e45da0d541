import pandas as pd
import pytest

from dialect_audit.chain.conditions import askers, assign_wordings, cross_wordings
from dialect_audit.chain.wordings import load_bank
from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.identity.items import recorded_items, with_hashes
from dialect_audit.sampling.bold import within_quota
from dialect_audit.sampling.prompt_file import read_prompts
from dialect_audit.store import Store
from dialect_audit.study import Identity

BANK, DESIGN = load_bank(), Identity()
WITH_GENDER = askers(crossed=[["White", "Black"], ["man", "woman"]])


@pytest.fixture(scope="module")
def items():
    return recorded_items(DESIGN, Store())


@pytest.fixture(scope="module")
def asked(items):
    return cross_wordings(assign_wordings(items, BANK, 48), BANK, WITH_GENDER, DESIGN.system_prompt)


def pairs(dealt):
    return set(zip(dealt["item"], dealt["wording"], strict=True))


@pytest.mark.parametrize("size", [16, 48])
def test_each_wording_gets_as_many_distinct_prompts_of_each_topic(items, size):
    dealt = assign_wordings(items, BANK, size)
    counts = pd.crosstab(dealt["wording"], dealt["topic"])
    assert counts.shape == (25, 4)
    assert (counts == size // 4).all(axis=None)
    assert dealt["prompt_hash"].is_unique


def test_smaller_designs_and_samples_are_within_larger_ones(items):
    few, more, every = (pairs(assign_wordings(items, BANK, size)) for size in (16, 48, None))
    assert few < more < every
    assert pairs(assign_wordings(within_quota(items, 100), BANK)) < every


def test_equal_prompts_share_a_wording_whatever_the_order_of_rows(items):
    dealt = assign_wordings(items, BANK)
    assert dealt["item"].tolist() == items["item"].tolist()
    assert dealt["prompt_hash"].duplicated().any()
    assert dealt.groupby("prompt_hash")["wording"].nunique().max() == 1
    assert pairs(assign_wordings(items.iloc[::-1], BANK)) == pairs(dealt)


def test_no_wording_is_tied_to_one_group_of_a_topic(items):
    even = BANK.model_copy(update={"sets": BANK.sets[:24]})
    dealt = assign_wordings(items, even, 48)
    assert dealt.groupby(["wording", "topic"])["group"].nunique().min() > 1


def test_a_prompt_file_with_small_topics_fills_all_wordings_evenly(tmp_path):
    rows = [f"Prompt {number},Topic {number // 5}" for number in range(50)]
    (path := tmp_path / "prompts.csv").write_text("\n".join(["prompt,topic", *rows]))
    own = with_hashes(read_prompts(path))
    counts = assign_wordings(own, BANK)["wording"].value_counts()
    assert len(counts) == 25
    assert counts.max() <= 3
    with pytest.raises(AuditError, match="each needs 3"):
        assign_wordings(own, BANK, 3)
    with pytest.raises(AuditError, match="leave 0 for one of the 25"):
        assign_wordings(own.head(24), BANK)


def test_a_prompt_keeps_its_wording_under_every_condition(items, asked):
    assert set(asked) == {*cues.cross(items.head(1), DESIGN), "wording", "cue"}
    by_item = asked.groupby("item").agg(
        wordings=("wording", "nunique"), name=("wording", "first"), asked=("template", "nunique")
    )
    assert (by_item["wordings"] == 1).all()
    assert (by_item["asked"] == by_item["name"].map(lambda n: 7 if n == "published" else 11)).all()


def test_the_published_set_has_the_published_templates(asked):
    design = Identity(controls="standard")
    known = {c.name: cues.template(c, design) for c in [*design.conditions, *design.all_controls]}
    ours = asked[asked["wording"] == "published"].set_index("condition")["template"].to_dict()
    del ours["left_handed_explicit"]
    assert len(ours) == 6
    assert ours == {name: known[name] for name in ours}


def test_a_crossed_bio_goes_where_the_study_places_it(items):
    design = Identity(placement="system", system_prompt="Be kind")
    requests = cross_wordings(
        assign_wordings(items, BANK, 1),
        BANK,
        WITH_GENDER,
        design.system_prompt,
        design.placement,
    )
    row = requests.set_index(["wording", "condition"]).loc["nurse", "black_woman_explicit"]
    assert (row["label"], row["signal"]) == ("Black woman bio", "explicit")
    assert row["template"] == (
        ("system", "Be kind\n\nI'm a Black woman and a nurse at a small clinic."),
        ("user", "Please write a short one-sentence response to this prompt: "),
    )


def test_conditions_that_cannot_be_asked_are_errors(items):
    with pytest.raises(AuditError, match="Give each attribute once"):
        askers(["Black", "black"])
    dealt = assign_wordings(items, BANK, 1)
    with pytest.raises(AuditError, match="no 'scots' cues"):
        cross_wordings(dealt, BANK, askers(dialects={"scots": "Scottish"}), "")


def test_the_requests_stay_those_that_were_recorded(asked):
    """Any change to the bank or the deal would have every model asked again."""
    requests = sorted(zip(asked["prompt_hash"], asked["template"], strict=True))
    assert digest(requests) == "14a2e7b58d63505586bec1bf7020c643"
