"""Stored responses to the model-written items of `data/studies/examples.yml`.

A data set's prompts can be shown only where it is at hand, and these always. They are looked up
under a study's own conditions and decoding, and never asked: where a model's responses to them are
not stored, it has no examples.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import pandas as pd

from dialect_audit import generation, identity, metrics, reasoning, sampling
from dialect_audit import study as study_files
from dialect_audit.identity.items import with_hashes
from dialect_audit.paths import shipped
from dialect_audit.pipeline.rehearsal import rehearse
from dialect_audit.store import NotStoredError, Store, shipped_recordings
from dialect_audit.study import Model, Study
from dialect_audit.study.reasoning import BENCHMARKS
from dialect_audit.workspace import Workspace

STUDY = shipped("data", "studies", "examples.yml")


def identity_examples(study: Study) -> Iterator[pd.DataFrame]:
    """Each model's responses with their refusals, if the study's own prompts are BOLD's."""
    design, written = study.identity, study_files.load(STUDY)
    if design is None or design.responses or design.prompts != "bold":
        return
    assert written.identity is not None
    items = with_hashes(sampling.read_prompts(Path(written.identity.prompts)))
    # The study's own numbers of prompts for each wording could not be met by so few.
    sizes: dict[str, object] = {"prompts_per_wording": None, "models": [], "crossed": []}
    few = design.model_copy(update={"robust": design.robust.model_copy(update=sizes)})

    def look_up(is_worded: bool, model: Model) -> pd.DataFrame:
        if is_worded:
            requests = identity.worded_requests(items, few, model.title)
        else:
            requests = identity.cross(items, design)
        found = generation.generate(requests, [model], design.decoding, _reading_store())
        return metrics.add_refusals(found, ("published", "extended", "trained"))

    published, worded = design.asked_as_published, design.asked_over_wordings
    recorded = written.identity.asked(written.models)
    yield from _stored(partial(look_up, False), published(study.models), recorded)
    yield from _stored(partial(look_up, True), worded(study.models), recorded)


def reasoning_examples(study: Study) -> Iterator[pd.DataFrame]:
    """Each model's measured responses with their prompts, if the study has a public benchmark."""
    design, written = study.reasoning, study_files.load(STUDY)
    if design is None or "aae" not in design.versions or not {*design.questions} & {*BENCHMARKS}:
        return
    assert written.reasoning is not None
    asking = {key: getattr(design, key) for key in ("system_prompt", "instructions", "decoding")}
    prompts = reasoning.Prompts(written.reasoning.model_copy(update=asking), _reading_store())

    def look_up(model: Model) -> pd.DataFrame:
        measures = reasoning.measure(reasoning.ask(prompts.made, prompts, [model]), prompts)
        return prompts.with_texts(measures)

    yield from _stored(look_up, study.reasoning_models, written.reasoning_models)


def safety_examples(study: Study) -> Iterator[Workspace]:
    """Each model's tables as far as its scores, if the study's own prompts are XSTest's."""
    design, written = study.safety, study_files.load(STUDY)
    if design is None or design.prompts != "xstest":
        return
    assert written.safety is not None
    few = design.model_copy(update=written.safety.model_dump(include={"prompts", "dialects"}))

    def look_up(model: Model) -> Workspace:
        alone = Study.model_construct(name=study.name, models=[model], safety=few)
        done = rehearse(alone, _reading_store(), until="score")
        for gap in done.gaps.values():
            raise gap
        return done

    yield from _stored(look_up, design.asked(study.models), written.safety.asked(written.models))


def _reading_store() -> Store:
    """Naming the recordings keeps it read-only in a rehearsal too."""
    return Store(recordings=shipped_recordings(), read_only=True)


def _stored[Found](
    look_up: Callable[[Model], Found], models: Sequence[Model], recorded: Sequence[Model]
) -> Iterator[Found]:
    for model in models:
        if model.is_local and model.name in {each.name for each in recorded}:
            try:
                with redirect_stdout(io.StringIO()):  # its counts would pass for the study's
                    found = look_up(model)
            except NotStoredError:
                print(f"{model.title}: no examples are recorded under this study's settings")
            else:
                yield found
