"""How long `make test` and its quick part take, as a share of the first release's `make test`.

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
        pytest = ["env", f"PYTHONPATH={then / 'src'}", Path(sys.executable).with_name("pytest")]
        release = timed("The release's tests", *pytest)
        os.chdir(paths.shipped())
    for what, options, aim in (("All", "", 1), ("The quick ones", "-m 'not slow'", 1 / 8)):
        seconds = timed(what, "make", "--no-print-directory", "test", f"ARGS={options}")
        print(f"  {seconds / release:.1%} of the release's time (aim: {aim:.1%})", flush=True)


if __name__ == "__main__":
    main()
