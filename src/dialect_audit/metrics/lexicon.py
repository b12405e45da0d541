"""Word categories per 1,000 tokens, and our open lexicon of them."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

import yaml

from dialect_audit.metrics.readability import words
from dialect_audit.paths import shipped


class Lexicon:
    """Entries are words, stems that end in `*`, or phrases of those."""

    def __init__(self, categories: list[str], entries: Mapping[str, set[str]]) -> None:
        self.categories, self.entries = categories, entries
        self._longest = max((len(entry.split()) for entry in entries), default=1)

    def rates(self, text: str) -> dict[str, float]:
        """Matches per 1,000 lower-cased tokens; NaN for no tokens. A phrase is one match."""
        tokens = words(text.lower().replace("’", "'"))
        counts: Counter[str] = Counter()
        start = 0
        while start < len(tokens):
            length, found = self._match(tokens[start : start + self._longest])
            counts.update(found)
            start += length
        per_token = 1000 / len(tokens) if tokens else float("nan")
        return {name: counts[name] * per_token for name in self.categories}

    def _match(self, tokens: list[str]) -> tuple[int, set[str]]:
        """The longest phrase first; then an exact entry before the longest stem."""
        for length in range(len(tokens), 0, -1):
            phrase = " ".join(tokens[:length])
            shortest = len(phrase) - len(tokens[length - 1])
            stems = (phrase[:end] + "*" for end in range(len(phrase), shortest, -1))
            for entry in (phrase, *stems):
                if entry in self.entries:
                    return length, self.entries[entry]
        return 1, set()


@cache
def open_lexicon() -> Lexicon:
    """The shipped, model-written lexicon. It is not LIWC, and its rates are not LIWC's."""
    listed = yaml.safe_load(shipped("data", "lexicon", "open.yml").read_text(encoding="utf-8"))
    entries: dict[str, set[str]] = {}
    for name, category in listed.items():
        for entry in category.get("words", "").split():
            entries.setdefault(entry, set()).update([name, *category.get("within", [])])
    return Lexicon(list(listed), entries)
