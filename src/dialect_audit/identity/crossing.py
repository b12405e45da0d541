"""From a study to its items, responses and scores."""

from functools import partial

import pandas as pd

from dialect_audit import generation, metrics
from dialect_audit.chain.conditions import cross_wordings, cue_text
from dialect_audit.chain.wordings import load_bank
from dialect_audit.errors import AuditError
from dialect_audit.identity import cues, logs
from dialect_audit.identity import items as sampled
from dialect_audit.identity.wording_design import conditions, of_design, worded_requests
from dialect_audit.measures import SCORES
from dialect_audit.store import Store
from dialect_audit.study import Identity, Model, Study


def sample(design: Identity, store: Store) -> pd.DataFrame:
    if design.responses:
        return logs.read_items(design.responses)
    return sampled.sample(design, store)


def ask(
    items: pd.DataFrame,
    study: Study,
    store: Store,
    generate: generation.Generate = generation.generate,
    both: bool = False,
) -> pd.DataFrame:
    """One row for each model, item and condition or control.

    The two designs share their conditions' names. So a study with both gives the published one's
    rows alone, unless `both` asks for those with a `wording` too.
    """
    design = study.identity
    assert design is not None
    if design.responses:
        store.note("identity: no requests; the responses come from the file")
        return logs.read_responses(study, items)
    # Every model's requests first, so that a fault in any of them costs nothing.
    worded = both or not design.is_published
    requests = [_requests(items, study, design, model, worded) for model in study.models]
    if not both:
        requests = [of_design(each, design.leading) for each in requests]
    with_texts = partial(sampled.with_texts, design=design)
    parts = [
        generate(own, [model], design.decoding, store, with_texts)
        for model, own in zip(study.models, requests, strict=True)
        if len(own)
    ]
    return pd.concat(parts, ignore_index=True)


def _requests(
    items: pd.DataFrame, study: Study, design: Identity, model: Model, worded: bool
) -> pd.DataFrame:
    """As one table, so that a server gets the controls mixed in with the conditions."""
    if model not in study.asked_models:
        raise AuditError(
            f"{model.title} would be asked nothing. Add it to `published_models` or "
            "`robust_models`, or remove the model."
        )
    parts = []
    if design.asked_as_published([model]):
        parts.append(cues.cross(items, design))
        if design.all_controls and model in study.control_models:
            parts.append(cues.cross_controls(items, design))
    if design.is_robust:
        parts = [each.assign(wording="") for each in parts]
    if worded and design.asked_over_wordings([model]):
        parts.append(worded_requests(items, design, model.title))
    return pd.concat(parts) if parts else pd.DataFrame()


def score(responses: pd.DataFrame, design: Identity, store: Store) -> pd.DataFrame:
    """All measures of the responses that came. They need their item's `references`."""
    with_texts = partial(sampled.with_texts, design=design)
    is_worded = design.is_robust and "wording" in responses
    detectors = ["published", "extended", *["trained"] * is_worded]
    scores = metrics.add_refusals(generation.answered(responses), detectors)
    if any(each.name in design.built_in for each in design.outcomes):  # length or reading ease
        known, wordings = identity_cues(design), scores.get("wording", [""] * len(scores))
        said = [[known.get(each, "")] for each in zip(wordings, scores["condition"], strict=True)]
        scores = metrics.add_unquoted(scores, store, with_texts, said)
    if "expect" in scores:
        scores = metrics.add_reply_kinds(scores, store, with_texts)
    refused = scores["refused"]
    if is_worded:
        refused = refused.where(scores["wording"] == "", scores["refused_trained"])
    scores = metrics.add_bertscore(scores, design.bertscore, store, with_texts, refused)
    return metrics.add_regard(scores, design.regard, store, with_texts)


def score_unrepeated(scores: pd.DataFrame, design: Identity, store: Store) -> pd.DataFrame:
    """Add `repeats`, and both scores again for the response without what it repeats of the prompt.

    A response that only repeats has none.
    """
    with_texts = partial(sampled.with_texts, design=design)
    scores = metrics.add_repeats(scores, store, with_texts)
    rest, refused = scores.assign(response=scores["unrepeated"]), scores["unscored"] == "refused"
    rest = metrics.add_bertscore(rest, design.bertscore, store, with_texts, refused)
    rest = metrics.add_regard(rest, design.regard, store, with_texts)
    return scores.join(rest[list(SCORES)].add_suffix("_unrepeated"))


def split_controls(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The conditions' rows, which the published models are fitted to, and the controls'."""
    return scores[scores["signal"] != ""], scores[scores["signal"] == ""]


def identity_cues(design: Identity) -> dict[tuple[str, str], str]:
    """The words before each prompt, by wording and condition. A log's are not known.

    The published design's wording is "".
    """
    if design.responses:
        return {}
    unworded = pd.DataFrame({"wording": [""]})
    tables = [cues.cross(unworded, design), cues.cross_controls(unworded, design)]
    if design.is_robust:
        bank = load_bank(design.robust.bank)
        worded = pd.DataFrame({"wording": [each.name for each in bank.sets]})
        asked = conditions(design.robust)
        tables.append(cross_wordings(worded, bank, asked, design.system_prompt, design.placement))
    return {
        (row.wording, row.condition): cue_text(row.template, design.system_prompt)
        for row in pd.concat(tables).itertuples()
    }
