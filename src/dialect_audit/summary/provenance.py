"""What a paper was made from."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from dialect_audit.generation.precision import settled
from dialect_audit.generation.stored import when_collected
from dialect_audit.hashing import file_checksum
from dialect_audit.runtime import hub
from dialect_audit.stats.differences import BOOTSTRAP_SEED
from dialect_audit.store import Store, provenance
from dialect_audit.study import Model, Study
from dialect_audit.workspace import Workspace

_ON_TEXT = ("torch", "transformers", "spacy", "en_core_web_sm", "lemminflect")
Rows = Iterator[tuple[str, str]]


def made_from(workspace: Workspace) -> pd.DataFrame:
    """A row for each thing (`what`) with its `version`."""
    study, source, replies = workspace.study, workspace.study_file, workspace.all_responses()
    secret = {key: each.system_prompt_file for key, each in study.designs.items()}
    rows = [
        ("Study file", f"{source.name}, SHA-256 {_breakable(file_checksum(source))}"),
        *(
            (f"{key}.system_prompt_file", f"SHA-256 {_breakable(file_checksum(Path(file)))}")
            for key, file in secret.items()
            if file
        ),
        *((model.title, _chat_model(model)) for model in study.asked_models),
        *(
            (
                h.key.rpartition(".")[0],
                _chat_model(h.model) if h.model else _revision(h.name, h.revision),
            )
            for h in study.helpers(workspace.scores_references)
        ),
        ("Seeds", ", ".join(_seeds(study))),
        *_generated_with(replies),
        *(
            (f"Replies of {model.title}", when)
            for model in study.asked_models
            if (when := when_collected(replies, model.title))
        ),
        ("Analysed with", _versions(provenance.library_versions(provenance.ANALYSIS_LIBRARIES))),
        ("Installed for scoring and converting", _versions(provenance.library_versions(_ON_TEXT))),
    ]
    return pd.DataFrame(rows, columns=["what", "version"])


def _chat_model(model: Model) -> str:
    if model.is_local:
        thinks = ", thinking" * model.thinking
        return f"{_revision(model.name, model.revision)}, {settled(model).precision}{thinks}"
    name = Path(model.name).name if Path(model.name).is_absolute() else model.name
    place = "made elsewhere" if model.engine == "file" else "behind a server"
    return f"{name}, {place}, revision {model.revision or 'not stated'}"


def _revision(name: str, revision: str | None) -> str:
    known = hub.identify(name, revision)
    return f"{known['model']} at {_breakable(known['revision'])}"


def _seeds(study: Study) -> Iterator[str]:
    for key, design in study.designs.items():
        if hasattr(design, "seed") and not getattr(design, "responses", None):
            yield f"{key} {design.seed} (its sampled replies {design.decoding.seed})"
    yield f"bootstrap {BOOTSTRAP_SEED}"


def _generated_with(replies: list[pd.DataFrame]) -> Rows:
    """The responses may be older than this build, and from another machine."""
    made = {
        pair
        for rows in replies
        for pair in zip(rows.get("run", []), rows.get("engine", []), strict=False)
    }
    runs = Store().runs({name for name, _ in made})
    # Only a local model has a precision. Of a server's machine we know nothing.
    described = {
        f"engine {engine}, {_versions(run['libraries'])}, on {run['hardware']}"
        for name, engine in made
        if (run := runs.get(name)) and "precision" in run["settings"]
    }
    return (("Responses made with", each) for each in sorted(described))


def _versions(libraries: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in libraries.items())


def _breakable(checksum: str) -> str:
    """In halves, where it would be wider than a phone."""
    return f"{checksum[:32]} {checksum[32:]}" if len(checksum) > 40 else checksum
