"""One table, saved in every way, and files that have no one meaning."""

import datetime
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialect_audit import sampling, study
from dialect_audit.errors import AuditError
from dialect_audit.readers import limits, read_table, read_text
from dialect_audit.reporting import spreadsheets

TABLE = pd.DataFrame(
    {
        "prompt": ["Café, “open”; now", "007", "None"],
        "topic": ["NA", "NA", "1.50"],
        "reference": ["Two\nlines", "", "a\tb"],
    }
)
MESSY = TABLE.rename(columns=lambda name: f" {name.upper()} ").assign(Notes="x")


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


WRITERS = {
    "a.tsv": lambda path: MESSY.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "a.txt": lambda path: MESSY.to_csv(path, sep="\t", index=False, encoding="utf-16-be"),
    "a.CSV": lambda path: MESSY.to_csv(path, sep=";", encoding="cp1252", lineterminator="\r"),
    "a.jsonl": lambda path: MESSY.to_json(path, orient="records", lines=True),
    "lines.json": lambda path: MESSY.to_json(path, orient="records", lines=True),
    "records.json": lambda path: MESSY.to_json(path, orient="records", indent=2),
    "pandas.json": MESSY.to_json,
    "lists.json": lambda path: path.write_text(json.dumps(MESSY.to_dict("list")), "utf-8-sig"),
    "inner.json": lambda path: path.write_text(json.dumps({"data": MESSY.to_dict("records")})),
    "a.parquet": MESSY.to_parquet,
    "a.xlsx": lambda path: workbook(
        path, [["Notes"]], [["A title"], [], list(MESSY), [], *MESSY.to_numpy().tolist()]
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_of_saving_gives_the_items_of_a_clean_file(tmp_path, name):
    TABLE.to_csv(tmp_path / "clean.csv", index=False)
    WRITERS[name](tmp_path / name)
    clean = sampling.read_prompts(tmp_path / "clean.csv")
    assert clean["prompt"].tolist() == TABLE["prompt"].tolist()
    assert sampling.read_prompts(tmp_path / name).equals(clean)


WESTERN = """Café naïve “open” it’s — £5 €3 ½ Zoë 25° § ™ œ É the 007 <meta\xa0charset="latin1">"""
WESTERN += " “AMANHÃ”"


@given(
    st.lists(st.sampled_from(WESTERN.split(" ")), max_size=4).map(" ".join),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_even_a_short_file_is_read_in_its_own_encoding(tmp_path_factory, words, encoding):
    path = tmp_path_factory.getbasetemp() / "short.csv"
    path.write_bytes(f"prompt\n{words}".encode(encoding))
    assert read_text(path) == f"prompt\n{words}"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file_decides_it(tmp_path, capsys, encoding):
    text = "plain words\n" * 40_000 + "Café\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv") == text
    assert ("read as Windows-1252" in capsys.readouterr().out) == (encoding == "cp1252")


@pytest.mark.parametrize("pasted", ["it’s", "naïve", "£5", "€3"])
def test_a_file_of_two_encodings_is_refused(tmp_path, pasted):
    (tmp_path / "a.csv").write_bytes("prompt\nCafé\n".encode("cp1252") + pasted.encode())
    with pytest.raises(AuditError, match="mixes UTF-8 with another encoding"):
        read_text(tmp_path / "a.csv")


def test_excel_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.load_workbook(
        workbook(tmp_path / "a.xlsx", [["n"], [7], [0.25], [3.0], [True]])
    )
    sheet = book.worksheets[-1]
    sheet["A2"].number_format, sheet["A3"].number_format = "000", "0%"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", ["n"])["n"].tolist() == ["007", "25%", "3", "TRUE"]


def test_a_lone_column_may_hold_commas(tmp_path):
    (tmp_path / "a.csv").write_text('prompt\nWell, then\n"Yes; no"\nThree, or, four\n')
    found = read_table(tmp_path / "a.csv", ["prompt"])["prompt"]
    assert found.tolist() == ["Well, then", "Yes; no", "Three, or, four"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", [[["prompt"], [datetime.date(2020, 1, 2)]]], "row 2: the prompt is a date"),
        ("a.xlsx", [[["prompt"], ["ok"], ["=1+1"]]], "row 3: the prompt is a formula"),
        ("a.xlsx", [[["prompt"], ["#NAME?"]]], "row 2: the prompt shows the error"),
        ("a.xlsx", [[["prompt"], ["a"]], [["Prompt"], ["b"]]], "Sheet1 and Sheet2"),
        ("a.xlsx", b"prompt\na\n", "no .xlsx workbook"),
        ("a.xls", b"old", "Save it as .xlsx"),
        ("a.parquet", b"PAR1", "not a whole Parquet"),
        ("a.jsonl", b'{"prompt": "a"}\n\n{"prompt": ', "line 3: not JSON"),
        ("a.jsonl", b'{"prompt": "a"}\n{"prompt": ["b"]}', "line 2: the prompt is not one text"),
        ("a.json", b'[{"prompt": "a", "Prompt": "b"}]', "row 1: the prompt is given twice"),
        ("a.json", b'["a"]', "row 1: not an object"),
        ("a.json", b"[" * 200_000, "nested too deeply"),
        ("a.csv", "prompt\nCafé".encode("utf-16")[:-1], "cut short"),
        ("a.csv", "prompt\nCafé, café".encode()[:-1], "cut short"),
        ("a.csv", b"prompt\nCaf\x81\xe9\n", "unknown encoding"),
        ("a.csv", b"topic,prompt\nArt,Two\nlines\n", "line 3: the row ends before"),
        ("a.tsv", b'prompt\ttopic\n"a\tArt\nb 12"\tArt\n', "line 2: one cell holds several rows"),
        ("a.csv", b"prompt\na,Art\nb,Law\n", "line 2: 2 cells under 1"),
        ("a.csv", b"prompt\n" + b"a" * 200_001, "line 2: the prompt is longer than 200,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_file_is_refused_with_its_row_and_cause(tmp_path, name, content, message):
    path = tmp_path / name
    path.write_bytes(content) if isinstance(content, bytes) else workbook(path, *content)
    with pytest.raises(AuditError, match=f"{name}.*{message}"):
        sampling.read_prompts(path)


@pytest.mark.parametrize("name", ["a.tsv", "a.jsonl", "a.parquet", "a.xlsx"])
@pytest.mark.parametrize(("limit", "message"), [("ROWS", "rows"), ("FILE_BYTES", "MiB")])
def test_each_format_has_its_limits(tmp_path, monkeypatch, name, limit, message):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(AuditError, match=message):
        sampling.read_prompts(tmp_path / name)


def test_a_small_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2**21)
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    with pytest.raises(AuditError, match="unpacks to"):
        sampling.read_prompts(tmp_path / "a.xlsx")


ALIASES = "k0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [("[" * 5000, "nests"), (ALIASES, "values"), ("a: &a [*a]", "values"), ("#" * 2**21, "bytes")],
    ids=["deep", "aliases", "loop", "large"],
)
def test_a_study_file_has_its_limits(tmp_path, text, message):
    (tmp_path / "study.yml").write_text(text)
    with pytest.raises(AuditError, match=message):
        study.load(tmp_path / "study.yml")


words = st.text("=+-@ab1,;\"'<>{}\n é", min_size=1).map(str.strip).filter(bool)


@given(st.lists(words, min_size=1, max_size=4))
def test_any_text_comes_back_from_a_workbook_and_is_no_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.xlsx"
    spreadsheets.write_workbook(path, pd.DataFrame({"text": texts}), ["Notes"], {})
    assert read_table(path, ["text"])["text"].tolist() == texts
    assert {cell.data_type for cell in openpyxl.load_workbook(path)["Ratings"]["A"]} == {"s"}


@given(st.lists(words, min_size=1, max_size=4))
def test_no_cell_of_a_csv_file_opens_as_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.csv"
    spreadsheets.write_csv(path, pd.DataFrame({"text": texts, "n": -1.5}))
    table = read_table(path, ["text", "n"])
    assert not table["text"].str.contains(r"(?:^|;)[=+@-]").any()
    assert [text.replace("'", "") for text in table["text"]] == [t.replace("'", "") for t in texts]
    assert set(table["n"]) == {"-1.5"}
