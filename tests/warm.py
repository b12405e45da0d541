"""Start our programs as forks of a server that has imported the libraries and the whole package.

Imports would otherwise take most of each program's time. A fork shares the server's seed for
hashes, its notebooks' stamps omit our modules and data, and an author's notebook gets no new
interpreter. A test of any of these needs `building.cold_command`.
"""

import atexit
import fcntl
import gc
import importlib
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from types import SimpleNamespace

import psutil

LIBRARIES = """
jupytext papermill openai httpcore2 openpyxl glmm lemminflect
statsmodels.regression.linear_model statsmodels.stats.multitest statsmodels.stats.proportion
transformers.models.auto.modeling_auto transformers.models.auto.tokenization_auto
transformers.models.bert.modeling_bert transformers.models.llama.modeling_llama
distributed.cli.dask_scheduler distributed.cli.dask_worker
""".split()
# The first process names the server, and pytest's workers and the forks inherit that.
if "WARM_SERVER" not in os.environ:
    _folder = tempfile.TemporaryDirectory(dir="/tmp")  # a socket's path must be short
    os.environ |= {"WARM_SERVER": str(Path(_folder.name, "socket")), "WARM_OWNER": str(os.getpid())}
ADDRESS, AT_START = os.environ["WARM_SERVER"], dict(os.environ)
_STARTED = []
sys.modules["rfc3987_syntax"] = None  # as the command has it, since its import takes a second


class Fork:
    """What we use of a `Popen`. `program` is a function of this file."""

    def __init__(self, program, *arguments, cwd, env, streams, handle=None):
        assert _hub_variables(env) == _hub_variables(AT_START), "this needs `cold_command`"
        self.returncode, self._connection = None, _connected()
        request = program.__name__, list(map(str, arguments)), Path(cwd).absolute(), streams
        self._connection.send((*request, dict(env), handle is not None))
        if handle is not None:
            send_handle(self._connection, handle, None)
        self.pid = self._connection.recv()

    def poll(self):
        is_running = self.returncode is None and not self._connection.poll()
        return None if is_running else self.wait()

    def wait(self):
        if self.returncode is None:
            self.returncode = -signal.SIGKILL  # unless it lives to tell us otherwise
            with self._connection, suppress(EOFError):
                self.returncode = self._connection.recv()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def command(folder, *arguments, draw=True):
    """Without `draw` the notebooks show no chart, for a test that reads none of their outputs."""
    env = os.environ | ({} if draw else {"WARM_NO_CHARTS": "1"})
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("stdout", "stderr")]
        status = Fork(_command, *arguments, cwd=folder, env=env, streams=streams).wait()
        said = (stream.read_text("utf-8") for stream in streams)
        return subprocess.CompletedProcess(arguments, status, *said)


def dask_program(name, *arguments):
    import dask

    dask.config.refresh()
    sys.argv = [name, *arguments]
    importlib.import_module(f"distributed.cli.{name}").main()


def script(*argv):
    sys.argv = list(argv)
    runpy.run_path(sys.argv[0], run_name="__main__")


def import_each_first(*names):
    for name in names:
        for ours in [each for each in sys.modules if each.startswith("dialect_audit")]:
            del sys.modules[ours]
        importlib.import_module(name)


def _command(*arguments):
    from dialect_audit import cli
    from dialect_audit.pipeline import forking, steps

    def template(launch, *, cwd, env, pass_fds, **_):
        """From the server, so that no kernel has anything of this command's memory."""
        streams = [Path(f"/proc/self/fd/{number}").readlink() for number in (1, 2)]
        return Fork(_template, launch[1], cwd=cwd, env=env, streams=streams, handle=pass_fds[0])

    forking.subprocess = SimpleNamespace(Popen=template, DEVNULL=None)
    steps.Step.is_as_shipped = lambda _: True  # so that an author's notebook gets a fork too
    sys.argv, sys.path[0] = ["dialect-audit", *arguments], ""
    cli.main()


def _template(*script_and_handle):
    from dialect_audit.figures import style

    style.DPI = 50  # the pages show the vector images
    if "WARM_NO_CHARTS" in os.environ:
        del style.Chart._repr_svg_, style.Chart._repr_png_
    os.setsid()
    script(*script_and_handle)


def _hub_variables(variables):
    """Hugging Face's libraries read these as they are imported."""
    return {name: value for name, value in variables.items() if name.startswith("HF_")}


def _connected():
    """Whoever finds no server starts one."""
    with (log := Path(f"{ADDRESS}.log")).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return Client(ADDRESS)
        Path(ADDRESS).unlink(missing_ok=True)
        with log.open("a") as errors:
            options = {"env": AT_START | {"OMP_NUM_THREADS": "1"}, "stdout": subprocess.PIPE}
            _STARTED.append(subprocess.Popen([sys.executable, __file__], stderr=errors, **options))
        assert _STARTED[-1].stdout.readline() == b"ready\n", log.read_text()
        return Client(ADDRESS)


def _run(client):
    """The fork ends as an interpreter does, but spends no time on freeing its memory."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.register_at_fork(after_in_child=client.close)
    try:
        program, arguments, folder, streams, variables, has_handle = client.recv()
        arguments += [str(recv_handle(client))] if has_handle else []
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for number, stream in enumerate(streams, start=1):
            os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
        client.send(os.getpid())
        globals()[program](*arguments)
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    with suppress(OSError):
        client.send(status)
    os._exit(status)


def _import_all():
    import dialect_audit
    from dialect_audit.pipeline import forking, kernel, template

    os.environ.update(forking._AS_IN_A_KERNEL)
    ours = pkgutil.walk_packages(dialect_audit.__path__, "dialect_audit.")
    for name in [*template.LIBRARIES, *LIBRARIES, *(each.name for each in ours)]:
        importlib.import_module(name)
    imported = set(sys.modules)
    kernel._installed_libraries = lambda: imported  # or each stamp would list all our modules


def _use_once():
    """A first use loads fonts, schemas, word lists and the parser. No fork then has to."""
    import jupytext
    import nbformat
    import pandas as pd

    from dialect_audit import dialects, figures, metrics, paths
    from dialect_audit.readers.text import read_text
    from dialect_audit.reporting import published, quotations

    text = dialects.convert("It is not here.")
    table = pd.DataFrame({"response": [text], "status": "ok", "ease": metrics.reading_ease(text)})
    metrics.add_refusals(table)._repr_html_()
    figures.bars(table, "response", "ease")._repr_svg_()
    nbformat.validate(jupytext.read(paths.shipped("notebooks", "92_summary.py")))
    read_text(paths.shipped("data", "demo", "prompts.csv"))
    published.claims()
    quotations._dictionary()


def _serve():
    """It ends soon after the process that named it."""
    gc.disable()
    _import_all()
    _use_once()
    gc.freeze()
    gc.enable()
    atexit._clear()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that an ended fork is cleared away
    listener = socket.create_server(ADDRESS, family=socket.AF_UNIX)
    print("ready", flush=True)
    while psutil.pid_exists(int(os.environ["WARM_OWNER"])):
        if select.select([listener], [], [], 1)[0]:
            with Connection(listener.accept()[0].detach()) as client:
                with warnings.catch_warnings(action="ignore"):  # about the libraries' idle threads
                    pid = os.fork()
                if not pid:
                    listener.close()
                    _run(client)
    os._exit(0)


if __name__ == "__main__":
    _serve()
