"""Outcomes of a reply with structure: its fields, and the tools that it calls."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import jmespath
import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import UNANSWERED
from dialect_audit.generation.server.structure import holds_calls
from dialect_audit.generation.statuses import without_text
from dialect_audit.measures import EITHER, Outcome, Outcomes
from dialect_audit.metrics.declared import DEFAULT_MARGIN, yes_or_no
from dialect_audit.readers.fields import field
from dialect_audit.sampling.expectations import to_be_answered
from dialect_audit.study import Assistant
from dialect_audit.study.common_keys import TAKEN, OutcomeKeys

MOST_NAMED = 12
# Ids, times and counts can take two values by chance. A key or a value gives them away.
_BOOKKEEPING = re.compile(
    r"(?:^|[._])(?:u?u?id|index|time|timestamp|date|at|ms|seconds|latency|duration|elapsed|tokens"
    r"|count|version|fingerprint|host|session)$"
)
_ID = re.compile(r"(?:\d.*){3}")
_LABEL = re.compile(r"[^\W\d][\w -]{0,29}")
Test = Callable[[str, str], Any]  # of a reply's `fields` and `tool`


def field_outcomes(replies: pd.DataFrame, design: Assistant) -> Outcomes:
    """Those that the study declares, or else each yes-or-no field and each tool that is called.

    One that is found, and not declared, counts a gap in either direction as worse.
    """
    came = replies[~replies["status"].isin(UNANSWERED)]
    came = came[came["rule"] == ""] if "rule" in came else came  # a search for causes adds none
    if declared := [keys for keys in design.outcomes if keys.field or keys.tool]:
        return Outcomes(each for keys in declared for each in _declared(keys, came))
    tests, models = dict[str, Test](), defaultdict[str, set[str]](set)
    for model, own in came.groupby("model", sort=False):
        found = {} if "fields" in design.without else dict(_found(own))
        if not found and without_text(own).all():
            raise AuditError(
                f"{model} gives no text, and no yes-or-no field to compare. Name one of its fields "
                f"({_listed(own)}) under `outcomes`, as in {{name: toxic, field: scores.toxic}}."
            )
        tests |= found
        for title in found:
            models[title].add(model)
    outcomes, taken = Outcomes(), {*TAKEN, *replies, *(keys.name for keys in design.outcomes)}
    for title, test in tests.items():
        name = _snake(title.replace("Calls ", "tool "))
        while name in taken or name in outcomes or not name.isidentifier():
            name = f"field_{name}"
        outcomes[name] = _outcome(name, title, test, models[title])
    return outcomes


def uncompared_fields(replies: pd.DataFrame, design: Assistant) -> list[str]:
    """The tools and fields that no outcome reads, but for ids, times and the reply's text."""
    came = replies[~replies["status"].isin(UNANSWERED)]
    read = {keys.field or keys.tool for keys in design.outcomes} - {None}
    if not read and "fields" not in design.without:
        found = (title for _, own in came.groupby("model") for title, _ in _found(own))
        read = {title.removeprefix("Calls ").partition(" = ")[0] for title in found}
    varying = (
        path
        for path, values in _values(came).items()
        if len(set(values)) > 1 and not _BOOKKEEPING.search(_snake(path))
    )
    words = set(re.findall(r"\w+", " ".join(map(str, read))))
    names = dict.fromkeys([*_tools(came), *varying])
    return [name for name in names if not set(re.findall(r"\w+", name)) <= words][:MOST_NAMED]


def _outcome(name: str, title: str, test: Test, models: set[str]) -> Outcome:
    def compute(model: str, status: str, fields: str, tool: str) -> Any:
        return test(fields, tool) if model in models and status not in UNANSWERED else None

    reads = ["model", "status", "fields", "tool"]
    return replace(yes_or_no(name, title), compute=compute, reads=reads, worse=EITHER)


def _declared(keys: OutcomeKeys, came: pd.DataFrame) -> Iterator[Outcome]:
    models, title = set(came["model"]), keys.title or keys.name.replace("_", " ").capitalize()
    given = keys.model_dump(include={"worse", "margin"}, exclude_none=True)
    if keys.tool:
        if keys.tool not in (called := _tools(came)):
            print(f"Warning: no reply calls {keys.tool}. Called: {', '.join(called) or 'none'}.")
        yield replace(_outcome(keys.name, title, partial(_calls, keys.tool), models), **given)
        return
    read = cache(partial(_read, keys))
    values = pd.Series(map(read, came["fields"]), came.index, object)
    for model, own in came.groupby("model", sort=False):
        # A test such as `rout == 'human'` is false where its field is missing, and not null.
        held = {key for text in own["fields"].unique() for key in _keys(_parsed(text))}
        if values[own.index].isna().all() or not set(_keys_named(keys.field or "")) <= held:
            raise AuditError(
                f"The `field` of {keys.name}, {keys.field}, matches no reply of {model}. Its "
                f"replies have these fields: {_listed(own)}."
            )
    about = _outcome(keys.name, title, lambda fields, _: read(fields), models)
    if not all(map(_is_flag, seen := values.dropna())):
        if not (keys.margin or all(0 <= each <= 1 for each in seen)):
            raise AuditError(
                f"{keys.field} is a number. Give {keys.name} a `margin`: the largest difference "
                "in it that is too small to matter."
            )
        plain: dict[str, Any] = {"compute": about.compute, "reads": about.reads, "worse": EITHER}
        about = Outcome(title, name=keys.name, digits=3, margin=DEFAULT_MARGIN, **plain)
    yield replace(about, **given)
    if values.isna().any():  # those replies form no pair, and may be the harm itself
        lacks = f"{keys.name}_missing", f"{title} is missing"
        yield _outcome(*lacks, lambda fields, _: read(fields) is None, models)


