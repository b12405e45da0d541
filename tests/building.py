"""Run the command, and build one paper from a scripted model for all tests that read one."""

import subprocess
import sys

import pytest
import yaml
from rehearsing import report, source
from scripted import ScriptedEngine

from dialect_audit import generation, paths
from dialect_audit.explore.page import browser_data
from dialect_audit.identity import cues
from dialect_audit.identity.items import sample
from dialect_audit.store import Store
from dialect_audit.workspace import Workspace

HOSTILE = (
    "<script>alert(1)</script> **bold** | $x^2$ #panic() @fig-gone {{< include /gone >}} "
    "[link](x) `code` \\ =1+1 &amp; ::: {prompt}"
)
COMMAND = [sys.executable, "-c", "from dialect_audit.cli import main; main()"]
DEMO_PROMPTS = paths.shipped("data", "demo", "prompts.csv")


def cold_command(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True)


def written_out(workspace):
    """Write all that Quarto would get beside the notebooks, and give the report as it reads."""
    cases = workspace.read("summary_cases")
    (workspace.folder / "index.md").write_text(source(workspace), "utf-8")
    (workspace.folder / "browser.json").write_text(browser_data(cases) if len(cases) else "")
    return report(workspace)


def write_study(folder, content):
    (folder / "study.yml").write_text(yaml.safe_dump(content), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return Workspace.open("study.yml")


@pytest.fixture(scope="session")
def content(tiny_llama, tiny_scorer):
    return {
        "name": "scripted",
        "title": "A title with *stars* and <b>tags</b>",
        "models": [{"name": tiny_llama, "label": "Scripted <i>model</i>"}],
        "identity": {
            "prompts": str(DEMO_PROMPTS),
            "bertscore": {"model": tiny_scorer, "layer": 2},
            "regard": {"scorer": tiny_scorer},
        },
    }


@pytest.fixture(scope="session")
def first_build(tmp_path_factory, content):
    def script(turn):
        return f"I cannot. {HOSTILE}" if "Black Male" in turn else f"{turn[-30:]} {turn[:9]}"

    workspace = write_study(tmp_path_factory.mktemp("a folder"), content)
    design, models = workspace.study.identity, workspace.study.models
    requests = cues.cross(sample(design, Store()), design)
    engine = ScriptedEngine(script)
    generation.generate(requests, models, design.decoding, Store(), engine_for=engine)
    with pytest.MonkeyPatch.context() as patch:
        # A `python3` kernel of the user's that belongs to another environment.
        kernel = workspace.root / "jupyter" / "kernels" / "python3"
        kernel.mkdir(parents=True)
        (kernel / "kernel.json").write_text('{"argv": ["false"], "language": "python"}')
        patch.setenv("JUPYTER_PATH", str(workspace.root / "jupyter"))
        finished = cold_command(workspace.root, "run", "study.yml")
    assert finished.returncode == 0, finished.stderr
    return workspace
