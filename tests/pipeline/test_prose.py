"""An edit to a notebook's words needs no run, and any other edit gets one."""

import shutil

import jupytext
import nbformat
import pytest
from building import write_study
from scripted import SMALL

from dialect_audit.pipeline import freshness, run_notebooks
from dialect_audit.pipeline.prose import carry_over_prose

SCRIPT = '''# %% [markdown]
# An opening paragraph.

# %% tags=["parameters"]
study_file = "../study.yml"

# %%
from dialect_audit import pipeline
workspace = pipeline.prepare(study_file)

# %% tags=["shown"]
#| label: fig-notes
#| fig-cap: "A caption."
print(open("notes.txt").read(), """
#| inside a string
""")
'''


@pytest.mark.parametrize(
    ("old", "new", "is_prose"),
    [
        ("An opening paragraph.", "Two\n#\n# paragraphs.", True),
        ('"A caption."', '"Another."\n#| fig-alt: "Words."', True),
        ("notes.txt", "other.txt", False),
        ("inside a string", "in a string", False),
        ('"shown"', '"parameters"', False),
        ("#| fig-cap", "x = 1\n#| fig-cap", False),
        ("# %% [markdown]", "# %%", False),
        ('""")\n', '""")\n\n# %%\n1 / 0\n', False),
    ],
)
def test_only_words_are_carried_over(tmp_path, old, new, is_prose):
    script, executed = tmp_path / "a.py", tmp_path / "executed.ipynb"
    notebook = jupytext.reads(SCRIPT, "py:percent")
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    nbformat.write(notebook, executed)
    script.write_text(SCRIPT.replace(old, new))
    assert carry_over_prose(script, executed) == is_prose
    expected = jupytext.read(script) if is_prose else notebook
    found = nbformat.read(executed, as_version=4)
    assert [cell.source for cell in found.cells] == [cell.source for cell in expected.cells]


def test_a_pasted_picture_is_not_prose(tmp_path):
    for name, picture in (("executed", "b2xk"), ("same", "b2xk"), ("edited", "bmV3")):
        cell = nbformat.v4.new_markdown_cell("![](attachment:a.png)", metadata={"tags": []})
        cell.attachments = {"a.png": {"image/png": picture}}
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
    assert carry_over_prose(tmp_path / "same.ipynb", tmp_path / "executed.ipynb")
    assert not carry_over_prose(tmp_path / "edited.ipynb", tmp_path / "executed.ipynb")


@pytest.mark.slow
def test_new_words_give_what_a_run_gives_and_hide_no_other_change(tmp_path, capsys, monkeypatch):
    script, notes = tmp_path / "notebooks" / "12_identity_ask.py", tmp_path / "notes.txt"
    script.parent.mkdir()
    notes.write_text("First notes")
    workspace = write_study(tmp_path, {"name": "own", "models": [{"name": SMALL}], "identity": {}})
    executed = workspace.folder / "notebooks" / "12_identity_ask.ipynb"

    def runs_with(word):
        script.write_text(SCRIPT.replace("A caption", word).replace("An opening", word))
        run_notebooks(workspace)
        assert executed.read_text().count(word) == 2
        return "12_identity_ask: running" in capsys.readouterr().out

    assert runs_with("Amber")
    assert not runs_with("Beige") and not runs_with("Beige") and not runs_with("Coral")
    carried = executed.read_bytes()
    shutil.rmtree(workspace.folder)
    assert runs_with("Coral") and executed.read_bytes() == carried

    notes.write_text("Later notes")
    assert runs_with("Denim") and "Later notes" in executed.read_text()
    monkeypatch.setattr(freshness, "_libraries", lambda: "upgraded")
    assert runs_with("Ebony")


def test_unfinished_work_is_not_current_under_any_words(tmp_path):
    workspace = write_study(tmp_path, {"name": "own", "models": [{"name": SMALL}], "identity": {}})
    for unfinished in (False, True):
        freshness.Stamp(workspace, "a", "old").write({"unfinished": unfinished}, started=0)
        assert freshness.Stamp(workspace, "a", "new").is_current_but_for_given() != unfinished
