"""Give every request its response: from the store where it is known, else from the model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation import functions
from dialect_audit.generation.interface import (
    Engine,
    Reply,
    Request,
    Stoppable,
    Template,
)
from dialect_audit.generation.selection import local_settings, open_engine
from dialect_audit.generation.statuses import EmptyWatch, report_trouble, stop_if_mostly_empty
from dialect_audit.generation.stored import (
    address_notice,
    origin_of,
    usable_for,
    with_used_up_limits,
    with_wordless_as_empty,
    without_reasoning,
)
from dialect_audit.hashing import digest, digester
from dialect_audit.runtime.afresh import gate_run, note_failures
from dialect_audit.store import Store, Unkept
from dialect_audit.study import Decoding, Model

_COLUMNS = [*(field.name for field in fields(Reply)), "engine", "run"]
_TEXTS = ("response", "reasoning", "status", "detail", "fields", "tool", "run")
Generate = Callable[..., pd.DataFrame]  # `generate`, or something that stands in for it


class Asked(NamedTuple):
    template: Template
    prompt_hash: str
    repeat: int
    follow_up: Template


def response_settings(model: Model, decoding: Decoding) -> dict[str, Any]:
    """All that can change a model's answer to given messages. Engine and batch size cannot."""
    greedy = {"max_new_tokens": decoding.max_new_tokens, "temperature": 0.0}
    settings = {"decoding": decoding.model_dump() if decoding.temperature else greedy}
    if model.is_local:
        return local_settings(model) | settings
    named: dict[str, Any] = {"model": model.name, "revision": model.revision}
    if model.function:
        return named | {"function": functions.identify(model.function), "reply": model.reply}
    # A revision says which weights these are, wherever they are served.
    where = {"address": digest(model.address)} if model.address and not model.revision else {}
    if model.http:  # hashed, since the settings are stored and a recording may be shared
        return named | {"http": digest(model.asked_with)} | where
    return named | {"served_with": model.extra_body} | settings | where


def _require_sendable(models: Sequence[Model], asked: Sequence[Asked]) -> None:
    shapes = {tuple(role for role, _ in each.template + each.follow_up) for each in asked}
    for model, roles in product(models, sorted(shapes)):
        if reason := model.cannot_take(roles):
            raise AuditError(f"{reason}.")


def described(requests: pd.DataFrame) -> list[Asked]:
    """Each request's part of its response's key."""
    plain: dict[str, Any] = {"repeat": [0] * len(requests), "follow_up": [()] * len(requests)}
    columns = (requests[n].tolist() if n in requests else plain[n] for n in Asked._fields)
    return list(map(Asked, *columns))


def response_keys(settings: Mapping[str, Any], asked: Sequence[Asked]) -> list[str]:
    @cache
    def key_by_text(template: Template, repeat: int, follow_up: Template) -> Callable[[str], str]:
        rest = {**settings, "template": template, "repeat": repeat}
        rest |= {"follow_up": follow_up} if follow_up else {}
        return digester(lambda text: rest | {"text": text})

    return [key_by_text(turns, repeat, later)(text) for turns, text, repeat, later in asked]


def keys_in(store: Store, model: Model, decoding: Decoding, asked: Sequence[Asked]) -> list[str]:
    """Each request's key. A reply that was stored with no address in its key keeps that key."""
    keys = response_keys(response_settings(model, decoding), asked)
    if model.revision or not model.url:
        return keys
    plain = _keys_without_address(model, decoding, asked)
    held = store.get("responses", [*keys, *plain], usable_for(model))
    return [p if p in held and key not in held else key for key, p in zip(keys, plain, strict=True)]


def _keys_without_address(model: Model, decoding: Decoding, asked: Sequence[Asked]) -> list[str]:
    settings = response_settings(model, decoding)
    return response_keys({k: v for k, v in settings.items() if k != "address"}, asked)


