"""Let only one of a build's notebooks at a time run a model or ask a server."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Turn:
    """`lock` is the file that a build's kernels share. Elsewhere there is none, and no waiting."""

    lock: Path | None = None
    _held: ExitStack = field(default_factory=ExitStack)

    def take(self) -> None:
        """Wait for it, and keep it until this process ends, as a model's memory may be kept."""
        if self.lock:
            from filelock import FileLock

            self._held.enter_context(FileLock(self.lock, thread_local=False))
            self.lock = None


TURN = Turn()
