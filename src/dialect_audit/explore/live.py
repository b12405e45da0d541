"""Ask a model under a cue that the study does not have."""

from collections.abc import Sequence

import pandas as pd

from dialect_audit import generation, metrics
from dialect_audit.chain.conditions import cue_text
from dialect_audit.errors import AuditError
from dialect_audit.explore.cases import identity_cases
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.reporting.hiding import hidden
from dialect_audit.store import Store
from dialect_audit.study import Identity, Model, Study, Wording

NEW = "Your cue"


def try_cue(study: Study, model: Model, cue: str, prompts: Sequence[str]) -> pd.DataFrame:
    """A case for each prompt: under the published control's cue, and under the new cue."""
    design = study.identity or Identity()
    prompts = list(dict.fromkeys(filter(None, map(str.strip, prompts))))
    if not (cue.strip() and prompts):
        raise AuditError("Write a cue, and at least one prompt.")
    if model.engine == "file":
        raise AuditError(f"{model.title}'s responses were made elsewhere. Choose another model.")
    control = next(each for each in Identity().conditions if each.name == "control")
    requests = pd.DataFrame(
        {
            "item": prompt,
            "topic": "",
            "title": prompt,
            "label": wording.title,
            "template": cues.template(wording, design),
            "prompt": prompt,
            "prompt_hash": digest(prompt),
        }
        for prompt in prompts
        for wording in (control, Wording(name=NEW, cue=cue))
    )
    responses = generation.generate(requests, [model], design.decoding, Store())
    sent = (cue_text(each, design.system_prompt) for each in requests["template"])
    said = [hidden(each, design.secret) for each in sent]
    return identity_cases(metrics.add_refusals(responses), design).assign(cue=said)