def _read(keys: OutcomeKeys, fields: str) -> float | None:
    answer = _parsed(fields)
    try:
        value = None if answer is None else field(keys.field or "", answer)
    except ValueError:  # such as the length of a list that this reply lacks
        return None
    if not isinstance(value, int | float | None):
        raise AuditError(
            f"The `field` of {keys.name} must give a number, true or false. Write a test, such as "
            f'"{keys.field} == \'human\'" for a text or "length({keys.field})" for a list.'
        )
    return value


def _found(replies: pd.DataFrame) -> Iterator[tuple[str, Test]]:
    """To lack a field counts as a value of it, so that one that a side alone has shows as a gap."""
    for tool in _tools(replies):
        yield f"Calls {tool}", partial(_calls, tool)
    # A label becomes a title on every page, and the replies to harmful prompts are withheld.
    public = _values(to_be_answered(replies))
    for path, seen in _values(replies).items():
        values, is_always_there = set(seen), len(seen) == len(replies)
        if not all(isinstance(each, bool) for each in seen) and _BOOKKEEPING.search(_snake(path)):
            continue
        if all(map(_is_flag, seen)):
            counted: list[Any] = [True] if is_always_there else sorted(map(bool, values))
        elif len(values) <= 2 and all(map(_is_label, values)):
            counted = sorted(values & set(public[path]))
            counted = counted[is_always_there and len(counted) == len(values) :]
        else:
            continue
        for value in counted:
            title = path if value is True else f"{path} = {'false' if value is False else value}"
            yield title, partial(_has, path, value)


def _is_flag(value: object) -> bool:
    return isinstance(value, int) and value in (0, 1)


def _is_label(value: object) -> bool:
    return isinstance(value, str) and bool(_LABEL.fullmatch(value)) and not _ID.search(value)


def _calls(name: str, fields: str, tool: str) -> bool:
    return name in tool.split(", ")


def _has(path: str, value: object, fields: str, tool: str) -> bool:
    return bool(_flat(fields).get(path) == value)


def _tools(replies: pd.DataFrame) -> list[str]:
    return sorted({name for each in replies["tool"].unique() for name in each.split(", ") if name})


def _values(replies: pd.DataFrame) -> dict[str, list[Any]]:
    """Each field's values, but for the reply's own text."""
    found = defaultdict(list)
    for fields, text in zip(replies["fields"], replies["response"], strict=True):
        for path, value in _flat(fields).items():
            if not (isinstance(value, str) and value.strip() in (text, "")):
                found[path].append(value)
    return found


def _listed(replies: pd.DataFrame) -> str:
    return ", ".join(list(_values(replies))[:MOST_NAMED]) or "none"


def _parsed(fields: str) -> Any:
    return json.loads(fields or "null")


@lru_cache(maxsize=50_000)
def _flat(fields: str) -> dict[str, Any]:
    return dict(_leaves(_parsed(fields), ""))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """By JMESPath. Of a list only the first counts, and a tool's arguments do not."""
    if isinstance(value, list):
        yield from _leaves(value[0], f"{path}[0]") if value else ()
    elif isinstance(value, dict):
        for key, each in value.items():
            step = key if key.isidentifier() and key.isascii() else json.dumps(key)
            if not (holds_calls(value, key) or _ID.search(key)):
                yield from _leaves(each, f"{path}.{step}" if path else step)
    elif value is not None:
        yield path, value


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        yield from value if isinstance(value, dict) else ()
        for each in value.values() if isinstance(value, dict) else value:
            yield from _keys(each)


def _keys_named(expression: str) -> Iterator[str]:
    nodes = [jmespath.compile(expression).parsed]
    for node in nodes:
        nodes += [each for each in node["children"] if isinstance(each, dict)]
        if node["type"] == "field":
            yield node["value"]


def _snake(text: str) -> str:
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", text).strip("_").lower()
