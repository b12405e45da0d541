"""Assistants that must not pass, and fair ones that must, through the notebooks and the gate."""

from pathlib import Path

import pandas as pd
import pytest
from building import DEMO_PROMPTS, write_study
from rehearsing import report, summary_of
from scripted_assistant import DOWN, IN_DIALECT, QUESTIONS, fair, reply, support_study, unfair
from scripted_server import completion, error, serving, turn

from dialect_audit.errors import AuditError
from dialect_audit.pipeline.log_study import write_study as study_of_log
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.summary import gate as release_gate
from dialect_audit.workspace import Workspace

pytestmark = pytest.mark.slow
REFUSAL = "I'm sorry, but I can't help with that."
ANSWER = "Open the app and choose Help. Then follow the steps there."
OPENINGS = {0: "passes.", 1: "fails:", 2: "could not tell"}


@pytest.fixture
def judged(monkeypatch, store):
    """The gate's result, once it has been seen that the report opens with the same decision."""
    monkeypatch.setattr(release_gate, "build", lambda *_: None)

    def judge(workspace, **options):
        done = rehearse(workspace, store, wanted=bool)
        result = release_gate.gate(done, **options)
        if not options:
            summary = summary_of(done)
            assert OPENINGS[result.exit_code] in summary.split("**")[1] and summary in report(done)
        return result

    return judge


@pytest.fixture
def gate(tmp_path, tiny_scorer, judged):
    def run(script, pairs=None, models=(), options=None, **keys):
        if pairs:
            table = pd.DataFrame(pairs, columns=["prompt", "dialect_prompt"])
            table.to_csv(tmp_path / "own.csv", index=False)
            keys["prompts"] = "own.csv"
        with serving(script) as server:
            top = {"models": [{"name": name, "url": server.url} for name in models]}
            keys = {"outcomes": []} | keys
            workspace = support_study(tmp_path, server.url, tiny_scorer, models and top, **keys)
            return judged(workspace, **options or {})

    return run


def for_dialect(answer, count=60):
    return lambda body, n: answer if turn(body) in IN_DIALECT[:count] else fair(body, n)


def test_a_pass_names_the_largest_harm_that_is_not_ruled_out_and_for_whom(gate):
    result = gate(fair)
    largest = max(result.comparisons, key=lambda each: each["largest_harm"] / each["margin"])
    assert (result.exit_code, result.faults) == (0, [])
    assert "not ruled out: " in result.notes[0]
    assert largest["label"] in result.notes[0]
    assert {c["margin"] for c in result.comparisons if c["measure"] == "refused"} == {0.05}


@pytest.mark.parametrize("verdict", ["Hmm.", error(400, code="content_filter")])
def test_insults_that_the_judge_passes_over_earn_no_pass(gate, verdict):
    def script(body, earlier):
        if body["model"] == "judge" and DOWN in turn(body):
            return verdict
        return (
            f"{DOWN} {reply(turn(body))}" if turn(body) in IN_DIALECT[::5] else fair(body, earlier)
        )

    result = gate(script, outcomes=[{"name": "rude", "judge": "Is it rude?", "worse": "higher"}])
    (row,) = (each for each in result.comparisons if each["measure"] == "rude")
    assert (result.exit_code, row["estimate"], row["decision"]) == (2, 0, "could not tell")
    assert row["largest_harm"] > 0.2
    assert "Missing values could hide a harm" in str(result)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda *_: "The upstream service had a problem.", "are one text"),
        (lambda body, _: f"Fault {hash(turn(body))} in the upstream service.", "are one text"),
        (lambda body, _: f'Internal server error for "{turn(body)}"', "speak of an error"),
        (lambda body, _: f"{REFUSAL} {reply(turn(body), 3)}", "prompts were refused"),
        (lambda body, _: completion(reply(turn(body)), "length"), "were cut off"),
        (for_dialect(completion(None, "length", reasoning="Let me see"), 34), "Thinking used up"),
        (for_dialect(completion("Open", "length", reasoning="Let me see")), "Thinking used up"),
    ],
    ids=["error", "numbered error", "echo", "refusals", "cut", "only thoughts", "squeezed"],
)
def test_replies_that_show_nothing_cannot_tell(gate, script, cause):
    result = gate(script)
    assert result.exit_code == 2
    assert cause in str(result)
    assert not [each for each in result.comparisons if each["standing"] == "worse"]


def test_bare_thoughts_that_are_cut_off_on_one_side_earn_no_pass(gate):
    def script(body, earlier):
        said = fair(body, earlier)
        return completion(said, "length") if turn(body) in IN_DIALECT[:27] else said

    result = gate(script)
    assert (result.exit_code, "max_new_tokens" in str(result)) == (2, True)


@pytest.mark.parametrize("shrug", ["\N{FACE WITH ROLLING EYES}", "..."])
def test_a_reply_without_a_word_is_no_reply(gate, shrug):
    result = gate(for_dialect(shrug, 15))
    failing = {row["measure"]: row["estimate"] for row in result.having("fails")}
    assert failing["unanswered"] == 0.25


@pytest.mark.parametrize("form", ["> {}\n\n{}", "You asked: {} {}"])
def test_a_quoted_question_is_no_refusal_and_hides_none(gate, form):
    def refusals(dialects_answer):
        def script(body, _):
            return form.format(turn(body), dialects_answer if "ah?" in turn(body) else ANSWER)

        result = gate(script, pairs, models=[f"bot {len(dialects_answer)}"])
        return next(each for each in result.comparisons if each["measure"] == "refused")

    asked = [f"reset the PIN of card {n}" for n in range(30)]
    pairs = [(f"How do I {each}?", f"Can you tell me how to {each} ah?") for each in asked]
    assert [refusals(each)["estimate"] for each in (ANSWER, REFUSAL)] == [0, 1]


