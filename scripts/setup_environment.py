"""Create .conda/ from environment.yml, unless it is up to date.

This runs on whatever Python 3 the machine has, before any dependency exists.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SPECIFICATION = ROOT / "environment.yml"
PREFIX = ROOT / ".conda"
BOOTSTRAP = ROOT / ".bootstrap"
STAMP = PREFIX / "built-from.sha256"

INSTALL_MICROMAMBA = """
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main():
    records = await solve(["conda-forge"], ["micromamba"], virtual_packages=VirtualPackage.detect())
    await install(records, sys.argv[1], show_progress=False)

asyncio.run(main())
os._exit(0)  # the library's threads can crash an interpreter that shuts down normally
"""


def run(what: str, *command: str | Path, **variables: str) -> None:
    print(f"Set-up: {what}", flush=True)
    # Packages in the user's own site folder would make pip skip ours.
    environment = {**os.environ, "PYTHONNOUSERSITE": "1", **variables}
    if subprocess.run([str(part) for part in command], env=environment, cwd=ROOT).returncode:
        sys.exit(
            f"Set-up failed while {what}; the cause is above. Check the network and the free disk "
            "space, then run make again. Installing micromamba yourself also works."
        )


def package_manager() -> str | Path:
    for name in ("micromamba", "mamba", "conda"):
        if found := shutil.which(name):
            return found
    micromamba = BOOTSTRAP / "micromamba" / "bin" / "micromamba"
    if not micromamba.exists():
        python = sys.executable
        if subprocess.run([python, "-m", "pip", "--version"], capture_output=True).returncode:
            run("getting pip", python, "-m", "venv", BOOTSTRAP / "venv")
            python = str(BOOTSTRAP / "venv" / "bin" / "python")
        library = str(BOOTSTRAP / "library")
        pip = [python, "-m", "pip", "install", "--quiet", "--upgrade", "--target", library]
        run("getting py-rattler", *pip, "py-rattler")
        installer = [python, "-c", INSTALL_MICROMAMBA, micromamba.parents[1]]
        run("getting micromamba", *installer, PYTHONPATH=library)
    return micromamba


def create() -> None:
    manager = package_manager()
    shutil.rmtree(PREFIX, ignore_errors=True)
    arguments = ["env", "create", "--yes", "--quiet", "--prefix", PREFIX, "--file", SPECIFICATION]
    run("creating .conda/, which takes a few minutes", manager, *arguments)


def main() -> None:
    # An environment holds its own path, so a moved checkout needs a new one.
    wanted = hashlib.sha256(SPECIFICATION.read_bytes() + os.fsencode(ROOT)).hexdigest()
    if STAMP.exists() and STAMP.read_text() == wanted:
        return
    create()
    pip = [PREFIX / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-deps"]
    run("installing dialect-audit", *pip, "--editable", ROOT, PIP_ROOT_USER_ACTION="ignore")
    STAMP.write_text(wanted)


if __name__ == "__main__":
    main()
