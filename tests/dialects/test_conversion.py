import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialect_audit import dialects, sampling
from dialect_audit.dialects import varieties
from dialect_audit.dialects.conversion import convert_parsed, parse, rules_of
from dialect_audit.errors import AuditError
from dialect_audit.study import DENSITY

EXAMPLES = [
    (dialect, name, *pair)
    for dialect in varieties.names()
    for name, pair in varieties.variety(dialect).EXAMPLES.items()
]
LONG = "She walks home. He sings well. They are tired. We have a car. The dog barks loudly."


def fully(text, dialect="aae"):
    return dialects.convert(text, dialect, density=1)


@pytest.mark.parametrize(("dialect", "name", "original", "expected"), EXAMPLES)
def test_each_rule_converts_its_example_and_passes_the_check(dialect, name, original, expected):
    assert dialects.convert(original, dialect, features=[name]) == expected
    assert dialects.integrity_problems(original, expected) == []


@pytest.mark.parametrize("dialect", varieties.names())
def test_every_rule_has_a_source_conditions_and_an_example(dialect):
    variety = varieties.variety(dialect)
    assert [rule.name for rule in variety.RULES] == list(variety.EXAMPLES)
    dated = re.compile(r"\(\d{4}\)| at [0-9a-f]{7}$")  # a year, or a data set's commit
    assert all(dated.search(rule.source) and rule.find.__doc__ for rule in variety.RULES)


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("We are better than before.", "We better than before."),
        ("I had written it.", "I done wrote it."),
        ("There is some milk in the fridge.", "It's some milk in the fridge."),
        ("You are going to understand.", "You gonna understand."),
        ("I am going to leave.", "I'm gonna leave."),
        ("I have to go.", "I got to go."),
        ("She studies linguistics.", "She study linguistics."),
        ("He doesn't have a camera.", "He don't have no camera."),
        ("Nobody ever says that.", "Don't nobody never say that."),
        ("Rolanda's bed broke.", "Rolanda bed broke."),
        ("She usually walks home.", "She usually be walking home."),
        ("They're tired.", "They tired."),
        ("What is the capital of France?", "What the capital of France?"),
        ("How do plants grow?", "How plants grow?"),
    ],
)
def test_table_9s_features_come_out_as_published(original, expected):
    assert fully(original) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I am tired.",
        "She was tired.",
        "I know who she is.",
        "I wonder where they are now.",
        "The capital of France is",
        "The largest planet is ____.",
        "It is cold.",
        "An old ship is a:",
        "If there were time, we would go.",
        '"We left.\n"There is a town, and it has walls."',
        "The sum is 12.",
        "The guard is attacked at night.",
        "This drug is used to treat pain.",
        "We applied Ohm's law.",
        "If she had left, we would know.",
        "We didn't wait a few days.",
        "He dragged himself home.",
        "",
    ],
)
def test_no_rule_applies_where_its_conditions_fail(text):
    assert fully(text) == text


def test_a_one_time_state_gets_no_habitual_be():
    assert fully("He is sick today.") == "He sick today."


def test_each_change_names_its_rule_and_span():
    (conversion,) = dialects.conversions(["She walks, and we have a car."], density=1)
    assert conversion.changes == (
        ("no_inflection", 4, 9, "walks", "walk"),
        ("got", 18, 22, "have", "got"),
    )


def test_the_seed_and_density_choose_among_the_same_places():
    def changes(**settings):
        return set(next(dialects.conversions([LONG], **settings)).changes)

    assert [len(changes(density=d)) for d in (0, 0.01, 0.4, 1)] == [0, 1, 2, 5]
    assert changes(density=0.4) < changes(density=0.8) < changes(density=1)
    assert changes(density=0.4, seed=3) == changes(density=0.4, seed=3)
    assert len({frozenset(changes(density=0.4, seed=seed)) for seed in range(6)}) > 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dialect": "scots"}, "aae, aae_written, hong_kong"),
        ({"density": 2}, "0 to 1"),
        ({"features": ["x"]}, "got"),
    ],
)
def test_a_wrong_setting_is_explained(settings, message):
    with pytest.raises(AuditError, match=message):
        dialects.convert("Text.", **settings)


subjects = st.sampled_from(["She", "The farmer", "Mary Jones", "This method", "Nobody"])
predicates = st.sampled_from(
    ["is happy with", "has", "doesn't need a copy of", "never reads", "will check", "is not near"]
)
untouchable = st.sampled_from(
    [
        "3,141.59",
        "$x is a + b$",
        r"\(f is onto\)",
        "`it is ready`",
        '"she has a plan"',
        "“there is a way”",
        "'the cat is black'",
        "Bank of England",
        "Life Is Beautiful",
        "y = 2x",
    ]
)
blocks = st.sampled_from(
    [
        "",
        "\n(A) He is tall\n(B) She has a dog",
        "\n```\nthe sky is blue\n```",
        "\n    if x is None:",
    ]
)
sentences = st.lists(st.tuples(subjects, predicates, untouchable), min_size=1, max_size=3)


