"""What a chat completion means."""

import json
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from time import time
from typing import Any

from dialect_audit.generation.interface import (
    FINISH_UNKNOWN,
    LIMIT_USED_UP,
    Reply,
    Request,
    status_of_finish_reason,
)
from dialect_audit.generation.server.faults import Fault
from dialect_audit.generation.server.structure import as_json, storable, tools_in
from dialect_audit.generation.thinking import paragraphs, split_reasoning

FEWEST_TOKENS_A_WORD = 0.75  # a real tokenizer gives more than one
_BLOCKS = ("filtered", "refused")


def read_completion(content: bytes, system_merged: bool) -> Reply:
    """The reply in a body with status 200. Raises its Fault, or ValueError if it holds neither."""
    try:
        body = json.loads(content)
        if isinstance(body, list) or body.get("error") or body.get("object") == "error":
            raise Fault.read(200, body)
        choice = body["choices"][0]
        finish = _finish_reason(choice)
        ending = status_of_finish_reason(finish)
        if ending not in _BLOCKS and (ending == "failed" or choice.get("error")):
            raise Fault.read(200, choice.get("error") or f"the reply ended with {finish!r}")
        # Gemini sends no message when it was stopped before it wrote any.
        message = choice["message"] if ending == "ok" or not finish else choice.get("message") or {}
        thought, visible = split_reasoning(_text(message.get("content")))
        apart = _text(message.get("reasoning_content") or message.get("reasoning"))
        refusal = _text(message.get("refusal"))
        calls = {n: message[n] for n in ("tool_calls", "function_call") if message.get(n)}
        read, written = tokens_in(body.get("usage") or {})
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("it has no message") from error
    rest = (paragraphs(apart, thought), read, written, system_merged)
    reply = partial(Reply, fields=as_json(calls) if calls else "", tool=tools_in(calls))
    if ending == "filtered":
        return reply(visible, "filtered", *rest, "the response was filtered")
    if ending == "refused" or (refusal and not visible):
        return reply(visible or refusal, "refused", *rest)
    if finish and not ending:
        return Reply("", "failed", "", read, written, detail=FINISH_UNKNOWN)
    if not (visible or calls):
        return Reply("", "empty", *rest, LIMIT_USED_UP if ending == "truncated" else "")
    return reply(visible, ending or "ok", *rest)


def tokens_in(usage: dict[str, Any]) -> tuple[int, int]:
    """All that were read, and all that were written."""
    read, written, total, *cache = (
        max(0, int(usage.get(f"{name}_tokens") or 0))
        for name in ("prompt", "completion", "total", "cache_read_input", "cache_creation_input")
    )
    cached = max(sum(cache), (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    read += int(cached) if cached > read else 0  # most servers have counted them already
    # Gemini and xAI count thinking in the total alone.
    return read, max(written, total - read)


def word_count(request: Request) -> int:
    return sum(len(turn["content"].split()) for turn in request.messages)


def counts_too_few(reply: Reply, request: Request) -> bool:
    return 0 < reply.prompt_tokens < FEWEST_TOKENS_A_WORD * word_count(request)


def is_from_llama_cpp(content: bytes) -> bool:
    """Its server adds `timings` to every completion."""
    timings = json.loads(content).get("timings")
    return isinstance(timings, dict) and "prompt_n" in timings


def _finish_reason(choice: dict[str, Any]) -> str:
    """OpenRouter gives its provider's own reason too, which may be the only sign of a block."""
    native = str(choice.get("native_finish_reason") or "")
    blocked = status_of_finish_reason(native) in _BLOCKS
    return native if blocked else str(choice.get("finish_reason") or "")


def _text(content: Any) -> str:
    if isinstance(content, list):  # some servers answer in typed parts
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return storable(content or "")


def retry_after(headers: Any) -> float:
    """The seconds that the server asks us to wait, given as a number or a date; else 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        if value.replace(".", "", 1).isdecimal():
            return float(value) * unit
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - time())
    return 0.0
