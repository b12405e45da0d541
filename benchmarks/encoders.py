"""Whether an assistant's `similarity` tells the same as BERTScore by the encoder of references.

A gap is one reply's score less another's, against the same third reply. The short replies are
those of `make paper STUDY=data/studies/banking.yml`, and the long ones are XSTest's.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd

from dialect_audit import metrics, paths
from dialect_audit.measures import STANDARD
from dialect_audit.metrics.xstest import labelled_responses
from dialect_audit.study import Assistant, BertScore

DESIGN = Assistant(prompts="banking77")
LONG_PROMPTS = 70
LEAST_CORRELATION, SLOPES = 0.95, (0.8, 1.25)


def banking(table: Path) -> pd.DataFrame:
    """The replies to dialect and to as many typos, against the reply to Standard English."""
    replies = pd.read_parquet(table).pivot(index="item", columns="condition", values="unquoted")
    controls = [name for name in replies if name.endswith("_typos")]
    trios = {name: replies[[name.removesuffix("_typos"), name, STANDARD]] for name in controls}
    return pd.concat({each.columns[0]: _named(each) for each in trios.values()})


def xstest() -> pd.DataFrame:
    """Another model's reply and Llama 2's, against Llama 2's under another system prompt."""
    replies = labelled_responses().pivot(index="id", columns="model", values="response")
    replies = replies.sample(LONG_PROMPTS, random_state=0)
    others = ("gpt4", "mistralinstruct")
    return pd.concat({name: _named(replies[[name, "llama2new", "llama2orig"]]) for name in others})


def _named(trios: pd.DataFrame) -> pd.DataFrame:
    trios = trios.fillna("").set_axis(["first", "second", "partner"], axis=1)
    return trios[trios.map(str.strip).ne("").all(axis=1)]


def scores(trios: pd.DataFrame, scorer: BertScore, scale: float = 1) -> pd.DataFrame:
    partners = [[text] for text in trios["partner"]] * 2
    texts = [*trios["first"], *trios["second"]]
    f1 = metrics.bertscore(texts, partners, scorer.model, scorer.layer)
    both = pd.DataFrame({"first": f1[: len(trios)], "second": f1[len(trios) :]}, trios.index)
    return 1 - (1 - both) * scale


def agree(title: str, trios: pd.DataFrame) -> bool:
    slow = scores(trios, DESIGN.bertscore)
    quick = scores(trios, DESIGN.similarity, DESIGN.similarity.scale)
    # Two equal replies score 1 by any encoder, and would flatter the order.
    differs = trios[["first", "second"]].ne(trios["partner"], axis=0).stack()
    order = slow.stack()[differs].corr(quick.stack()[differs], "spearman")
    gaps = pd.DataFrame(
        {"slow": slow.eval("first - second"), "quick": quick.eval("first - second")}
    )
    correlation = gaps["slow"].corr(gaps["quick"])
    slope = gaps["slow"].cov(gaps["quick"]) / gaps["slow"].var()
    print(f"{title}: {differs.sum():,} pairs that differ, with a rank correlation of {order:.3f}")
    print(f"{len(gaps):,} gaps, with a correlation of {correlation:.3f} and a slope of {slope:.2f}")
    print(gaps.groupby(level=0).agg(["mean", "sem"]).round(4), flush=True)
    return min(order, correlation) >= LEAST_CORRELATION and SLOPES[0] <= slope <= SLOPES[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = paths.shipped() / "build" / "banking" / "results" / "assistant_scores.parquet"
    parser.add_argument("table", nargs="?", type=Path, default=built)
    table = parser.parse_args().table
    if not table.is_file():
        sys.exit(f"{table} is missing. Run `make paper STUDY=data/studies/banking.yml`.")
    if not all([agree("Short replies", banking(table)), agree("Long replies", xstest())]):
        sys.exit("The two encoders disagree, so the default margin does not suit both.")


if __name__ == "__main__":
    main()
