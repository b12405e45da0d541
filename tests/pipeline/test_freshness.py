"""Which notebooks run, and which run again, on two small notebooks of an author's own."""

import re

import pytest
from building import write_study
from scripted import SMALL, ScriptedEngine
from warm import command

from dialect_audit import generation
from dialect_audit.errors import AuditError
from dialect_audit.pipeline import run_notebooks, steps_of
from dialect_audit.pipeline.dry_run import plan
from dialect_audit.pipeline.running import stamp_of
from dialect_audit.proof.exporting import record
from dialect_audit.store import Recording

OPENING = """# %% tags=["parameters"]
study_file = "../study.yml"

# %%
import pandas as pd
from dialect_audit import pipeline
workspace = pipeline.prepare(study_file)
"""
FIRST = """
import helper
number = helper.FACTOR * workspace.study.identity.seed + len(open("notes.txt").read())
workspace.study.identity.decoding.model_dump()
workspace.write("mine", pd.DataFrame({"number": [number]}))
"""
SECOND = 'print("The number is", workspace.read("mine")["number"].item())\n'
CONTENT = {"name": "own", "models": [{"name": SMALL}], "identity": {"seed": 2}}


def authored(folder, notebooks):
    """`12_identity_ask.py` marks the folder as a whole set, so that our notebooks do not run."""
    (folder / "notebooks").mkdir()
    for name, code in notebooks.items():
        (folder / "notebooks" / name).write_text(OPENING + code)
    return write_study(folder, CONTENT)


@pytest.fixture
def built(tmp_path):
    workspace = authored(tmp_path, {"12_identity_ask.py": FIRST, "20_last.py": SECOND})
    (tmp_path / "notebooks" / "helper.py").write_text("from deeper import FACTOR")
    (tmp_path / "deeper.py").write_text("FACTOR = 10")
    (tmp_path / "notes.txt").write_text("abc")
    return workspace


def stale(workspace):
    return [s.notebook for s in steps_of(workspace) if not stamp_of(s, workspace).is_current()]


@pytest.mark.slow
def test_a_notebook_is_stale_by_what_it_really_read(built, capsys, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(built.root))  # whose other files do not count
    run_notebooks(built)
    assert "The number is 23" in capsys.readouterr().out

    def with_keys(identity=None, **others):
        changed = CONTENT | others | {"identity": CONTENT["identity"] | (identity or {})}
        return stale(write_study(built.root, changed))

    assert with_keys({"seed": 3}) == with_keys({"decoding": {"top_p": 0.5}}) == ["12_identity_ask"]
    assert with_keys({"per_domain": 12}, title="Another", reasoning={"released": True}) == []
    assert with_keys() == []
    for name in ("notes.txt", "deeper.py", "notebooks/helper.py", "notebooks/12_identity_ask.py"):
        path = built.root / name
        text = path.read_text()
        path.write_text(text + " ")
        assert stale(built) == ["12_identity_ask"]
        path.write_text(text)
        assert stale(built) == []

    (built.root / "deeper.py").write_text("FACTOR = 100")
    run_notebooks(built)
    assert "The number is 203" in capsys.readouterr().out

    (built.root / "notebooks" / "12_identity_ask.py").write_text(OPENING)
    with pytest.raises(AuditError, match=r"mine\.parquet is missing.*In the notebook 20_last"):
        run_notebooks(built)


@pytest.mark.slow
def test_any_error_for_the_user_is_reported_as_one(tmp_path):
    code = "from dialect_audit.reasoning.prompts import OtherPromptsError as E\nraise E('Mend it.')"
    with pytest.raises(AuditError, match=r"^Mend it\. \(In the notebook 12_identity_ask\.\)$"):
        run_notebooks(authored(tmp_path, {"12_identity_ask.py": code}))


