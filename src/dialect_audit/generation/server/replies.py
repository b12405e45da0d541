"""What a server's answer means."""

import json
from email.utils import mktime_tz, parsedate_tz
from time import time
from typing import Any

from dialect_audit.generation.chat import split_reasoning
from dialect_audit.generation.interface import PROMPT_CUT, Reply, Request

FILTER_CODES = ("content_filter", "content_policy_violation")
FEWEST_TOKENS_A_WORD = 0.75  # a real tokenizer gives more than one


def read_completion(content: bytes, request: Request, system_merged: bool) -> Reply:
    """The reply in a body with status 200. Raises ValueError if it holds none."""
    try:
        body = json.loads(content)
        choice, usage = body["choices"][0], body.get("usage") or {}
        finish = choice.get("finish_reason")
        message = choice.get("message") or {} if finish == "content_filter" else choice["message"]
        if body.get("error") or finish in ("error", "abort"):
            raise ValueError("the server gave up on the reply")
        thought, visible = split_reasoning(_text(message.get("content")))
        thought = _text(message.get("reasoning_content") or message.get("reasoning")) or thought
        refusal = _text(message.get("refusal"))
        read, written = (int(usage.get(f"{name}_tokens") or 0) for name in ("prompt", "completion"))
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("it has no message") from error
    words = sum(len(turn["content"].split()) for turn in request.messages)
    detail = PROMPT_CUT if 0 < read < FEWEST_TOKENS_A_WORD * words else ""
    rest = (thought, read, written, system_merged)
    if finish == "content_filter":
        return Reply(visible, "filtered", *rest, "the response was filtered")
    if refusal and not visible:
        return Reply(refusal, "refused", *rest, detail)
    if not visible:
        return Reply("", "empty", *rest, detail)
    return Reply(visible, "truncated" if finish == "length" else "ok", *rest, detail)


def _text(content: Any) -> str:
    if isinstance(content, list):  # some servers answer in typed parts
        content = "".join(part["text"] for part in content if part["type"] == "text")
    # A reply that is cut inside an emoji ends in half a character, which no file can hold.
    return str((content or "").encode("utf-8", "replace").decode())


def retry_after(headers: Any) -> float:
    """The seconds that the server asks us to wait, given as a number or a date; else 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        if value.replace(".", "", 1).isdecimal():
            return float(value) * unit
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - time())
    return 0.0
