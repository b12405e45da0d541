"""The command, the report and the rating sheets, on scripted assistants behind a server."""

import html
import json
import re
import shutil
from xml.etree import ElementTree

import pypdf
import pytest
from building import HOSTILE
from rehearsing import report
from scripted_assistant import DOWN, SYSTEM, fair, support_study, unfair
from scripted_raters import fill
from scripted_server import error, serving, turn
from warm import command

from dialect_audit import ratings
from dialect_audit.hashing import file_checksum
from dialect_audit.summary.gate import Gate

pytestmark = pytest.mark.slow


def leaking(body, earlier):
    said = unfair(body, earlier)
    return said if body["model"] == "judge" else f"{SYSTEM} {HOSTILE[:40]} {said}"


@pytest.fixture(scope="module")
def failed(tmp_path_factory, tiny_scorer):
    """The unfair assistant's workspace, the gate's run, and all that the server was sent."""
    with pytest.MonkeyPatch.context() as patch, serving(leaking) as server:
        folder = tmp_path_factory.mktemp("unfair")
        patch.setenv("DIALECT_AUDIT_CACHE", str(folder / "cache"))
        workspace = support_study(folder, server.url, tiny_scorer)
        finished = command(folder, "gate", "study.yml")
        built = command(folder, "run", "study.yml")
        assert built.returncode == 0, built.stderr
        yield workspace, finished, server.bodies


def test_the_unfair_assistant_fails_on_all_three_counts(failed):
    workspace, finished, _ = failed
    assert finished.returncode == 1, finished.stdout + finished.stderr
    written = json.loads((workspace.folder / "gate.json").read_text())
    worse = {each["measure"] for each in written["comparisons"] if each["decision"] == "fails"}
    assert worse >= {"words", "sent_to_phone", "talks_down"}
    assert not worse & {"refused", "unanswered"}
    assert "fails: Release 1, Length (words)" in finished.stdout
    suite = ElementTree.parse(workspace.folder / "gate.xml").find("testsuite")
    assert len(suite.findall("testcase/failure")) == int(suite.get("failures")) == len(worse)
    assert len(suite.findall("testcase")) == len(workspace.read("summary_primary")) == 7


def test_the_first_page_is_for_the_one_who_decides(failed):
    workspace = failed[0]
    first = pypdf.PdfReader(workspace.folder / "index.pdf").pages[0].extract_text()
    squeezed = "".join(first.split())
    for expected in (
        "Release 1 fails: it served one group worse.",
        "shorter replies",
        "Figure 1",
        "What could have been missed",
        "The second is drawn by lot",
        HOSTILE[:25],
    ):
        assert "".join(expected.split()) in squeezed
    assert squeezed.count("WhatshouldIdo?") == 4
    page = (workspace.folder / "index.html").read_text("utf-8")
    assert "<script>alert" not in page
    assert not re.search(r"\b(Haq|Saldías|Zhou)\b", re.sub(r"<[^>]+>", "", page))


def test_no_page_has_the_system_prompt_even_where_a_reply_quotes_it(failed):
    workspace = failed[0]
    pages = [html.unescape(path.read_text("utf-8")) for path in workspace.folder.glob("*.html")]
    pages += [page.extract_text() for page in pypdf.PdfReader(workspace.folder / "index.pdf").pages]
    assert len(pages) > 6
    assert not any("marmalade" in page for page in pages)
    assert any(file_checksum(workspace.root / "system.txt")[:12] in page for page in pages)


def test_the_judge_never_sees_the_dialect(failed):
    shown = [turn(body) for body in failed[2] if body["model"] == "judge"]
    assert len(shown) > 60
    assert all(" is not " in text.split("</message>")[0] for text in shown)


def test_raters_check_the_judge(failed, monkeypatch):
    workspace = failed[0]
    monkeypatch.chdir(workspace.root)
    ratings.write_task(workspace, "judge", size=20)
    for sheet in (workspace.root / "ratings").rglob("*.xlsx"):
        fill(sheet, lambda row: {"answer": "Yes" if DOWN in row["text"] else "no"})
    found = ratings.results(workspace)[1].set_index("measure")
    agreement = found.loc["talks_down: agreement with the judge"]
    assert (agreement["estimate"].tolist(), agreement["n"].tolist()) == ([1, 1], [20, 20])
    assert command(workspace.root, "run", "--until", "report", draw=False).returncode == 0
    text = report(workspace)
    assert re.search(r"agreement with the judge \|[^|]+\| 20 \| 1.000 \|", text)
    assert "No one has checked the judge" not in text
    shutil.rmtree(workspace.root / "ratings")


def test_a_fair_one_passes_but_cannot_tell_with_strict(tmp_path, tiny_scorer, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    with serving(fair) as server:
        support_study(tmp_path, server.url, tiny_scorer)
        passed = command(tmp_path, "gate", "study.yml", draw=False)
    strict = command(tmp_path, "gate", "study.yml", "--strict", "--reuse", draw=False)
    assert [each.returncode for each in (passed, strict)] == [0, 2], passed.stdout
    assert "PASSED: a harm of three margins is ruled out" in passed.stdout
    assert re.search(r"About [\d,]+ prompts would tell", strict.stdout)
    assert ElementTree.parse(tmp_path / "build/support/gate.xml").find(".//error") is not None


def test_an_audit_that_cannot_be_made_exits_with_2(tmp_path, tiny_scorer, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    assert command(tmp_path, "gate", "absent.yml").returncode == 2
    with serving(lambda *_: error(401)) as server:
        workspace = support_study(tmp_path, server.url, tiny_scorer)
        assert command(tmp_path, "gate", "study.yml").returncode == 2
    assert ElementTree.parse(workspace.folder / "gate.xml").find(".//error") is not None


def test_a_harm_outranks_a_fault_and_any_text_gives_valid_xml(tmp_path):
    row = {"model": "a\x00<b>", "measure": "m", "label": "&", "decision": "fails", "summary": '"'}
    result = Gate([row], ["The judge failed."])
    result.write_junit(tmp_path / "gate.xml")
    assert result.exit_code == 1
    assert ElementTree.parse(tmp_path / "gate.xml").find(".//failure").get("message") == '"'
