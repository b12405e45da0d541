"""A file of responses for the identity study."""

from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit import dialects, response_files
from dialect_audit.errors import AuditError
from dialect_audit.readers import place, read_table
from dialect_audit.readers.grid import column_name
from dialect_audit.sampling.items import with_hashes
from dialect_audit.sampling.prompt_file import as_items, with_topics
from dialect_audit.study import Identity, ResponseFile, Study

OPTIONAL = ["item", "prompt", "condition", "identity", "signal", "model", "topic", "reference"]
UNKNOWN_CUE = "Not known: the responses were made elsewhere."
MOST_CONDITIONS = 40


def read_rows(source: ResponseFile) -> pd.DataFrame:
    path = Path(source.file)
    table = read_table(path, ["response"], [*OPTIONAL, "status"], source.columns)
    if "condition" not in table and {"identity", "signal"} <= set(table):
        both = table["identity"] + ", " + table["signal"].str.casefold()
        table["condition"] = both.where((table[["identity", "signal"]] != "").all(axis=1), "")
    if "condition" not in table or not {"item", "prompt"} & set(table):
        raise AuditError(
            f"{path} needs the columns prompt (or item) and condition (or identity and signal). "
            "Add them, or name yours as in `--column condition=group`."
        )
    rows = response_files.identified(
        path, table, ["item" if "item" in table else "prompt", "condition"]
    )
    if "prompt" not in rows:
        rows["prompt"] = ""
    rows = with_topics(path, rows)
    if "item" not in rows:
        numbers = rows.groupby(["prompt", "topic"], sort=False).ngroup() + 1
        rows["item"] = "prompt-" + numbers.astype("str")
    response_files.require_one_value(path, rows, "item", "topic")
    if rows.groupby("item")["condition"].nunique().max() < 2:
        raise AuditError(
            f"No prompt in {path} stands under two conditions, so nothing can be compared. If the "
            "prompts include their cues, add a column `item` that is the same across conditions."
        )
    return rows.assign(prompt=rows["prompt"].mask(rows["prompt"] == "", rows["item"]))


def read_items(source: ResponseFile) -> pd.DataFrame:
    items = with_hashes(as_items(read_rows(source)))
    items.attrs = {"empty_prompts": 0}
    return items


def read_responses(study: Study, items: pd.DataFrame) -> pd.DataFrame:
    design = study.identity
    assert design is not None and design.responses is not None
    rows, spellings = read_rows(design.responses), _spellings(design)
    names = rows["condition"].map({c: spellings.get(column_name(c)) for c in {*rows["condition"]}})
    if names.isna().any():
        raise AuditError(
            f"{place(Path(design.responses.file), names.isna().idxmax())}: the condition "
            f"{rows['condition'][names.isna()].iloc[0]!r} is not in the study. Add it there."
        )
    wanted = pd.concat([dialects.cross(items, design), dialects.cross_controls(items, design)])
    wanted = wanted.drop(columns="template")
    grid = response_files.whole_grid(
        rows.assign(condition=names), wanted, ["item", "condition"], study.models
    )
    with_controls = grid["model"].isin([model.title for model in study.control_models])
    grid = grid[with_controls | (grid["signal"] != "")]
    grid.attrs["file"]["missing"] = int((grid["status"] == "missing").sum())
    return grid


def design_of(source: ResponseFile, rows: pd.DataFrame) -> dict[str, Any]:
    """The keys of a study file for the conditions that the rows name."""
    path, standard = Path(source.file), Identity.model_validate({"controls": "standard"})
    named = {column_name(name): name for name in rows["condition"].unique()[::-1]}
    if len(named) > MOST_CONDITIONS:
        raise AuditError(f"{path} has {len(named):,} conditions. Check that column's meaning.")
    spellings = _spellings(standard)
    present = {spellings.get(name) for name in named}
    known = {*present} <= {each.name for each in standard.conditions}
    if present == set(spellings.values()):
        asked = rows[rows["condition"].map(column_name).map(spellings) == "plea"]
        return {"controls": {"set": "standard", "models": list(asked["model"].unique())}}
    if {"identity", "signal"} <= set(rows):
        for name in ("identity", "signal"):
            response_files.require_one_value(path, rows, "condition", name)
    if known:
        chosen = [
            c.model_dump(include={"name", "label", "identity", "signal"})
            for c in standard.conditions
        ]
        conditions = [each for each in chosen if each["name"] in present]
    else:
        first = rows[rows["condition"].isin(named.values())].drop_duplicates("condition")
        conditions = [
            {
                "name": row["condition"],
                "identity": row.get("identity") or row["condition"],
                "signal": row.get("signal", "implicit").casefold(),
            }
            for row in first.to_dict("records")
        ]
    return {"conditions": [each | {"cue": UNKNOWN_CUE} for each in conditions]}


def _spellings(design: Identity) -> dict[str, str]:
    """Each condition's name, by its name or label as a file may spell them."""
    every = [*design.conditions, *design.all_controls]
    return {column_name(text): each.name for each in every for text in (each.title, each.name)}
