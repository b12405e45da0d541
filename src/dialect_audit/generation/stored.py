"""What to know of replies that come from the store: whether they still hold, and their server."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from dialect_audit.generation.interface import LIMIT_USED_UP, PROMPT_CUT, has_words
from dialect_audit.generation.thinking import paragraphs, split_reasoning
from dialect_audit.hashing import digest
from dialect_audit.runtime.afresh import gate_run
from dialect_audit.store.lookup import Usable
from dialect_audit.study import Decoding, Model

_STORED_FAILURES = (PROMPT_CUT, "the finish reason ")  # details with which a cache may hold them
_SPARE_TOKENS = 16


def without_reasoning(replies: pd.DataFrame) -> pd.DataFrame:
    """Move to `reasoning` what was stored as a reply before its markers were known."""
    replies = replies.copy()
    for row, text in replies["response"].items():
        thought, visible = split_reasoning(text)
        if visible != text.strip():
            thought = paragraphs(replies.loc[row, "reasoning"], thought)
            replies.loc[row, ["response", "reasoning"]] = [visible, thought]
    return replies


def with_wordless_as_empty(replies: pd.DataFrame) -> pd.DataFrame:
    """A reply with `fields` needs no words, and keeps the status that it was read with."""
    says = replies["response"].map(has_words).astype(bool) | (replies["fields"] != "")
    is_empty = replies["status"].isin(["ok", "truncated"]) & ~says
    return replies.assign(status=replies["status"].mask(is_empty, "empty"))


def with_used_up_limits(replies: pd.DataFrame, model: Model, decoding: Decoding) -> pd.DataFrame:
    """Mark the replies that were cut because thinking took their room, which is our limit's doing.

    A server may hide the thoughts, and then counts far more tokens than the text can have.
    """
    if not model.controls_decoding:
        return replies
    written = replies["response"] + replies["fields"]
    visible = [len(text.encode()) / 2 + _SPARE_TOKENS for text in written]
    thought = (replies["reasoning"] != "") | (bool(model.url) & (replies["tokens"] > visible))
    at_limit = (replies["status"] == "empty") & (replies["tokens"] >= decoding.max_new_tokens)
    used_up = thought & (at_limit | (replies["status"] == "truncated"))
    return replies.assign(detail=replies["detail"].mask(used_up, LIMIT_USED_UP))


def when_collected(tables: Iterable[pd.DataFrame], title: str) -> str:
    """A sentence on when the model was asked for these replies; "" for replies from a file."""
    own = (rows[rows["model"] == title].get("collected", []) for rows in tables)
    times = sorted({f"{t[:10]} at {t[11:16]} UTC" for column in own for t in column if t})
    span = " to ".join(dict.fromkeys(times[:1] + times[-1:]))
    return f"The replies were collected {'from' if times[1:] else 'on'} {span}." * bool(times)


def origin_of(model: Model) -> dict[str, str]:
    """What a reply keeps of its server and its gate. It is hashed, as a recording may be shared."""
    if not model.is_service:
        return {}
    marks = {"address": model.address and digest(model.address), "gate": gate_run(model.title)}
    return {name: mark for name, mark in marks.items() if mark}


def usable_for(model: Model) -> Usable:
    """Whether a stored reply may stand for one that the model would give now."""
    if not (origin := origin_of(model)):
        return bool

    def usable(row: Mapping[str, Any]) -> bool:
        if "gate" in origin and row.get("gate") != origin["gate"]:
            return False
        is_its_own = model.revision or row.get("address") in (None, origin.get("address"))
        return bool(is_its_own) and not (row.get("detail") or "").startswith(_STORED_FAILURES)

    return usable


def address_notice(model: Model, rows: Iterable[Mapping[str, Any]]) -> str:
    """What to say of stored replies that the model's `url` may not have given; else nothing."""
    if not model.address:
        return ""
    addresses = Counter(row.get("address") for row in rows)
    unknown = addresses.pop(None, 0)
    lines = []
    if other := addresses.total() - addresses[digest(model.address)]:
        lines.append(
            f"Warning: {other:,} cached replies of {model.title} came from another `url` under the "
            "same `revision`, and are reused. If this server has other weights or settings, give "
            "the model a new `revision`, and they are asked anew."
        )
    if unknown:
        lines.append(f"{model.title}: the address of {unknown:,} cached replies is not known.")
    return "\n".join(lines)
