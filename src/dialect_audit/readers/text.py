"""A file's text, whatever its usual encoding and line ending."""

import codecs
import re
import unicodedata
from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.readers.grid import require_size

_REMEDY = "Save it as plain text, such as CSV, in UTF-8."
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
# Accented Latin letters and typographic marks in UTF-8, which Windows-1252 text all but never has.
_SURELY_UTF8 = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")


def read_text(path: Path) -> str:
    try:
        require_size(path, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise AuditError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    text = _decode(path, data)
    if "\0" in text:
        raise AuditError(f"{path} is not a text file. {_REMEDY}")
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def _decode(path: Path, data: bytes) -> str:
    known = next((name for marks, name in _MARKS if data.startswith(marks)), _unmarked_utf16(data))
    try:
        return data.decode(known or "utf-8")
    except UnicodeDecodeError as error:
        if known or _SURELY_UTF8.search(data):
            line = data.count(b"\n", 0, error.start) + 1
            raise AuditError(
                f"{path}, line {line}: the file is cut short or mixes encodings. {_REMEDY}"
            ) from error
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError as error:
        raise AuditError(f"{path} is in an unknown encoding. {_REMEDY}") from error
    print(f"{path.name} is not UTF-8, and is read as Windows-1252")
    return text


def _unmarked_utf16(data: bytes) -> str | None:
    """English in UTF-16 has a zero in nearly every second byte."""
    even, odd = data[:400:2], data[1:400:2]
    for zeros, others, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros) and others.count(0) < 0.1 * len(others):
            return name
    return None
