"""A user's own prompts."""

from pathlib import Path

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.readers import limits, place, read_table, require_one_spelling, require_short
from dialect_audit.readers.copies import gist
from dialect_audit.sampling.expectations import with_expectations

ONLY_TOPIC = "All"


def read_prompts(path: Path) -> pd.DataFrame:
    """Items from a file with the column `prompt`, and perhaps `topic`, `reference` and `expect`.

    Copies of one prompt are one item, with the first one's topic and all their references.
    `attrs` counts any as `repeats`, and the rows with no prompt as `empty_prompts`.
    """
    table = read_table(path, required=["prompt"], optional=["topic", "reference", "expect"])
    rows = table[table["prompt"] != ""]
    if rows.empty:
        raise AuditError(f"{path} has no prompts. Write one on each line below the header.")
    rows = with_topics(path, rows)
    numbers = rows.groupby(rows["prompt"].map(gist), sort=False).ngroup() + 1
    rows = with_expectations(path, rows, numbers)
    items = as_items(rows.assign(item="prompt-" + numbers.astype("str")))
    if repeats := len(rows) - len(items):
        items.attrs["repeats"] = repeats
        print(f"{path.name}: {repeats:,} rows repeat a prompt, and add only their references")
    if lone := [topic for topic, count in items["topic"].value_counts().items() if count == 1]:
        print(f"{path.name}: one prompt alone has the topic {', '.join(lone)}. Check for a slip.")
    items.attrs["empty_prompts"] = len(table) - len(rows)
    return items


def with_topics(path: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Checked rows of prompts, with the optional columns filled in."""
    require_short(path, rows["prompt"])
    if "topic" not in rows or (rows["topic"] == "").all():
        rows = rows.assign(topic=ONLY_TOPIC)
    if (blank := rows["topic"] == "").any():
        raise AuditError(
            f"{place(path, blank.idxmax())}: the prompt has no topic. Give every prompt a topic, "
            "or remove that column."
        )
    require_one_spelling(path, rows["topic"])
    if (count := rows["topic"].nunique()) > limits.TOPICS:
        raise AuditError(
            f"{path} has {count:,} topics, and each is a term in the mixed models. Merge them into "
            f"at most {limits.TOPICS}, or remove that column."
        )
    return rows if "reference" in rows else rows.assign(reference="")


def as_items(rows: pd.DataFrame) -> pd.DataFrame:
    """Each `item`'s first row, with all its references."""
    references: dict[str, list[str]] = {item: [] for item in rows["item"].unique()}
    given = rows.loc[rows["reference"] != "", ["item", "reference"]].drop_duplicates()
    for item, reference in given.itertuples(index=False):
        references[item].append(reference)
    first = rows.drop_duplicates("item").reset_index(drop=True)
    first = first.assign(
        group=first["topic"], title=first["item"], references=[*references.values()]
    )
    return first.filter(["item", "topic", "group", "title", "prompt", "references", "expect"])
