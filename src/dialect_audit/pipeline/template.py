"""A process that imports the notebooks' libraries once, and forks a kernel for each request.

It holds none of our modules, so a kernel reads those as they are when it starts.
"""

import gc
import importlib
import os
import signal
import sys
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

# None of these starts a thread or opens a device that a forked process would miss.
LIBRARIES = """
ipykernel.kernelapp ipykernel.debugger pydantic.main pydantic.fields yaml tqdm.auto
pandas pyarrow.parquet pyarrow.dataset scipy.stats
matplotlib.figure matplotlib.style matplotlib.backends.backend_agg matplotlib.backends.backend_svg
""".split()


def serve(driver: Connection) -> dict[str, Any] | None:
    """In each fork, give its request. In the template, give None once the driver has gone."""
    while True:
        try:
            request: dict[str, Any] = driver.recv()
            with warnings.catch_warnings(action="ignore"):  # about NumPy's threads, which it stops
                pid = os.fork()
            if not pid:
                return request
            driver.send(pid)
        except (EOFError, ConnectionError):
            return None


def pass_on(number: int, frame: object) -> None:
    import psutil

    for kernel in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            kernel.send_signal(number)


def become_kernel(argv: list[str], env: dict[str, str]) -> None:
    import numpy as np
    import pandas as pd
    from ipykernel.kernelapp import launch_new_instance

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.update(env)
    np.random.seed()  # or all kernels would draw the same unseeded numbers
    pd.set_option("display.max_columns", 20)  # what it chooses when imported within a kernel
    sys.argv = argv
    gc.enable()
    launch_new_instance()


def main(driver: Connection) -> None:
    os.environ["JPY_PARENT_PID"] = str(os.getpid())  # a kernel ends when this process does
    if not sys.flags.safe_path:
        del sys.path[0]  # this file's folder
    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()  # the kernels' collections skip these objects, which thus stay shared
    signal.signal(signal.SIGINT, pass_on)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that an ended kernel is cleared away
    with driver:
        request = serve(driver)
    if request:
        become_kernel(**request)
    else:
        os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(Connection(int(sys.argv[1])))
