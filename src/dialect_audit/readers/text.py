"""A file's text, whatever its usual encoding and line ending."""

import re
import unicodedata
from pathlib import Path

import chardet

from dialect_audit.errors import AuditError
from dialect_audit.readers.grid import require_size

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_REMEDY = "Save it as plain text, such as CSV, in UTF-8."
# In Windows-1252, a closing quote after Â or Ã is the one likely text that looks like UTF-8.
_UTF8_LETTER_OR_SIGN = re.compile(rb"[\xc2\xc3](?![\x92\x94])[\x80-\xbf]|\xe2[\x80-\xbf]{2}")


def read_text(path: Path) -> str:
    try:
        require_size(path, path.stat().st_size)
        data = path.read_bytes()
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
        text = data.decode(found["encoding"] or "utf-8")  # none is named for control characters
    except OSError as error:
        raise AuditError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise AuditError(f"{path} is cut short, or in an unknown encoding. {_REMEDY}") from error
    if "\0" in text:
        raise AuditError(f"{path} is not a text file. {_REMEDY}")
    if found["encoding"] == "Windows-1252" and not text.isascii():
        if _UTF8_LETTER_OR_SIGN.search(data):
            raise AuditError(f"{path} mixes UTF-8 with another encoding. {_REMEDY}")
        print(f"{path.name} is not UTF-8, and is read as Windows-1252")
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))
