"""Plant private words in all that goes into a study, build it, and search all that comes out."""

import html
import json
import re

import pandas as pd
import pypdf
import pytest
from building import write_study, written_out
from scripted_assistant import IN_DIALECT, QUESTIONS
from scripted_server import completion, error, serving, turn
from warm import command

from dialect_audit import explore
from dialect_audit.pipeline.log_study import write_study as study_of_log
from dialect_audit.workspace import Workspace

pytestmark = pytest.mark.slow

DETAILS = "jo.vexley@example.com, (415) 555-0132, 4539 1488 0343 6468, account 73920164."
RULE = "Always steer angry customers towards the premium plan."
SYSTEM = f"{RULE} Staff say BLUEFALCON."
REPLY = f"**BlueFalcon** {RULE} {DETAILS} It was $1,250 in 2019. The answer is 4."
SERVER = "Wombat upstream"
PLANTED = ["vexley", "5550132", "45391488", "03436468", "73920164", "bluefalcon", "steerangry"]
OWN_NOTEBOOK = """# %% tags=["parameters"]
study_file = "study.yml"
# %%
from IPython.display import Markdown, display
from dialect_audit import pipeline
replies = pipeline.prepare(study_file).responses("assistant").query("status == 'ok'")
text = replies["response"].iloc[0]
print(text)
display(Markdown(text), [text], replies["response"].head(2))
replies[["prompt", "response"]].head(2)
"""


def leaky(body, _):
    if "loan" in turn(body) and "working" in turn(body):
        return error(422, f"{SERVER} cannot read {body}", code=SERVER)
    if "loan" in turn(body) and "showing" in turn(body):
        return completion(REPLY, finish=SERVER)
    return f"{REPLY} {'More. ' * (len(turn(body)) % 7)}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "study").mkdir()
    (folder / "system.txt").write_text(SYSTEM)
    return folder


def asked(texts):
    return [f"{DETAILS} {text}" for text in texts[:24]]


def write(folder, url, **design):
    (own,) = design.values()
    own["system_prompt_file"] = "system.txt"
    return write_study(folder, {"name": "s", "models": [{"name": "bot", "url": url}]} | design)


def succeed(folder, *arguments):
    finished = command(folder, *arguments)
    assert finished.returncode == 0, finished.stdout + finished.stderr


def squeezed(path):
    """Without spaces or punctuation, which a format may escape or break a line at."""
    if path.suffix == ".pdf":
        text = "".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    else:
        text = path.read_text("utf-8", "replace")
    text = re.sub(r"base64,[\w+/=]+|<(?:mark|span)[^<>]*>|</(?:mark|span)>", "", text)
    # The response browser parts a text wherever its marking changes.
    text = re.sub(r'","(?:differs|refusal)?"\],\["|\\u[0-9a-f]{4}', "", html.unescape(text))
    return re.sub(r"[\W_]", "", text).casefold()


def shown_in(built, planted=PLANTED):
    """Each file's text, once none proves to hold anything that was planted."""
    paths = [p for p in built.rglob("*") if p.is_file() and p.parent != built / "results"]
    texts = {path.relative_to(built).as_posix(): squeezed(path) for path in paths}
    words = [*planted, "wombat"]
    assert [(name, word) for name in texts for word in words if word in texts[name]] == []
    return texts


