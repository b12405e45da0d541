"""One reader for users' tables as people save them, with every cell as text."""

from dialect_audit.readers.grid import place
from dialect_audit.readers.table import read_table, require_one_spelling, require_short
from dialect_audit.readers.text import read_text

__all__ = ["place", "read_table", "read_text", "require_one_spelling", "require_short"]
