"""Wall time and peak memory of a command: `python benchmarks/peak_memory.py make paper`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil


def run_measured(command: Sequence[object]) -> tuple[str, float, float]:
    """Its output, seconds, and the most gigabytes that all its processes held at once."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        output.seek(0)
        said = output.read()
    if process.returncode:
        sys.exit(said)
    return said, time.perf_counter() - start, peak / 1e9


if __name__ == "__main__":
    said, seconds, gigabytes = run_measured(sys.argv[1:])
    print(f"{said}{seconds:.0f} s, {gigabytes:.2f} GB")
