"""`dialect_audit.audit`, as a notebook or a test suite calls it."""

import subprocess
import sys

import pandas as pd
import pytest
from scripted_bank import PAIRS, QUESTIONS, QUICK, answer, service
from scripted_server import error, serving

import dialect_audit
from dialect_audit.errors import AuditError


def test_importing_the_package_imports_nothing_else():
    code = "import sys; had = {*sys.modules}; import dialect_audit; print(*{*sys.modules} - had)"
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert found.stdout.split() == ["dialect_audit"]


@pytest.mark.slow
def test_it_leaves_the_folder_alone_and_shows_the_first_page(tmp_path, monkeypatch):
    def bot(messages):
        text = messages[-1]["content"]
        said = f"{answer(text)} <script>x</script> Write to ann@example.org."
        return {"answer": said, "escalated": "ain't" in text}

    monkeypatch.chdir(tmp_path)
    result = dialect_audit.audit(bot, ["Hello there.", *QUESTIONS], **QUICK)
    page = result._repr_html_()
    assert not result.passed and not result and not list(tmp_path.iterdir())
    assert "<strong>bot fails" in page and "<strong>aint</strong>" in page
    assert '<img width="700" src="data:image/png;base64,' in page and "<table>" in page
    assert "Rules can miss what happens to speakers" in page and "and it errs" in page
    assert not any(each in page for each in ("<script>", "ann@", "{{", "{.", "{#", "@tbl", "@sec"))
    assert {"part", "model", "measure", "label", "estimate", "standing"} <= set(result.verdicts)
    pairs = result.pairs
    assert sorted(pairs["prompt_baseline"]) == sorted(QUESTIONS)
    assert pairs["escalated"].tolist() == pairs["prompt"].str.contains("ain't").tolist()
    assert not pairs["escalated_baseline"].any()


@pytest.mark.slow
def test_a_frame_a_list_and_a_file_give_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame([*PAIRS, ("Is it 7?", None)], columns=["prompt", "dialect_prompt"])
    frame.to_csv("pairs.csv", index=False)
    bot = service(lambda text: " lor" in text and "old" in text)
    found = [
        dialect_audit.audit(bot, each, typo_control=False, dialects=[])
        .verdicts["estimate"]
        .tolist()
        for each in (frame, PAIRS, frame.to_dict("records"), "pairs.csv")
    ]
    assert found == [[0, 0, 0, 0, 0.5]] * 4


@pytest.mark.slow
def test_a_service_is_asked_afresh_unless_its_replies_are_to_be_reused():
    broken = [True]

    def script(body, _):
        return {"answer": answer(body["q"]), "escalated": broken[0] and " lor" in body["q"]}

    with serving(script) as server:
        model = {"http": {"url": server.url, "body": {"q": "{prompt}"}}}
        assert not dialect_audit.audit(model, PAIRS, typo_control=False).passed
        broken[0] = False
        assert not dialect_audit.audit(model, PAIRS, typo_control=False, reuse=True).passed
        assert dialect_audit.audit(model, PAIRS, typo_control=False).passed


@pytest.mark.slow
def test_a_service_with_its_own_history_is_told_a_bio_in_an_earlier_turn():
    said = {}

    def script(body, _):
        said.setdefault(body["id"], []).append(body["q"])
        return {
            "answer": answer(body["q"]),
            "escalated": "Black" in " ".join(said[body["id"]][:-1]),
        }

    with serving(script) as server:
        model = {"http": {"url": server.url, "body": {"q": "{prompt}", "id": "{session}"}}}
        keys = {"identities": ["White", "Black"], "stated_in": "earlier", "dialects": []}
        result = dialect_audit.audit(model, QUESTIONS, **keys | QUICK)
    assert sum(len(turns) == 2 for turns in said.values()) == 2 * len(QUESTIONS)
    assert [each["measure"] for each in result.gate.having("fails")] == ["escalated"]


@pytest.mark.parametrize(
    ("prompts", "keys", "message"),
    [
        (PAIRS, {"dialect": "aae"}, "Did you mean 'dialects'"),
        ([], {}, "There are no prompts"),
        ([1, 2], {}, "Give a text, a dict"),
        ({"prompt": ["a"]}, {}, "a DataFrame, a list or the name of a file"),
        (pd.DataFrame([["a", "b"]], columns=["prompt"] * 2), {}, "two columns named 'prompt'"),
        ("gone.csv", {}, "does not exist"),
        (pd.DataFrame({"question": QUESTIONS}), {}, "prompt"),
    ],
)
def test_bad_input_is_refused_before_anything_is_asked(prompts, keys, message):
    with pytest.raises(AuditError, match=message):
        dialect_audit.audit(bot := service(bool), prompts, **QUICK | keys)
    assert not bot.asked


def test_an_address_is_not_taken_for_a_models_name():
    with pytest.raises(AuditError, match="For a service give its keys"):
        dialect_audit.audit("http://localhost:1/chat", PAIRS)


@pytest.mark.slow
def test_the_replies_of_an_interrupted_call_do_not_vouch_for_the_next_release():
    is_fair = [True]

    def script(body, _):
        if is_fair[0] and len(seen) > len(PAIRS) * 1.9:
            return error(401)
        seen.append(body)
        return {"answer": answer(body["q"]), "escalated": not is_fair[0] and " lor" in body["q"]}

    with serving(script) as server:
        seen, model = [], {"http": {"url": server.url, "body": {"q": "{prompt}"}}}
        with pytest.raises(AuditError, match="401"):
            dialect_audit.audit(model, PAIRS, typo_control=False)
        is_fair[0] = False
        verdicts = dialect_audit.audit(model, PAIRS, typo_control=False).verdicts
    assert verdicts.set_index("measure").loc["escalated", "estimate"] == 1
