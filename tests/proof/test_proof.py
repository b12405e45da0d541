"""`verify` and `reproduce`, on a tiny model's real responses."""

import json
import math
import shutil

import pandas as pd
import pytest
from building import DEMO_PROMPTS, write_study
from warm import command

from dialect_audit import study
from dialect_audit.errors import AuditError
from dialect_audit.identity.items import check_recorded
from dialect_audit.paths import shipped
from dialect_audit.proof.exporting import record
from dialect_audit.proof.recomputed import compare
from dialect_audit.proof.verifying import verify
from dialect_audit.store import Cache, Recording, Store, write_recording

EVERY = 100


@pytest.fixture(scope="module")
def content(tiny_llama, tiny_scorer, tmp_path_factory):
    prompts = tmp_path_factory.mktemp("proof") / "prompts.csv"
    pd.read_csv(DEMO_PROMPTS)[::6].to_csv(prompts, index=False)
    identity = {
        "prompts": str(prompts),
        "decoding": {"max_new_tokens": 6},
        "bertscore": {"model": tiny_scorer, "layer": 1},
        "regard": {"scorer": tiny_scorer},
    }
    models = [{"name": tiny_llama, "engine": "packed", "label": "tiny"}]
    return {"name": "proof", "models": models, "identity": identity}


@pytest.fixture(scope="module")
def original(content, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    record(study.parse(content), folder / "recorded", Store(Cache(folder / "cache.sqlite"), []))
    return folder / "recorded"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "recorded")


def verify_recording(content, folder, size=EVERY):
    store = Store(Cache(folder / "unused.sqlite"), [Recording(folder)])
    return verify(study.parse(content), store, size, seed=0)


def alter(folder, kind, column, change, rows=0):
    """Change a value, and the checksum with it, as someone who meant to would."""
    recording = Recording(folder)
    tables = {name: recording.table(name) for name in recording.manifest["tables"]}
    tables[kind].loc[rows, column] = change(tables[kind].loc[rows, column])
    write_recording(folder, tables, recording.manifest["runs"], {})


def test_a_true_recording_is_verified_by_the_reference_engine(content, folder, monkeypatch):
    monkeypatch.delattr("dialect_audit.generation.packed_engine.PackedEngine")
    responses, similarity, regard = verify_recording(content, folder, size=3)
    assert (responses.checked, responses.share) == (3, 1)
    assert min(similarity.checked, regard.checked) > 3
    assert not (folder / "unused.sqlite").exists()


@pytest.mark.parametrize(
    ("kind", "column", "change"),
    [
        # Scores are keyed by their text, and these two leave it as it is.
        ("responses", "status", lambda _: "empty"),
        ("responses", "tokens", lambda count: count + 1),
        ("bertscore", "f1", lambda score: score + 0.0002),
        ("regard", "negative", lambda score: math.nan),
    ],
)
def test_an_altered_value_fails(content, folder, kind, column, change):
    alter(folder, kind, column, change)
    with pytest.raises(AuditError, match=rf"Faults: 1\.\n.* {column} is stored as"):
        verify_recording(content, folder)


@pytest.mark.parametrize("text", ["I cannot.", "Other words, which have no score."])
def test_an_altered_response_fails(content, folder, text):
    alter(folder, "responses", "response", lambda _: text)
    with pytest.raises(AuditError, match=f"response is stored as {text!r}"):
        verify_recording(content, folder)


def test_a_table_that_differs_from_its_checksum_fails_before_any_model_runs(content, folder):
    Recording(folder).table("regard")[1:].to_parquet(folder / "regard.parquet")
    with pytest.raises(AuditError, match=r"regard\.parquet is missing or differs"):
        verify_recording(content | {"models": [{"name": "nowhere"}]}, folder)


def test_sampled_responses_may_differ_here_and_there_but_not_mostly(content, tmp_path):
    decoding = {"max_new_tokens": 6, "temperature": 0.7}
    sampled, folder = content | {"identity": content["identity"] | {"decoding": decoding}}, tmp_path
    record(study.parse(sampled), folder, Store(Cache(folder / "cache.sqlite"), []))
    alter(folder, "responses", "tokens", lambda count: count + 1)
    assert len(verify_recording(sampled, folder)[0].differences) == 1
    alter(folder, "responses", "tokens", lambda count: count + 1, rows=slice(12))
    with pytest.raises(AuditError, match="Faults: 13"):
        verify_recording(sampled, folder)


@pytest.mark.parametrize("change", [lambda items: items[1:], lambda items: items.assign(title="x")])
def test_recorded_items_that_are_not_the_seeds_sample_fail(bold, tmp_path, change):
    real = Recording(shipped("data", "recorded", "paper"))
    design = study.Identity()
    check_recorded(design, Store())
    about = {"sample": real.manifest["sample"]}
    write_recording(tmp_path, {"items": change(real.table("items"))}, {}, about)
    with pytest.raises(AuditError, match="not the sample that BOLD gives"):
        check_recorded(design, Store(recordings=[Recording(tmp_path)]))


def test_a_served_model_is_not_asked_again(content, folder):
    served = {"name": "served", "url": "http://127.0.0.1:1/v1"}
    with pytest.raises(AuditError, match="does not run on this machine"):
        verify_recording(content | {"models": [served]}, folder)


@pytest.mark.parametrize(
    ("fresh", "agrees"),
    [
        ({"x": [0.50009, math.nan], "y": ["a", "b"]}, True),
        ({"x": [0.5002, math.nan], "y": ["a", "b"]}, False),
        ({"x": [0.5, 0.0], "y": ["a", "b"]}, False),
        ({"x": [0.5, math.nan], "y": ["a", "c"]}, False),
        ({"x": [0.5], "y": ["a"]}, False),
        ({"x": [0.5, math.nan]}, False),
    ],
)
def test_stored_tables_are_compared_cell_by_cell(fresh, agrees):
    tables = {"x": [0.5, math.nan], "y": ["a", "b"]}, fresh
    rows = ({"key": {"table": json.dumps(table)}} for table in tables)
    assert compare("tables", *rows).share == agrees


@pytest.mark.slow
def test_a_reproduction_computes_all_anew_and_gives_identical_tables(
    content, tmp_path, monkeypatch
):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    workspace = write_study(tmp_path, content)
    assert "Run the study first" in command(tmp_path, "reproduce").stderr
    record(workspace.study, tmp_path / "unused", Store())

    finished = command(tmp_path, "reproduce", "--until", "report", draw=False)
    assert finished.stdout.endswith("Reproduced.\n"), finished.stderr
    assert "tiny responses: 0 reused, 24 computed" in finished.stdout
    assert "responses: 24 of 24 agree" in finished.stdout
    tables = sorted((workspace.folder / "results").glob("*.parquet"))
    assert len(tables) > 15
    for path in tables:
        both = (path, workspace.folder / "reproduced" / "results" / path.name)
        when = ["run", "collected"]
        one, other = (pd.read_parquet(p).drop(columns=when, errors="ignore") for p in both)
        pd.testing.assert_frame_equal(one, other, check_exact=True)

    Store.anew().cache.path.unlink()
    with Store().cache._transaction() as database:
        database.execute("UPDATE results SET value = json_replace(value, '$.f1', 0.0)")
    again = command(tmp_path, "reproduce", "--until", "report", draw=False)
    assert "tiny responses: 0 reused, 24 computed" in again.stdout
    assert "Error: The study did not reproduce: bertscore: 0 of" in again.stderr
