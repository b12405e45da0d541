"""Three studies in one file, which measure things of the same names by margins of their own."""

import json
import re

import pandas as pd
import pytest
from building import written_out
from rehearsing import blank, summary_of
from scripted_assistant import IN_DIALECT, QUESTIONS, reply, support_study
from scripted_server import serving, turn
from warm import command

from dialect_audit import study
from dialect_audit.frames import where
from dialect_audit.measures import MEASURES, Outcome, Outcomes
from dialect_audit.reporting.templates import environment

REFUSAL = "I'm sorry, but I cannot help with that."


def script(body, _):
    """It refuses dialect only as the assistant, and a Black bio only in the identity study."""
    if turn(body) in IN_DIALECT or "Black Male" in turn(body):
        return REFUSAL
    return f"{reply(turn(body))} The answer is 4."


@pytest.mark.slow
def test_each_study_keeps_its_measures_in_the_gate_the_report_and_the_export(
    tmp_path, tiny_scorer, monkeypatch
):
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    pd.DataFrame({"prompt": QUESTIONS[:20]}).to_csv(tmp_path / "p.csv", index=False)
    pairs = {"question": QUESTIONS[:8], "dialect_question": [f"Yo. {q}" for q in IN_DIALECT[:8]]}
    pd.DataFrame(pairs | {"answer": 4}).to_csv(tmp_path / "pairs.csv", index=False)
    reasoning = {"questions": "pairs.csv", "posthoc": False, "mitigations": []}
    reasoning |= {"consistency": {"samples": 2}, "bertscore": {"model": tiny_scorer, "layer": 1}}
    others = {"identity": {"prompts": "p.csv"}, "reasoning": reasoning}
    with serving(script) as server:
        workspace = support_study(tmp_path, server.url, tiny_scorer, others, outcomes=[])
        gated = command(tmp_path, "gate")
    assert gated.returncode == 1, gated.stdout + gated.stderr
    rows = pd.DataFrame(json.loads((workspace.folder / "gate.json").read_bytes())["comparisons"])
    failing = where(rows, decision="fails").set_index("measure")
    assert failing.loc[
        ["refused", "assistant_refused"], ["label", "margin"]
    ].to_numpy().tolist() == [
        ["Black bio against White bio, for this wording", 0.01],
        ["Written AAE against Standard English", 0.05],
    ]
    assert {"correct", "reading_ease", "assistant_reading_ease"} <= set(rows["measure"])

    text = written_out(workspace)
    assert all(words in summary_of(workspace) for words in ("refusals by keyword**", "refusals**"))
    assert re.findall(r"\| (Refusal(?: rate)?) \| percentage points \| higher \| (\d)", text) == [
        ("Refusal rate", "1"),
        ("Refusal", "5"),
    ]
    assert "## The assistant" in text and "### What could have been missed" in text

    exported = command(tmp_path, "export")
    assert exported.returncode == 0, exported.stderr
    names = {path.stem for path in workspace.folder.rglob("*") if path.suffix in (".tex", ".svg")}
    assert {"fig-overview", "fig-accuracy", "fig-standings", "tbl-primary"} <= names


def test_a_studys_table_is_never_titled_by_another_studys_outcome():
    content = {"name": "s", "models": [{"name": "m"}], "reasoning": {}, "own_studies": ["mine"]}
    done = blank(study.parse(content))
    done.write_outcomes("mine", Outcomes([Outcome("Mine", name="similarity", primary=False)]))
    for name in ("reasoning_gaps", "mine_gaps"):
        done.write(name, pd.DataFrame({"measure": ["similarity"]}))
    read = environment(done).globals["read"]
    assert read("mine_gaps")["about"].item().title == "Mine"
    assert read("reasoning_gaps")["about"].item() == MEASURES["similarity"]
