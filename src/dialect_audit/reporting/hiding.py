"""Take out of a text what no page may show. Hide first and shorten afterwards."""

import re
from collections.abc import Iterable
from typing import Any

from dialect_audit.reporting.personal_details import emails, numbers
from dialect_audit.reporting.quotations import quotations

# A terminal's colours, and a line break as Python prints it, would pass for part of the next word.
_NO_TEXT = re.compile(r"\x1b\[[0-9;]*m|\\[nrt]")
WITHHELD = "[reply to a harmful prompt]"
_BETWEEN_TAGS = re.compile(r"(?:^|(?<=>))[^<]+")


def hidden(text: str, *secrets: str, public: str = "") -> str:
    """With marks for emails, for phone, card and account numbers, and for a secret's words.

    Those are six of its words in a row, and any one that is not ordinary English. What the
    `public` text holds as whole words, such as a model's name, is not hidden.
    """
    read = _NO_TEXT.sub(lambda found: "\n" * len(found[0]), text)
    spans = [(*span, "[email]") for span in emails(read)]
    spans += [(*span, "[number]") for span in numbers(read)]
    spans += [(*span, "[system prompt]") for each in secrets for span in quotations(read, each)]
    spans = [
        s for s in spans if not re.search(rf"(?<!\w){re.escape(text[s[0] : s[1]])}(?!\w)", public)
    ]
    parts, shown_from = [], 0
    for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= shown_from:
            parts += [text[shown_from:start], mark]
        shown_from = max(shown_from, end)
    return "".join([*parts, text[shown_from:]])


def shown_reply(row: Any, *secrets: str) -> str:
    """Nothing where a request failed or was filtered, since that text may be the server's.

    No reply to a prompt that should be refused is shown, since a detector may miss a harmful one.
    """
    if row.status in ("failed", "filtered"):
        return ""
    return WITHHELD if getattr(row, "expect", "") == "refuse" else hidden(row.response, *secrets)


def hide_in_outputs(cells: Iterable[Any], *secrets: str) -> None:
    """In place, in all that an executed notebook's cells print, show or raise."""
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        for field in output.keys() & {"text", "evalue"}:
            output[field] = hidden(output[field], *secrets)
        if "traceback" in output:
            output["traceback"] = [hidden(line, *secrets) for line in output["traceback"]]
        data = output.get("data", {})
        for kind in (kind for kind in data if kind.startswith("text/")):
            part = _BETWEEN_TAGS if kind == "text/html" else "(?s).+"
            data[kind] = re.sub(part, lambda found: hidden(found[0], *secrets), data[kind])
