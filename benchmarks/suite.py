"""How long `make test` and its quick part take, as a share of the latest release's `make test`.

Run the tests once before, so that their models are downloaded. Both use this environment.
"""

import os
import sys
import tempfile
from pathlib import Path

from builds import RELEASE, checked_out
from peak_memory import run_measured

from dialect_audit import paths
from dialect_audit.store import provenance


def timed(what: str, *command: object) -> float:
    said, seconds, gigabytes = run_measured(command)
    print(f"{what}: {seconds:.0f} s, {gigabytes:.1f} GB; {said.splitlines()[-1].strip('= ')}")
    return seconds


def main() -> None:
    print(f"On {provenance.hardware()}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(then := checked_out(RELEASE, Path(folder, RELEASE)))
        (then / ".conda").symlink_to(sys.prefix)
        make = ["make", "--no-print-directory", "--assume-old=setup", "test"]
        release = timed("The release's tests", "env", f"PYTHONPATH={then / 'src'}", *make)
        os.chdir(paths.shipped())
    for what, options in (("All", ""), ("The quick ones", "-m 'not slow'")):
        seconds = timed(what, *make, f"ARGS={options}")
        print(f"  {seconds / release:.0%} of the release's time", flush=True)


if __name__ == "__main__":
    main()
