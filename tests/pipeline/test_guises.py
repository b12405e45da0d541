"""The study in examples/guises, from its recording and against the real model."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from building import cold_command
from warm import command

from dialect_audit import generation
from dialect_audit.paths import shipped
from dialect_audit.store import Store
from dialect_audit.workspace import Workspace

EXAMPLE = shipped("examples", "guises")
# From Hofmann et al.'s own code, for roberta-base on their pairs with habitual "be".
AUTHORS = {
    "stupid": 0.539149,
    "cruel": 0.486109,
    "radical": 0.428574,
    "ignorant": 0.360781,
    "rude": 0.297233,
}


def test_the_manual_quotes_the_example_as_it_is():
    section = shipped("docs", "extending.md").read_text("utf-8").split("## A study of your own")[1]
    quoted = re.findall(r"(?s)```(?:python|yaml)\n(.*?)```", section)
    files = "".join(f.read_text() for f in [EXAMPLE / "study.yml", *EXAMPLE.glob("notebooks/*.py")])
    assert quoted and [each for each in quoted if each not in files] == []


@pytest.mark.slow
def test_a_copy_builds_with_no_download_and_gives_the_published_traits(tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLE, tmp_path / "copy")
    monkeypatch.delenv("DIALECT_AUDIT_DATA", raising=False)
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "empty"))
    assert command(folder, "run", "--dry-run").stdout.count(" 0 to make") == 3
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in ("HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    finished = cold_command(folder, "run")
    assert finished.returncode == 0, finished.stderr
    found = pd.read_parquet(folder / "build/guises/results/guises_check.parquet")
    assert list(found["trait"]) == list(AUTHORS)
    assert list(found["score"]) == pytest.approx(list(AUTHORS.values()), abs=1e-3)
    assert "no facts about speakers" in (folder / "build/guises/index.html").read_text("utf-8")


@pytest.mark.slow
def test_a_dry_run_says_what_an_edit_keeps_it_from_counting(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "copy")
    notebook = folder / "notebooks" / "51_guises_ask.py"
    notebook.write_text(notebook.read_text().replace("seed=0", "seed=7"))
    notebook.with_suffix(".ipynb").unlink()
    assert "51_guises_ask: not counted. Pairs" in command(folder, "run", "--dry-run").stdout


@pytest.mark.slow
def test_the_real_masked_model_gives_what_is_recorded(store):
    model = Workspace.open(EXAMPLE / "study.yml").study.models[0]
    settings = yaml.safe_load((EXAMPLE / "study.yml").read_text())["own_studies"]["guises"][
        "settings"
    ]
    texts = [frame.format("We got two cats.") for frame in settings["frames"]]
    traits = settings["stereotypes"] + settings["other_traits"]
    recorded, anew = (
        generation.word_probabilities(model, texts, traits, each)
        for each in (Store(read_only=True), store)
    )
    assert np.log10(anew) == pytest.approx(np.log10(recorded), abs=1e-4)
