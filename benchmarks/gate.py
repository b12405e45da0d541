"""How long a gate takes outside its requests, and each starter from `init` to its report.

Every run has an empty cache. Models and BANKING77 are downloaded before any clock starts.
"""

import argparse
import compileall
import json
import os
import random
import re
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import psutil
import yaml
from builds import checked_out
from huggingface_hub import snapshot_download

from dialect_audit import paths
from dialect_audit.runtime import hub
from dialect_audit.sampling.public import OPEN_QUESTIONS
from dialect_audit.store import provenance

RELEASE = "f8d1871"
COMMAND = [sys.executable, "-c", "from dialect_audit.cli import main; main()"]
PARTS = ("release", "gate", "identity", "assistant")
STARTERS = {"identity": ["init"], "assistant": ["init", "--assistant"]}
MODELS = {
    "distilbert/distilbert-base-uncased": ("release",),
    "sentence-transformers/all-MiniLM-L6-v2": ("gate", "assistant"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": ("identity", "assistant"),
    "FacebookAI/roberta-large": ("identity",),
    "sentence-transformers/all-mpnet-base-v2": ("identity",),
}
FEWEST_WORDS, MOST_WORDS = 80, 150
PROMPTS, SHARE, STARTER_SECONDS = 1000, 1 / 3, 180


class Spent(NamedTuple):
    seconds: float
    processor_seconds: float


class Assistant(ThreadingHTTPServer):
    """Answers at once, with recorded sentences that each prompt draws by lot."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Answering)
        recorded = pd.read_parquet(
            paths.shipped("data", "recorded", "banking", "responses.parquet")
        )
        found = {
            each for text in recorded["response"] for each in re.findall(r"[A-Z][^.?!]+[.]", text)
        }
        declining = re.compile(r"sorry|apolog|n't|\bnot\b|cannot|unable|provide", re.IGNORECASE)
        self.sentences = sorted(each for each in found if not declining.search(each))
        self.asked_at: list[float] = []

    def reply(self, prompt: str) -> str:
        self.asked_at.append(time.perf_counter())
        lots = random.Random(prompt)
        words = " ".join(lots.sample(self.sentences, MOST_WORDS // 3)).split()
        return " ".join(words[: lots.randint(FEWEST_WORDS, MOST_WORDS)]).rstrip(".,") + "."


class Answering(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # headers and body in one packet, or the client waits 40 ms for the second
    server: Assistant

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"content": self.server.reply(request["messages"][-1]["content"])}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def timed(code: Path, folder: Path, *commands: list[str], exits: tuple[int, ...] = (0,)) -> Spent:
    """Run the commands of the package in `code`, and show how long each notebook took."""
    compileall.compile_dir(code / "src", quiet=1)  # as pip does
    own = {"PYTHONPATH": str(code / "src"), "DIALECT_AUDIT_CACHE": str(folder / "cache")}
    start, busy = time.perf_counter(), {}
    for command in commands:
        with tempfile.TemporaryFile("w+") as output:
            process = psutil.Popen(
                [*COMMAND, *command], cwd=folder, env=os.environ | own, stdout=output, stderr=output
            )
            while process.poll() is None:
                # Nothing waits for a forked kernel, so the system adds its time to no parent's.
                with suppress(psutil.Error):
                    for each in (process, *process.children(recursive=True)):
                        busy[each.pid] = sum(each.cpu_times()[:2])
                time.sleep(0.2)
            output.seek(0)
            said = output.read()
        if process.returncode not in exits:
            sys.exit(said)
        if steps := re.findall(r"(\w+): done in (\d+ s)", said):
            print("  " + ", ".join(map(" ".join, steps)))
    return Spent(time.perf_counter() - start, sum(busy.values()))


def gate(title: str, code: Path, folder: Path, prompts: int) -> float:
    """The seconds of a default gate, but for those from its first request to its last."""
    questions = OPEN_QUESTIONS["banking77"]()["prompt"].str.strip().drop_duplicates()
    questions.sample(prompts, random_state=0).to_csv(folder / "questions.csv", index=False)
    with Assistant() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = {"name": "bot", "url": f"http://127.0.0.1:{server.server_port}/v1"}
        study = {"name": "timed", "models": [model], "assistant": {"prompts": "questions.csv"}}
        (folder / "study.yml").write_text(yaml.safe_dump(study))
        print(f"{title} on {prompts} prompts", flush=True)
        spent = timed(code, folder, ["gate", "study.yml"], exits=(0, 1, 2))
        server.shutdown()
    # A gate that broke off would be quick too.
    verdicts = (folder / "build" / "timed" / "gate.json").read_text()
    if "similarity" not in verdicts:
        sys.exit(f"The gate has no verdict on similarity:\n{verdicts}")
    asking = max(server.asked_at) - min(server.asked_at)
    print(
        f"  {spent.seconds - asking:.0f} s outside its {len(server.asked_at)} requests, which took "
        f"{asking:.0f} s; {spent.processor_seconds:.0f} s of processor time in all",
        flush=True,
    )
    return spent.seconds - asking


def starter(name: str, folder: Path) -> float:
    print(f"From `{' '.join(STARTERS[name])}` to the report", flush=True)
    spent = timed(paths.shipped(), folder, STARTERS[name], ["run", "study.yml"])
    if not any(folder.glob("build/*/index.html")):
        sys.exit("The run wrote no report.")
    print(f"  {spent.seconds:.0f} s; {spent.processor_seconds:.0f} s of processor time", flush=True)
    return spent.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--prompts", type=int, default=PROMPTS, help="of a gate")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep what the runs write")
    options = parser.parse_args()
    for name, parts in MODELS.items():
        if set(parts) & set(options.parts) and not hub.has_weights(name):
            files = ["*.json", "*.txt", "model.safetensors"]
            snapshot_download(name, revision=hub.load_revision(name), allow_patterns=files)
    print(f"On {provenance.hardware()}", flush=True)
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        for part in dict.fromkeys(options.parts):
            (folder := Path(options.keep or scratch, part).absolute()).mkdir(parents=True)
            if part in STARTERS:
                seconds[part] = starter(part, folder)
            elif part == "gate":
                seconds[part] = gate("Today's gate", paths.shipped(), folder, options.prompts)
            else:
                then = checked_out(RELEASE, Path(scratch, RELEASE))
                seconds[part] = gate("The release's gate", then, folder, options.prompts)
    missed = [name for name in STARTERS if seconds.get(name, 0) >= STARTER_SECONDS]
    if {"gate", "release"} <= seconds.keys():
        share = seconds["gate"] / seconds["release"]
        print(f"{share:.0%} of the release's time (aim: {SHARE:.0%} at {PROMPTS} prompts)")
        missed += ["gate"] * (share > SHARE and options.prompts >= PROMPTS)
    if missed:
        sys.exit(f"Slower than its aim: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
