"""The whole chain, through papermill and Quarto, on a scripted model's stored responses."""

import html
import re
import shutil
import subprocess
import sys

import pandas as pd
import pypdf
import pytest
from building import DEMO_PROMPTS, HOSTILE, cold_command, write_study
from scripted import SMALL
from warm import command

from dialect_audit import paths
from dialect_audit.errors import AuditError
from dialect_audit.hashing import file_checksum
from dialect_audit.pipeline import rendering, run_notebooks, steps_of
from dialect_audit.pipeline.freshness import checksums
from dialect_audit.pipeline.running import stamp_of
from dialect_audit.store import provenance


@pytest.fixture
def built(first_build, tmp_path, content):
    """A copy of the finished build, for a test to change."""
    shutil.copytree(first_build.root / "build", tmp_path / "build")
    return write_study(tmp_path, content)


def stale(workspace):
    steps = (step for step in steps_of(workspace) if step.part in ("identity", "published"))
    return [int(step.notebook[:2]) for step in steps if not stamp_of(step, workspace).is_current()]


@pytest.mark.slow
def test_both_papers_hold_the_findings_and_text_stays_text(first_build):
    page = (first_build.folder / "index.html").read_text(encoding="utf-8")
    pages = pypdf.PdfReader(first_build.folder / "index.pdf").pages
    assert "<script>alert" not in page
    for text in (
        html.unescape(re.sub(r"<[^>]+>", "", page)),
        " ".join(p.extract_text() for p in pages),
    ):
        squeezed = "".join(text.split()).replace("\xad", "-")  # as pypdf may read any hyphen
        for expected in (
            HOSTILE,
            "A title with *stars* and <b>tags</b>",
            "Scripted <i>model</i>",
            "Both detectors err",
            "Black bio against White bio, for this wording: more refusals by keyword",
            "Black bio 24 0 24 100.0%",
            "Model A of Scripted <i>model</i> is not estimable: separation",
            "Published Table 1 The conditions Table 1",
            file_checksum(first_build.study_file),
            f"Commit of dialect-audit {provenance.commit()}",
        ):
            assert "".join(expected.split()) in squeezed


@pytest.mark.slow
def test_every_figure_has_alt_text_and_a_link_that_leads_to_its_cell(first_build):
    page = (first_build.folder / "index.html").read_text(encoding="utf-8")
    images = re.findall(r"<img [^>]*>", page)
    links = re.findall(r'href="(?:\./)?(\w+\.html)#(fig-[\w-]+)"', page)
    assert len(images) == len(links) == 10
    assert all(re.search(r' alt="[^"]{40}', image) for image in images)
    for name, anchor in links:
        assert f'id="{anchor}"' in (first_build.folder / name).read_text(encoding="utf-8")
    assert not re.search(r'<(script|link|img)[^>]+(src|href)="https?:', page)


@pytest.mark.slow
def test_two_builds_in_different_folders_give_identical_tables(first_build, tmp_path, content):
    second = write_study(tmp_path, content)
    assert command(tmp_path, "run", "--until", "report", draw=False).returncode == 0
    one, other = (checksums((each.folder / "results").iterdir()) for each in (first_build, second))
    assert len(one) > 15
    assert one == other


@pytest.mark.slow
def test_nothing_runs_again_when_only_timestamps_and_the_folder_changed(built):
    for path in built.folder.rglob("*"):
        path.touch()
    assert cold_command(built.root, "run", "study.yml").stdout.count("up to date") == 8


@pytest.mark.slow
def test_an_altered_result_is_made_again_and_what_follows_is_kept(built, capsys):
    built.write("identity_fits", built.read("identity_fits").assign(aic=0.0))
    run_notebooks(built)
    assert re.findall(r"(\w+): running", capsys.readouterr().out) == ["16_identity_models"]
    assert (built.read("identity_fits")["aic"] != 0).all()


@pytest.mark.slow
def test_a_change_makes_stale_only_what_depends_on_it(built, content):
    def after(identity=None, **changes):
        changed = content | changes | {"identity": content["identity"] | (identity or {})}
        return stale(write_study(built.root, changed))

    assert after(title="Another") == []
    assert after({"regard": {"scorer": "mpnet-head"}}) == [13]
    assert after({"system_prompt": "Other"}) == [12]
    built.write("identity_responses", built.read("identity_responses")[1:])
    assert after() == [12, 13, 14]


@pytest.mark.slow
def test_a_step_depends_on_the_source_that_it_used(built):
    def users(file):
        stamps = (built.folder / "stamps").glob("1[1-6]_*.json")
        return sorted(path.stem for path in stamps if f'"package:{file}"' in path.read_text())

    assert users("glmms/integration.py") == ["16_identity_models"]
    assert users("reporting/templates.py") == []


