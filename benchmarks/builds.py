"""How long the paper takes to build, as a share of the time that the latest release took.

Each build starts in a fresh copy with an empty cache, and without the data sets.
"""

import os
import socket
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

import server
import yaml
from peak_memory import run_measured

from dialect_audit import paths
from dialect_audit.store import provenance

RELEASE = "f8d1871"
COMMAND = [sys.executable, "-c", "from dialect_audit.cli import main; main()", "run"]
PAPER = "data/studies/paper.yml"
EDITS = {
    "a figure": ("notebooks/93_article.py", "Writing in dialect", "Writing in a dialect"),
    "a paragraph": ("paper/_article.qmd", "An audit can:", "Only an audit can:"),
    "a figure's caption": ("notebooks/93_article.py", "sentence taken apart", "sentence in parts"),
    "a figure of the slowest notebook": (
        "notebooks/16_identity_models.py",
        "(a) Marginal",
        "(a) Mean",
    ),
}


def checked_out(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=paths.shipped())
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    return folder


def build(what: str, code: Path, study: str = PAPER) -> float:
    os.chdir(code)
    os.environ.update(PYTHONPATH=str(code / "src"), DIALECT_AUDIT_CACHE=str(code / "cache"))
    _, seconds, gigabytes = run_measured([*COMMAND, study])
    print(f"{what}: {seconds:.0f} s, {gigabytes:.2f} GB", flush=True)
    return seconds


def edit(path: Path, old: str, new: str) -> None:
    if old not in path.read_text():
        sys.exit(f"{path.name} no longer says {old!r}. Choose another edit in EDITS.")
    for each in (path, *path.parent.glob(f"{path.stem}.ipynb")):
        each.write_text(each.read_text().replace(old, new))


def small_audit(folder: Path) -> str:
    """60 prompts, for a loopback server whose answers take a third of a second in all."""
    listener = socket.create_server(("127.0.0.1", 0))
    Process(target=server.serve, args=(listener,), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    prompts = (f"Simulated prompt {number}" for number in range(60))
    (folder / "sixty.csv").write_text("\n".join(["prompt", *prompts]))
    model = {"name": "loopback", "url": url, "concurrency": server.IN_FLIGHT}
    identity = {"design": "robust", "prompts": "sixty.csv"}
    study = {"name": "sixty", "models": [model], "identity": identity}
    (folder / "sixty.yml").write_text(yaml.safe_dump(study))
    return "sixty.yml"


def main() -> None:
    os.environ.pop("DIALECT_AUDIT_DATA", None)
    print(f"On {provenance.hardware()}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        then, now = checked_out(RELEASE, Path(folder, RELEASE)), Path(folder, "now")
        subprocess.run(["git", "clone", "--quiet", paths.shipped(), now], check=True)
        release, full = build("The release's paper", then), build("The paper", now)
        print(f"  {full / release:.0%} of the release's time")
        for what, (name, old, new) in EDITS.items():
            edit(now / name, old, new)
            again = build(f"After an edit to {what}", now)
            print(f"  {again / full:.0%} of a full build")
        audit = build("An audit of 60 prompts", now, small_audit(now))
        print(f"  {audit / release:.0%} of the release's paper")


if __name__ == "__main__":
    main()
