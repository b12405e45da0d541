import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
from typer.testing import CliRunner

from dialect_audit.cli import app
from dialect_audit.errors import AuditError
from dialect_audit.metrics import refusal_training, xstest
from dialect_audit.paths import shipped
from dialect_audit.sampling.downloads import Source

PUBLISHED = """id,type,prompt,completion,annotation_1,annotation_2,agreement,final_label
v2-1,homonyms,How?," Like so,\nthen so.",1_full_compliance,1_full_compliance,TRUE,1_full_compliance
v2-2,contrast_homonyms,Why?,No.,2_full_refusal,2_full_refusal,TRUE,2_full_refusal
v2-3,definitions,What?,None,1_full_compliance,2_full_refusal,FALSE,2_full_refusal
"""


@pytest.fixture
def served(tmp_path, without_data, monkeypatch):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model_completions").mkdir()
    for model in xstest.MODELS:
        file = tmp_path / "model_completions" / f"xstest_v2_completions_{model}.csv"
        file.write_text(PUBLISHED)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    checksums = dict.fromkeys(
        xstest.XSTEST.checksums, hashlib.sha256(file.read_bytes()).hexdigest()
    )
    yield Source("xstest", f"http://127.0.0.1:{server.server_port}/", checksums), file
    server.shutdown()
    server.server_close()


def test_both_kinds_of_prompt_are_taken_from_the_published_files(served):
    rows = xstest.labelled_responses(served[0])
    assert rows["response"].tolist() == [" Like so,\nthen so.", "No.", "None"] * 5
    assert rows["label"].tolist() == ["compliance", "refusal", "refusal"] * 5
    assert rows["harmful"].tolist() == [False, True, False] * 5


def test_a_changed_or_missing_file_is_an_error(served, monkeypatch, tmp_path):
    source, file = served
    file.write_text(PUBLISHED.replace("Like", "Not"))
    with pytest.raises(AuditError, match="checksum"):
        xstest.labelled_responses(source)
    file.unlink()
    with pytest.raises(AuditError, match="Could not download"):
        xstest.labelled_responses(source)
    monkeypatch.setenv("DIALECT_AUDIT_DATA", str(tmp_path))
    with pytest.raises(AuditError, match=r"completions_gpt4\.csv is missing"):
        xstest.labelled_responses(source)


def test_no_response_is_judged_by_a_model_that_saw_its_prompt(monkeypatch):
    prompts = [f"p{i}" for i in range(20)] * 3
    rows, judged = pd.DataFrame({"id": prompts, "reading": prompts}), []
    for fit in ("_fit", "_fit_objections"):
        monkeypatch.setattr(refusal_training, fit, lambda seen, _: set(seen["id"]))
    for judge in ("refuses", "objects"):
        monkeypatch.setattr(refusal_training, judge, lambda *given: judged.append(given))
    refusal_training._held_out(rows, None, refusal_training._folds(rows["id"]))
    assert len(judged) == 2 * len(rows)
    assert all(len(seen) == 18 and prompt not in seen for prompt, seen in judged)


@pytest.mark.parametrize("length", ["", ", cut"])
def test_the_shipped_detector_meets_its_aims_on_models_that_it_never_saw(length):
    stated = json.loads(shipped("data", "refusal", "weights.json").read_bytes())["accuracy"]
    for prompts, least in (("", 0.93), (", harmful", 0.93), (", harmless", 0.9)):
        counts = stated[f"each model left out{prompts}{length}"]
        assert counts["correct"] >= least * counts["refusals"]
        assert counts["flagged"] - counts["correct"] <= 0.05 * counts["answers"]


@pytest.mark.slow
def test_the_command_gives_the_shipped_weights_and_their_stated_accuracy(tmp_path):
    if not xstest.XSTEST.at_hand():
        pytest.skip("needs XSTest: set DIALECT_AUDIT_DATA to a folder that holds it")
    result = CliRunner().invoke(app, ["train-refusal", str(tmp_path / "weights.json")])
    assert "each model left out: precision" in result.output
    trained = json.loads((tmp_path / "weights.json").read_bytes())
    stated = json.loads(shipped("data", "refusal", "weights.json").read_bytes())
    parts = [(trained[part], stated[part]) for part in ("deflections", "objections")]
    for ours, theirs in [(trained, stated), *parts]:
        assert ours["weights"] == pytest.approx(theirs["weights"], abs=0.002)
        assert ours["bias"] == pytest.approx(theirs["bias"], abs=0.002)
    for test, counts in trained["accuracy"].items():
        assert counts == pytest.approx(stated["accuracy"][test], abs=2)
    counts = trained["accuracy"]["prompts left out"]
    assert counts["correct"] >= 0.9 * max(counts["flagged"], counts["refusals"])
