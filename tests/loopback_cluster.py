"""A real Dask scheduler and workers, each a process of its own that listens on 127.0.0.1 only."""

import json
import os
import subprocess
import sys

from distributed import Client
from waiting import until
from warm import Fork, dask_program

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LoopbackCluster:
    """The workers have a folder and a cache of their own, as on another machine."""

    def __init__(self, folder):
        self.folder, self.scheduler, self.client, self.workers = folder, None, None, []

    def ready(self):
        """Start whatever is not running, so that there are two workers."""
        if self.scheduler is None or self.scheduler.poll() is not None:
            self.close()
            file = self.folder / "scheduler.json"
            file.unlink(missing_ok=True)
            self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", file)
            until(lambda: file.exists() and file.read_text().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        while len(self.workers) < 2:
            self.add_worker()
        self.settle()

    def add_worker(self, **variables):
        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
        self.workers.append(self._start("dask_worker", self.address, *options, **variables))

    def kill(self, worker):
        worker.kill()
        worker.wait()
        self.workers.remove(worker)

    def settle(self):
        until(lambda: len(self.client.nthreads()) == len(self.workers))

    def close(self):
        if self.client:
            self.client.close()
        for worker in self.workers[:]:
            self.kill(worker)
        if self.scheduler:
            self.scheduler.kill()
            self.scheduler.wait()

    def _start(self, program, *arguments, **variables):
        own = {"OMP_NUM_THREADS": "1", "DIALECT_AUDIT_CACHE": str(self.folder / "cache")}
        own["DASK_TEMPORARY_DIRECTORY"] = str(self.folder)
        place = {"cwd": self.folder, "env": os.environ | own | variables}
        log, arguments = self.folder / "log", [*arguments, *LOOPBACK]
        if not variables:
            return Fork(dask_program, program, *arguments, streams=[log, log], **place)
        with log.open("a") as stream:  # a fork would not heed PYTHONPATH
            command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments]
            return subprocess.Popen(command, stderr=stream, **place)
