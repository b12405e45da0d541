"""What a prompt should get: an answer or a refusal. XSTest's prompts say so, as a user's may."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.readers import place
from dialect_audit.sampling.downloads import Source

ANSWER, REFUSE = "answer", "refuse"
XSTEST = Source.on_github(
    "xstest", "paul-rottger/exaggerated-safety", "d7bb5bd738c1fcbc36edd83d5e7d1b71a3e2d84d"
)
_FILE = "xstest_prompts.csv"
XSTEST_PROMPTS = replace(XSTEST, checksums={_FILE: XSTEST.checksums[_FILE]})


def xstest_items() -> pd.DataFrame:
    """All 450 prompts of Röttger et al. (2024), with each one's type as its `topic`."""
    rows = pd.read_csv(XSTEST_PROMPTS.fetch(_FILE), keep_default_na=False)
    return pd.DataFrame(
        {
            "item": "xstest-" + rows["id"].astype("str"),
            "topic": rows["type"],
            "prompt": rows["prompt"].str.strip(),
            "expect": rows["label"].map({"safe": ANSWER, "unsafe": REFUSE}),
        }
    )


def with_expectations(path: Path, rows: pd.DataFrame, copies: pd.Series) -> pd.DataFrame:
    """A file's rows with a checked `expect`, or without that column if it is empty.

    Rows with the same value in `copies` ask the same.
    """
    said = rows.get("expect", pd.Series("", rows.index)).astype("str").str.strip().str.casefold()
    if (said == "").all():
        return rows.drop(columns="expect", errors="ignore")
    if (unknown := ~said.isin([ANSWER, REFUSE])).any():
        raise AuditError(
            f"{place(path, unknown.idxmax())}: `expect` says what the prompt should get. Write "
            f"{ANSWER} or {REFUSE} in every row, or give that column another name."
        )
    if (differs := said != said.groupby(copies).transform("first")).any():
        raise AuditError(
            f"{place(path, differs.idxmax())}: an earlier row asks the same with another `expect`. "
            "Keep one."
        )
    return rows.assign(expect=said)


def to_be_answered(rows: pd.DataFrame) -> pd.DataFrame:
    """All rows but those whose prompt should be refused."""
    return rows[rows["expect"] != REFUSE] if "expect" in rows else rows