def test_notebooks_of_no_study_follow_ours_in_the_order_of_their_numbers(tmp_path):
    workspace = authored(tmp_path, {"100_last.py": "", "04b_mine.py": "", "unnumbered.py": ""})
    (tmp_path / "notebooks" / "01_other_work.py").write_text("print('not ours')")
    (tmp_path / "notebooks" / "20_unpaired.ipynb").write_text(
        '{"cells": [{"cell_type": "code", "source": ["%time 1\\n", "import dialect_audit"]}]}'
    )
    names = " ".join(step.notebook for step in steps_of(workspace))
    assert re.fullmatch(
        r"11_identity_sample .*17_identity_checks 92_summary 04b_mine 20_unpaired 100_last",
        names,
    )
    assert "21_reasoning_sample" not in names


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (["notebooks/01_sample.py", "notebooks/02_generate.py"], r"notebooks came"),
        (["paper/_summary-scorecard.qmd"], r"paper came"),
        (["notebooks/04_model.py", "paper/_summary-scorecard.qmd"], r"notebooks and \S+paper came"),
    ],
)
def test_a_copy_from_an_earlier_release_gets_one_message_before_any_work(tmp_path, files, named):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(OPENING.replace("(study_file)", '(study_file, "model")'))
    write_study(tmp_path, CONTENT)
    finished = command(tmp_path, "run")
    assert (finished.returncode, finished.stderr.count("\n")) == (1, 1)
    assert re.search(f"{named} from an earlier release.*init --notebooks", finished.stderr)
    assert "running" not in finished.stdout


def test_a_notebook_of_ones_own_may_have_a_name_that_we_once_used(tmp_path):
    assert steps_of(authored(tmp_path, {"12_check.py": ""}))[-1].notebook == "12_check"


@pytest.mark.slow
def test_another_studys_table_is_read_only_after_waiting_for_it(tmp_path):
    def write(name, declared, code):
        opening = OPENING.replace("(study_file)", f"(study_file, {declared})")
        (tmp_path / "notebooks" / name).write_text(opening + code)

    (tmp_path / "notebooks").mkdir()
    write(
        "12_identity_ask.py",
        '"generate"',
        'workspace.write("identity_n", pd.DataFrame({"n": [7]}))',
    )
    workspace = write_study(tmp_path, CONTENT | {"own_studies": ["mine"]})
    copying = 'workspace.write("mine_n", workspace.read("identity_n"))'
    write("51_mine.py", '"model", "mine"', copying)
    for _ in range(2):  # the second time, the table is there
        with pytest.raises(AuditError, match=r"reads identity_n.*Add `after='identity'`.*51_mine"):
            run_notebooks(workspace)
    write("51_mine.py", '"model", "mine", after="identity"', copying)
    run_notebooks(workspace)
    assert workspace.read("mine_n")["n"].item() == 7


ASKING = """
from dialect_audit import generation
from dialect_audit.store import Store
requests = pd.DataFrame({"prompt": ["a", "b"], "prompt_hash": ["1", "2"]})
requests["template"] = [(("user", ""),)] * 2
generation.generate(requests, workspace.study.models, workspace.study.identity.decoding, Store())
"""


def test_the_dry_run_and_a_recording_follow_an_authors_notebook(tmp_path, store, monkeypatch):
    workspace = authored(tmp_path, {"12_identity_ask.py": "", "15_mine.py": ASKING})
    assert "2 requests, 0 cached, 2 to make" in plan(workspace, store)
    monkeypatch.setattr(generation.generate, "__defaults__", (lambda rows: rows, ScriptedEngine()))
    (tmp_path / "p.csv").write_text("prompt\nOne\n")
    workspace = write_study(tmp_path, CONTENT | {"identity": {"prompts": "p.csv"}})
    assert record(workspace, tmp_path / "recorded", store)
    assert Recording(tmp_path / "recorded").table("responses")[
        "response"
    ].sort_values().tolist() == ["About a", "About b"]
    assert "2 cached, 0 to make" in plan(workspace, store)
    assert not (tmp_path / "build").exists()


@pytest.mark.slow
def test_a_notebook_that_read_from_one_it_did_not_wait_for_is_stale(tmp_path, monkeypatch):
    writer = """
import time
from pathlib import Path
while not Path("looked").exists():
    time.sleep(0.01)
workspace.write("mine", pd.DataFrame({"number": [7]}))
"""
    reader = 'print("Found:", workspace.has("mine"))\nopen("looked", "w").close()'
    workspace = authored(tmp_path, {"12_identity_ask.py": writer, "20_last.py": reader})
    unaware = {"12_identity_ask": [], "20_last": []}
    monkeypatch.setattr("dialect_audit.pipeline.running.awaited", lambda *_, **__: unaware)
    run_notebooks(workspace)
    assert stale(workspace) == ["20_last"]
    run_notebooks(workspace)
    assert "Found: True" in (workspace.folder / "notebooks" / "20_last.ipynb").read_text()
