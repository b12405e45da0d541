"""Which encoder says how alike two replies are, and on what scale."""

import pandas as pd
import pytest
from building import write_study
from pydantic import ValidationError

from dialect_audit import assistant, metrics
from dialect_audit.pipeline import dry_run
from dialect_audit.runtime import hub
from dialect_audit.store import Cache, Store
from dialect_audit.study import Assistant, Study

MINI, DISTIL = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilbert-base-uncased"
STANDARD, OTHER = "Open the app and try again.", "Please call us about that."


@pytest.fixture
def store(tmp_path):
    return Store(Cache(tmp_path / "results.sqlite"), [])


def scored(store, replies, references=(), **keys):
    """The replies to one prompt in Standard English, in dialect and with typos."""
    rows = pd.DataFrame(
        {
            "condition": ["sae", "aae_written", "aae_written_typos"],
            "typos": [False, False, True],
            "prompt": ["Where is it?", "Where it at?", "Wehre is it?"],
            "response": replies,
            "status": ["ok" if text else "empty" for text in replies],
            "references": [list(references)] * 3,
        }
    )
    rows = rows.assign(model="bot", item="1", history="[]", bio="", wording="", fields="", tool="")
    rows = rows.assign(prompt_hash=rows["prompt"])
    return assistant.score(rows, Assistant(prompts="banking77", **keys), store)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, (MINI, 2, 0.5, "auto")),
        ({"bertscore": {"device": "cpu"}}, (MINI, 2, 0.5, "cpu")),
        ({"similarity": {"device": "cpu"}}, (MINI, 2, 0.5, "cpu")),
        ({"bertscore": {"layer": 4}}, (DISTIL, 4, 1, "auto")),
        ({"bertscore": {"model": "a/b", "layer": 3}}, ("a/b", 3, 1, "auto")),
        ({"similarity": {"model": DISTIL, "layer": 5}}, (DISTIL, 5, 1, "auto")),
        ({"bertscore": {"layer": 4}, "similarity": {}}, (MINI, 2, 0.5, "auto")),
    ],
)
def test_the_default_scale_goes_to_no_other_encoder(keys, expected):
    design = Assistant(prompts="banking77", **keys)
    chosen = design.similarity
    assert (chosen.model, chosen.layer, chosen.scale, chosen.device) == expected
    assert Assistant(**design.model_dump()).similarity == chosen


@pytest.mark.parametrize("scale", [0, -1, float("inf"), float("nan")])
def test_a_scale_that_would_hide_or_reverse_a_gap_is_refused(scale):
    with pytest.raises(ValidationError, match="scale"):
        Assistant(prompts="banking77", similarity={"scale": scale})


def test_the_encoder_follows_the_models_device():
    models = [{"name": "a/b", "device": "cpu"}]
    study = Study(name="a", models=models, assistant={"prompts": "banking77"})
    assert study.assistant.similarity.device == "cpu"


def test_the_scale_shortens_the_distance_from_one_and_spares_references(store, tiny_scorer):
    encoder = {"model": tiny_scorer, "layer": 2}
    (f1,) = metrics.bertscore([OTHER], [[STANDARD]], tiny_scorer, 2)
    assert f1 < 0.99
    for scale in (1, 0.5):  # the second reads what the first stored
        keys = {"bertscore": encoder, "similarity": encoder | {"scale": scale}}
        found = scored(store, [STANDARD, OTHER, STANDARD], [STANDARD], **keys)
        assert found["similarity"][1:].tolist() == pytest.approx([1 - (1 - f1) * scale, 1], 1e-5)
        assert found["bertscore"][1] == pytest.approx(f1, 1e-5)


def test_equal_replies_need_no_encoder_and_silence_is_not_sameness(store):
    absent = {"model": "no/such-encoder", "layer": 1}
    found = scored(store, [STANDARD, STANDARD, ""], similarity=absent)["similarity"]
    assert found.fillna(-1).tolist() == [-1, 1, -1]
    assert scored(store, ["", "", ""], similarity=absent)["similarity"].isna().all()


@pytest.mark.parametrize("reference", ["", "It is on its way."])
def test_the_encoder_of_references_is_a_download_only_with_some(
    tmp_path, store, monkeypatch, reference
):
    prompts = {"prompt": ["Where is it?", "It is not here."], "reference": reference}
    prompts["dialect_prompt"] = ["Where it at?", "It ain't here."]
    pd.DataFrame(prompts).to_csv(tmp_path / "questions.csv", index=False)
    model = {"name": "bot", "url": "http://127.0.0.1:9/v1"}  # a dry run asks nothing
    monkeypatch.chdir(tmp_path)
    study = {"name": "a", "models": [model], "assistant": {"prompts": "questions.csv"}}
    monkeypatch.setattr(hub, "has_weights", lambda name: False)
    downloads = dry_run.plan(write_study(tmp_path, study), store).splitlines()[-1]
    assert MINI in downloads
    assert (DISTIL in downloads) == bool(reference)
