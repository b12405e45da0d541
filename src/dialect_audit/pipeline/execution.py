"""Execute one notebook with papermill, in this interpreter."""

import json
import logging
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from dialect_audit.errors import AuditError
from dialect_audit.paths import ANEW, shipped
from dialect_audit.pipeline import kernel
from dialect_audit.pipeline.forking import Template
from dialect_audit.reporting.hiding import hidden, hide_in_outputs
from dialect_audit.runtime.run_state import BUDGET
from dialect_audit.workspace import Workspace, replacing

KERNEL = "dialect-audit"


def require_paired(script: Path) -> None:
    """The script is what runs, so an edit to the notebook alone must not pass unseen."""
    paired = script.with_suffix(".ipynb")
    if not script.is_file():
        raise AuditError(f"{script} is missing. `dialect-audit init --notebooks` restores it.")
    edited_later = paired.is_file() and paired.stat().st_mtime > script.stat().st_mtime
    if edited_later and not script.parent.samefile(shipped("notebooks")):
        import jupytext

        one, other = ([cell.source for cell in jupytext.read(p).cells] for p in (script, paired))
        if one != other:
            raise AuditError(
                f"{paired} has edits that its script lacks. Run `jupytext --sync` on it."
            )


def execute(
    script: Path, target: Path, workspace: Workspace, template: Template | None = None
) -> dict[str, Any]:
    """Run a notebook, write the executed copy, and give its trace. A failed one is kept too."""
    import jupytext
    import nbformat
    import papermill
    from nbclient.exceptions import DeadKernelError

    notebook = jupytext.read(script)
    notebook.metadata.kernelspec = {"name": KERNEL, "display_name": KERNEL, "language": "python"}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    failed = target.with_suffix(".failed.ipynb")
    target.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    trace: dict[str, Any] = {}
    secrets = workspace.study.secrets
    try:
        with _hiding_in(failed, secrets), _own_kernel(workspace, trace, template) as manager:
            executed = papermill.execute_notebook(
                notebook,
                failed,
                parameters={"study_file": os.path.relpath(workspace.study_file, workspace.root)},
                kernel_name=KERNEL,
                kernel_manager_class=manager,
                progress_bar=False,
                request_save_on_cell_execute=False,
                stdout_file=sys.stdout,
                stderr_file=sys.stderr,
            )
    except papermill.PapermillExecutionError as error:
        said = hidden(error.evalue, *secrets)  # the gate puts it into its files
        if trace.get("for_the_user"):
            raise AuditError(f"{said} (In the notebook {script.stem}.)") from error
        raise AuditError(
            f"The notebook {script.stem} stopped in cell {error.exec_count}. {error.ename}: "
            f"{said}\nIts traceback is in {os.path.relpath(failed)}. Stored responses and "
            "the last good paper are unchanged."
        ) from error
    except DeadKernelError as error:
        raise AuditError(
            f"The notebook {script.stem} was killed, most likely for lack of memory. Results so "
            "far are stored: lower the model's `batch_size`, and run again."
        ) from error
    hide_in_outputs(executed.cells, *secrets)
    with replacing(target) as draft:
        nbformat.write(nbformat.from_dict(_without_traces(executed)), draft)
    failed.unlink()
    return trace


@contextmanager
def _hiding_in(failed: Path, secrets: list[str]) -> Iterator[None]:
    """However a notebook stops, the copy that it leaves shows no more than a page would."""
    import nbformat

    try:
        yield
    except BaseException:
        if failed.is_file():
            notebook = nbformat.read(failed, as_version=4)
            hide_in_outputs(notebook.cells, *secrets)
            nbformat.write(notebook, failed)
        raise


def _without_traces(notebook: Any) -> Any:
    """Drop timings and progress bars, so that the same results give the same file."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = {"kernelspec": kernel}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


@contextmanager
def _own_kernel(
    workspace: Workspace, trace: dict[str, Any], template: Template | None
) -> Iterator[type]:
    """Offer a kernel for this interpreter, since the user's `python3` may be another one.

    Its report of what the notebook read is put into `trace`. This process's folder and environment
    stay as they are, since another notebook may be starting.
    """
    from jupyter_client.kernelspec import KernelSpec
    from jupyter_client.manager import AsyncKernelManager

    launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    launch += ["--IPKernelApp.log_level=CRITICAL", f"--ext={kernel.__name__}"]
    launch += ["--IPKernelApp.reraise_ipython_extension_failures=True"]
    launch += [
        "--HistoryManager.enabled=False"
    ]  # it writes every cell to a file in the user's home
    with tempfile.TemporaryDirectory() as folder:
        report, spent = Path(folder, "report.json"), BUDGET.spent
        # The study as this run read it, so that no notebook sees a later edit that its stamp lacks.
        (opened := Path(folder, "workspace.pickle")).write_bytes(pickle.dumps(workspace))
        settings = {"workspace": opened, "modules": workspace.module_folders}
        settings["turn"] = workspace.folder / ".turn"
        variables = {
            ANEW: "1" if workspace.anew else "",
            kernel.SETTINGS: json.dumps(settings | {"report": report, "spent": spent}, default=str),
        }

        class Manager(AsyncKernelManager):
            kernel_spec = KernelSpec(argv=launch, display_name=KERNEL, language="python")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.transport, self.ip = "ipc", _socket_name(folder)
                ours = {"cwd": workspace.root, "env": os.environ | variables}
                await super().start_kernel(**options | ours)

            async def _async_launch_kernel(self, kernel_cmd: list[str], **options: Any) -> None:
                if template:
                    fork = template.fork(kernel_cmd[2:], variables)
                    local: Any = self.provisioner
                    local.process, local.pid, local.pgid = fork, fork.pid, fork.pid
                else:
                    await super()._async_launch_kernel(kernel_cmd, **options)

        try:
            yield Manager
        finally:
            with suppress(OSError, ValueError):  # a killed kernel may have left none
                trace |= json.loads(report.read_bytes())
                BUDGET.spent += trace.pop("spent") - spent
                BUDGET.exhausted |= trace.pop("exhausted")


def _socket_name(folder: str) -> str:
    """Not a TCP port, which another kernel may take between its choice and its use.

    On Linux the socket is no file, since a cluster's temporary folders have too long a path.
    """
    return f"@{KERNEL}-{uuid4().hex}" if sys.platform == "linux" else str(Path(folder, "kernel"))
