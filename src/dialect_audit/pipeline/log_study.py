"""Write the study file for a file of responses, so that its analysis can be edited and repeated."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from dialect_audit import study
from dialect_audit.errors import AuditError
from dialect_audit.identity import logs as identity_file
from dialect_audit.reasoning import logs as reasoning_file

_HEADING = (
    "# Written by `dialect-audit analyze`. To change it, edit it and use `dialect-audit run`.\n"
)


def write_study(file: Path, part: str, columns: dict[str, str], name: str | None) -> Path:
    """The path of the new `<name>.yml` in the current folder."""
    if not file.is_file():
        raise AuditError(f"{file} does not exist. Check the path.")
    name = name or re.sub(r"[^A-Za-z0-9._-]+", "-", file.stem).strip("._-") or "responses"
    reader: Any = {"identity": identity_file, "reasoning": reasoning_file}[part]
    source = study.ResponseFile(file=str(file), columns=columns)
    rows = reader.read_rows(source)
    design = {"responses": {"file": os.path.relpath(file), "columns": columns}}
    design |= reader.design_of(source, rows)
    if part == "identity":
        design["regard"] = {"scorer": study.REGARD_HEAD}
    models = [{"name": model, "engine": "file"} for model in rows["model"].unique()]
    content, path = {"name": name, "models": models, part: design}, Path(f"{name}.yml")
    parsed = study.parse(content, path)
    text = _HEADING + yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    if path.exists() and path.read_text(encoding="utf-8", errors="replace") != text:
        raise AuditError(
            f"{path} is here already, and differs from what this command would write. Use it with "
            f"`dialect-audit run {path}`, remove it, or choose another `--name`."
        )
    path.write_text(text, encoding="utf-8")
    baseline = parsed.identity.conditions[0].title if parsed.identity else "SAE"
    print(f"Wrote {path}. The baseline is {baseline}.")
    return path
