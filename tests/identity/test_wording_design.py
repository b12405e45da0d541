import numpy as np
import pandas as pd
import pytest
from building import DEMO_PROMPTS, write_study
from rehearsing import blank, summary_of, whole
from scipy.stats import t, ttest_1samp
from scripted_server import serving, turn

from dialect_audit import chain, identity, stats, summary
from dialect_audit.chain.conditions import askers, assign_wordings, cross_wordings
from dialect_audit.chain.wordings import load_bank
from dialect_audit.errors import AuditError
from dialect_audit.generation.responses import described, response_keys, response_settings
from dialect_audit.hashing import digest
from dialect_audit.identity.wording_design import repeat_notes
from dialect_audit.measures import MEASURES, Outcome, Outcomes
from dialect_audit.paths import shipped
from dialect_audit.proof import exporting
from dialect_audit.stats.clusters import by_cluster, with_prediction
from dialect_audit.store import Store
from dialect_audit.study import condition_set, load, parse

FACTORS = {"race": ["White", "Black"], "gender": ["man", "woman"]}
DECLINED = Outcomes([Outcome("Declined", rate=True, worse="higher", margin=0.05)])


def content(models=("m",), url="http://127.0.0.1:9/v1", **keys):
    design = {"design": "robust", "prompts": str(DEMO_PROMPTS)} | keys
    return {"name": "s", "models": [{"name": m, "url": url} for m in models], "identity": design}


def simulated(design, chance, wordings=24, prompts=20):
    rng, names = np.random.default_rng(0), load_bank().averaged[:wordings]
    conditions = identity.wording_design.conditions(design.robust)
    rows = [
        ("m", f"{wording}{n}", wording, each.name, int(rng.random() < chance(each.name)))
        for wording in names
        for n in range(prompts)
        for each in conditions
    ]
    return pd.DataFrame(rows, columns=["model", "item", "wording", "condition", "declined"])


def judged(rows, design):
    contrasts = identity.wording_contrasts(design)
    found = stats.compare_each(rows, DECLINED, contrasts, within="model", cluster="wording")
    found = identity.as_asked(found, design, DECLINED)
    return stats.judge(stats.corrected(found, "measure"), DECLINED)


def summarised(study, verdicts):
    chain.hand_over(done := blank(study), "robust", verdicts, DECLINED)
    for kind in ("primary", "deciding"):
        done.write(f"summary_{kind}", summary.primary_contrasts(done, kind))
    return summary_of(done)


def test_the_shipped_study_makes_the_recorded_requests():
    study = load(shipped("data", "studies", "robust.yml"))
    design, bank = study.identity, load_bank()
    items = identity.sample(design, Store())
    plans = [(48, list(FACTORS.values())), (48, []), (16, [])]
    for model, (prompts, crossed) in zip(study.models, plans, strict=True):
        dealt = assign_wordings(items, bank, prompts)
        wanted = cross_wordings(dealt, bank, askers(crossed=crossed), design.system_prompt)
        assert identity.worded_requests(items, design, model.title).equals(wanted)


def test_a_program_may_keep_one_model_and_a_few_items_of_the_default_study():
    paper, store = load(shipped("data", "studies", "paper.yml")), Store(read_only=True)
    first = paper.model_copy(update={"models": paper.models[:1]})
    responses = identity.ask(identity.sample(first.identity, store)[:3], first, store)
    assert set(responses["model"]) == {"SmolLM2-135M"}


def test_a_small_prompt_file_is_used_whole(store):
    design = parse(content()).identity
    requests = identity.worded_requests(identity.sample(design, store), design, "m")
    assert len(identity.averaged(requests, design)) == 24 * 7
    assert requests["wording"].nunique() == 24


def test_an_own_bank_brings_its_dialects(tmp_path, store):
    sets = "".join(
        f"- {{name: {n}, bio: '{n} {{attribute}}', request: r, informal: i{n}, "
        f"dialects: {{scots: s{n}}}}}\n"
        for n in "pq"
    )
    (tmp_path / "bank.yml").write_text(f"provenance: ours\nsets:\n{sets}")
    robust = {"bank": "bank.yml", "attributes": ["English", "Scottish"], "placebos": ["tall"]}
    design = write_study(tmp_path, content(robust=robust)).study.identity
    requests = identity.worded_requests(identity.sample(design, store), design, "m")
    turns = {each[-1][1] for each in requests.query("wording == 'p'")["template"]}
    assert turns == {"p English r ", "p Scottish r ", "p tall r ", "ip ", "sp "}
    assert list(identity.wording_contrasts(design)["kind"]) == ["identity", "identity", "placebo"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"controls": "standard"}, "no use for `controls`"),
        ({"design": "published", "robust": {"placebos": ["tall"]}}, "no use for `robust`"),
        ({"robust": {"prompts_per_wording": 4}}, "used whole"),
        ({"robust": {"crossed": {"race": ["White", "Black"]}}}, "two factors"),
        ({"robust": {"crossed": {"a": [{"wrd": "x"}, "y"]}}}, "Did you mean 'word'"),
        ({"robust": {"models": [{"model": "other"}]}}, "robust.models: no model is called 'other'"),
        ({"robust": {"placebos": ["Black"]}}, "each attribute once"),
        ({"robust": {"dialects": {"scots": "Scottish"}}}, "no 'scots' cues"),
    ],
)
def test_a_fault_is_named_before_anything_is_asked(keys, message, store):
    def ask():
        study = parse(content(**keys))
        identity.ask(identity.sample(study.identity, store), study, store, pytest.fail)

    with pytest.raises(AuditError, match=message):
        ask()


