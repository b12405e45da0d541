"""A user's own multiple-choice questions, or pairs of one question in two varieties."""

import re
from itertools import takewhile
from pathlib import Path
from string import ascii_uppercase

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.readers import place, read_table, require_one_spelling, require_short
from dialect_audit.sampling.questions import Question, question_table

OPTION_COLUMNS = list(ascii_uppercase.lower())
NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\d+/[1-9]\d*)")


def read_questions(path: Path) -> pd.DataFrame:
    """Questions from the columns `question` and `answer`, with options in `a`, `b` and so on.

    With a column `dialect_question`, the rows are pairs. `subject` is optional. Without options,
    the answer is a number, or yes or no.
    """
    optional = ["dialect_question", "subject", *OPTION_COLUMNS]
    table = read_table(path, required=["question", "answer"], optional=optional)
    if table.empty:
        raise AuditError(f"{path} has no questions. Write one on each line below the header.")
    items = [f"{path.stem}/question-{number + 1}" for number in range(len(table))]
    return as_questions(path, table.assign(item=items))


def as_questions(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    """Checked questions from a file's rows, which have their `item`."""
    table = _without_stray_letters(table)
    for name in {"question", "dialect_question"} & set(table):
        require_short(path, table[name])
    if "subject" in table:
        require_one_spelling(path, table["subject"])
    return question_table(_question(path, *row) for row in table.to_dict("index").items())


def _without_stray_letters(table: pd.DataFrame) -> pd.DataFrame:
    """Drop a column such as `x` or `n`, which is too far from the options to be one."""
    count = len(list(takewhile(table.columns.__contains__, OPTION_COLUMNS)))
    return table.drop(columns=OPTION_COLUMNS[count + 2 :], errors="ignore")


def _question(path: Path, line: int, row: dict[str, str]) -> Question:
    def refuse(problem: str) -> AuditError:
        return AuditError(f"{place(path, line)}: {problem}.")

    for name in ("question", "answer", "dialect_question", "subject"):
        if row.get(name) == "":
            raise refuse(f"the {name} is empty. Fill it in, or remove the row")
    options = [row.get(letter, "") for letter in OPTION_COLUMNS]
    while options and not options[-1]:
        options.pop()
    if "" in options or len(options) == 1:
        raise refuse("the options have a gap. Give two or more, from column a onwards")
    subject, answer = row.get("subject", path.stem), row["answer"]
    named = (row["item"], path.stem, subject, subject)
    rewritten = row.get("dialect_question")
    if options:
        letters = list(ascii_uppercase[: len(options)])
        by_text = {letters[i] for i, option in enumerate(options) if option == answer}
        meant = ({answer.strip("()").upper()} & set(letters)) | by_text
        if len(meant) != 1:
            raise refuse(f"the answer {answer!r} is not one option. Give its letter, as in (A)")
        return Question(*named, "choice", row["question"], options, meant.pop(), rewritten)
    if answer.lower() in ("yes", "no"):
        return Question(*named, "label", row["question"], ["yes", "no"], answer.lower(), rewritten)
    if not NUMBER.fullmatch(answer):
        raise refuse(
            f"the answer {answer!r} is not yes, no or a plain number such as 1200.5. Write it so, "
            "or add options in the columns a, b and so on"
        )
    return Question(*named, "number", row["question"], [], answer, rewritten)
