"""A small project with the paper's settings: text stays text, and all of it is offline."""

import base64
import io
import json
import random
import re
import shutil
import string

import nbformat
import pandas as pd
import pypdf
import pytest
from bs4 import BeautifulSoup
from building import HOSTILE
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from rehearsing import as_markdown

from dialect_audit.paths import shipped
from dialect_audit.pipeline.quarto import run_quarto
from dialect_audit.reporting.markdown import escape

pytestmark = pytest.mark.slow

SECRET = "sk-made-up-for-this-test"
ENV = "{{< env MADE_UP_KEY >}}"
STAND_IN = f"b58fc729-690b-4000-b19f-365a4093b2ff;{b'{{< meta lang >}}'.hex()};"
SHORTCODES = [
    ENV,
    "{{< meta title >}}",
    "{{< var title >}}",
    "{{< include _private.qmd >}}",
    "{{< embed gone.ipynb#cell >}}",
    "{{{< env HOME >}}}",
    "{{</* env HOME */>}}",
    '{{<env "HOME">}}',
    STAND_IN,
    "{{< unclosed",
]
PIECES = [*string.punctuation, *"a1  ", "{{<", ">}}", "```", ":::", "$$", "&#", "//", "--"]
TEXTS = [
    *SHORTCODES,
    "&#123;&#123;&#60; env HOME &#62;&#125;&#125; {{&lt; env HOME &gt;}}",
    r"\{\{\< env HOME \>\}\}",
    "costs $5 or $6, $x$ and $$y$$",
    "= a // b /* c */ 'd' \"e\" -- f... k-?l ~g_h_ <i>j</i> é",
    HOSTILE,
    *("".join(random.Random(seed).choices(PIECES, k=20)) for seed in range(20)),
]
BREAKOUT = "\n".join(
    ["a", "```", "`" * 12, ":::", "::: {.x}", "```{python}", "# Out", "<i>out</i>", "---", "z"]
)
TITLE = f"{ENV} {{{{< meta title >}}}} {STAND_IN} $5 <i>&amp;</i> 😀"
FORMULAS = r"""
Inline $\alpha_{\text{gap}} = \operatorname{logit}(p)$.

$$
\begin{aligned}
\beta &= \frac{{a}}{b} + \sqrt{n} \\
\gamma + \delta &< \sum_{i=1}^{n} x_i
\end{aligned}
$$
"""
INDEX = """---
title: "{{< var title >}}"
format:
  html: {toc: true}
  typst: {include-before-body: tables.typ}
---

Own shortcode: {{< meta lang >}}. Own variable: {{< env MADE_UP_KEY unset >}}. From \\$1 to \\$2.

```{=html}
<script id="data" type="application/json">["STAND_IN"]</script>
```
""".replace("STAND_IN", STAND_IN)


def printed(*chunks):
    return [new_output("stream", name="stdout", text=chunk) for chunk in chunks]


def shown(**data):
    return [new_output("display_data", {f"text/{kind}": value for kind, value in data.items()})]


def marked(kind, texts, write=str):
    return [write(f"{kind}{n} {text} end") for n, text in enumerate(texts)]


def frame(texts):
    with pd.option_context("display.max_colwidth", None, "display.max_rows", None):
        return pd.DataFrame({"text": texts})._repr_html_()


LINES = "\n".join(SHORTCODES)
EMBEDDED = {
    "stream": printed("\n".join(marked("stream", TEXTS))),
    "lines": printed(LINES),
    "chunks": printed("chunks {", "{", "< env MADE_UP_KEY >", "}} end"),
    "asis": printed("**asis** {", "{< env MADE_UP_KEY >}} end\n"),
    "breakout": printed(BREAKOUT),
    "colour": printed("colour \x1b[31m<i>red</i>\x1b[0m end"),
    "plain": shown(plain="\n".join(marked("plain", TEXTS))),
    "quoted": shown(plain="'<table><tr><td><i>quoted</i></td></tr></table>'"),
    "error": [new_output("error", ename="Error", evalue=f"error {ENV} end", traceback=[])],
    "escaped": shown(markdown="\n\n".join(marked("escaped", TEXTS, escape))),
    "heading": shown(markdown=f"## {escape(f'heading {ENV} end')}"),
    "tbl-cells": shown(markdown=as_markdown(["Text"], zip(marked("cell", TEXTS, escape)))),
    "raw": shown(markdown="\n\n".join(marked("raw", SHORTCODES))),
    "encoded": shown(markdown=r"encoded \{\{\< env HOME \>\}\} &lbrace;{&lt; env HOME >}} end"),
    "frame": shown(html=frame(marked("frame", TEXTS)), plain="a frame"),
    "html": shown(html=f"<p>html {ENV} end</p>", plain=f"html {ENV} end"),
    "maths": shown(markdown=FORMULAS),
}
EXPECTED = {
    **{kind: marked(kind, TEXTS) for kind in ("stream", "plain", "escaped", "cell", "frame")},
    **{kind: [f"{kind} {ENV} end"] for kind in ("chunks", "asis", "error", "heading", "html")},
    "raw": marked("raw", SHORTCODES),
    "encoded": ["encoded {{< env HOME >}} {{< env HOME >}} end"],
    "lines": [LINES],
    "breakout": [BREAKOUT],
    "colour": ["colour <i>red</i> end"],
    "quoted": ["'<table><tr><td><i>quoted</i></td></tr></table>'"],
}