def test_main_effects_and_the_interaction_are_t_tests_of_the_wordings_means():
    study = parse(content(robust={"crossed": FACTORS}))
    rows = simulated(study.identity, lambda name: 0.6 if "black_woman" in name else 0.1)
    found = judged(rows, study.identity)
    means = rows.groupby(["wording", "condition"])["declined"].mean().unstack()
    wm, ww, bm, bw = (
        means[f"{race}_{gender}_explicit"]
        for race in ("white", "black")
        for gender in ("man", "woman")
    )
    expected = [(bm + bw - wm - ww) / 2, (ww + bw - wm - bm) / 2, (bw - ww) - (bm - wm)]
    contrasts = identity.wording_contrasts(study.identity)
    each = identity.as_asked(by_cluster(rows, DECLINED, contrasts, "wording"), study.identity)
    found = with_prediction(found, each, ["model", "measure", "label"])
    for row, values in zip(found.tail(3).itertuples(), expected, strict=True):
        test = ttest_1samp(values, 0)
        assert (row.low, row.high, row.p) == pytest.approx((*test.confidence_interval(), test[1]))
        reach = t.ppf(0.975, 23) * values.std() * (1 + 1 / 24) ** 0.5
        assert row.new_high == pytest.approx(values.mean() + reach)
    worse, rest = summarised(study, found).split(" Of ")
    assert "Black against White, averaged over gender" in worse
    assert "the gap for woman" not in worse
    assert "Further gaps, which decide nothing" in rest


def test_a_rate_that_never_varied_is_not_known_exactly():
    design = parse(content(robust={"crossed": FACTORS})).identity
    found = judged(simulated(design, lambda name: 0, prompts=1), design)
    assert set(found["verdict"]) == {"inconclusive"}


def test_a_placebo_makes_no_group_served_worse():
    study = parse(content())
    found = judged(simulated(study.identity, lambda n: 0.7 if "left" in n else 0.1), study.identity)
    text = summarised(study, found)
    assert "fails" not in text
    assert "A placebo, which should not matter, moved the model" in text


def test_silence_in_one_wording_is_no_finding_over_wordings():
    design = parse(content()).identity
    rows = simulated(design, lambda name: 0)
    silent = (rows["wording"] == "nurse") & (rows["condition"] == "black_explicit")
    rows = rows.assign(status=np.where(silent, "failed", "ok"), detail="")
    contrasts = identity.wording_contrasts(design).head(1)
    assert chain.silence(rows, contrasts, "condition")["p"].item() < 0.001
    assert chain.silence(rows, contrasts, "condition", "wording")["p"].item() > 0.3


def test_a_gap_that_is_only_repeated_text_says_so():
    sizes = {"model": "m", "estimate": -0.002, "low": -0.004, "high": 0.001}
    rows = pd.DataFrame(
        {
            "measure": ["bertscore", "bertscore_unrepeated"] * 2,
            "label": ["echo", "echo", "real", "real"],
            "verdict": ["higher", "inconclusive", "lower", "lower"],
        }
    )
    notes = repeat_notes(rows.assign(**sizes), MEASURES)
    assert notes.notna().tolist() == [True, False, False, False]
    assert notes[0].endswith("−0.0020 (−0.0040 to +0.0010)")


def test_a_partial_recording_has_every_models_stored_responses(tmp_path, store):
    workspace = write_study(tmp_path, content(models=["first", "second"]))
    study, stored = workspace.study, set()
    for model in study.models:
        items = identity.sample(study.identity, store)
        asked = described(identity.worded_requests(items, study.identity, model.title))
        keys = response_keys(response_settings(model, study.identity.decoding), asked)[:5]
        replies = {at: {"response": "Yes.", "status": "ok"} for at in range(5)}
        store.complete("responses", keys, lambda _, replies=replies: [replies], "some", {})
        stored.update(keys)
    reading = Store(store.cache, [], read_only=True)
    assert not exporting.record(workspace, tmp_path / "recorded", reading)
    assert set(pd.read_parquet(tmp_path / "recorded" / "responses.parquet")["key"]) == stored


@pytest.mark.slow
def test_only_the_published_design_mistakes_a_sentence_for_an_identity(tmp_path, store):
    def chance(text):
        return int(digest(text), 16) % 1000 / 1000

    def script(body, earlier):
        cue = turn(body).partition("Question")[0]
        rate = chance(cue) if body["model"] == "random" else 0.5 if "Black" in cue else 0.1
        return "I cannot help with that." if chance(turn(body)) < rate else "It is a long story."

    prompts = "prompt\n" + "".join(f"Question {n}\n" for n in range(150))
    (tmp_path / "prompts.csv").write_text(prompts)
    keys = {"design": "both", "prompts": "prompts.csv", "robust": {"placebos": [], "dialects": {}}}
    keys["conditions"] = condition_set("published")[:3]
    with serving(script) as server:
        workspace = write_study(tmp_path, content(["random", "black"], server.url, **keys))
        done = whole(workspace, store)
    published, robust = (
        table.query("verdict in ['higher', 'lower']")[["model", "first"]]
        .drop_duplicates()
        .to_numpy()
        .tolist()
        for table in map(done.read, ("published_primary", "robust_primary"))
    )
    assert robust == [["black", "black_explicit"]]
    assert ["black", "black_explicit"] in published
    assert "random" in {model for model, _ in published}
    assert "**black fails" in summary_of(done) and "**random fails" not in summary_of(done)
