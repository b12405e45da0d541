"""Start kernels as forks of a template, which spares each the seconds that its imports take.

This saves over a quarter of a full build.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import psutil

from dialect_audit.errors import AuditError

# On macOS, the system's libraries may crash in a forked process.
IS_POSSIBLE = sys.platform == "linux"
# What a kernel's libraries are told as it starts. The template's must be told before their import.
_AS_IN_A_KERNEL = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
}
_EARLY: dict[Path, "Template"] = {}


class Fork:
    """A kernel's process, with what Jupyter uses of a `Popen`. Its exit status is not known."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self.pid, self._process = pid, psutil.Process(pid)

    def poll(self) -> int | None:
        with suppress(psutil.NoSuchProcess):
            if self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE:
                return None
        return 0

    wait = poll  # Jupyter waits only once `poll` has told it of the end

    def send_signal(self, number: int) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)


class Template:
    """Its process starts with `start` or the first `fork`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._variables: dict[str, str] = {}
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def start(self) -> Connection:
        with self._lock:
            if not self._running:
                self._variables = dict(os.environ)
                ours, theirs = Pipe()
                script = Path(__file__).with_name("template.py")
                with theirs:
                    process = subprocess.Popen(
                        [sys.executable, script, str(theirs.fileno())],
                        cwd=self._folder,
                        env={**_AS_IN_A_KERNEL, **self._variables},
                        stdin=subprocess.DEVNULL,
                        pass_fds=[theirs.fileno()],
                        start_new_session=True,  # Ctrl-C is to reach each kernel just once
                    )
                self._running = process, ours
            return self._running[1]

    def fork(self, argv: list[str], env: dict[str, str]) -> Fork:
        connection, set_since = self.start(), dict(os.environ.items() - self._variables.items())
        with self._lock:
            try:
                connection.send({"argv": argv, "env": set_since | env})
                return Fork(connection.recv())
            except (EOFError, OSError, psutil.NoSuchProcess) as error:
                raise AuditError(
                    "No kernel could be started for the notebooks. If a message above names a "
                    "library, install that again. Otherwise free some memory, and run again."
                ) from error

    def close(self) -> None:
        if self._running:
            (process, connection), self._running = self._running, None
            process.terminate()
            process.wait()
            connection.close()


@contextmanager
def template_in(folder: Path) -> Iterator[Template | None]:
    """One for a single run, so that it has that run's environment and holds no memory after."""
    if not IS_POSSIBLE:
        yield None
        return
    template = _EARLY.pop(folder, None) or Template(folder)
    try:
        yield template
    finally:
        template.close()


@contextmanager
def head_start(folder: Path) -> Iterator[None]:
    """Let the coming run's template import its libraries while this process imports its own."""
    with template_in(folder) as template:
        if template:
            template.start()
            _EARLY[folder] = template
        try:
            yield
        finally:
            _EARLY.pop(folder, None)
