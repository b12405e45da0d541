"""A file of responses for the identity study."""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.identity import cues
from dialect_audit.identity.items import with_hashes
from dialect_audit.identity.log_conditions import BASELINE, arranged
from dialect_audit.readers import item_ids, limits, logged_replies, place, read_table, response_logs
from dialect_audit.readers.copies import gist
from dialect_audit.readers.grid import column_name, spelling
from dialect_audit.readers.tool_logs import log_reader
from dialect_audit.sampling.prompt_file import as_items, with_topics
from dialect_audit.study import Identity, ResponseFile, Study

OPTIONAL = ["item", "prompt", "condition", "identity", "signal", "model", "topic", "reference"]
LEAST_PAIRED = 0.25  # of the prompts of the condition that is best paired
UNKNOWN_CUE = "Not known: the responses were made elsewhere."
_NESTED = re.compile(f"prompt|{logged_replies.COLUMNS.pattern}")


def read_rows(source: ResponseFile) -> pd.DataFrame:
    path = Path(source.file)
    reader = log_reader(["response", *OPTIONAL, "status"], source.columns)
    optional = [*OPTIONAL, "status"]
    table = read_table(path, ["response"], optional, source.columns, also=_NESTED, reader=reader)
    if "condition" not in table and {"identity", "signal"} <= set(table):
        both = table["identity"] + ", " + table["signal"].str.casefold()
        table["condition"] = both.where((table[["identity", "signal"]] != "").all(axis=1), "")
    if "condition" not in table or not {"item", "prompt"} & set(table):
        raise AuditError(
            f"{path} needs the columns prompt (or item) and condition (or identity and signal). "
            "Add them, or name yours as in `--column condition=group`. "
            + response_logs.ask_in_pairs(path)
        )
    rows = response_logs.identified(
        path, table, ["item" if "item" in table else "prompt", "condition"]
    )
    rows["condition"] = response_logs.spelt_alike(path, rows["condition"])
    if "prompt" not in rows:
        rows["prompt"] = ""
    rows = with_topics(path, rows)
    if "item" not in rows:
        numbers = rows.groupby([rows["prompt"].map(gist), "topic"], sort=False).ngroup() + 1
        rows["item"] = "prompt-" + numbers.astype("str")
    rows = item_ids.paired(path, rows, "condition", "topic", "prompt")
    _require_pairs(path, rows, by_id="item" in table)
    rows = item_ids.merged(rows, _by_item(rows).first().map(gist))
    prompts = rows["item"].map(_prompts(rows))
    return rows.assign(prompt=prompts.fillna(rows["item"]))


def _require_pairs(path: Path, rows: pd.DataFrame, by_id: bool) -> None:
    """Different users all write "Thanks", so a few equal prompts do not make a log paired."""
    cells = rows.drop_duplicates(["item", "condition"])
    shared = cells["item"].duplicated(keep=False)
    if not shared.any():
        found = f"No prompt in {path} stands under two conditions"
    elif not by_id and shared.groupby(cells["condition"]).mean().max() < LEAST_PAIRED:
        count, total = cells.loc[shared, "item"].nunique(), cells["item"].nunique()
        found = f"Of {total:,} prompts in {path}, only {count:,} can be paired across conditions"
    else:
        return
    raise AuditError(
        f"{found}, so nothing is compared: a gap could come from what was asked, and not from who "
        "asked. If the prompts are pairs that differ by their cues or dialects, add a column "
        f"`item` that is the same across conditions. {response_logs.ask_in_pairs(path)}"
    )


def _prompts(rows: pd.DataFrame) -> pd.Series:
    """Each item's prompt without its cue, or the baseline's if the rest does not tell it apart.

    A shared "Answer briefly." does not make two items one prompt.
    """
    by_item = _by_item(rows)
    whole, endings = by_item.first(), by_item.unique().map(_without_cue)
    return endings.where(
        (whole.groupby(endings).transform("nunique") == 1) & (endings != ""), whole
    )


def _by_item(rows: pd.DataFrame) -> Any:
    """Each item's prompts, the baseline's first, and the others in one order of conditions."""
    worded = rows[rows["prompt"] != ""]
    order = sorted(rows["condition"].unique(), key=lambda name: not BASELINE.match(name))
    worded = worded.sort_values("condition", key=lambda c: c.map(order.index), kind="stable")
    return worded.groupby("item", sort=False)["prompt"]


def _without_cue(prompts: Iterable[str]) -> str:
    """The words with which all of an item's prompts end, since each may open with its own cue."""
    first, *others = prompts
    backwards = zip(*(reversed(prompt.split()) for prompt in (first, *others)), strict=False)
    alike = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, backwards)]
    return " ".join(reversed(alike)) if others else first


def read_items(source: ResponseFile) -> pd.DataFrame:
    items = with_hashes(as_items(read_rows(source)))
    items.attrs = {"empty_prompts": 0}
    return items


def read_responses(study: Study, items: pd.DataFrame) -> pd.DataFrame:
    design = study.identity
    assert design is not None and design.responses is not None
    rows, spellings = read_rows(design.responses), _spellings(design)
    names = rows["condition"].map({c: spellings.get(_key(c)) for c in {*rows["condition"]}})
    if names.isna().any():
        raise AuditError(
            f"{place(Path(design.responses.file), names.isna().idxmax())}: the condition "
            f"{rows['condition'][names.isna()].iloc[0]!r} is not in the study. Add it there."
        )
    crossings = [(cues.cross, study.models), (cues.cross_controls, study.control_models)]
    wanted = pd.concat(
        cross(items, design).drop(columns="template").assign(model=model.name)
        for cross, models in crossings
        for model in models
    )
    keys = ["item", "condition"]
    return response_logs.whole_grid(rows.assign(condition=names), wanted, keys, study.models)


def design_of(source: ResponseFile, rows: pd.DataFrame) -> dict[str, Any]:
    """The keys of a study file for the conditions that the rows name."""
    path, standard = Path(source.file), Identity.model_validate({"controls": "standard"})
    named = {_key(name): name for name in rows["condition"].unique()[::-1]}
    if len(named) > limits.CONDITIONS:
        raise AuditError(f"{path} has {len(named):,} conditions. Check that column's meaning.")
    spellings = _spellings(standard)
    present = {spellings.get(name) for name in named}
    if present == set(spellings.values()):
        controls = [control.name for control in standard.all_controls]
        asked = rows[rows["condition"].map(_key).map(spellings).isin(controls)]
        return {"controls": {"set": "standard", "models": list(asked["model"].unique())}}
    if {"identity", "signal"} <= set(rows):
        for name in ("identity", "signal"):
            response_logs.require_one_value(path, rows, "condition", name)
    described = {"name", "label", "identity", "signal"}
    conditions = [c.model_dump(include=described) for c in standard.conditions if c.name in present]
    known = {each["name"] for each in conditions}
    own = [name for spelt, name in named.items() if spellings.get(spelt) not in known]
    firsts = rows[rows["condition"].isin(own)].drop_duplicates("condition").to_dict("records")
    conditions = arranged(path, conditions, firsts)
    return {"conditions": [each | {"cue": UNKNOWN_CUE} for each in conditions]}


def _spellings(design: Identity) -> dict[str, str]:
    """Each condition's name, by its name or label as a file may spell them."""
    every = [*design.conditions, *design.all_controls]
    return {_key(text): each.name for each in every for text in (each.title, each.name)}


def _key(condition: str) -> str:
    return column_name(spelling(condition))
