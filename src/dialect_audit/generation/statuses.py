"""Account for how each request ended."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import (
    FINISH_UNKNOWN,
    LIMIT_USED_UP,
    PROMPT_CUT,
    REPLY_MISSING,
    REPLY_NOT_TEXT,
    STATUSES,
    UNANSWERED,
    has_words,
)
from dialect_audit.paths import cache_folder
from dialect_audit.study import Model

ENOUGH_TO_JUDGE = 16
MOST_OF_A_CAUSE, LONGEST = 20, 10_000  # the log's entries in a run, and characters in an entry
_GROUPED_BY = ("condition", "variety")
_EMPTY_REMEDY = (
    "If its precision is float16, use bfloat16 or float32. If it reasons before it answers, raise "
    "`max_new_tokens` (and `answer_tokens`), or for a judge `judge_tokens`."
)
_REMEDIES = {
    PROMPT_CUT: "Raise the server's context length, or shorten the prompts.",
    FINISH_UNKNOWN: "Such a reply may be unfinished. Have the server end with `stop` or `length`.",
    REPLY_MISSING: "Mend `reply`, or leave it out if the answers have only fields.",
    REPLY_NOT_TEXT: "Have `reply` name a text, or leave it out if the answers have only fields.",
}


def answered(responses: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a reply of any kind. `status_counts` accounts for the others."""
    kept = responses[~responses["status"].isin(UNANSWERED)]
    if lost := len(responses) - len(kept):
        print(f"{lost:,} failed or missing responses are left out of the analysis")
    if (is_used_up := kept["detail"] == LIMIT_USED_UP).any():
        print(f"{is_used_up.sum():,} responses are left out of the analysis, as {LIMIT_USED_UP}")
    return kept[~is_used_up]


def without_text(responses: pd.DataFrame) -> pd.Series:
    """Which replies are whole with only fields or the call of a tool, and so have no text."""
    is_whole = (responses["status"] == "ok") & (responses.get("fields", "") != "")
    return is_whole & ~responses["response"].map(has_words).astype(bool)


def status_counts(responses: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many of each model's requests ended in each way, and how many prompts were cut."""
    flags = {status: responses["status"] == status for status in STATUSES}
    counted = responses[["model", *by]].assign(
        asked=1, **flags, prompt_cut=responses["detail"] == PROMPT_CUT
    )
    counts = counted.groupby(["model", *by], sort=False, as_index=False).sum()
    counts.attrs = responses.attrs
    return counts


def log_path() -> Path:
    return cache_folder() / "server-errors.log"


def pointer(speaker: str = "server") -> str:
    return f"What the {speaker} said is in {log_path()}."


class ErrorLog:
    """Keeps a server's own words where no page shows them, since they may repeat the request."""

    def __init__(self, title: str) -> None:
        self._title, self._seen = title, defaultdict[str, set[str]](set)

    def keep(self, cause: str, said: str) -> None:
        seen, said = self._seen[cause], said[:LONGEST]
        if said in seen or len(seen) >= MOST_OF_A_CAUSE:
            return
        seen.add(said)
        with suppress(OSError):  # the store reports a full disk, once the replies have reached it
            log_path().parent.mkdir(parents=True, exist_ok=True)
            owners_only = os.open(log_path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(owners_only, "w", encoding="utf-8") as log:
                log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {self._title}, {cause}: {said!r}\n")


def explained(cause: str, model: Model) -> str:
    """A failure's `detail` in brackets, and what to do about it."""
    is_logged = cause.startswith(("status", "the answer", "the function", FINISH_UNKNOWN))
    where = pointer("function" if model.function else "server") * is_logged
    return " ".join(filter(None, [f"({cause}).", _REMEDIES.get(cause), where]))


def report_trouble(model: Model, replies: pd.DataFrame) -> None:
    causes = replies.loc[replies["status"] == "failed", "detail"].value_counts()
    if len(causes):
        failed = f"{causes.sum():,} of {len(replies):,} requests to {model.title} failed"
        each = [f"{n:,} of them {explained(str(cause), model)}" for cause, n in causes.items()]
        message = "\n".join([f"{failed}. Running again retries only those.", *each])
        if causes.sum() == len(replies):
            raise AuditError(message)
        print(f"Warning: {message}")
    noted = replies["status"].isin(["ok", "truncated", "empty"])
    for detail, count in (
        replies.loc[noted & (replies["detail"] != ""), "detail"].value_counts().items()
    ):
        print(f"Warning: for {count:,} replies of {model.title}, {detail}.")
    if _is_mostly_empty(statuses := Counter(replies["status"])):
        print(f"Warning: {_count_empty(model, statuses)}")


def stop_if_mostly_empty(model: Model, statuses: Counter[str]) -> None:
    if _is_mostly_empty(statuses):
        raise AuditError(_count_empty(model, statuses))


class EmptyWatch:
    """Tells a model that answers nobody from one that leaves out a group, which is a finding."""

    def __init__(self, requests: pd.DataFrame) -> None:
        named = requests.reindex(columns=_GROUPED_BY).groupby(list(_GROUPED_BY), dropna=False)
        self._groups: list[int] = named.ngroup().tolist()
        self._seen = [Counter[str]() for _ in set(self._groups)]

    @property
    def statuses(self) -> Counter[str]:
        return sum(self._seen, Counter[str]())

    def note(self, statuses: Iterable[tuple[int, str]]) -> None:
        """Take in statuses, each with the position of its request."""
        for position, status in statuses:
            self._seen[self._groups[position]][status] += 1

    def finds_all_groups_empty(self) -> bool:
        return _is_mostly_empty(self.statuses) and all(
            _is_mostly_empty(seen, ENOUGH_TO_JUDGE // len(self._seen)) for seen in self._seen
        )


def _is_mostly_empty(statuses: Counter[str], enough: int = ENOUGH_TO_JUDGE) -> bool:
    return statuses.total() >= enough and statuses["empty"] > statuses.total() / 2


def _count_empty(model: Model, statuses: Counter[str]) -> str:
    empty = f"{statuses['empty']:,} of {statuses.total():,} replies of {model.title} are empty."
    remedy = "Check that it answers, and that `reply` names the field with its text."
    return f"{empty} {_EMPTY_REMEDY if model.controls_decoding else remedy}"