def generate(
    requests: pd.DataFrame,
    models: Sequence[Model],
    decoding: Decoding,
    store: Store,
    with_texts: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows,
    engine_for: Callable[[Model, Decoding], Engine] = open_engine,
) -> pd.DataFrame:
    """One row for each model and request.

    Requests have a `template`, a `prompt_hash` and optionally a `repeat` and a `follow_up`. Their
    `prompt` is read only for responses that are not stored, after `with_texts` has filled it in.
    A structured reply is in `fields` as JSON, and `tool` names the tools that it called.
    """
    asked = described(requests)
    _require_sendable(models, asked)
    if store.counter:
        return store.counter(requests, models, decoding)
    requests = requests.reset_index(drop=True)
    about = requests.drop(columns=["template", "follow_up"], errors="ignore")

    def responses_of(model: Model) -> pd.DataFrame:
        settings = response_settings(model, decoding)
        keys, usable = keys_in(store, model, decoding, asked), usable_for(model)

        def compute(missing: list[int]) -> Iterator[dict[int, dict[str, Any]]]:
            texts = with_texts(requests.iloc[missing])["prompt"]
            seeds = _keys_without_address(model, decoding, [asked[at] for at in missing])
            pending = [
                Request(asked[at].template, text, int(seed, 16), asked[at].follow_up)
                for at, text, seed in zip(missing, texts, seeds, strict=True)
            ]
            engine = engine_for(model, decoding)
            origin, watch, stops = origin_of(model), EmptyWatch(requests), False
            for batch in engine.generate(pending, decoding):
                yield {missing[i]: _row(reply, engine, origin) for i, reply in batch.items()}
                if not stops:
                    watch.note((missing[i], reply.status) for i, reply in batch.items())
                    stops = watch.finds_all_groups_empty()
                if stops:
                    if not isinstance(engine, Stoppable):
                        break
                    engine.stop()
            if stops:
                stop_if_mostly_empty(model, watch.statuses)

        label = f"{model.title} responses"
        replies = store.complete("responses", keys, compute, label, settings, usable)
        replies = replies.reindex(columns=_COLUMNS).astype(dict.fromkeys(_TEXTS, "str"))
        replies = without_reasoning(replies.fillna(dict.fromkeys(_TEXTS, "")))
        replies = with_used_up_limits(with_wordless_as_empty(replies), model, decoding)
        began = {run: about["started"] for run, about in store.runs(set(replies["run"])).items()}
        replies["collected"] = replies["run"].map(began).fillna("").astype("str")
        stored = store.get("responses", keys, usable) if model.is_service else {}
        if notice := address_notice(model, stored.values()):
            print(notice)
        watch = EmptyWatch(requests)
        watch.note(enumerate(replies["status"]))
        if watch.finds_all_groups_empty():
            stop_if_mostly_empty(model, watch.statuses)
        report_trouble(model, replies)
        if failed := set(keys) - stored.keys() if model.is_service else None:
            store.cache.set_aside("responses", failed)  # or an earlier reply would hide the failure
            note_failures(model.title, failed)
        return about.assign(model=model.title).join(replies)

    return pd.concat([responses_of(model) for model in models], ignore_index=True)


def set_aside_earlier(
    requests: pd.DataFrame, model: Model, decoding: Decoding, store: Store
) -> None:
    """In a gate, retire these requests' older replies at once.

    If the gate stops before it has asked them all, no later run can then mix the two.
    """
    if gate_run(model.title):
        keys = keys_in(store, model, decoding, described(requests))
        current = store.get("responses", keys, usable_for(model))
        store.cache.set_aside("responses", set(keys) - current.keys())


def as_stored(requests: pd.DataFrame, model: Model, decoding: Decoding, store: Store) -> list[str]:
    """Each reply's text as it is stored, or else its key: what a `follow_up` should quote.

    A later turn's key holds this text, so `generate`'s tidier one would have it asked again.
    """
    keys = keys_in(store, model, decoding, described(requests))
    found = store.get("responses", keys, usable_for(model))
    return [found[key]["response"] if key in found else key for key in keys]


def _row(reply: Reply, engine: Engine, origin: dict[str, str]) -> dict[str, Any]:
    row = vars(reply) | {"engine": engine.name} | origin
    return Unkept(row) if reply.status == "failed" else row
