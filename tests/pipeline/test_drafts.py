"""A paper made from a kept draft is the one that Quarto would have rendered."""

import shutil

import nbformat
import pypdf
import pytest
from building import write_study
from nbformat.v4 import new_code_cell, new_notebook, new_output
from scripted import SMALL

from dialect_audit.errors import AuditError
from dialect_audit.pipeline import pieces
from dialect_audit.pipeline.drafts import Sources
from dialect_audit.reporting.markdown import escape
from dialect_audit.store import provenance

SETTINGS = "format: {html: {minimal: true, theme: none, embed-resources: true}, typst: {}}\n"
PAPER = "".join(f"{{{{< embed drawn.ipynb#{name} >}}}}\n\n" for name in ("fig-0", "fig-1", "made"))
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def svg(colour):
    square = f'<rect width="9" height="9" fill="{colour}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">\n{square}\n</svg>\n'


def assembled(folder, colours=("red", "blue"), caption="A square", code="draw()", **others):
    cells = [
        new_code_cell(
            f"#| label: fig-{number}\n#| fig-cap: {caption}\n{code}",
            id=f"cell-{number}",
            outputs=[new_output("display_data", {"image/svg+xml": svg(colour)})],
        )
        for number, colour in enumerate(colours)
    ]
    made = new_output("display_data", {"text/markdown": f"Made at {escape(provenance.commit())}."})
    cells.append(new_code_cell("#| label: made\nmade()", id="last", outputs=[made]))
    notebook = nbformat.writes(new_notebook(cells=cells, metadata=KERNEL))
    files = {"drawn.ipynb": notebook, "index.qmd": PAPER, "_quarto.yml": SETTINGS}
    files |= {"_variables.yml": "{}", "_contents.yml": "{}"} | others
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return sorted(folder.iterdir())


@pytest.fixture
def workspace(tmp_path):
    return write_study(tmp_path, {"name": "own", "models": [{"name": SMALL}], "identity": {}})


@pytest.fixture
def render(workspace, monkeypatch):
    """Gives both papers, and how often Quarto rendered for them."""
    project, renders, run_quarto = workspace.folder / "quarto", [], pieces.run_quarto
    monkeypatch.setattr(pieces, "run_quarto", lambda *given: renders.append(run_quarto(*given)))

    def papers(*arguments, **options):
        renders.clear()
        assembled(project, *arguments, **options)
        pieces.render_in_pieces(project, [], workspace)
        (page,) = pypdf.PdfReader(project / "index.pdf").pages
        return ((project / "index.html").read_text(), page.get_contents().get_data()), len(renders)

    return papers


@pytest.mark.slow
def test_new_pictures_and_commits_give_the_fully_rendered_paper(render, workspace, monkeypatch):
    monkeypatch.setattr(provenance, "commit", lambda: "0a1b2c")
    first, _ = render()
    monkeypatch.setattr(provenance, "commit", lambda: "0a1b2c, with uncommitted changes")
    swapped, renders = render(("blue", "red"), code="draw_otherwise()")
    assert renders == 0 and all(new != old for new, old in zip(swapped, first, strict=True))
    assert render(("blue", "red")) == (swapped, 0)
    (workspace.folder / "drafts" / "html" / "index.html").write_text("damaged")
    (workspace.folder / "drafts" / "typst" / "index.typ").unlink()
    assert render(("blue", "red")) == (swapped, 2)


@pytest.mark.slow
def test_a_damaged_picture_is_reported_and_spoils_no_later_paper(render):
    first, _ = render()
    with pytest.raises(AuditError, match=r"could not set the paper.*SVG"):
        render(("red", "<"))
    assert render()[0] == first


@pytest.mark.slow
def test_a_picture_that_cannot_be_told_from_another_or_found_is_left_to_quarto(render):
    render(("red", "red", "black"))
    assert render(("red", "blue", "black"))[1] == 2
    assert render(("red", "blue", "grey"))[1] == 1  # Typst's folder has it, and the HTML has not


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"colours": ("grey", "blue"), "code": "draw_otherwise()"}, True),
        ({"unused.ipynb": "{}"}, True),
        ({"caption": "A box"}, False),
        ({"colours": ("red", "blue", "grey")}, False),
        ({"index.qmd": PAPER + "More."}, False),
        ({"tables.typ": ""}, False),
    ],
)
def test_only_pictures_and_unseen_code_leave_the_text_as_it_is(tmp_path, change, is_same):
    before, after = (Sources(assembled(tmp_path, **each)) for each in ({}, change))
    assert before.is_plain and after.is_plain
    assert (before.text == after.text) == is_same


@pytest.mark.parametrize(
    "change",
    [
        {"index.qmd": "{{< embed drawn.ipynb#fig-0 echo=true >}}"},
        {"code": "#| echo: true\ndraw()"},
        {"_quarto.yml": '{"filters": ["own.lua"]}'},
        {"_quarto.yml": "format: {typst: {pdf-standard: a-2b}}"},
        {"_brand.yml": ""},
        {"index.qmd": "---\ndate: today\n---"},
    ],
)
def test_a_paper_that_shows_code_or_has_its_own_machinery_uses_no_draft(tmp_path, change):
    assert not Sources(assembled(tmp_path, **change)).is_plain