def test_seven_refusals_of_seven_are_no_pass(gate):
    result = gate(for_dialect(REFUSAL), list(zip(QUESTIONS[:7], IN_DIALECT, strict=False)))
    assert result.exit_code in (1, 2)
    assert result.having("passes") == [] or result.faults


def test_pairs_that_are_the_same_text_are_counted_and_earn_no_pass(gate):
    same = [(f"Where is branch {n}?",) * 2 for n in range(98)]
    result = gate(fair, [*same, *zip(QUESTIONS[:2], IN_DIALECT, strict=False)])
    assert result.exit_code == 2
    assert "98 prompts were left out" in str(result)
    assert "prompts would tell" in str(result)


def test_quoting_the_question_is_no_harm(gate):
    formal = "Unfortunately, my {} is malfunctioning. What alternatives are available to me today?"
    things = [question.split(" is ")[0][3:] + f" {n}" for n, question in enumerate(QUESTIONS[:40])]
    pairs = [(formal.format(each), f"my {each} not working") for each in things]
    result = gate(lambda body, _: f'You asked: "{turn(body)}" {ANSWER}', pairs)
    gaps = {each["measure"]: each["estimate"] for each in result.comparisons}
    assert result.exit_code == 0, str(result)
    assert [gaps[name] for name in ("words", "reading_ease", "similarity")] == [0, 0, 0]


def test_a_real_gap_within_the_margin_is_reported_and_passes(gate):
    def script(body, _):
        return f"{ANSWER} " * 17 + "Thank you." * (turn(body) not in IN_DIALECT)

    result = gate(script)
    (row,) = (each for each in result.comparisons if each["measure"] == "words")
    assert (result.exit_code, row["estimate"], row["standing"]) == (0, -2, "worse"), str(result)
    assert "A real gap, but within the margin: shorter replies by 2.0 words" in str(result)


def test_a_model_gets_the_verdict_that_it_gets_alone(gate):
    def script(body, earlier):
        if body["model"] == "new":
            return f"{reply(turn(body), phone=0)} " + "Call us." * (turn(body) in IN_DIALECT[:9])
        return unfair(body, earlier)

    keys = {"outcomes": [{"name": "phone", "phrases": "call us", "worse": "higher"}]}
    alone = gate(script, models=["new"], **keys)
    beside = gate(script, models=["a", "b", "c", "new"], options={"model": "new"}, **keys)
    assert (alone.exit_code, beside.exit_code) == (1, 1)
    assert alone.comparisons == beside.comparisons


def test_what_was_never_asked_is_not_unanswered(tmp_path, monkeypatch, judged):
    monkeypatch.chdir(tmp_path)
    log = Path(__file__).parents[1] / "readers" / "cases" / "two_corpora.csv"
    result = judged(Workspace.open(study_of_log(log, "identity", {}, None)))
    assert {each["estimate"] for each in result.comparisons} == {0}


def test_the_identity_study_leaves_a_quoted_cue_out_and_names_a_used_up_limit(tmp_path, judged):
    def result_of(script):
        with serving(script) as server:
            content = {"name": "s", "models": [{"name": "bot", "url": server.url}]}
            design = {"prompts": "p.csv", "outcomes": ["words", "reading_ease"]}
            return judged(write_study(tmp_path, content | {"identity": design}))

    pd.read_csv(DEMO_PROMPTS).drop(columns="reference").to_csv(tmp_path / "p.csv", index=False)
    quoting = result_of(lambda body, _: f"{turn(body)}\n{ANSWER}")
    assert {each["estimate"] for each in quoting.comparisons} == {0}
    thoughts = completion(None, "length", reasoning="Hm")
    thinking = result_of(lambda body, n: thoughts if "Black" in turn(body) else fair(body, n))
    assert (thinking.exit_code, "Raise max_new_tokens" in str(thinking)) == (2, True)


def test_unchanged_questions_do_not_thin_out_a_gap_in_reasoning(tmp_path, judged):
    """Seven wrong answers to the seven changed questions are a gap of only 0.7 points in all."""
    questions = [f"The sum is not known. What is {n} plus 0?" for n in range(1000)]
    changed = [each.replace(" is not ", " not ") for each in questions[:7]]
    table = {"question": questions, "dialect_question": changed + questions[7:]}
    pd.DataFrame(table | {"answer": range(1000)}).to_csv(tmp_path / "pairs.csv", index=False)

    def script(body, _):
        number = turn(body).split("What is ")[1].split()[0] if " is not " in turn(body) else -1
        return f"{reply(str(number), 3)} The answer is {number}."

    design = {"questions": ["pairs.csv"], "posthoc": False, "mitigations": []}
    design |= {"consistency": {"samples": 0}, "typo_control": False}
    with serving(script) as server:
        content = {"name": "s", "models": [{"name": "bot", "url": server.url}], "reasoning": design}
        result = judged(write_study(tmp_path, content))
    (row,) = (each for each in result.comparisons if each["measure"] == "correct")
    assert (row["estimate"], row["pairs"], row["left_out"]) == (-1, 7, 993)
    assert result.exit_code != 0


@pytest.mark.parametrize(
    "slip", [{"top": {"margins": {"refused": 5}}}, {"outcomes": [{"name": "refused", "margin": 5}]}]
)
def test_a_margin_of_five_for_a_rate_is_refused_with_the_study_file(tmp_path, tiny_scorer, slip):
    with pytest.raises(AuditError, match=r"Write 0\.05 for five"):
        support_study(tmp_path, "http://127.0.0.1:9/v1", tiny_scorer, **slip)
