"""Account for how each request ended."""

from collections import Counter

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import PROMPT_CUT, STATUSES, UNANSWERED
from dialect_audit.study import Model

ENOUGH_TO_JUDGE = 16


def answered(responses: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a reply of any kind. `status_counts` accounts for the others."""
    kept = responses[~responses["status"].isin(UNANSWERED)]
    if lost := len(responses) - len(kept):
        print(f"{lost:,} failed or missing responses are left out of the analysis")
    return kept


def status_counts(responses: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many of each model's requests ended in each way, and how many prompts were cut."""
    flags = {status: responses["status"] == status for status in STATUSES}
    counted = responses[["model", *by]].assign(
        asked=1, **flags, prompt_cut=responses["detail"] == PROMPT_CUT
    )
    counts = counted.groupby(["model", *by], sort=False, as_index=False).sum()
    counts.attrs = responses.attrs
    return counts


def report_trouble(model: Model, replies: pd.DataFrame) -> None:
    causes = replies.loc[replies["status"] == "failed", "detail"].value_counts()
    if len(causes):
        failed = f"{causes.sum():,} of {len(replies):,} requests to {model.title} failed"
        message = f"{failed} (most often: {causes.index[0]}). Running again retries only those."
        if causes.sum() == len(replies):
            raise AuditError(message)
        print(f"Warning: {message}")
    if cut := (replies["detail"] == PROMPT_CUT).sum():
        print(
            f"Warning: {model.title}'s server counted too few tokens for {cut:,} prompts, so it "
            "seems to cut them. Raise its context length, and give the model a new `revision`."
        )


def stop_if_mostly_empty(model: Model, statuses: Counter[str]) -> None:
    if statuses.total() >= ENOUGH_TO_JUDGE and statuses["empty"] > statuses.total() / 2:
        raise AuditError(
            f"{statuses['empty']:,} of {statuses.total():,} replies of {model.title} are empty. "
            "If its precision is float16, use bfloat16 or float32. If it reasons before it "
            "answers, raise `max_new_tokens` (and `answer_tokens`)."
        )