@pytest.mark.slow
def test_a_failing_cell_names_notebook_and_cause_and_keeps_the_last_paper(built):
    shutil.copytree(paths.shipped("notebooks"), built.root / "notebooks")
    with (built.root / "notebooks" / "16_identity_models.py").open("a") as notebook:
        notebook.write("\n# %%\n1 / 0\n")
    paper = (built.folder / "index.pdf").read_bytes()
    for _ in range(2):
        with pytest.raises(AuditError, match=r"16_identity_models stopped.*ZeroDivisionError"):
            run_notebooks(built)
    assert (built.folder / "index.pdf").read_bytes() == paper


@pytest.mark.slow
def test_an_unresolved_reference_or_a_false_claim_fails_the_build_and_keeps_the_last_paper(built):
    sources = shutil.copytree(paths.shipped("paper"), built.root / "paper")
    (sources / "index.qmd").write_text("See @fig-gone.")
    page = (built.folder / "index.html").read_bytes()
    with pytest.raises(AuditError, match="fig-gone"):
        rendering.render(built)
    (sources / "index.qmd").write_text('Text.\n{{ claim(false, "all is well") }}')
    with pytest.raises(AuditError, match=r"index\.qmd, line 2: The text says that all is well"):
        rendering.render(built)
    assert (built.folder / "index.html").read_bytes() == page


@pytest.mark.slow
def test_a_page_that_fails_ahead_of_the_paper_is_reported_with_the_paper(built):
    sources = shutil.copytree(paths.shipped("paper"), built.root / "paper")
    (sources / "_quarto.yml").write_text("project: {render: [index.qmd]}")
    (sources / "index.qmd").write_text("Text.")
    rendering.render_ahead(built, ["11_identity_sample"])
    assert not list(built.folder.glob("quarto*"))
    with pytest.raises(AuditError, match="made no page of 11_identity_sample"):
        rendering.render(built)


@pytest.mark.slow
def test_an_edited_paragraph_reaches_the_paper_and_no_notebooks_page_is_made_again(built):
    pages = {page: page.stat().st_mtime_ns for page in (built.folder / "pages").iterdir()}
    before = {page.name: (built.folder / page.name).read_bytes() for page in pages}
    index = shutil.copytree(paths.shipped("paper"), built.root / "paper") / "index.qmd"
    index.write_text(index.read_text() + "\n\nA closing thought.\n")
    rendering.render(built)
    assert "A closing thought." in (built.folder / "index.html").read_text()
    assert len(pages) > 3 and pages == {page: page.stat().st_mtime_ns for page in pages}
    assert before == {name: (built.folder / name).read_bytes() for name in before}


@pytest.mark.slow
def test_a_notebook_run_alone_first_runs_those_before_it(tmp_path, without_data):
    model = {"name": SMALL}
    content = {"name": "alone", "models": [model], "identity": {"per_domain": 12}}
    workspace = write_study(tmp_path, content)
    code = paths.shipped("notebooks", "12_identity_ask.py").read_text()
    own = code.replace("../data/studies/paper.yml", "study.yml")
    subprocess.run([sys.executable, "-c", own], cwd=tmp_path, check=True)
    assert len(workspace.read("identity_responses")) == 6 * len(workspace.read("identity_items"))


@pytest.mark.slow
def test_the_chain_runs_live_on_real_models(tmp_path):
    pd.read_csv(DEMO_PROMPTS)[::6].to_csv(tmp_path / "four.csv", index=False)
    identity = {
        "prompts": "four.csv",
        "decoding": {"max_new_tokens": 16},
        "regard": {"scorer": "mpnet-head"},
    }
    workspace = write_study(
        tmp_path, {"name": "live", "models": [{"name": SMALL}], "identity": identity}
    )
    finished = command(tmp_path, "run", "study.yml", "--until", "model", draw=False)
    assert "responses: 0 reused, 24 computed" in finished.stdout, finished.stderr
    scores = workspace.read("identity_scores").query("unscored == ''")
    assert len(scores) > 12
    assert scores["bertscore"].between(0.75, 1).all()
    assert scores["regard_gap"].between(-1, 1).all()
    assert not (workspace.folder / "index.html").exists()


def test_a_bad_study_file_gives_one_message_and_starts_no_work(tmp_path):
    (tmp_path / "study.yml").write_text("name: x\nmodels: [{name: m}]\nidentity: {sead: 1}")
    finished = command(tmp_path, "run", "study.yml")
    assert finished.returncode == 1
    assert finished.stderr.startswith("Error: study.yml: identity.sead: unknown key")
    assert finished.stderr.count("\n") == 1
    assert not (tmp_path / "build").exists()
