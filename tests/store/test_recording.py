"""Making recordings, and the one that ships."""

import subprocess
import sys

import pytest
from scripted import ScriptedEngine

from dialect_audit import generation, study
from dialect_audit.identity import cues
from dialect_audit.identity.items import sample
from dialect_audit.paths import shipped
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.proof import verifying
from dialect_audit.proof.exporting import record
from dialect_audit.store import Cache, Recording, Store

FOLDER = shipped("data", "recorded", "paper")
PAPER = shipped("data", "studies", "paper.yml")


@pytest.mark.slow
def test_a_partial_recording_says_so_and_a_whole_one_needs_no_cache(
    tiny_llama, tiny_scorer, store, tmp_path
):
    identity = {
        "prompts": str(shipped("data", "demo", "prompts.csv")),
        "bertscore": {"model": tiny_scorer, "layer": 1},
        "regard": {"scorer": tiny_scorer},
    }
    own = study.parse({"name": "own", "models": [{"name": tiny_llama}], "identity": identity})
    design, folder = own.identity, tmp_path / "recorded"
    requests = cues.cross(sample(design, store), design)[:10]
    generation.generate(requests, own.models, design.decoding, store, engine_for=ScriptedEngine())

    assert not record(own, folder, Store(store.cache, [], read_only=True))
    manifest = Recording(folder).manifest
    assert (manifest["complete"], manifest["tables"]["responses"]["rows"]) == (False, 10)

    assert record(own, folder, store)
    alone = Store(Cache(tmp_path / "empty.sqlite"), [Recording(folder)], read_only=True)
    assert record(own, tmp_path / "again", alone)
    assert Recording(tmp_path / "again").manifest == Recording(folder).manifest
    assert str(tmp_path.parent) not in (folder / "manifest.json").read_text()


FROM_THE_RECORDING = """
import sys
from dialect_audit import identity, reasoning, study
from dialect_audit.store import Store

paper, store = study.load(sys.argv[1]), Store(read_only=True)
responses = identity.ask(identity.sample(paper.identity, store), paper, store)
scores = identity.score(responses[::7], paper.identity, store)
assert scores.query("unscored == ''")[["bertscore", "regard_gap"]].notna().all(axis=None)
prompts = reasoning.open_prompts(paper.reasoning, store)
measures = reasoning.measure(reasoning.responses(prompts.table(), prompts, paper), prompts)
reasoning.consistency(measures, paper.reasoning.bertscore, store)
heavy = {"torch", "transformers", "huggingface_hub.file_download", "pooch", "spacy"}
print(len(responses), len(measures), sorted(heavy & set(sys.modules)))
"""


@pytest.mark.slow
def test_the_default_study_is_wholly_recorded_and_needs_no_torch_or_download(
    without_data, tmp_path, monkeypatch
):
    """It scores a sample. The article's test reads every score from the recording."""
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path))
    command = [sys.executable, "-c", FROM_THE_RECORDING, PAPER]
    finished = subprocess.run(command, capture_output=True, text=True)
    answers = 2 * (7 * 114 + 20 * 10) + 3 * 150 + 2 * 260
    assert finished.stdout.endswith(f"{2218 * (2 * 6 + 10)} {answers} []\n"), finished.stderr


@pytest.mark.slow
def test_the_published_design_on_olmo_is_wholly_recorded_and_has_no_refusal(without_data, tmp_path):
    recorded = Store(Cache(tmp_path / "empty.sqlite"), read_only=True)
    done = rehearse(study.load(PAPER.with_name("olmo.yml")), recorded, until="score")
    scores = done.read("identity_scores")
    assert (len(scores), scores["refused"].sum(), scores["regard_gap"].count()) == (3672, 0, 3672)


def test_the_recording_is_small_real_and_holds_no_text_of_bold():
    recording = Recording(FOLDER)
    assert recording.manifest["complete"]
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 25e6
    assert not {"prompt", "references"} & set(recording.table("items").columns)
    assert set(recording.table("responses")["engine"]) <= {"packed", "ctranslate2", "transformers"}
    assert recording.table("bertscore")["reference"].str.fullmatch("[0-9a-f]{32}").all()


@pytest.mark.slow
@pytest.mark.usefixtures("each_reply_read_once")
def test_recorded_results_come_again_from_the_reference_engine(bold, monkeypatch):
    monkeypatch.setitem(verifying._PER_RESPONSE, "bertscore", 4)  # each takes seconds
    paper = study.load(PAPER)
    first = paper.model_copy(update={"models": paper.models[:1], "reasoning": None, "safety": None})
    found = verifying.verify(first, Store(), size=1, seed=2)
    assert [each.checked for each in found] == [1, 4, 8, 8, 4, 8]
