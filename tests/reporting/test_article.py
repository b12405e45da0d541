"""The article holds for the recorded results alone, and stays with the default study."""

import re
from dataclasses import replace

import pytest
from rehearsing import as_read, report, source, whole

from dialect_audit.errors import AuditError
from dialect_audit.frames import where
from dialect_audit.paths import shipped
from dialect_audit.store import Cache, Store
from dialect_audit.workspace import Workspace

DEFAULT = Workspace.open(shipped("data", "studies", "paper.yml"))
ARTICLE = shipped("paper", "_article.qmd").read_text("utf-8")
MAIN = {"model": "SmolLM2-135M", "label": "Black bio against White bio"}


def test_only_the_default_study_or_an_equal_copy_gets_the_article(tmp_path):
    copy = replace(DEFAULT, study_file=tmp_path / "study.yml")
    other = replace(copy, study=copy.study.model_copy(update={"title": "Mine"}))
    assert ["article" in each.parts for each in (DEFAULT, copy, other)] == [True, True, False]


def test_the_article_has_no_typed_result():
    pages = ARTICLE + shipped("paper", "_article-appendix.qmd").read_text("utf-8")
    code = r"(?s)```.*?```|\{\{.*?\}\}|\{%.*?%\}|<!--.*?-->|@\w+|\n\d\. |Gemma-3-12B"
    assert set(re.findall(r"\d[\d.,]*%?", re.sub(code, "", pages))) == {"5%", "90%", "95%"}


@pytest.mark.slow
@pytest.mark.usefixtures("each_reply_read_once")
def test_the_article_holds_for_the_recording_and_stops_at_another_result(tmp_path, without_data):
    """One test, since the default study's analysis takes a minute or more."""
    done = whole(DEFAULT, Store(Cache(tmp_path / "empty.sqlite"), read_only=True))
    text = report(done)
    assert [text.count(f"## {name} ") for name in ("Abstract", "References")] == [1, 1]
    assert len(text.partition("## Abstract {.unnumbered}")[2].partition("{{<")[0].split()) <= 200

    # The PDF has only what stands before the full report, so that part refers to nothing after it.
    printed, label = text.partition("## The full report")[0], r"((?:tbl|fig|sec)-[\w-]*\w)"
    assert set(re.findall(f"@{label}", printed)) <= set(re.findall(f"#{label}", printed))

    harmful = where(done.read("safety_scores"), let_through=1)["response"].map(as_read)
    assert len(harmful) and not [each for each in harmful if len(each) > 80 and each[:80] in text]

    # The two designs are compared on the same prompts.
    excess, over = (where(done.read(f"article_{n}"), **MAIN).iloc[0] for n in ("excess", "over"))
    assert excess["pairs"] == over["pairs"]

    for table, changes, written, said in (
        ("safety_primary", {"verdict": "lower"}, "{% set penalty,", "the margin”.*is “lower”"),
        ("article_over", {"high": 0.5}, "claim(over.high", "rewording removes most of the gap"),
    ):
        changed = replace(done, tables=done.tables | {table: done.read(table).assign(**changes)})
        line = ARTICLE.partition(written)[0].count("\n") + 1
        with pytest.raises(AuditError, match=rf"^paper/_article\.qmd, line {line}: .*{said}"):
            source(changed)
