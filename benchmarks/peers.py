"""Install the other tools that generation.py measures into build/peers/, apart from ours."""

import atexit
import runpy
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from dialect_audit.provenance import cpu_cores

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "build" / "peers"
PYTHON = FOLDER / "python" / "bin" / "python"
SERVER = FOLDER / "llama.cpp" / "bin" / "llama-server"
WEIGHTS = FOLDER / "model.gguf"
PACKAGES = {
    "llama.cpp": "gguf==0.19.0",
    "lm-eval": "lm-eval==0.4.13",
    "inspect": "inspect-ai==0.3.298",
}
CONTEXT = 320  # tokens for each request


def install(peer: str) -> Path:
    """Give the Python that can run this peer. It sees our packages too, torch among them."""
    if not PYTHON.exists():
        _run(sys.executable, "-m", "venv", "--system-site-packages", PYTHON.parents[1])
    _run(PYTHON, "-m", "pip", "install", "--quiet", PACKAGES[peer])
    if peer == "llama.cpp" and not SERVER.exists():
        manager = runpy.run_path(str(ROOT / "scripts" / "setup_environment.py"))["package_manager"]
        where = ["--prefix", SERVER.parents[1], "--override-channels", "--channel", "conda-forge"]
        _run(manager(), "create", "--yes", "--quiet", *where, "llama.cpp=9222=cpu*")
    if peer == "llama.cpp" and not WEIGHTS.exists():
        _run(PYTHON, Path(__file__).with_name("gguf_export.py"), WEIGHTS)
    return PYTHON


def llama_server(slots: int) -> str:
    """Start it on loopback until this process ends, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"model": WEIGHTS, "host": "127.0.0.1", "port": port, "threads": cpu_cores()}
    options |= {"parallel": slots, "ctx-size": slots * CONTEXT, "cache-ram": 0}
    flags = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    server = subprocess.Popen([SERVER, *flags, "--log-disable"])
    atexit.register(server.terminate)
    while server.poll() is None:
        try:
            urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
        except OSError:
            time.sleep(0.1)
        else:
            return f"http://127.0.0.1:{port}/v1"
    sys.exit(f"{SERVER} stopped. Delete {FOLDER}, and run again.")


def _run(*command: str | Path) -> None:
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode:
        sys.exit(
            f"{finished.stderr}\nA peer could not be installed. ARGS=--against leaves them out."
        )
