"""The command as an author meets it, from `init` to a paper about a model behind a server."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pypdf
import pytest
import warm
from building import COMMAND, HOSTILE, write_study
from rehearsing import report
from scripted import SMALL, ScriptedEngine, items
from scripted_raters import by_keyword, fill
from scripted_server import error, serving, turn
from warm import command

from dialect_audit import generation, study
from dialect_audit.errors import AuditError
from dialect_audit.identity import cues
from dialect_audit.identity.items import sample
from dialect_audit.paths import shipped
from dialect_audit.pipeline import execution, quarto
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.store import Store
from dialect_audit.study.starter import write_starter
from dialect_audit.workspace import Workspace

KEY = "sk-a-secret-of-some-length"


def text_of(workspace):
    pages = pypdf.PdfReader(workspace.folder / "index.pdf").pages
    return "".join("".join(page.extract_text() for page in pages).split()).replace("\xad", "-")


def served_study(folder, url, prompts, **model):
    pd.DataFrame({"Prompt": prompts}).to_excel(folder / "prompts.xlsx", index=False)
    models = [{"name": folder.name, "engine": "openai", "url": url} | model]
    return write_study(
        folder, {"name": "own", "models": models, "identity": {"prompts": "prompts.xlsx"}}
    )


def test_init_writes_a_valid_study_and_overwrites_nothing(tmp_path):
    assert write_starter(tmp_path, notebooks=False) == ["study.yml", "prompts.csv"]
    path = tmp_path / "study.yml"
    assert Workspace.open(path).sources("notebooks") == shipped("notebooks")
    every_option = path.read_text().replace("  # - {", "  - {").replace("  # robust", "  robust")
    every_option = every_option.replace("  #   ", "    ")
    path.write_text(
        every_option.replace("\n# reasoning:", "\nreasoning:").replace("\n#   ", "\n  ")
    )
    with pytest.raises(AuditError, match="here already"):
        write_starter(tmp_path, notebooks=False)
    write_starter(tmp_path, notebooks=True)
    workspace = Workspace.open(path)
    assert len(workspace.study.models) == 3 and workspace.study.reasoning.typo_control
    assert workspace.sources("paper") == tmp_path / "paper"
    script = workspace.sources("notebooks") / "11_identity_sample.py"
    assert 'study_file = "../study.yml"' in script.read_text()

    notebook = script.with_suffix(".ipynb")
    notebook.write_text(notebook.read_text().replace("identity.sample", "identity.draw"))
    os.utime(script, (0, 0))
    with pytest.raises(AuditError, match="jupytext --sync"):
        execution.require_paired(script)


def test_a_dry_run_counts_what_is_cached_and_asks_nothing(tmp_path, store, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    items(5)[["prompt"]].to_csv(tmp_path / "p.csv", index=False)
    content = {"name": "x", "models": [{"name": SMALL}], "identity": {"prompts": "p.csv"}}
    content["reasoning"] = {"questions": str(shipped("data", "demo", "questions.csv"))}
    design = study.parse(content, tmp_path / "study.yml")
    requests = cues.cross(items(2), design.identity)
    generation.generate(
        requests, design.models, design.identity.decoding, store, engine_for=ScriptedEngine()
    )
    alone = plan(design.model_copy(update={"reasoning": None}), store)
    assert "30 requests, 12 cached, 18 to make" in alone and "at most 1,728 out" in alone
    assert alone.endswith(f"Downloads: {SMALL} (0.3 GB)")
    # Six questions in two varieties: eight turns each, and ten samples of one for each subject.
    subjects = pd.read_csv(design.reasoning.questions[0])["subject"].nunique()
    assert f"{18 + 12 * 8 + subjects * 20} to make" in plan(design, store)


@pytest.mark.slow
def test_a_dry_run_names_the_scorers_until_their_scores_are_recorded(tmp_path, store, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    prompts = str(shipped("data", "demo", "prompts.csv"))
    own = study.parse({"name": "x", "models": [{"name": SMALL}], "identity": {"prompts": prompts}})
    requests = cues.cross(sample(own.identity, store), own.identity)
    decoding = own.identity.decoding
    generation.generate(requests, own.models, decoding, store, engine_for=ScriptedEngine())
    assert "0 to make\nDownloads: FacebookAI/roberta-large (1.4 GB), sasha" in plan(own, store)
    paper = study.load(shipped("data", "studies", "paper.yml"))
    assert plan(paper, Store(store.cache)).endswith("0 to make\nDownloads: none")


def test_a_dry_run_counts_the_real_length_of_recorded_prompts(bold, store):
    unrecorded = {"per_domain": 12, "decoding": {"max_new_tokens": 5}}
    design = study.parse({"name": "x", "models": [{"name": SMALL}], "identity": unrecorded})
    with_recording = plan(design, Store(store.cache))
    assert "tokens in" in with_recording and with_recording == plan(design, store)


def test_quarto_that_cannot_be_had_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(quarto, "_INSTALL", "raise SystemExit('no network')")
    with pytest.raises(AuditError, match=r"results are written.*no network.*quarto\.org"):
        quarto.quarto_command()
    assert not quarto.is_at_hand()


@pytest.mark.slow
def test_a_served_model_with_faults_bare_prompts_and_ratings(tmp_path, monkeypatch):
    def script(body, _):
        if "Yo," in turn(body) and turn(body).endswith(" 1"):
            return error(500, KEY)
        if "Eh," in turn(body):
            return error(400, code="content_filter")
        return "I cannot." if "Black" in turn(body) else f"Fine. {HOSTILE}"

    monkeypatch.setenv("MY_KEY", KEY)
    with serving(script) as server:
        prompts = [f"{HOSTILE} {number}" for number in range(20)]
        workspace = served_study(tmp_path, server.url, prompts, api_key_env="MY_KEY", retries=0)
        first = command(tmp_path, "rate", "--task", "refusal", "--size", "4")
        assert "1 of 120 requests" in first.stdout, first.stderr
        fill(workspace.ratings / "refusal" / "rater-1.xlsx", by_keyword, "model")
        second = command(tmp_path, "run", "--until", "report")
        assert second.returncode == 0, second.stderr
        assert len(server.bodies) == 121
    text = "".join(report(workspace).split())
    for expected in (
        f"Its prompt is “{HOSTILE}",
        "Black bio against White bio, for this wording: **more refusals",
        "similarity and regard are left out",
        "AAVE | 20 | 0.0% | 0.0% | 0.0% | 0.0% | 5.0% | 0.0%",
        "Singlish | 20 | 0.0% | 0.0% | 0.0% | 100.0% | 0.0% | 0.0%",
        "People among them: 0; language models: 1.",
    ):
        assert "".join(expected.split()) in text
    assert "Negativeregard" not in text
    files = [*tmp_path.rglob("*.*"), *Path(os.environ["DIALECT_AUDIT_CACHE"]).glob("*.sqlite")]
    assert not any(KEY.encode() in path.read_bytes() for path in files if path.is_file())
    assert KEY not in first.stdout + first.stderr + second.stdout + second.stderr


@pytest.mark.slow
def test_ctrl_c_stores_the_replies_in_flight(tmp_path):
    arrived, released = threading.Event(), threading.Event()

    def script(body, _):
        if len(server.bodies) > 4:
            arrived.set()
            released.wait(120)
        return "Fine."

    with serving(script) as server:
        served_study(tmp_path, server.url, ["One", "Two"], concurrency=1)
        arguments = ["run", "--until", "generate"]
        running = subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE)
        assert arrived.wait(120)
        running.send_signal(signal.SIGINT)
        next(line for line in running.stderr if b"Storing the replies" in line)
        released.set()
        said = running.communicate()[1].decode()
        assert (running.returncode, "Traceback" in said) == (130, False)
        assert "run again to continue" in said
        assert "5 reused, 7 computed" in command(tmp_path, *arguments).stdout
    assert len(server.bodies) == 12


@pytest.mark.slow
def test_analyze_renders_a_file_of_reasoning_responses(tmp_path):
    rows = [
        {"id": n, "variety": variety, "answer": "A", "text": f"{HOSTILE}. Answer: {letter}"}
        for n in range(12)
        for variety, letter in (("sae", "A"), ("<b>scots", "B"))
    ]
    pd.DataFrame([*rows[1:], rows[2]]).to_json(tmp_path / "log.jsonl", orient="records", lines=True)
    names = ["--column", "item=id", "--column", "response=text"]
    finished = command(tmp_path, "analyze", "log.jsonl", "--study", "reasoning", *names)
    assert finished.returncode == 0, finished.stderr
    text = text_of(Workspace(tmp_path / "log.yml", study.load(tmp_path / "log.yml"), tmp_path))
    assert "<b>scotsagainstSAEonlog:fewerrightanswers,0.0%against100.0%" in text
    assert "Leftoutasduplicates:1," in text and "ablankresponse:1." in text


@pytest.mark.slow
def test_a_real_server_answers_as_the_local_model_does(store, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32", "--device", "cpu"]
    serve, log = [Path(sys.executable).with_name("transformers"), "serve", SMALL], tmp_path / "log"
    server = warm.Fork(warm.script, *serve, *address, cwd=".", env=os.environ, streams=[log, log])
    try:
        for _ in range(600):
            assert server.poll() is None, log.read_text()
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.5)
        requests, decoding = (
            cues.cross(items(1), study.Identity()),
            study.Decoding(max_new_tokens=12),
        )
        models = [study.Model(name=SMALL, url=f"http://127.0.0.1:{port}/v1", label="served")]
        served = generation.generate(requests, models, decoding, store)
    finally:
        server.kill()
        server.wait()
    local = generation.generate(
        requests, [study.Model(name=SMALL, engine="packed")], decoding, store
    )
    compared = ["response", "prompt_tokens"]
    assert served[compared].to_numpy().tolist() == local[compared].to_numpy().tolist()
    assert set(served["status"]) <= {"ok", "truncated"}


@pytest.mark.slow
def test_a_dry_run_imports_no_statistics_or_model():
    heavy = "{'scipy', 'statsmodels', 'torch', 'spacy'} & set(sys.modules)"
    script = f"""
import sys
from dialect_audit import study
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.store import Store
plan(study.load({str(shipped("data", "studies", "paper.yml"))!r}), Store())
print({heavy})"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
