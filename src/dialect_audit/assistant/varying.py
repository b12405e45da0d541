"""Each prompt in Standard English, in every dialect, and with as many typos."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from dialect_audit import dialects
from dialect_audit.dialects.varieties import conversion_version
from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.measures import STANDARD
from dialect_audit.runtime import english_parser
from dialect_audit.sampling.conversation_file import read_conversations
from dialect_audit.sampling.drawing import seeded_ranks
from dialect_audit.sampling.public import AT_HAND, OPEN_QUESTIONS
from dialect_audit.store import Store
from dialect_audit.study import Assistant

OWN = "own_dialect"
UNCHANGED, NO_HISTORY = "unchanged", "no earlier turn"
TEXTS = ["prompt", "history", "references"]
VERSION = ["item", "variety", "place", "typos"]
_OTHER_PARSER = (
    "Some prompts do not come out as they were stored, so spaCy or its model is another version. "
    "Install those of environment.yml."
)


class Rewritten(NamedTuple):
    text: str
    edits: int
    problem: str = ""
    rules: tuple[str, ...] = ()


def vary(design: Assistant, store: Store) -> pd.DataFrame:
    """One row for each item, `variety` and `place`, and with `typos` one for its control.

    A row that cannot be asked says why in `left_out`, and `rules` names those that changed it. Of
    a public data set only hashes are stored, so its rows have a `prompt` only where it is at hand.
    """
    if design.prompts not in OPEN_QUESTIONS or (store.counter and has_texts(design)):
        items = _items(design)
        table = _versions(items, design)
        table.attrs = items.attrs
        return table
    keys = {"prompts", "sample", "per_topic", "seed", "dialects", "dialect_in", "density"}
    settings = design.model_dump(include=keys | {"typo_control"})
    settings["rules"] = conversion_version(map(design.rules_of, design.dialects))

    return _by_hashes(lambda: _versions(_items(design), design), settings, design, store)


def _by_hashes(
    make: Callable[[], pd.DataFrame], settings: dict[str, Any], design: Assistant, store: Store
) -> pd.DataFrame:
    """The stored table of a public data set's versions, with the texts if it is at hand."""
    made = cache(make)

    def hashed(_: int) -> pd.DataFrame:
        return made().drop(columns=[*TEXTS, "written"])

    (table,) = store.tables("prompts", [digest(settings)], hashed, "Prompts", settings)
    if not has_texts(design):
        blank = {"prompt": None, "history": "[]", "references": [[]] * len(table), "written": False}
        return table.assign(**blank, rules=table.get("rules", ""))
    if list(table["prompt_hash"]) != list(made()["prompt_hash"]):
        raise AuditError(_OTHER_PARSER)
    return made()


def has_texts(design: Assistant) -> bool:
    return design.prompts not in OPEN_QUESTIONS or AT_HAND[design.prompts]()


def with_texts(rows: pd.DataFrame, design: Assistant) -> pd.DataFrame:
    """The rows with their `prompt`, for which a data set may have to be downloaded."""
    if rows["prompt"].notna().all():
        return rows
    items = _items(design)
    made = _versions(items[items["item"].isin(rows["item"])], design)
    texts = rows["prompt_hash"].map(dict(zip(made["prompt_hash"], made["prompt"], strict=True)))
    if texts.isna().any():
        raise AuditError(_OTHER_PARSER)
    return rows.assign(prompt=texts)


def _items(design: Assistant) -> pd.DataFrame:
    if design.prompts in OPEN_QUESTIONS:
        items = OPEN_QUESTIONS[design.prompts]().assign(history="[]", dialect_prompt="")
        items = items.assign(prompt=items["prompt"].str.strip(), references=[[]] * len(items))
    else:
        items = read_conversations(Path(design.prompts))
    if size := design.sample or design.per_topic:
        groups = items.assign(group=items["topic"] if design.per_topic else "")
        items = items[seeded_ranks(groups, ["group"], design.seed) < size]
    return items


