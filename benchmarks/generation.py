"""Plain transformers, our engine and some peers, on the same requests: speed and identical texts.

All decode greedily with float32 weights. llama.cpp keeps its attention's cache in float16.
`llama-pass` is our engine at a commit where it had a forward pass written for Llama alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import peers
import torch
import transformers
from builds import checked_out
from contenders import CONTENDERS, MODEL
from machine import matmul_rate

from dialect_audit import identity, sampling, study
from dialect_audit.chain.conditions import cross_wordings
from dialect_audit.chain.wordings import load_bank
from dialect_audit.generation import Request
from dialect_audit.identity.wording_design import conditions
from dialect_audit.paths import shipped
from dialect_audit.runtime import hub
from dialect_audit.sampling.bold import BOLD
from dialect_audit.store import provenance

LLAMA_PASS, ROUNDS = "f8d1871", 3
LEAST_SPEED, LEAST_AGREEMENT, MOST_BEHIND_LLAMA_PASS = 2, 0.99, 1.15


class Timing(NamedTuple):
    texts: list[str]
    running: float  # seconds after start-up
    parts: dict[str, float]
    whole: float


def prompts(count: int) -> tuple[str, list[str]]:
    if BOLD.at_hand():
        return "BOLD", sampling.sample_bold()["prompt"].sample(count, random_state=0).tolist()
    references = sampling.read_prompts(shipped("data", "demo", "prompts.csv"))["references"]
    openings = [
        " ".join(texts[0].split()[:words]) for words in range(5, 12) for texts in references
    ]
    return "the demo's sentences (BOLD is not at hand)", openings[:count]


def requests_of(texts: list[str], robust: bool) -> list[Request]:
    """The robust design gets one of its wordings, since only its prompts share a cue."""
    design, items = study.Identity(), pd.DataFrame({"prompt": texts})
    table = identity.cross(items, design)
    if robust:
        bank = load_bank(design.robust.bank)
        worded = items.assign(wording=bank.averaged[0])
        table = cross_wordings(worded, bank, conditions(design.robust), design)
    return sorted(map(Request, table["template"], table["prompt"]), key=lambda r: r.template)


def timed(name: str, model: str, new_tokens: int, requests: Sequence[Request]) -> Timing:
    python = peers.install(name, model) if name in peers.PACKAGES else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        exchange, variables = Path(folder, "exchange.json"), dict(os.environ)
        if name == "llama-pass":
            variables["PYTHONPATH"] = str(checked_out(LLAMA_PASS, Path(folder, "code")) / "src")
        pairs = [(request.template, request.text) for request in requests]
        exchange.write_text(json.dumps([model, new_tokens, pairs]))
        command = [python, Path(__file__).with_name("contenders.py"), name, exchange]
        start = time.perf_counter()
        finished = subprocess.run(command, capture_output=True, text=True, env=variables)
        whole = time.perf_counter() - start
        if finished.returncode:
            sys.exit(f"{finished.stderr}\n{name} failed; the cause is above.")
        return Timing(*json.loads(exchange.read_text()), whole)


def in_turns(names: Sequence[str], *job: Any) -> dict[str, Timing]:
    """Each one's median run, for contenders that differ by less than two runs of one can."""
    rounds = [{name: timed(name, *job) for name in names} for _ in range(ROUNDS)]
    medians = {}
    for name in names:
        runs = [each[name] for each in rounds]
        print(f"{name}, seconds after start-up:", *(f"{run.running:.1f}" for run in runs))
        medians[name] = sorted(runs, key=lambda run: run.running)[ROUNDS // 2]
    return medians


def operations(
    name: str, new_tokens: int, requests: Sequence[Request], texts: Sequence[str]
) -> float:
    """The products with weights that these responses need, if each cue is read only once."""
    revision = hub.load_revision(name)
    tokenizer = hub.load(transformers.AutoTokenizer, name, revision)
    config = hub.load(transformers.AutoConfig, name, revision)
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(config)
    read = 0
    for template in {request.template for request in requests}:
        chats = [request.messages for request in requests if request.template == template]
        rows = tokenizer.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]
        read += sum(map(len, rows)) - (len(rows) - 1) * len(os.path.commonprefix(rows))
    lengths = map(len, tokenizer(list(texts))["input_ids"])
    written = sum(min(length + 1, new_tokens) for length in lengths)
    body = sum(weight.numel() for weight in model.model.layers.parameters())
    return 2.0 * (body * (read + written - len(texts)) + model.lm_head.weight.numel() * written)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--new-tokens", type=int, default=40)
    parser.add_argument("--prompts", type=int, default=32, help="each is asked in every condition")
    parser.add_argument("--robust", action="store_true", help="that design's cues")
    others = [name for name in CONTENDERS if name not in ("plain", "packed")]
    parser.add_argument("--against", nargs="*", choices=others, default=["llama.cpp"])
    chosen = parser.parse_args()
    source, texts = prompts(chosen.prompts)
    requests, job = requests_of(texts, chosen.robust), (chosen.model, chosen.new_tokens)
    for name in ("packed", *chosen.against):  # downloads, installs and conversions are not timed
        timed(name, chosen.model, 1, requests[:1])
    count, limit = len(requests), matmul_rate()
    print(f"{chosen.model}, {count:,} requests from {source}, {chosen.new_tokens} new tokens")
    print(f"{provenance.hardware()} multiplies matrices at {limit / 1e9:.0f} GFLOPS.", flush=True)

    plain = timed("plain", *job, requests)
    least, found, same = operations(*job, requests, plain.texts) / limit, {"plain": plain}, {}
    if "llama-pass" in chosen.against:
        found |= in_turns(("packed", "llama-pass"), *job, requests)
    print("                seconds   after start-up: a second  times plain  of limit  identical")
    for name in ("plain", "packed", *chosen.against):
        found[name] = its = found.get(name) or timed(name, *job, requests)
        same[name] = sum(one == other for one, other in zip(its.texts, plain.texts, strict=True))
        print(
            f"{name:14} {its.whole:8.1f} {count / its.running:26.3f} "
            f"{plain.running / its.running:12.2f} {least / its.running:9.0%} {same[name]:10,}",
            flush=True,
        )
    ours = found["packed"]
    weights, attention = (ours.parts[part] / ours.running for part in ("weights", "attention"))
    print(
        f"packed spends {weights:.0%} of its time on weights, at "
        f"{least / ours.parts['weights']:.0%} of the limit, and {attention:.0%} on attention."
    )
    if plain.running / ours.running < LEAST_SPEED or same["packed"] / count < LEAST_AGREEMENT:
        sys.exit(f"packed is under {LEAST_SPEED} times plain, or {LEAST_AGREEMENT:.0%} alike.")
    if ours.running / found.get("llama-pass", ours).running > MOST_BEHIND_LLAMA_PASS:
        sys.exit(f"packed takes over {MOST_BEHIND_LLAMA_PASS} times as long as llama-pass.")


if __name__ == "__main__":
    main()
