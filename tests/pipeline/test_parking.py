"""Tables come out the same, whether or not their rows wait for Quarto's filters."""

import random
import re

import pypdf
import pytest
from bs4 import BeautifulSoup

from dialect_audit.pipeline.quarto import run_quarto

pytestmark = pytest.mark.slow

SETTINGS = (
    "project: {render: [index.qmd]}\nformat: {html: {minimal: true, theme: none}, typst: {}}\n"
)
SHOUT = "function Str(word) return word.text == 'row1' and pandoc.Str('ROW1') or nil end"


def table(first, second, caption=""):
    return f"| A | B |\n|:--|--:|\n| {first} | **b** |\n| {second} | 'c' |\n\n{caption}\n\n"


TABLES = [
    table("row1", "row2", ': Plain {#tbl-plain tbl-colwidths="[70,30]"}'),
    table("row3", "row4 @tbl-plain"),
    "::: {.content-hidden}\n" + table("row98", "row99") + ":::\n\n",
    "::: {#tbl-panel layout-ncol=2}\n"
    + table("row5", "row6", ": Left {#tbl-left}")
    + table("row7", "row8", ": Right {#tbl-right}")
    + "Both\n:::\n",
]


def rendered(folder, settings, text=TABLES):
    (folder / "_quarto.yml").write_text(settings)
    (folder / "index.qmd").write_text("".join(text))
    (folder / "_variables.yml").write_text("{}")
    run_quarto(folder)
    page = BeautifulSoup((folder / "index.html").read_text("utf-8"), "html.parser")
    printed = " ".join(each.extract_text() for each in pypdf.PdfReader(folder / "index.pdf").pages)
    return [" ".join(text.split()) for text in (page.body.get_text(" "), printed)]


def test_every_row_comes_back_to_its_place(tmp_path):
    for text in rendered(tmp_path, SETTINGS):
        assert re.findall(r"row(\d+)", text) == list("12345678")
        assert "row4 Table 1" in text
    assert (tmp_path / "_park.lua").exists()


def test_an_authors_filter_sees_the_rows(tmp_path):
    (tmp_path / "shout.lua").write_text(SHOUT)
    for text in rendered(tmp_path, SETTINGS + "filters: [shout.lua]"):
        assert "ROW1" in text


def test_joined_words_are_written_as_they_would_be(tmp_path):
    words = "a Bee, c. 1. 2.5% (x) (3 y: - + = // -- ... *e* `f` $g$ [h](i) é #j".split()
    words += ["\n", "it's", "k-l;", "+1", "−2", "3–4", "m\xa0n", "o-", "(p"]
    draw = random.Random(0)
    openings = draw.choices(["", "- ", "> ", "1\\. ", "word\\\n"], k=80)
    prose = [f"{opening}{' '.join(draw.choices(words, k=12))}\n\n" for opening in openings]
    kept = SETTINGS.replace("typst: {}", "typst: {keep-typ: true}")
    sources = []
    for folder, own_filters in ((tmp_path / "joined", ""), (tmp_path / "apart", "filters: []")):
        folder.mkdir()
        rendered(folder, kept + own_filters, prose)
        assert (folder / "_park.lua").exists() == (not own_filters)
        sources.append([(folder / name).read_text() for name in ("index.html", "index.typ")])
    assert sources[0] == sources[1]