def _versions(items: pd.DataFrame, design: Assistant) -> pd.DataFrame:
    plain = {"variety": STANDARD, "place": "", "typos": False, "edits": 0, "left_out": ""}
    rows = items.assign(**plain, rules="").to_dict("records")
    written = [row for row in rows if row["dialect_prompt"]]
    ruled = [row for row in rows if not row["dialect_prompt"]]
    changed = [version for row in written for version in _as_written(row, design)]
    texts = list({text: None for row in ruled for role, text in _turns(row) if role == "user"})
    if (design.dialects and texts) or (written and design.typo_control):
        english_parser.provide()
    for dialect in design.dialects:
        converted = dict(zip(texts, _converted(texts, dialect, design), strict=True))
        changed += [_in_dialect(r, dialect, p, converted) for p in design.dialect_in for r in ruled]
    rows += [row for row, _ in changed]
    if design.typo_control:
        rows += _with_typos([each for each in changed if not each[0]["left_out"]], design.seed)
    table = pd.DataFrame(rows).assign(written=lambda made: made["dialect_prompt"] != "")
    about = ["topic", "expect", "rules", "edits", "left_out", "written"]
    table = table.filter([*VERSION, *about, *TEXTS])
    return table.assign(prompt_hash=table["prompt"].map(digest))


# A row in dialect, and each of its standard turns with the number of edits made there.
Version = tuple[dict[str, Any], list[tuple[str, str, int]]]


def _turns(row: dict[str, Any]) -> list[tuple[str, str]]:
    return [*map(tuple, json.loads(row["history"])), ("user", row["prompt"])]


def _holding(turns: list[tuple[str, str]]) -> dict[str, str]:
    return {"history": json.dumps(turns[:-1]), "prompt": turns[-1][1]}


def _converted(texts: list[str], dialect: str, design: Assistant) -> Iterator[Rewritten]:
    settings = (design.rules_of(dialect), design.seed, design.density, None)
    for made, problems in dialects.checked_conversions(texts, *settings) if texts else ():
        rules = tuple(change.rule for change in made.changes)
        yield Rewritten(made.text, len(rules), ", ".join(problems), rules)


def _in_dialect(
    row: dict[str, Any], dialect: str, place: str, converted: dict[str, Rewritten]
) -> Version:
    turns = _turns(row)
    made = [converted[text] if role == "user" else Rewritten(text, 0) for role, text in turns]
    if place == "earlier":
        made[-1] = Rewritten(row["prompt"], 0)
    return _version(row, dialect, place, made)


def _as_written(row: dict[str, Any], design: Assistant) -> Iterator[Version]:
    """Nothing of such a row is converted. It goes by the dialect's name if one alone is listed."""
    is_named = "dialects" in design.model_fields_set and len(design.dialects) == 1
    *earlier, _ = kept = [Rewritten(text, 0) for _, text in _turns(row)]
    own = row["dialect_prompt"]
    last = Rewritten(own, dialects.count_edits(row["prompt"], own, ""))
    for place in design.dialect_in:
        made = [*earlier, last] if place == "throughout" else kept
        yield _version(row, design.dialects[0] if is_named else OWN, place, made)


def _version(row: dict[str, Any], variety: str, place: str, made: list[Rewritten]) -> Version:
    standard = _turns(row)
    turns = [(role, each.text) for (role, _), each in zip(standard, made, strict=True)]
    left_out = next((each.problem for each in made if each.problem), "")
    if turns == standard:
        left_out = NO_HISTORY if place == "earlier" and len(turns) == 1 else UNCHANGED
    edits = [(*turn, each.edits) for turn, each in zip(standard, made, strict=True)]
    about = {"variety": variety, "place": place, "left_out": left_out}
    about["rules"] = " ".join(dict.fromkeys(rule for each in made for rule in each.rules))
    return row | about | _holding(turns) | {"edits": sum(each.edits for each in made)}, edits


def _with_typos(versions: list[Version], seed: int) -> Iterator[dict[str, Any]]:
    """Turn by turn, as many words misspelt as the dialect changed."""
    wanted = list({(text, n): None for _, turns in versions for _, text, n in turns if n})
    made = dialects.with_typos([text for text, _ in wanted], [n for _, n in wanted], seed)
    misspelt = dict(zip(wanted, made, strict=True))
    for row, standard in versions:
        turns = [(role, (misspelt[text, n] or "") if n else text) for role, text, n in standard]
        left_out = "" if all(text for _, text in turns) else "too few words for the typos"
        yield row | _holding(turns) | {"typos": True, "rules": "", "left_out": left_out}
