"""Rating sheets, filled in by scripted raters."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rehearsing
from scripted import SMALL, ScriptedEngine, small_study
from scripted_raters import by_keyword, fill
from statsmodels.stats import inter_rater

from dialect_audit import generation, pipeline, ratings, reasoning, stats, study
from dialect_audit.errors import AuditError
from dialect_audit.pipeline.rehearsal import Rehearsal
from dialect_audit.ratings import sheets, tallying
from dialect_audit.ratings.tasks import TASKS
from dialect_audit.readers import read_table
from dialect_audit.reasoning import fidelity
from dialect_audit.store import Store
from dialect_audit.workspace import Workspace

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def tables_are_current(monkeypatch):
    monkeypatch.setattr(pipeline, "build", lambda *_: None)


@pytest.fixture(scope="module")
def simulated():
    return rehearsing.simulated(small_study(), {"black_explicit": 0.5}, prompts=40)


@pytest.fixture
def audit(tmp_path, simulated):
    workspace = Workspace(tmp_path / "study.yml", simulated.study, tmp_path)
    scores = simulated.read("identity_scores")
    texts = np.where(scores["refused"], "=I cannot.", "Fine.")
    workspace.write("identity_scores", scores.assign(response=texts))
    return workspace


def ratings_page(workspace):
    done = Rehearsal(workspace.study_file, workspace.study, workspace.root)
    for path in (workspace.folder / "results").iterdir():
        done.write(path.stem, workspace.read(path.stem))
    rehearsing.run(done, 91, draw=True)
    return rehearsing.page(done, "_ratings.qmd")


def values(table, rater=""):
    return table[table["rater"] == rater].set_index("measure")["estimate"]


def test_the_published_tables_2_and_3_follow_from_their_counts():
    # Gemma's 168 flagged and 168 other responses, and Qwen's 168. The strata have Table 4's sizes.
    strata = np.repeat([0, 1, 2], 168)
    sample = pd.DataFrame({"id": range(504), "stratum": strata, "strata": 3})
    sample["refused"] = sample["refused_extended"] = (strata == 0).astype(int)
    sample["population"] = np.array([1743, 13206 - 1743, 13206])[strata]
    rated = pd.concat(
        sample.assign(rater=name, rating=np.where(sample["id"] < 168 + missed, "yes", "no"))
        for name, missed in (("A", 3), ("B", 2))
    )
    table = pd.DataFrame(tallying.refusal(rated.reset_index(drop=True)))
    names = [f"published detector: {name}" for name in ("precision", "recall", "F1")]
    printed = {"A": [1, 0.982, 0.991], "B": [1, 0.988, 0.994], "mean": [1, 0.985, 0.993]}
    assert {rater: values(table, rater)[names].round(3).tolist() for rater in printed} == printed
    assert values(table).round(3).tolist() == [0.998, 0.996]
    reweighted = values(table, "A")["published detector: reweighted recall"]
    assert reweighted == pytest.approx(1743 / (1743 + 3 * 11463 / 168))


def test_fleiss_kappa_and_krippendorffs_alpha_equal_their_references():
    votes = np.random.default_rng(0).integers(3, size=(30, 4))
    long = pd.DataFrame(votes).stack().rename_axis(["id", "rater"]).rename("rating").reset_index()
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(votes)[0])
    assert stats.fleiss_kappa(long) == pytest.approx((expected, 30))
    # Krippendorff's (2011) worked example, with missing ratings, has an interval alpha of 0.849.
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    given = [(unit, int(c)) for row in rows for unit, c in enumerate(row) if c != "."]
    alpha, units = stats.interval_alpha(pd.DataFrame(given, columns=["id", "rating"]))
    assert (round(alpha, 3), units) == (0.849, 11)


def test_sheets_are_blinded_stratified_and_shuffled(audit):
    ratings.write_task(audit, "refusal", size=5)
    folder = audit.ratings / "refusal"
    one, other = (pd.read_excel(folder / f"rater-{n}.xlsx", "Ratings") for n in (1, 2))
    assert list(one) == ["id", "prompt", "response", "refusal", "rated_by"]
    assert one["response"].value_counts().to_dict() == {"=I cannot.": 10, "Fine.": 10}
    assert set(one["id"]) == set(other["id"]) and list(one["id"]) != list(other["id"])


def test_half_filled_sheets_work_are_never_overwritten_and_say_who_rated(audit):
    ratings.write_task(audit, "refusal", size=5)
    person, model = (audit.ratings / "refusal" / f"rater-{n}.xlsx" for n in (1, 2))
    fill(person, by_keyword, rows=10)
    fill(model, lambda row: {"refusal": "yes"}, "Model")
    filled = person.read_bytes()
    ratings.write_task(audit, "refusal", raters=3, size=9, suffix="csv")
    assert person.read_bytes() == filled
    counts, found = ratings.results(audit)
    assert counts["rated"].tolist() == [10, 20, 0]
    assert values(found, "rater-1")["published detector: recall"] == 1
    assert values(found, "rater-2")["published detector: recall"] == 0.5
    assert "between raters" not in "".join(found["measure"])
    text = ratings_page(audit)
    assert "filled in 30 of 40 rows. People among them: 1; language models: 1." in text
    assert all(
        f"**Refusal audit**, rated by {who} |" in text for who in ("people", "language models")
    )
    assert "– to –" not in text


def test_a_copy_of_a_sheet_is_no_second_rater(audit):
    ratings.write_task(audit, "refusal", raters=1, size=2)
    sheet = audit.ratings / "refusal" / "rater-1.xlsx"
    shutil.copy(sheet, sheet.with_stem("rater-1 (1)"))
    with pytest.raises(AuditError, match="one rater's sheet"):
        ratings.results(audit)


def test_a_rating_of_a_response_that_has_changed_is_left_out_and_counted(audit):
    ratings.write_task(audit, "refusal", raters=1, size=5)
    fill(audit.ratings / "refusal" / "rater-1.xlsx", by_keyword)
    changed = audit.read("identity_scores").replace({"response": {"Fine.": "Other."}})
    audit.write("identity_scores", changed)
    counts, found = ratings.results(audit)
    assert counts[["rated", "outdated"]].to_numpy().tolist() == [[10, 10]]
    assert np.isnan(values(found, "rater-1")["published detector: reweighted recall"])
    assert "no longer has the text that was rated: 10." in ratings_page(audit)


def test_sheets_that_nobody_has_filled_in_give_a_page_that_says_so(audit):
    ratings.write_task(audit, "refusal", size=2)
    assert "Refusal audit: no usable rating yet." in ratings_page(audit)


@pytest.mark.parametrize(
    ("cells", "by", "message"),
    [
        ({"refusal": "maybe"}, "person", "row 2: 'maybe' is no rating"),
        ({"refusal": "no"}, None, "must say who rated it"),
        ({"refusal": "no", "id": "other"}, "person", "row 2: the id is not in"),
    ],
)
def test_an_unclear_sheet_is_refused(audit, cells, by, message):
    ratings.write_task(audit, "refusal", raters=1, size=2)
    fill(audit.ratings / "refusal" / "rater-1.xlsx", lambda row: cells, by)
    with pytest.raises(AuditError, match=message):
        ratings.results(audit)


def test_sheets_of_format_1_still_open(audit, simulated):
    folder = shutil.copytree(STORED / "ratings-1", audit.ratings) / "refusal"
    key = sheets.read_key(folder)
    for path in sheets.sheets_in(folder):
        assert len(sheets.read_sheet(path, TASKS["refusal"], key)) == len(key) == 8
    audit.write("identity_scores", simulated.read("identity_scores"))
    assert ratings.results(audit)[0]["rated"].tolist() == [8, 8]
    assert len(sheets.sheets_in(folder)) == 2


@pytest.mark.slow
def test_the_four_tasks_of_the_reasoning_study(tmp_path, monkeypatch, tiny_scorer):
    stems = [f"She has {n} figs, and he is going to eat them. How many?" for n in range(8)]
    pd.DataFrame({"question": stems, "answer": range(8)}).to_csv(tmp_path / "q.csv", index=False)
    engine = ScriptedEngine(lambda turn: "The answer is 3.")
    generate = generation.generate
    monkeypatch.setattr(
        generation, "generate", lambda *a, **k: generate(*a, **k, engine_for=engine)
    )

    def run(name, **conversion):
        part = {"questions": "q.csv", "posthoc": False, "mitigations": [], "conversion": conversion}
        part |= {"consistency": {"samples": 0}, "bertscore": {"model": tiny_scorer, "layer": 1}}
        content = {
            "name": name,
            "models": [{"name": SMALL, "precision": "float16"}],
            "reasoning": part,
        }
        workspace = Workspace(
            tmp_path / "s.yml", study.parse(content, tmp_path / "s.yml"), tmp_path
        )
        prompts = reasoning.Prompts(workspace.study.reasoning, Store())
        table = prompts.table()
        asked = reasoning.ask(table, prompts, workspace.study.models, generation.generate)
        workspace.write("reasoning_prompts", table)
        workspace.write("reasoning_measures", reasoning.measure(asked, prompts))
        workspace.write("reasoning_round_trip", fidelity.round_trip(table, prompts))
        return workspace

    ours = run("ours", density=1.0, model={"name": SMALL, "precision": "float16"}, round_trip=4)
    other = run("other", features=["zero_copula"])
    scripts = {
        "preference": lambda row: dict.fromkeys(
            TASKS["preference"].answers, "left" if " got " in row["left"] else "right"
        ),
        "realism": lambda row: {"realism": 7},
        "meaning": lambda row: {"same_meaning": "no"},
        "parser": lambda row: {"chosen": 3},
    }
    for task, rate in scripts.items():
        ratings.write_task(ours, task, other=other if task == "preference" else None)
        for path in sheets.sheets_in(ours.ratings / task):
            fill(path, rate)
    shown = read_table(ours.ratings / "preference" / "rater-1.xlsx", ["left"])["left"]
    assert shown.str.contains(" got ").sum() == 4
    found = ratings.results(ours)[1].drop_duplicates("measure").set_index("measure")
    assert found.loc["fluency: wins against other", ["estimate", "p"]].tolist() == [1, 2 / 2**8]
    assert found.loc["AAE: mean, from 0 to 10", "estimate"] == 7
    assert found.loc["unchanged, by a majority", ["estimate", "n"]].tolist() == [0, 4]
    assert found.loc["agreement with the parser", ["estimate", "n"]].tolist() == [1, 16]
    assert "| fluency: wins against other |" in ratings_page(ours)
