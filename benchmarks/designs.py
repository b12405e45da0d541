"""Our engine's rate under the published design's six cues, and under the robust design's many.

The robust design gets a few of its wordings, each with as many prompts as in a real run, since
those are the prompts that share a cue. It also says where the time goes.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

import pandas as pd
from contenders import DECODING, MODEL
from generation import operations, prompts
from machine import matmul_rate

from dialect_audit import identity, study
from dialect_audit.generation import Request, llama, open_engine
from dialect_audit.identity.wording_bank import load_bank
from dialect_audit.identity.wording_design import conditions
from dialect_audit.identity.wording_requests import cross_wordings
from dialect_audit.runtime.packing import PackedLinear
from dialect_audit.store import provenance

SECONDS: Counter[str] = Counter()


def clocked(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
    def timing(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        SECONDS[name] += time.perf_counter() - start
        return result

    return timing


@patch.object(PackedLinear, "forward", clocked("weights", PackedLinear.forward))
@patch.object(llama, "_attend", clocked("attention", llama._attend))
def answered(model: str, requests: Sequence[Request]) -> tuple[list[str], float]:
    """The texts, and the seconds after start-up."""
    engine = open_engine(study.Model(name=model, engine="packed"), DECODING)
    SECONDS.clear()
    start = time.perf_counter()
    found = {i: r for batch in engine.generate(requests, DECODING) for i, r in batch.items()}
    return [found[i].response for i in range(len(requests))], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--wordings", type=int, default=3)
    parser.add_argument("--prompts", type=int, default=48, help="for each wording")
    chosen, design, limit = parser.parse_args(), study.Identity(), matmul_rate()
    bank = load_bank(design.robust.bank)
    source, texts = prompts(chosen.wordings * chosen.prompts)
    names = [bank.averaged[place % chosen.wordings] for place in range(len(texts))]
    items = pd.DataFrame({"prompt": texts, "wording": names})
    designs = {
        "published": identity.cross(items, design),
        "robust": cross_wordings(items, bank, conditions(design.robust), design),
    }
    print(f"{chosen.model}, {source}, on {provenance.hardware()} at {limit / 1e9:.0f} GFLOPS")
    for name, table in designs.items():
        requests = list(map(Request, table["template"], table["prompt"]))
        found, seconds = answered(chosen.model, requests)
        share = operations(requests, found, chosen.model) / limit / seconds
        weights, attention = SECONDS["weights"] / seconds, SECONDS["attention"] / seconds
        print(
            f"{name}: {len(requests):,} responses to {table['template'].nunique()} cues, "
            f"{len(requests) / seconds:.2f} a second, {share:.0%} of the limit\n"
            f"  {weights:.0%} of the time on weights, at {share / weights:.0%} of the limit; "
            f"{attention:.0%} on attention",
            flush=True,
        )


if __name__ == "__main__":
    main()
