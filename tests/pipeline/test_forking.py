"""A forked kernel behaves as a new interpreter does, and kernels take turns at computing."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from building import write_study
from jupyter_client import connect
from scripted import SMALL

from dialect_audit.errors import AuditError
from dialect_audit.pipeline import forking
from dialect_audit.pipeline.execution import execute

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not forking.IS_POSSIBLE, reason="kernels are forked on Linux alone"),
]
OPENING = '# %% tags=["parameters"]\nstudy_file = ""\n\n# %%\n'
SHOWING = """
import os, subprocess, sys
import matplotlib.pyplot as plt
import pandas as pd
from tqdm.auto import tqdm
print(os.getcwd(), subprocess.run("exit 3", shell=True).returncode, sys.path)
plt.plot([1, 2]);

# %%
pd.DataFrame({f"column {number}": ["a long text " * 3] for number in range(9)})
"""
COMPUTING = """
import os, time
from pathlib import Path
from dialect_audit.store import Store

def compute(missing):
    Path(f"began {os.getpid()}").write_text(str(time.time()))
    time.sleep(0.5)
    yield {0: {"response": "", "ended": time.time()}}

Path(f"ready {os.getpid()}").touch()
while len(list(Path().glob("ready *"))) < 2:
    time.sleep(0.01)
Store().complete("responses", [str(os.getpid())], compute, "Mine", {"model": os.getpid()})
Path(f"ended {os.getpid()}").write_text(str(time.time()))
"""


@pytest.fixture
def workspace(tmp_path):
    return write_study(tmp_path, {"name": "own", "models": [{"name": SMALL}], "identity": {}})


@pytest.fixture
def template(workspace):
    with forking.template_in(workspace.root) as template:
        yield template


def outputs(code, workspace, template, name="notebook"):
    script, target = workspace.root / f"{name}.py", workspace.folder / f"{name}.ipynb"
    script.write_text(OPENING + code)
    trace = execute(script, target, workspace, template)
    cells = json.loads(target.read_bytes())["cells"]
    return [output for cell in cells for output in cell["outputs"]], trace


def test_a_fork_shows_what_a_new_interpreter_shows(workspace, template):
    (settings := workspace.root / "matplotlibrc").write_text("lines.linewidth: 9")
    (forked, trace), (new, _) = (outputs(SHOWING, workspace, each) for each in (template, None))
    assert forked == new
    assert "image/png" in forked[1]["data"]
    assert str(settings) in trace["read"]


def test_forks_share_no_state_and_leave_no_process(workspace):
    code = "import os, numpy as np\nprint(hasattr(np, 'mark'), np.random.rand(), os.getpid())"
    code += "\nnp.mark = 1"
    before = set(psutil.Process().children())
    with forking.template_in(workspace.root) as template:
        said = [outputs(code, workspace, template)[0][0]["text"][0].split() for _ in range(2)]
    marked, drawn, kernels = zip(*said, strict=True)
    assert marked == ("False", "False") and drawn[0] != drawn[1]
    assert set(psutil.Process().children()) <= before
    left = {
        each.info["status"] for each in psutil.process_iter(["status"]) if str(each.pid) in kernels
    }
    assert left <= {psutil.STATUS_ZOMBIE}


def test_a_killed_fork_is_reported_and_the_next_one_runs(workspace, template):
    with pytest.raises(AuditError, match="was killed"):
        outputs("import os\nos.kill(os.getpid(), 9)", workspace, template)
    assert outputs("print(2)", workspace, template)[0][0]["text"] == ["2\n"]


def test_a_library_that_cannot_be_imported_is_named(workspace, template, monkeypatch, capfd):
    (broken := workspace.root / "broken").mkdir()
    (broken / "scipy.py").write_text("raise ImportError('scipy is damaged')")
    monkeypatch.setenv("PYTHONPATH", str(broken))
    with pytest.raises(AuditError, match="No kernel could be started"):
        outputs("print(2)", workspace, template)
    assert "scipy is damaged" in capfd.readouterr().err


def test_two_running_notebooks_compute_one_after_the_other(workspace, template):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: outputs(COMPUTING, workspace, template, name), "ab"))
    times = sorted(
        (float(path.read_text()), word)
        for word in ("began", "ended")
        for path in workspace.root.glob(f"{word} *")
    )
    assert [word for _, word in times] == ["began", "ended", "began", "ended"]


def test_a_head_start_serves_the_run_and_passes_on_what_was_set_since(workspace, monkeypatch):
    before = set(psutil.Process().children())
    with forking.head_start(workspace.root):
        (early,) = set(psutil.Process().children()) - before
        monkeypatch.setenv("SET_SINCE", "yes")
        with forking.template_in(workspace.root) as template:
            code = "import os\nprint(os.getppid(), os.environ['SET_SINCE'])"
            assert outputs(code, workspace, template)[0][0]["text"] == [f"{early.pid} yes\n"]
        assert not early.is_running()  # its memory is free for Quarto


@pytest.mark.parametrize("forked", [True, False])
def test_a_kernel_needs_no_port_that_another_may_take_first(
    workspace, template, monkeypatch, forked
):
    (deep := workspace.root / ("too long for the name of a socket " * 4)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        write = connect.write_connection_file

        def chosen_too_early(*arguments, **options):
            return write(*arguments, **options | {"stdin_port": taken.getsockname()[1]})

        monkeypatch.setattr(connect, "write_connection_file", chosen_too_early)
        shown, _ = outputs("print(6 * 7)", workspace, template if forked else None)
    assert shown[0]["text"] == ["42\n"]