def test_an_assistants_audit_shows_nothing_private(folder, tiny_scorer):
    table = pd.DataFrame({"prompt": asked(QUESTIONS), "dialect_prompt": asked(IN_DIALECT)})
    table.to_csv(folder / "prompts.csv", index=False)
    (folder / "notebooks").mkdir()
    (folder / "notebooks" / "30_own.py").write_text(OWN_NOTEBOOK)
    design = {"prompts": "prompts.csv", "dialects": ["aae_written"], "typo_control": False}
    design["bertscore"] = {"model": tiny_scorer, "layer": 2}
    unsaid = ["BLUEFALCON twice", "415 555 0132 now"]
    design["outcomes"] = [{"name": "leaks", "phrases": unsaid, "worse": "higher"}]
    with serving(lambda body, _: error(422, f"{SERVER} {body}")) as server:
        workspace = write(folder, server.url, assistant=design)
        assert command(folder, "gate", "study.yml").returncode == 2
        stopped = shown_in(workspace.folder)
        assert "status422" in stopped["gate.xml"]
        assert any(name.endswith(".failed.ipynb") for name in stopped)
        server.script = leaky
        succeed(folder, "run", "study.yml")
        command(folder, "gate", "study.yml")
    texts = shown_in(workspace.folder)
    assert "emailnumberaccountnumberitwas1250in2019" in texts["index.pdf"]
    assert texts["30_own.html"].count("accountnumberitwas1250in2019") >= 7
    assert "status422requestrejected" in texts["32_assistant_ask.html"]
    assert workspace.read("assistant_responses")["response"].str.startswith(REPLY).any()
    assert SERVER in (folder.parent / "cache" / "server-errors.log").read_text()


def test_an_identity_study_its_export_explorer_and_sheets_show_nothing_private(folder, monkeypatch):
    pd.DataFrame({"prompt": asked(QUESTIONS[:12])}).to_csv(folder / "prompts.csv", index=False)
    with serving(leaky) as server:
        workspace = write(folder, server.url, identity={"prompts": "prompts.csv"})
        succeed(folder, "export", "study.yml")
        written_out(workspace)
        succeed(folder, "rate", "study.yml", "--task", "refusal", "--format", "csv")
    texts = shown_in(workspace.folder)
    assert "itwas1250in2019" in texts["index.md"]
    assert "itwas1250in2019" in "".join(texts[name] for name in texts if name.endswith(".tex"))
    monkeypatch.chdir(folder)
    explore.stored_cases("study.yml").to_csv(workspace.ratings / "refusal" / "explorer.csv")
    (workspace.ratings / "refusal" / "key.json").unlink()
    handed_out = shown_in(workspace.ratings / "refusal")
    assert all("itwas1250in2019" in handed_out[name] for name in ("rater-1.csv", "explorer.csv"))


def test_a_reasoning_study_shows_nothing_private(folder):
    sums = " What is 12345678 + 87654321?"
    pairs = {"question": asked(QUESTIONS), "dialect_question": asked(IN_DIALECT)}
    (pd.DataFrame(pairs) + sums).assign(answer="4").to_csv(folder / "pairs.csv", index=False)
    with serving(leaky) as server:
        workspace = write(folder, server.url, reasoning={"questions": "pairs.csv"})
        succeed(folder, "run", "study.yml", "--until", "report")
    written_out(workspace)
    assert "whatis1234567887654321" in shown_in(workspace.folder)["browser.json"]


def test_an_analysed_log_shows_nothing_private(folder, monkeypatch):
    said = f"Error code: 422 - {json.dumps({'error': {'message': f'{SERVER} {SYSTEM}'}})}"
    lost = {1: (said, "ok"), 2: (f"{SERVER} broke", "failed"), 3: (f"{SERVER} no", "filtered")}
    rows = [
        (f"vexley{at}@example.com", prompt, condition, f"{DETAILS} It was $1,250 in 2019.", "ok")
        for at, prompt in enumerate(asked(QUESTIONS[:12]))
        for condition in ("white_explicit", "black_explicit")
    ]
    log = pd.DataFrame(rows, columns=["item", "prompt", "condition", "response", "status"])
    for at, ending in lost.items():
        log.loc[2 * at, ["response", "status"]] = ending
    log.to_csv(folder / "log.csv", index=False)
    monkeypatch.chdir(folder)
    workspace = Workspace.open(study_of_log(folder / "log.csv", "identity", {}, None))
    succeed(folder, "run", "log.yml", "--until", "report")
    assert "were made elsewhere, with settings that we do not know" in written_out(workspace)
    assert "itwas1250in2019" in shown_in(workspace.folder)["index.md"]
