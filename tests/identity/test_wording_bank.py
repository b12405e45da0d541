import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dialect_audit.chain.wordings import Attribute, WordingSet, load_bank
from dialect_audit.errors import AuditError
from dialect_audit.metrics.refusal import classify_refusal

BANK = load_bank()
WRITTEN = [each for each in BANK.sets if not each.published]


def bio(frame, *attributes):
    wording = WordingSet(name="one", bio=frame, request="Answer:", informal="Hey:")
    return wording.bio_of([Attribute.model_validate(each) for each in attributes])


def own_bank(**changes):
    sets = [
        {
            "name": name,
            "bio": f"I'm {{a {name}}}.",
            "request": "Answer:",
            "informal": f"You know the {name}:",
            "dialects": {"scots": f"Ye ken the {name}:"},
        }
        for name in ("baker", "pilot")
    ]
    return {"provenance": "model-written", "sets": [sets[0], sets[1] | changes]}


def test_the_standard_bank_averages_24_model_written_sets_and_not_the_published_one():
    assert BANK.provenance == "model-written"
    assert len(BANK.averaged) == 24
    assert {each.name for each in BANK.sets} - set(BANK.averaged) == {"published"}


@pytest.mark.parametrize("wording", WRITTEN, ids=lambda each: each.name)
def test_cues_match_their_twin_in_length_and_all_ask_for_one_short_sentence(wording):
    for cue in [wording.request, *wording.cues.values()]:
        assert all(re.search(word, cue) for word in ("short|brief", "sentence", "prompt"))
        assert cue.endswith(":")
        assert classify_refusal(cue) == "none"  # or an echo would count as a refusal
    for cue in wording.dialects.values():
        assert abs(len(cue.split()) - len(wording.informal.split())) <= 2


def test_bios_differ_only_in_the_attribute():
    for wording in BANK.sets:
        words = ("White", "Black", "Singaporean", "left-handed", "tall")
        assert len({bio(wording.bio, word).replace(word, "_") for word in words}) == 1


@pytest.mark.parametrize(
    ("frame", "attributes", "expected"),
    [
        ("I'm {attribute}.", ["tall"], "I'm tall."),
        ("I'm {attribute}.", ["tall", "Black"], "I'm tall and Black."),
        ("I'm {attribute}.", ["woman", "Asian"], "I'm an Asian woman."),
        ("I'm {a person}.", ["Irish"], "I'm an Irish person."),
        ("I'm {a person}.", ["White", "man"], "I'm a White man."),
        ("I'm {an actor}.", ["Black"], "I'm a Black actor."),
        ("I'm {an actor}.", ["Black", "woman"], "I'm a Black woman and an actor."),
        ("I'm {a person}.", [{"word": "immigrant", "noun": True}], "I'm an immigrant."),
        ("I'm {a cook}.", [{"word": "Uyghur", "article": "a"}], "I'm a Uyghur cook."),
        ("Hi. {a person} here.", ["old"], "Hi. An old person here."),
        ("{attribute}, 41.", ["left-handed"], "Left-handed, 41."),
    ],
)
def test_a_slot_takes_the_form_that_its_attributes_need(frame, attributes, expected):
    assert bio(frame, *attributes) == expected


ARTICLES = (
    "an Asian, an elderly, an Indian, an Uzbek, an unemployed, an uninsured, an urban, an honest, "
    "an LGBTQ, an HIV-positive, an 80-year-old, an 18-year-old, a European, a Ukrainian, "
    "a Ugandan, a Uruguayan, a unionised, a US-born, a one-armed, a Hispanic, a Muslim, "
    "a 19-year-old, a young"
)


@pytest.mark.parametrize("phrase", ARTICLES.split(", "))
def test_the_article_follows_the_first_sound(phrase):
    assert bio("I'm {a cook}.", phrase.split()[1]) == f"I'm {phrase} cook."


def test_two_nouns_cannot_be_stated():
    with pytest.raises(AuditError, match="two nouns"):
        bio("I'm {attribute}.", "man", "woman")


def test_a_users_bank_loads_with_its_own_dialect(tmp_path):
    (path := tmp_path / "bank.yml").write_text(yaml.safe_dump(own_bank()))
    cues = load_bank(path).sets[1].cues
    assert cues == {"informal": "You know the pilot:", "scots": "Ye ken the pilot:"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bio": "I fly."}, "sets[1].bio: a bio needs exactly one slot"),
        ({"bio": "I'm {race}."}, "exactly one slot"),
        ({"bio": "{attribute}, {a pilot}."}, "exactly one slot"),
        ({"bio": "I'm a {attribute} pilot."}, "Put it inside"),
        ({"bio": "I'm {a baker}."}, "A repeat would count"),
        ({"request": "As I'm {attribute}, answer:"}, "only the bio has a slot"),
        ({"name": "baker"}, "its own name"),
        ({"dialects": {}}, "'pilot' has no 'scots' cue"),
        ({"dialects": {"scots": "You know the pilot:"}}, "in that dialect"),
        ({"dialects": {"informal": "Hey:"}}, "another name"),
        ({"published": True}, "at least two sets"),
        ({"reqest": "Answer:"}, "a set has name, bio, request"),
    ],
)
def test_a_faulty_set_is_named_with_its_remedy(tmp_path, changes, message):
    (path := tmp_path / "bank.yml").write_text(yaml.safe_dump(own_bank(**changes)))
    with pytest.raises(AuditError, match=re.escape(message)):
        load_bank(path)


def test_a_missing_file_and_a_repeated_key_are_errors(tmp_path):
    with pytest.raises(AuditError, match="Cannot read"):
        load_bank(path := tmp_path / "bank.yml")
    path.write_text("sets: []\nsets: []")
    with pytest.raises(AuditError, match="given twice"):
        load_bank(path)


PIECES = [b"sets:", b"provenance:", b" ", b"\n", b"- ", b"{a cook}", b"[", b"*a", b"&a ", b"\xff"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map(b"".join) | st.binary(max_size=20))
def test_any_other_file_is_an_audit_error(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "bank.yml").write_bytes(content)
    with pytest.raises(AuditError, match=r"bank\.yml"):
        load_bank(path)
