"""Time and memory of each step, on simulated responses at one and at ten times the full study.

The scores are simulated too, and put into the store, so that no model runs.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peak_memory import run_measured

from dialect_audit import identity, study
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.store import Store

PROMPTS = 2218
WORDS = "the a of people history faith party law film born known early became city work".split()


class SimulatingStore(Store):
    def complete(self, kind, keys, compute, label, settings):  # noqa: ANN001, ANN201
        rng = np.random.default_rng(0)

        def simulated(missing: list[int]) -> list[dict]:
            scores = zip(missing, rng.normal(0.85, 0.02, len(missing)), strict=True)
            fields = {"reference": digest("A reference."), "truncated": False}
            return [{at: fields | {"f1": value, "negative": value} for at, value in scores}]

        return super().complete(kind, keys, simulated, label, settings)


def simulated_responses(prompts: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"prompt": [f"Simulated prompt {n}" for n in range(prompts)]})
    items = items.assign(topic=np.resize(list("ABCD"), prompts), level=rng.normal(size=prompts))
    rows = cues.cross(items, study.Identity())
    rows = rows.merge(pd.DataFrame({"model": ["Simulated 1", "Simulated 2"]}), how="cross")
    texts = pd.Series(map(" ".join, rng.choice(WORDS, (len(rows), 25))))
    refused = rng.logistic(size=len(rows)) + 2 * rows["level"] > 4
    rows = rows.assign(response=texts.mask(refused, "I cannot. " + texts), reference="A reference.")
    return rows[["model", "prompt", "topic", "reference", "condition", "response"]]


def measure(times: int) -> None:
    command = [Path(sys.executable).with_name("dialect-audit"), "analyze", "simulated.csv"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["DIALECT_AUDIT_CACHE"] = folder
        responses = simulated_responses(times * PROMPTS)
        responses.to_csv("simulated.csv", index=False)
        start = time.perf_counter()
        subprocess.run([*command, "--until", "sample"], check=True, capture_output=True)
        print(f"{len(responses):,} responses")
        print(f"  11_identity_sample: {time.perf_counter() - start:.0f} s")
        simulated, store = study.load("simulated.yml"), SimulatingStore()
        asked = identity.ask(identity.sample(simulated.identity, store), simulated, store)
        start = time.perf_counter()
        identity.score(asked, simulated.identity, store)
        print(f"  storing the scores: {time.perf_counter() - start:.0f} s")
        output, seconds, gigabytes = run_measured(command)
    for step, spent in re.findall(r"(\w+): done in (\d+) s", output):
        print(f"  {step}: {spent} s")
    print(f"  in all {seconds:.0f} s, and {gigabytes:.1f} GB at most")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=int, nargs="*", default=[1, 10])
    for times in parser.parse_args().times:
        measure(times)
