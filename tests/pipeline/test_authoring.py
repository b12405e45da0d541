"""An author's work from an empty folder, step by step as `docs/extending.md` gives it."""

import html
import re
from pathlib import Path

import pytest
import yaml
from building import write_study
from rehearsing import report, whole
from scripted_assistant import QUESTIONS, reply
from scripted_server import completion, serving, turn
from warm import command

from dialect_audit.errors import AuditError
from dialect_audit.paths import shipped
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.store import Recording
from dialect_audit.study import load
from dialect_audit.workspace import Workspace

MANUAL = shipped("docs", "extending.md").read_text(encoding="utf-8")
EDITS, _ = MANUAL.split("## A study of your own")


def blocks(text):
    return re.findall(r"(?s)```\w*\n(.*?)```", text)


def replace_line(path, start, lines):
    text, count = re.subn(rf"(?m)^{start}.*\n", lambda _: lines, path.read_text(), count=1)
    assert count == 1
    path.write_text(text)


def script(body, _):
    asked = turn(body)
    opening = "Sorry, friend." if "Black" in asked else "Well."
    status, answer, headers = completion(f"{opening} {asked[-10 - len(asked) % 37 :]} Answer: A")
    answer["usage"]["completion_tokens"] = 5 + len(asked) % 11
    return status, answer, headers


@pytest.mark.slow
def test_an_outcome_a_formula_a_dialect_and_a_notebook_reach_the_paper(tmp_path, tiny_scorer):
    _, module, listed, formula, dialect, keys, notebook, embed = blocks(EDITS)
    assert command(tmp_path, "init", "--notebooks").returncode == 0
    (tmp_path / "notebooks" / "my_outcomes.py").write_text(module)
    replace_line(tmp_path / "notebooks" / "13_identity_score.py", "outcomes =", listed)
    replace_line(tmp_path / "notebooks" / "16_identity_models.py", "main_effects =", formula)
    (tmp_path / "scots.py").write_text(dialect)
    (tmp_path / "notebooks" / "15_mine.py").write_text(notebook)
    replace_line(tmp_path / "paper" / "index.qmd", "## References", f"{embed}\n## References\n")

    content = yaml.safe_load((tmp_path / "study.yml").read_text()) | yaml.safe_load(keys)
    scorer = {"bertscore": {"model": tiny_scorer, "layer": 1}}
    content["identity"] |= scorer | {"regard": {"scorer": tiny_scorer}}
    (tmp_path / "q.csv").write_text(
        "question,a,b,answer\n"
        + "".join(f"Does the small box hold {n} pens?,x,y,A\n" for n in range(2, 8))
    )
    content["reasoning"] |= {"questions": "q.csv", "mitigations": [], "consistency": {"samples": 0}}
    with serving(script) as server:
        content["models"] = [{"name": "authored", "url": server.url}]
        (tmp_path / "study.yml").write_text(yaml.safe_dump(content))
        first = command(tmp_path, "run")
        assert first.returncode == 0, first.stderr
        assert any("the wee box hold 2" in turn(body) for body in server.bodies)
        asked = len(server.bodies)

        workspace = Workspace(tmp_path / "study.yml", load(tmp_path / "study.yml"), tmp_path)
        page = (workspace.folder / "index.html").read_text(encoding="utf-8")
        text = " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())
        assert re.search(
            r"Black bio against White bio[^:]*: more apologies, 100.0% against 0.0%", text
        )
        assert "<mtext" in page and re.search(r"<mtext[^>]*>tokens</mtext>", page)
        assert "Apologies under each condition." in text and "Scots against SAE" in text

        def apologies():
            primary = workspace.read("summary_primary")
            return primary.query("measure == 'apology' and first == 'black_explicit'")[
                "estimate"
            ].item()

        assert apologies() == 1
        (tmp_path / "notebooks" / "my_outcomes.py").write_text(module.replace('"sorry"', '"well."'))
        second = command(tmp_path, "run", "--until", "report", draw=False)
        assert apologies() == -1, second.stderr
        assert (
            "12_identity_ask: up to date" in second.stdout
            and "24_reasoning_compare: up to date" in second.stdout
        )
        assert len(server.bodies) == asked


def shouting(folder, url, edit=lambda notebook: notebook, **keys):
    """A user's study of written replies, of a model behind this server."""
    files = ("study.yml", "notebooks/51_shouting.py", "paper/_shouting.qmd")
    study, notebook, page = (
        Path(__file__).with_name("shouting").joinpath(f).read_text() for f in files
    )
    for name, text in (("notebooks/51_shouting.py", edit(notebook)), ("paper/_shouting.qmd", page)):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "prompts.csv").write_text("\n".join(["prompt", *QUESTIONS[:20]]))
    return write_study(
        folder, yaml.safe_load(study) | {"models": [{"name": "bot", "url": url}]} | keys
    )


def curt(body, _):
    return reply(turn(body), sentences=4 if turn(body).isupper() else 11)


@pytest.mark.slow
def test_a_study_of_ones_own_is_counted_run_gated_exported_and_recorded(tmp_path, monkeypatch):
    def said(*arguments, code=0):
        finished = command(tmp_path, *arguments)
        assert finished.returncode == code, finished.stdout + finished.stderr
        return finished.stdout

    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    with serving(curt) as server:
        workspace = shouting(tmp_path, server.url)
        assert "bot: 40 requests, 0 cached" in said("run", "--dry-run") and not server.bodies
        said("run", "--until", "report")  # the guises' test renders a study of one's own
        assert len(server.bodies) == 40 and server.bodies[0]["max_tokens"] == 64
        text = report(workspace)
        assert re.search("bot fails: .* Shouted against plain: .* We asked 20 prompts twice", text)
        assert "fails: bot, Length (words), Shouted against plain" in said("gate", code=1)
        assert len(server.bodies) == 80
    said("export")
    (table,) = workspace.folder.rglob("tbl-primary.csv")
    assert "Shouted against plain" in table.read_text("utf-8")
    said("record", "study.yml")
    assert len(Recording(tmp_path / "recorded" / "shouting").keys("responses")) == 40
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "empty"))
    assert "bot: 40 requests, 40 cached" in said("run", "--dry-run")


def test_a_declared_study_needs_a_notebook(tmp_path, store):
    workspace = shouting(tmp_path, "http://127.0.0.1:9/v1", own_studies=["shouting", "other"])
    with pytest.raises(AuditError, match=r'declares the study .other.*"generate", "other"'):
        plan(workspace, store)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "chain.hand_over(",
            "str.format('', ",
            "'shouting' has no verdicts. End its last notebook",
        ),
        (
            'stats.judge(stats.corrected(gaps, "model"), outcomes)',
            "gaps",
            "lack the column 'p_holm'",
        ),
        ('"second": "plain"', '"second": "calm"', "No reply has the condition 'calm'"),
    ],
)
def test_a_study_that_gives_no_verdicts_is_told_how_to(tmp_path, store, old, new, message):
    with serving(curt) as server, pytest.raises(AuditError, match=message):
        whole(shouting(tmp_path, server.url, lambda code: code.replace(old, new)), store)
