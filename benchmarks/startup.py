"""How long `--help` and `--dry-run` take to answer: the median of five runs each."""

import compileall
import statistics
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

from dialect_audit.paths import PACKAGE, shipped

COMMAND = Path(sys.executable).with_name("dialect-audit")

compileall.compile_dir(PACKAGE, quiet=1)  # as pip does, and as a first run does if it may write
for arguments in (
    ["--help"],
    ["run", "--dry-run", "data/studies/demo.yml"],
    ["run", "--dry-run", "data/studies/paper.yml"],
):
    run = partial(
        subprocess.run, [COMMAND, *arguments], cwd=shipped(), check=True, capture_output=True
    )
    seconds = statistics.median(timeit.repeat(run, number=1, repeat=5))
    print(f"dialect-audit {' '.join(arguments)}: {seconds:.2f} s")
