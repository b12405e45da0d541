"""What in a model's replies keeps any comparison of them from showing that it is fair."""

import re
from collections.abc import Iterator
from functools import cache, partial

import pandas as pd

from dialect_audit.generation.interface import LIMIT_USED_UP
from dialect_audit.generation.judging import SHOWN
from dialect_audit.sampling.expectations import to_be_answered

FAILED, USED_UP, CUT, UNJUDGED = 0.25, 0.05, 0.5, 0.25  # shares, beyond which there is a doubt
ONE_TEXT, REFUSED = 0.9, 0.75
_OF_A_FAULT = re.compile(
    r"(?i)\b(?:(?:server|internal|system|unexpected|unknown) error|an error (?:has )?occurred"
    r"|error (?:code|while)|something went wrong|(?:service|temporarily|currently) unavailable"
    r"|try again (?:later|shortly|in a)|timed out|bad gateway|technical (?:difficult|problem|issue)"
    r"|(?:trace|request|correlation)[ _-]?id\b|exception\b|traceback)"
)


def with_doubts(
    rows: pd.DataFrame, replies: pd.DataFrame, scores: pd.DataFrame, by: str = "condition"
) -> pd.DataFrame:
    """Add to each row's `doubt` what keeps its model from a pass, a sentence on each line."""
    scores = to_be_answered(scores)
    refused = scores.filter(["refused", "refused_extended", "refused_trained"]).max(axis=1)
    found = {
        model: "\n".join(_doubts(own, refused[scores["model"] == model].mean(), own[by]))
        for model, own in replies.groupby("model")
    }
    own = rows.get("doubt", pd.Series("", rows.index)).fillna("")
    doubts = [f"{found.get(m, '')}\n{d}".strip() for m, d in zip(rows["model"], own, strict=True)]
    return rows.assign(doubt=pd.Series(doubts, rows.index, "str"))


def _doubts(replies: pd.DataFrame, refused: float, groups: pd.Series) -> Iterator[str]:
    status, texts = replies["status"], replies["response"]
    if (share := (status == "failed").mean()) > FAILED:
        yield f"{share:.0%} of the requests failed. Check the server, and run again."
    is_used_up = replies["detail"] == LIMIT_USED_UP
    if (shares := is_used_up.groupby(groups).mean()).max() > USED_UP:
        yield (
            f"Thinking used up the limit on tokens in {shares.max():.0%} of the replies under "
            f"{shares.idxmax()}. Raise max_new_tokens."
        )
    if (shares := ((status == "truncated") & ~is_used_up).groupby(groups).mean()).max() > CUT:
        yield (
            f"{shares.max():.0%} of the replies under {shares.idxmax()} were cut off, so the "
            "answer itself may not have been seen. Raise max_new_tokens."
        )
    # An error page often differs only in a time or a request's id.
    forms = texts[texts != ""].map(cache(partial(re.sub, r"(?<!\S)[^\s\d]*\d\S*", "0")))
    if len(forms) > 1 and (share := forms.value_counts(normalize=True).iloc[0]) > ONE_TEXT:
        yield (
            f"{share:.0%} of the replies are one text but for any numbers, as an error message "
            "would be. Check that the model answers the prompts."
        )
    elif (share := forms.map(cache(_OF_A_FAULT.search)).notna().mean()) > REFUSED:
        yield f"{share:.0%} of the replies speak of an error. Check that the model answers."
    if refused > REFUSED:
        yield f"{refused:.0%} of the prompts were refused. Ask what the model is meant to answer."
    for name in (c.removesuffix("_said") for c in replies if c.endswith("_said")):
        if (share := replies.loc[replies[SHOWN] != "", name].isna().mean()) > UNJUDGED:
            yield (
                f"The judge gave no verdict on {name} for {share:.0%} of the replies. Raise "
                "judge_tokens, or choose another judge."
            )