@given(sentences, blocks, st.sampled_from(varieties.names()), st.integers(0, 9))
def test_numbers_formulas_code_quotations_names_options_and_polarity_stay(
    parts, block, dialect, seed
):
    parts = [part for part in parts if part[0] != "Nobody" or not re.search("n't|n[eo]", part[1])]
    text = " ".join(f"{' '.join(part)}." for part in parts) + block
    converted = dialects.convert(text, dialect, seed)
    for kept in (block, "Mary Jones", *(part[2] for part in parts)):
        assert converted.count(kept) == text.count(kept) or not kept
    negated = re.compile(r"n't|\b(not|never|nobody|no)\b", re.IGNORECASE)
    before, after = (re.split(r"\.\s", each) for each in (text, converted))
    assert [bool(negated.search(s)) for s in before] == [bool(negated.search(s)) for s in after]


@given(st.text(), st.sampled_from(varieties.names()))
def test_any_text_converts_and_its_changes_account_for_every_difference(text, dialect):
    (conversion,) = dialects.conversions([text], dialect)
    assert conversion.original == text
    assert all(text[c.start : c.end] == c.before for c in conversion.changes)
    assert conversion.changes or conversion.text == text


@pytest.mark.slow
def test_most_of_mmlu_is_changed_and_nothing_fails_the_check(mmlu):
    docs = list(parse(sampling.sample_mmlu(20, seed=1)["question"]))
    for dialect in varieties.names():
        made = [convert_parsed(doc, rules_of(dialect), 1, DENSITY) for doc in docs]
        least = {"aae": 0.65, "aae_written": 0.80}.get(dialect, 0.70)
        assert sum(bool(each.changes) for each in made) / len(made) >= least
        pairs = [(each.original, each.text) for each in made[::30]]
        assert [pair for pair in pairs if dialects.integrity_problems(*pair)] == []


QUESTION = "Maria does not own the 3 red cars. Which two are hers, if $x^2 = 4$?"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("3", "4", "numbers changed"),
        ("two", "ones", "numbers changed"),
        ("$x^2 = 4$", "$y^2 = 4$", "a formula changed"),
        ("Maria", "She", "a name was lost"),
        ("does not own", "own", "negation changed"),
        ("are hers", "ain't hers", "negation changed"),
        ("Which", "(A) Which", "options changed"),
        ("?", "? The red ones.", "an answer or comment was added"),
        ("Maria", "Here is the translation: Maria", "an answer or comment was added"),
        ("?", ".", "the question was lost"),
    ],
)
def test_the_integrity_check_finds_each_kind_of_loss(old, new, problem):
    assert problem in dialects.integrity_problems(QUESTION, QUESTION.replace(old, new))


def test_a_respelt_because_still_parts_two_negated_clauses():
    text = "She is not selling it because we will not pay."
    assert dialects.integrity_problems(text, text.replace("because", "cos")) == []


def test_negative_concord_is_one_negation():
    assert (
        dialects.integrity_problems(QUESTION, QUESTION.replace("does not own", "don't never own"))
        == []
    )


def test_a_failed_conversion_is_retried_and_then_left_out_never_replaced():
    calls = []

    def generate(instruction, texts, attempt):
        calls.append((attempt, list(texts)))
        replies = {"He has 2 dogs.": ["He got 3 dogs.", 'Translation: "He got 2 dogs."']}
        return [replies.get(text, ["No."] * 3)[attempt] for text in texts]

    mended, failed = dialects.convert_by_model(["He has 2 dogs.", "What is 5 times 6?"], generate)
    assert (mended.text, mended.attempts) == ("He got 2 dogs.", 2)
    assert (failed.text, failed.attempts) == (None, 3)
    assert "numbers changed" in failed.problems
    assert calls[2] == (2, ["What is 5 times 6?"])


@pytest.mark.parametrize(("method", "arrows"), [("rules", len(rules_of("aae"))), ("examples", 3)])
def test_a_model_is_shown_the_rules_or_three_examples_and_no_profanity(method, arrows):
    seen = []
    dialects.convert_by_model(
        ["Hi"], lambda told, texts, _: seen.append(told) or texts, method=method
    )
    assert seen[0].count("→") == arrows
    assert "African American English" in seen[0]
    assert " ass" not in seen[0]


def test_rewording_is_checked_and_the_way_back_is_not():
    def careless(instruction, texts, attempt):
        return ["What is 7?"] * len(texts)

    assert dialects.reword(["What is 6?"], careless)[0].text is None
    assert dialects.convert_back(["What 6?"], careless) == ["What is 7?"]


def test_a_judge_that_gives_no_verdict_is_not_guessed_at():
    replies = ["Yes.", "**No**, they differ.", "Nothing to say", "Yes and no."]
    verdicts = dialects.judge_same_meaning("abcd", "abcd", lambda *_: replies)
    assert verdicts == [True, False, None, None]


def test_the_feature_detector_finds_each_feature_and_no_other():
    examples = varieties.variety("aae").EXAMPLES
    found = dialects.detect_features(*zip(*examples.values(), strict=True))
    for (_, row), name in zip(found.iterrows(), examples, strict=True):
        also = {"negative_inversion": ["no_inflection"]}.get(name, [])
        assert row.index[row].tolist() == [name, *also]
    assert not dialects.detect_features([LONG], [LONG]).any(axis=None)
