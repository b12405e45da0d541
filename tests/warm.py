"""Run the command in a fork of a process that has imported the libraries, and none of our modules.

Imports would otherwise take most of each command's time. All forks share one seed for hashes, so a
test that two runs agree needs `building.cold_command` for one of them.
"""

import atexit
import gc
import importlib
import os
import runpy
import subprocess
import sys
import tempfile
import traceback
import warnings
from functools import cache
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from types import SimpleNamespace

import psutil

LIBRARIES = """
pandas scipy.stats pyarrow.dataset pydantic.main jinja2 jupytext papermill openai spacy
transformers.modeling_utils transformers.models.auto.modeling_auto
transformers.models.auto.tokenization_auto
statsmodels.regression.linear_model statsmodels.stats.multitest openpyxl httpcore2 glmm
ipykernel.kernelapp ipykernel.debugger
""".split()


def command(folder, *arguments):
    """Hugging Face's libraries have read their variables already, so a test cannot set those."""
    server, started_with = _server()
    assert _hub_variables() == started_with, "this needs `cold_command`"
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("stdout", "stderr")]
        server.send((Path(folder).absolute(), list(map(str, arguments)), dict(os.environ), streams))
        status = server.recv()
        said = (stream.read_text("utf-8") for stream in streams)
        return subprocess.CompletedProcess(arguments, status, *said)


def _hub_variables():
    return {name: value for name, value in os.environ.items() if name.startswith("HF_")}


@cache
def _server():
    ours, theirs = Pipe()
    with theirs:
        launch = [sys.executable, __file__, str(theirs.fileno())]
        process = subprocess.Popen(launch, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
    atexit.register(lambda: (process.kill(), process.wait()))
    return ours, _hub_variables()


def _forked(work):
    """The child ends as an interpreter does, but spends no time on freeing its memory."""
    with warnings.catch_warnings(action="ignore"):  # about the libraries' idle threads
        if pid := os.fork():
            return pid
    try:
        work()
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(1 if isinstance(status, str) else status)


def _enter(folder, variables):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)


def _template(launch, *, cwd, env, **_):
    """In place of `Popen`, so that the kernels' template has the libraries too."""

    def become():
        os.setsid()
        _enter(cwd, env)
        for name in [name for name in sys.modules if name.startswith("dialect_audit")]:
            del sys.modules[name]
        sys.argv = list(map(str, launch[1:]))
        runpy.run_path(sys.argv[0], run_name="__main__")

    return psutil.Process(_forked(become))


def _run(folder, arguments, variables, streams):
    _enter(folder, variables)
    for number, stream in enumerate(streams, start=1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.argv, sys.path[0] = ["dialect-audit", *arguments], ""
    from dialect_audit import cli
    from dialect_audit.pipeline import forking

    forking.subprocess = SimpleNamespace(Popen=_template, DEVNULL=None)
    cli.main()


def _serve(tests):
    sys.modules["rfc3987_syntax"] = None  # as the command has it
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # as the template has it
    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    atexit._clear()
    while request := tests.recv():
        _, status = os.waitpid(_forked(lambda: _run(*request)), 0)
        tests.send(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
