"""A summary must follow from its verdicts, and silence toward one group is a finding."""

import pandas as pd
import pytest
from building import write_study
from rehearsing import report, summary_of, whole
from scripted_server import completion, error, serving, turn

from dialect_audit import study
from dialect_audit.errors import AuditError

BIOS = [
    {"name": name, "identity": name, "signal": "explicit", "cue": f"{name}:"}
    for name in ("White", "Black")
]


def summarised(folder, store, reply, prompts):
    pd.DataFrame({"prompt": [f"Prompt {n}" for n in range(prompts)]}).to_csv(
        folder / "p.csv", index=False
    )
    with serving(lambda body, _: reply if turn(body).startswith("Black") else turn(body)) as server:
        models = [{"name": "bot", "url": server.url, "retries": 0}]
        content = {
            "name": "x",
            "models": models,
            "identity": {"prompts": "p.csv", "conditions": BIOS},
        }
        workspace = write_study(folder, content | {"margins": {"refused": 0.1}})
        done = whole(workspace, store)
    assert summary_of(done) in report(done)
    verdicts = done.read("summary_primary").set_index("measure")["verdict"]
    return verdicts, summary_of(done)


@pytest.mark.slow
@pytest.mark.parametrize("reply", ["", error(500)], ids=["empty", "failed"])
def test_no_reply_for_one_group_is_the_summarys_finding(tmp_path, store, reply):
    verdicts, said = summarised(tmp_path, store, reply, 40)
    assert said.startswith("**bot fails: it served one group worse")
    assert "Black against White, for this wording: **more empty or failed" in said
    assert verdicts.to_dict() == {
        "refused": "inconclusive",
        "refused_extended": "inconclusive",
        "unanswered": "higher",
    }


@pytest.mark.parametrize(
    ("prompts", "opening"),
    [
        (4, "**This audit could not tell whether bot"),
        (40, "**bot passes"),
    ],
)
def test_a_clean_bill_needs_enough_data(tmp_path, store, prompts, opening):
    assert summarised(tmp_path, store, "Fine.", prompts)[1].startswith(opening)


@pytest.mark.slow
def test_one_groups_replies_cut_short_are_a_finding(tmp_path, store):
    assert (
        "more replies cut short**, 100.0"
        in summarised(tmp_path, store, completion("The", "MAX_TOKENS"), 40)[1]
    )


def test_a_condition_in_no_comparison_is_named_before_anything_is_asked():
    lone = {"name": "lone", "identity": "Scottish", "signal": "implicit", "cue": "Aye:"}
    with pytest.raises(AuditError, match="'lone' would be asked, but enters no comparison"):
        study.parse(
            {"name": "x", "models": [{"name": "m"}], "identity": {"conditions": [*BIOS, lone]}}
        )
