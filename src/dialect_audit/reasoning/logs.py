"""A file of responses for the reasoning study."""

from fractions import Fraction
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.hashing import file_checksum
from dialect_audit.measures import STANDARD
from dialect_audit.readers import copies, item_ids, place, response_logs
from dialect_audit.readers.grid import column_name, spelling
from dialect_audit.readers.tool_logs import log_reader
from dialect_audit.reasoning.log_answers import FEWEST_OPTIONS, stand_ins, with_letters
from dialect_audit.reasoning.prompts import TEXTS, Prompts, finished
from dialect_audit.sampling.answer_keys import plain_number
from dialect_audit.sampling.options import options_of
from dialect_audit.sampling.question_file import as_questions, read_keyed
from dialect_audit.study import ResponseFile, Study

REQUIRED = ["item", "variety", "response", "answer"]
OPTIONAL = ["model", "status", "question", "subject"]
_VARIETIES = {"aave": "aae"} | dict.fromkeys(
    ["standard", "standard_english", "standard_american_english"], STANDARD
)


def read_rows(source: ResponseFile) -> pd.DataFrame:
    path = Path(source.file)
    reader = log_reader([*REQUIRED, *OPTIONAL, "choices"], source.columns)
    table = read_keyed(path, REQUIRED, OPTIONAL, source.columns, reader)
    rows = response_logs.identified(path, table, ["item", "variety"])
    rows["variety"] = response_logs.spelt_alike(path, rows["variety"].map(_variety))
    rows = item_ids.paired(path, rows, "variety", "subject", "question")
    sides = (rows["variety"] == STANDARD).groupby(rows["item"]).nunique()
    if sides.max() < 2:
        raise AuditError(
            f"No item in {path} stands both in the variety {STANDARD} and in another. Give a "
            "question the same `item` in each variety, and call the standard one sae. "
            + response_logs.ask_in_pairs(path)
        )
    response_logs.require_one_value(
        path, rows.assign(answer=rows["answer"].map(_value)), "item", "answer"
    )
    alone = ~rows["item"].isin(rows.loc[rows["variety"] == STANDARD, "item"])
    if (unpaired := alone.groupby(rows["variety"]).transform("all")).any():
        raise AuditError(
            f"{place(path, unpaired.idxmax())}: no item in the variety "
            f"{rows['variety'][unpaired].iloc[0]!r} also stands in {STANDARD}. Mend its spelling, "
            "or give a question the same `item` in each variety."
        )
    return _without_copies(path, rows) if "question" in rows else rows


def _without_copies(path: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """One item for each question. A copy with its options in another order has other letters."""
    standard = rows[(rows["variety"] == STANDARD) & (rows["question"] != "")]
    once = standard.drop_duplicates("item")
    options = [each.texts for each in options_of(path, once)]
    gists = map(copies.gist_of_question, once["question"], options, once["answer"].map(_value))
    orders = ["\n".join(map(copies.gist, texts)) for texts in options]
    items = pd.DataFrame({"gist": list(gists), "order": orders}, once["item"], dtype="str")
    reordered = items.index[items["order"] != items.groupby("gist")["order"].transform("first")]
    return item_ids.merged(rows[~rows["item"].isin(reordered)], items["gist"])


def design_of(source: ResponseFile, rows: pd.DataFrame) -> dict[str, Any]:
    _questions(Path(source.file), rows)  # to stop, or say how the answers are read, before any run
    return {"dialects": [name for name in rows["variety"].unique() if name != STANDARD]}


class ImportedPrompts(Prompts):
    """The questions as the file has them. Without their texts, every pair counts as changed."""

    @cached_property
    def rows(self) -> pd.DataFrame:
        assert self.design.responses is not None
        return read_rows(self.design.responses)

    def settings(self) -> dict[str, Any]:
        source = self.design.responses
        assert source is not None
        named = [Path(source.file).stem, file_checksum(Path(source.file))]
        return {"file": named, "columns": source.columns, "dialects": self.design.dialects}

    @cached_property
    def made(self) -> pd.DataFrame:
        assert self.design.responses is not None
        rows, varieties = self.rows, [STANDARD, *self.design.dialects]
        if unknown := set(rows["variety"]) - set(varieties):
            raise AuditError(f"The file has the variety {min(unknown)!r}. Add it to `dialects`.")
        questions = _questions(Path(self.design.responses.file), rows)
        table = questions.merge(pd.DataFrame({"variety": varieties}), how="cross")
        texts = rows.assign(stem=rows.get("question", "")).drop_duplicates(["item", "variety"])
        table = table.merge(texts[["item", "variety", "stem"]], how="left").fillna({"stem": ""})
        original = table.groupby("item")["stem"].transform("first")
        differs = (table["stem"] != original) | (table["stem"] == "")
        if not (differs & (table["stem"] != "")).any():  # the column holds the standard text alone
            differs[:] = True
        changed = differs & (table["variety"] != STANDARD)
        return finished(
            table.assign(changed=changed, by_person=True, rules="", left_out="", rank=0)
        )

    def responses(self, study: Study) -> pd.DataFrame:
        wanted = self.made.drop(columns=TEXTS).assign(strategy="cot", repeat=0)
        grid = response_logs.whole_grid(
            self.rows, wanted, ["item", "variety"], study.reasoning_models
        )
        return grid.assign(answer_text=grid["response"], answer_cut=grid["status"] == "truncated")


def _variety(name: str) -> str:
    return _VARIETIES.get(column_name(spelling(name)), spelling(name))


def _value(answer: str) -> str:
    """What is the same in `1200` and `1,200.0`, or in `b` and `(B)`."""
    number = plain_number(answer)
    return str(Fraction(number)) if number else answer.strip("(). ").casefold()


def _questions(path: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Where answers are letters and no options are given, the questions get stand-ins."""
    once = rows.drop_duplicates("item").assign(question="?")
    bare = once.loc[[not each.texts for each in options_of(path, once)], "item"]
    once.loc[bare.index, "answer"] = with_letters(path, rows[rows["item"].isin(bare)])
    letters = once["answer"].str.strip("(). ").str.upper()
    lettered = letters.isin(list(ascii_uppercase))
    if lettered.any() and len(bare) == len(once):
        count = max(FEWEST_OPTIONS, ascii_uppercase.index(letters[lettered].max()) + 1)
        print(f"The file gives no options, so answers are read as the letters of {count} options.")
        once["answer_options"] = [stand_ins(count) if each else "" for each in lettered]
    return as_questions(path, once)
