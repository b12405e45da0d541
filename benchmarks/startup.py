"""How long `--help` and `--dry-run` take to answer: the median of five runs each."""

import statistics
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

from dialect_audit.paths import shipped

COMMAND = Path(sys.executable).with_name("dialect-audit")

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