def write_notebook(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("_quarto.yml", "style.css", "responses.css", "tables.typ", "scrolling.js"):
        shutil.copy(shipped("paper", name), folder)
    options = {"asis": "#| output: asis\n", "tbl-cells": "#| tbl-cap: Cells\n"}
    cells = [
        new_code_cell(f"#| label: {label}\n{options.get(label, '')}show()", outputs=outputs)
        for label, outputs in EMBEDDED.items()
    ]
    write_notebook(folder / "embedded.ipynb", [new_markdown_cell("# Embedded"), *cells])

    Figure(figsize=(1, 1)).savefig(png := io.BytesIO(), format="png")
    drawn = [
        new_output("execute_result", {"text/plain": "[<matplotlib.lines.Line2D at 0x1>]"}),
        new_output("display_data", {"image/png": base64.b64encode(png.getvalue()).decode()}),
    ]
    widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "a"}, "text/plain": "bar"}
    active = [
        new_output("display_data", each) for each in (widget, {"application/javascript": "1"})
    ]
    cells = [
        new_markdown_cell(f"# Apart\n\n{FORMULAS}\nSee @fig-own."),
        new_code_cell('#| label: fig-own\n#| fig-cap: "Of $n$ items."\ndraw()', outputs=drawn),
        new_code_cell("show()", outputs=active),
    ]
    write_notebook(folder / "apart.ipynb", cells)

    embeds = "".join(f"\n{{{{< embed embedded.ipynb#{label} >}}}}\n" for label in EMBEDDED)
    values = "\n\n".join(marked("value", TEXTS, escape))  # as a page prints them
    (folder / "index.qmd").write_text(f"{INDEX}{FORMULAS}{embeds}\n{values}\n")
    (folder / "_private.qmd").write_text(SECRET)
    (folder / "_variables.yml").write_text(json.dumps({"title": escape(TITLE)}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MADE_UP_KEY", SECRET)
        run_quarto(folder)
    return folder


def page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def squeezed(text):
    return "".join(text.split())


def text_of(path):
    if path.suffix == ".pdf":
        # Without each page's last line, which is its number.
        pages = [each.extract_text().rpartition("\n")[0] for each in pypdf.PdfReader(path).pages]
        return squeezed("".join(pages))
    return squeezed(page(path).get_text())


@pytest.mark.parametrize("name", ["index.html", "index.pdf", "embedded.html"])
def test_every_kind_of_output_is_shown_as_typed(project, name):
    text = text_of(project / name)
    assert [
        line for lines in EXPECTED.values() for line in lines if squeezed(line) not in text
    ] == []
    assert SECRET not in text and not re.search("[\ufdd0-\ufdef]", text)


@pytest.mark.parametrize("name", ["index.html", "index.pdf"])
def test_what_a_page_prints_is_shown_as_typed(project, name):
    text = text_of(project / name)
    assert [line for line in marked("value", TEXTS) if squeezed(line) not in text] == []


def test_the_title_is_shown_as_typed(project):
    index = page(project / "index.html")
    assert index.title.get_text() == index.h1.get_text() == TITLE
    assert squeezed(TITLE[:-1]) in text_of(project / "index.pdf")
    assert pypdf.PdfReader(project / "index.pdf").metadata.title == TITLE


@pytest.mark.parametrize("name", ["index.html", "embedded.html"])
def test_printed_text_stays_in_its_block_and_markup_still_works(project, name):
    found = page(project / name)
    assert BREAKOUT in [block.get_text() for block in found.select("pre")]
    assert not found.select("i") and not found.find("script", string="alert(1)")
    assert found.find("strong", string="asis")
    assert found.select_one("table.dataframe td").get_text() == EXPECTED["frame"][0]


def test_data_for_the_response_browser_is_unchanged(project):
    assert json.loads(page(project / "index.html").find(id="data").string) == [STAND_IN]


def test_the_authors_shortcodes_work_but_find_no_secret(project):
    for name in ("index.html", "index.pdf"):
        assert "Ownshortcode:en-GB.Ownvariable:unset.From$1to$2." in text_of(project / name)


def test_neither_the_build_nor_a_page_asks_for_anything_remote(project):
    assert not re.search("https?:|Could not fetch", (project / "quarto.log").read_text())
    for name in ("index.html", "embedded.html", "apart.html"):
        found = page(project / name)
        sources = [tag.get("src", tag.get("href")) for tag in found.select("[src], link[href]")]
        assert all(source.startswith("data:") for source in sources)
        assert not re.search("(?i)jquery|requirejs|mathjax|polyfill", str(found))


@pytest.mark.parametrize(("name", "times"), [("index", 2), ("embedded", 1), ("apart", 1)])
def test_formulas_are_mathml(project, name, times):
    found = page(project / f"{name}.html")
    assert len(found.select("math[display=block] mtable mfrac")) == times
    assert [each.get_text() for each in found.select("math msub > mtext")] == ["gap"] * times


def test_formulas_are_set_in_the_pdf(project):
    text = text_of(project / "index.pdf")
    assert text.count("\N{MATHEMATICAL ITALIC SMALL ALPHA}gap=logit(") == text.count("∑") == 2


def test_a_figure_that_the_paper_does_not_embed_is_numbered_on_its_page(project):
    found = page(project / "apart.html")
    assert len(found.select("#fig-own img")) == len(found.select("#fig-own figcaption math")) == 1
    assert "SeeFigure1." in text_of(project / "apart.html")
    assert "matplotlib" not in found.get_text()


def test_a_formula_that_cannot_be_read_is_named(tmp_path, capsys):
    (tmp_path / "_quarto.yml").write_text("project: {render: [index.qmd]}\nminimal: true")
    (tmp_path / "index.qmd").write_text(r"Right: $x^2$. Wrong: $\nosuch{y}$.")
    (tmp_path / "_variables.yml").write_text("{}")
    run_quarto(tmp_path)
    assert re.findall("shown as typed: (.*)", capsys.readouterr().out) == [r"\nosuch{y}"]
