"""The models that a study names, checked before any costly work."""

from pathlib import Path

from dialect_audit.errors import AuditError
from dialect_audit.runtime import hub
from dialect_audit.study import REGARD_HEAD, Study
from dialect_audit.study.common_keys import Helper


def local_models(study: Study, references: bool) -> list[Helper]:
    """The audited ones too. With `references`, the scorers that need those are among them."""
    audited = [
        Helper(f"models[{at}].name", model.name, model.revision, "generate", model)
        for at, model in enumerate(study.models)
    ]
    every = [*audited, *study.helpers(references)]
    return [each for each in every if each.model is None or each.model.is_local]


def check_models(study: Study, path: Path, scorers: bool = True, references: bool = True) -> None:
    """Fail before any costly work if a model, or with `scorers` a scoring one, cannot be had."""
    for model in local_models(study, references):
        try:
            if scorers or model.stage != "score":
                hub.identify(model.name, model.revision)
        except AuditError as error:
            other = f" Or choose the shipped scorer: `regard: {{scorer: {REGARD_HEAD}}}`."
            other *= model.key.endswith("regard.scorer")
            raise AuditError(f"{path}: {model.key}: {error}{other}") from error


def warnings_of(study: Study, path: Path) -> list[str]:
    """Settings that are allowed, but most likely not meant."""
    return [
        f"Warning: {name}.system_prompt is the name of a file, and that name is what is sent. To "
        "send the file's text, write `system_prompt_file`."
        for name, design in study.designs.items()
        if design.names_a_file(path.parent)
    ]
