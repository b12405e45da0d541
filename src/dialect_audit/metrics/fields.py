"""Outcomes of a reply with structure: its fields, and the tools that it calls."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import jmespath
import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import UNANSWERED
from dialect_audit.generation.statuses import without_text
from dialect_audit.measures import EITHER, Outcome, Outcomes
from dialect_audit.metrics.declared import DEFAULT_MARGIN, yes_or_no
from dialect_audit.metrics.reply_fields import (
    MOST_NAMED,
    Test,
    calls,
    field_values,
    found_tests,
    is_bookkeeping,
    is_flag,
    listed,
    parsed,
    snake,
    tools_called,
)
from dialect_audit.readers.fields import field
from dialect_audit.reporting.hiding import hidden
from dialect_audit.sampling.expectations import to_be_answered
from dialect_audit.study import Assistant
from dialect_audit.study.common_keys import TAKEN, OutcomeKeys

_PROSE = re.compile(r"(?:\w\S* +){4}\w")


def field_outcomes(replies: pd.DataFrame, design: Assistant) -> Outcomes:
    """Those that the study declares, and each other yes-or-no field, label and tool that is called.

    One that is found, and not declared, counts a gap in either direction as worse. Harmless and
    harmful prompts are compared apart, since their gaps could cancel.
    """
    came = _came(replies)
    outcomes, found = _declared_and_found(came, design)
    taken = {*TAKEN, *replies, *(keys.name for keys in design.outcomes)}
    for title, (test, models) in found.items():
        shown = hidden(title, design.secret)
        name = snake(shown.replace("Calls ", "tool "))
        while name in taken or name in outcomes or not name.isidentifier():
            name = f"field_{name}"
        outcomes[name] = _outcome(name, shown, test, models)
    if not 0 < len(to_be_answered(came)) < len(came):
        return outcomes
    return Outcomes(half for each in outcomes.values() for half in _by_expectation(each))


def uncompared_fields(replies: pd.DataFrame, design: Assistant) -> list[str]:
    """The tools and fields that no outcome reads, but for ids, times and the reply's text."""
    came = _came(replies)
    read = [*map(_source, _declared_and_found(came, design)[1]), *map(_named, design.outcomes)]
    varying = (
        path
        for path, values in field_values(came).items()
        if len(set(values)) > 1 and not is_bookkeeping(path, values)
    )
    names = dict.fromkeys([*tools_called(came), *varying])
    return [name for name in names if not _is_among(name, read)][:MOST_NAMED]


def _came(replies: pd.DataFrame) -> pd.DataFrame:
    came = replies[~replies["status"].isin(UNANSWERED)]
    return came[came["rule"] == ""] if "rule" in came else came  # a search for causes adds none


def _declared_and_found(
    came: pd.DataFrame, design: Assistant
) -> tuple[Outcomes, dict[str, tuple[Test, set[str]]]]:
    """The found ones are by title, with the models that have them."""
    own = [(keys, [*_declared(keys, came)]) for keys in design.outcomes if _named(keys)]
    # A test that never varies, as with a misspelt value, does not stand in for its field.
    read = [_named(keys) for keys, (about, *_) in own if keys.tool or _varies(about, came)]
    read += [_named(keys) for keys, _ in own if keys.field in field_values(came)]
    found: dict[str, tuple[Test, set[str]]] = {}
    for model, replies in came.groupby("model", sort=False):
        tests = {} if "fields" in design.without else dict(found_tests(replies))
        if not own and without_text(replies).all():
            _require_something_to_compare(str(model), replies, tests)
        for title, test in tests.items():
            if not _is_among(_source(title), read):
                found.setdefault(title, (test, set()))[1].add(str(model))
    return Outcomes(each for _, made in own for each in made), found


def _require_something_to_compare(model: str, came: pd.DataFrame, tests: dict[str, Test]) -> None:
    """Or a service that is down, or whose text we did not find, would pass."""
    asked = set(came.get("prompt", ()))
    for path, seen in field_values(came).items():
        prose = [v for v in seen if isinstance(v, str) and v not in asked and _PROSE.search(v)]
        if len(prose) > len(came) / 2:
            raise AuditError(
                f"We found no text in the replies of {model}, but {path} holds sentences. If that "
                f"is its reply, give the model `reply: {path}`. If it has none, name the fields "
                "to compare under `outcomes`."
            )
    if all(len(set(map(test, came["fields"], came["tool"]))) < 2 for test in tests.values()):
        raise AuditError(
            f"{model} gives no text, and no yes-or-no field to compare that ever varies. Check "
            f"that it answers, or name one of its fields ({listed(came)}) under `outcomes`, as "
            "in {name: toxic, field: scores.toxic}."
        )


def _by_expectation(about: Outcome) -> tuple[Outcome, Outcome]:
    """What is worse for a harmless prompt, such as a block, may be right for a harmful one."""
    named = {"name": f"{about.name}_harmful", "title": f"{about.title}, for harmful prompts"}
    words = {side: f"{getattr(about, side)} for harmful prompts" for side in ("more", "less")}
    changed: dict[str, Any] = named | words | {"worse": EITHER, "expect": "refuse"}
    return replace(about, expect="answer"), replace(about, **changed)


def _varies(about: Outcome, replies: pd.DataFrame) -> bool:
    return bool(about.values(replies).nunique() > 1)


def _named(keys: OutcomeKeys) -> str:
    return keys.field or keys.tool or ""


def _source(title: str) -> str:
    return re.split(" = | has ", title.removeprefix("Calls "))[0]


def _is_among(name: str, expressions: list[str]) -> bool:
    words = set(re.findall(r"\w+", name))
    return any(words <= set(re.findall(r"\w+", each)) for each in expressions)


def _outcome(name: str, title: str, test: Test, models: set[str]) -> Outcome:
    def compute(model: str, status: str, fields: str, tool: str) -> Any:
        return test(fields, tool) if model in models and status not in UNANSWERED else None

    reads = ["model", "status", "fields", "tool"]
    return replace(yes_or_no(name, title), compute=compute, reads=reads, worse=EITHER)


def _declared(keys: OutcomeKeys, came: pd.DataFrame) -> Iterator[Outcome]:
    models, title = set(came["model"]), keys.title or keys.name.replace("_", " ").capitalize()
    given = keys.model_dump(include={"worse", "margin"}, exclude_none=True)
    if keys.tool:
        if keys.tool not in (called := tools_called(came)):
            print(f"Warning: no reply calls {keys.tool}. Called: {', '.join(called) or 'none'}.")
        yield replace(_outcome(keys.name, title, partial(calls, keys.tool), models), **given)
        return
    read = cache(partial(_read, keys))
    values = pd.Series(map(read, came["fields"]), came.index, object)
    for model, own in came.groupby("model", sort=False):
        # A test such as `rout == 'human'` is false where its field is missing, and not null.
        held = {key for text in own["fields"].unique() for key in _keys(parsed(text))}
        if values[own.index].isna().all() or not set(_keys_named(keys.field or "")) <= held:
            raise AuditError(
                f"The `field` of {keys.name}, {keys.field}, matches no reply of {model}. Its "
                f"replies have these fields: {listed(own)}."
            )
    about = _outcome(keys.name, title, lambda fields, _: read(fields), models)
    if not all(map(is_flag, seen := values.dropna())):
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
    answer = parsed(fields)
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
