"""A user's questions to an assistant: a table of prompts, or a log of conversations."""

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.readers import copies, place, read_table, require_short
from dialect_audit.readers.grid import NoHeaderError, as_text, no_header
from dialect_audit.readers.messages import Message, is_chat, parsed, turns_in
from dialect_audit.readers.records import CONVERSATION
from dialect_audit.readers.table import require_one_spelling
from dialect_audit.readers.transcripts import messages_in
from dialect_audit.sampling.expectations import with_expectations
from dialect_audit.sampling.prompt_file import ONLY_TOPIC

Turns = list[tuple[str, str]]
_OPTIONAL = ["dialect_prompt", "variety", "topic", "reference", "history", "expect"]
# Such a name would be taken for one of the conditions that the study adds itself.
_OURS = r"(?i)sae|standard(?: english)?|typos|.*_(?:typos|earlier)"
_NESTED = re.compile("prompt|history|messages")


def read_conversations(path: Path) -> pd.DataFrame:
    """One row an `item`: `prompt`, `history` as JSON, `dialect_prompt`, `topic` and `references`.

    `varieties` has each version in dialect by the name of its `variety`, or by "" if it has none.
    Of a log's conversation, the last user turn is the prompt. Rows that ask the same are one item.
    `attrs["left_out"]` counts the other rows, by reason.
    """
    table, left_out, instructions, rows = _table(path), Counter[str](), 0, {}
    for line, row in table.to_dict("index").items():
        messages = _messages(place(path, line), row)
        if not all(message.is_plain for message in messages):
            left_out["has tool calls or content that is not text"] += 1
        elif turns := _up_to_prompt(messages):
            instructions += sum(message.role == "system" for message in messages)
            rows[line] = row | {"prompt": turns[-1][1], "history": turns[:-1]}
        else:
            left_out["has no prompt"] += 1
    if not rows:
        causes = "".join(f" Rows left out because each {r}: {n:,}." for r, n in left_out.items())
        raise AuditError(f"{path} has no prompts.{causes} Write one on each line below the header.")
    asked = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=["prompt", *_OPTIONAL])
    items = _merged(path, asked.fillna(""))
    used = items["varieties"].map(len).clip(lower=1).sum()
    left_out["repeats an earlier one"] = len(asked) - int(used)
    items.attrs["left_out"] = dict(+left_out)
    for reason, count in items.attrs["left_out"].items():
        print(f"{path.name}: left out, since the row {reason}: {count:,}")
    if instructions:
        print(
            f"{path.name}: system turns that give way to the study's own system prompt: "
            f"{instructions:,}"
        )
    return items


def _table(path: Path) -> pd.DataFrame:
    for name in ("prompt", *CONVERSATION):
        with suppress(NoHeaderError):
            ours = "prompt" if name == "prompt" else "messages"
            table = read_table(path, [ours], _OPTIONAL, {ours: name}, also=_NESTED)
            break
    else:
        raise no_header(path, ["prompt"])
    if {"prompt", "messages"} <= set(table):
        raise AuditError(
            f"{path} has both prompt and messages. Keep one, or rename messages to history if "
            "they are the turns before the prompt."
        )
    return table


def _messages(where: str, row: dict[str, Any]) -> list[Message]:
    messages = []
    for name in ("history", "messages", "prompt"):
        try:
            value = parsed(cell := row.get(name, ""))
            if name == "prompt" and isinstance(cell, str) and not is_chat(value):
                messages.append(Message("user", cell))
            else:
                messages += turns_in(messages_in(value) if isinstance(value, str) else value)
        except ValueError as error:
            raise AuditError(
                f"{where}: the {name.replace('messages', 'conversation')} {error}. Begin each turn "
                "on a new line with “User:” or “Assistant:”, or write a JSON list such as "
                '[{"role": "user", "content": "Hello"}]. A lone question goes under `prompt`.'
            ) from error
    return [] if row.get("prompt") == "" else messages


def _up_to_prompt(messages: list[Message]) -> Turns:
    said = [(each.role, str(as_text(each.text or each.refusal))) for each in messages]
    turns = [(role, text) for role, text in said if text and role != "system"]
    while turns and turns[-1][0] != "user":
        turns.pop()
    return turns


def _require_varieties(path: Path, rows: pd.DataFrame) -> None:
    names = rows["variety"].astype("str")
    if (bare := (names != "") & (rows["dialect_prompt"] == "")).any():
        raise AuditError(
            f"{place(path, bare.idxmax())}: the row has a `variety` but no `dialect_prompt`. Write "
            "the prompt in that variety there, and keep Standard English under `prompt`."
        )
    if (taken := names.str.fullmatch(_OURS)).any():
        raise AuditError(
            f"{place(path, taken.idxmax())}: a `variety` cannot be named {names[taken].iloc[0]!r}, "
            "which is a condition of the study's own. Name the variety of the `dialect_prompt`."
        )
    require_one_spelling(path, names)


def _merged(path: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """A copy is no new evidence. An item is named by its text, so that row order is free."""
    require_short(path, rows["prompt"])
    require_short(path, rows["dialect_prompt"])
    require_short(path, rows["history"].map(lambda turns: "".join(text for _, text in turns)))
    gists = [
        digest([(role, copies.gist(text)) for role, text in [*history, ("user", prompt)]])
        for history, prompt in zip(rows["history"], rows["prompt"], strict=True)
    ]
    _require_varieties(path, rows)
    asks, has_version = pd.Series(gists, rows.index), rows["dialect_prompt"] != ""
    version = copies.kept_rows(path, asks + rows["variety"].astype("str"), rows["dialect_prompt"])
    written = rows.loc[version[has_version].unique()]
    lines = pd.Series([*written.index, *rows.index])
    kept = asks.map(lines.groupby(asks[lines].to_numpy()).first())
    varieties = defaultdict[int, dict[str, str]](dict)
    for line, row in written.iterrows():
        varieties[kept[line]][row["variety"]] = row["dialect_prompt"]
    rows = with_expectations(path, rows, kept)
    references = rows["reference"][rows["reference"] != ""].groupby(kept).unique()
    items = rows.assign(history=rows["history"].map(json.dumps)).astype("str").loc[kept.unique()]
    texts = zip(items["history"], items["prompt"], strict=True)
    items = items.drop(columns=["reference", "variety"]).assign(
        varieties=[varieties[line] for line in items.index],
        item=[f"prompt-{digest(each)[:10]}" for each in texts],
        topic=items["topic"].replace("", ONLY_TOPIC),
        references=[list(references.get(line, [])) for line in items.index],
    )
    return items.reset_index(drop=True)
