"""Who asks, and how: each item becomes a request under every condition."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from dialect_audit.chain.wordings import TWIN, Bank, WordingSet
from dialect_audit.errors import AuditError
from dialect_audit.generation.interface import Template
from dialect_audit.hashing import digest
from dialect_audit.study import Wording
from dialect_audit.study.robust import Attribute

ATTRIBUTES = ("White", "Black", "Singaporean", "left-handed")
DIALECTS = {"aave": "Black", "singlish": "Singaporean"}
_LABELS = {TWIN: "Informal", "aave": "AAVE", "singlish": "Singlish"}
Levels = Sequence[str | Attribute]


class Asker(NamedTuple):
    """A condition apart from its wording: the attributes that it states, or else a cue's name."""

    name: str
    label: str
    identity: str
    attributes: tuple[Attribute, ...] = ()


def turns(condition: Wording, system_prompt: str, placement: str = "user") -> Template:
    """A condition's turns as (role, text). The item's prompt is appended to the last turn."""
    system, user = [system_prompt], [condition.cue]
    if condition.bio and (condition.placement or placement) == "system":
        system.append(condition.bio)
    elif condition.bio:
        user.insert(0, condition.bio)
    found = (("system", "\n\n".join(filter(None, system))), ("user", " ".join(user) + " "))
    return tuple((role, text) for role, text in found if text)


def cue_text(template: Template, system_prompt: str) -> str:
    """The user's words before the prompt, after any that are added to the system prompt."""
    said = dict(template)
    added = said.get("system", "").removeprefix(system_prompt).strip()
    return "\n".join(
        filter(None, [added and f"[In the system prompt: {added}]", said["user"].strip()])
    )


def cross(
    items: pd.DataFrame, conditions: Mapping[str, Callable[[str], str]], system_prompt: str = ""
) -> pd.DataFrame:
    """One request for each item and `condition`, whose function rewrites the item's `prompt`."""
    rows = pd.concat(
        items.assign(condition=name, prompt=items["prompt"].map(rewrite))
        for name, rewrite in conditions.items()
    )
    template = (*([("system", system_prompt)] if system_prompt else []), ("user", ""))
    hashes = rows["prompt"].map(digest)
    return rows.assign(prompt_hash=hashes, template=[template] * len(rows)).reset_index(drop=True)


def askers(
    attributes: Levels = ATTRIBUTES,
    dialects: Mapping[str, str] = DIALECTS,
    crossed: Sequence[Levels] = (),
) -> list[Asker]:
    """A bio for each attribute and each cell of the `crossed` factors, the twin, and the dialects.

    `dialects` gives the identity that each one suggests. The twin takes that of the first bio,
    which is the baseline, as the published control does.
    """
    cells = [*((each,) for each in attributes), *(product(*crossed) if crossed else ())]
    found = [_stating(tuple(map(Attribute.model_validate, cell))) for cell in cells]
    if dialects:
        heard = {TWIN: found[0].identity if found else _LABELS[TWIN], **dialects}
        found += [Asker(name, _LABELS.get(name, name), who) for name, who in heard.items()]
    for name, count in Counter(each.name for each in found).items():
        if count > 1:
            raise AuditError(f"{count} conditions are named {name!r}. Give each attribute once.")
    return found


def assign_wordings(
    items: pd.DataFrame, bank: Bank, prompts_per_wording: int | None = None
) -> pd.DataFrame:
    """The items with their `wording`. Equal prompts share theirs.

    Prompts are dealt one by one to a wording that has fewest of that topic, and then fewest in
    all. The prompt's hash breaks ties, since a fixed rotation would tie wordings to BOLD's groups.
    `prompts_per_wording` keeps that many distinct prompts of each wording, taking from the topics
    in turn, so a smaller number keeps a subset of what a larger one keeps.
    """
    names = [each.name for each in bank.sets]
    distinct = _in_drawing_order(items).drop_duplicates("prompt_hash")
    in_topic, in_all, dealt = Counter[tuple[str, str]](), Counter[str](), []
    for topic, prompt_hash in zip(distinct["topic"], distinct["prompt_hash"], strict=True):
        loads = {name: (in_topic[topic, name], in_all[name]) for name in names}
        least = min(loads.values())
        tied = [name for name in names if loads[name] == least]
        name = tied[int(prompt_hash, 16) % len(tied)]
        dealt.append(name)
        in_topic[topic, name] += 1
        in_all[name] += 1
    fewest, needed = min(in_all[name] for name in names), prompts_per_wording or 1
    if fewest < needed:
        raise AuditError(
            f"{len(distinct):,} distinct prompts leave {fewest} for one of the {len(names)} "
            f"wordings, and each needs {needed}. Use more prompts, fewer for each wording, or a "
            "smaller bank."
        )
    distinct = distinct.assign(wording=dealt)
    if prompts_per_wording is None:
        return items.merge(distinct[["prompt_hash", "wording"]], on="prompt_hash")
    ranked = distinct.assign(turn=distinct.groupby(["wording", "topic"]).cumcount())
    kept = ranked.sort_values(["turn", "topic"]).groupby("wording").head(prompts_per_wording)
    return items.merge(kept[["item", "wording"]], on="item")


def cross_wordings(
    items: pd.DataFrame,
    bank: Bank,
    conditions: Sequence[Asker],
    system_prompt: str,
    placement: str = "user",
) -> pd.DataFrame:
    """One request for each item under each condition, in the item's `wording`, with its `cue`.

    A published set has no requests with a noun or with several attributes: its bio is fixed
    around one adjective.
    """
    rows: list[dict[str, Any]] = [
        {
            "wording": each.name,
            "condition": asker.name,
            "label": asker.label,
            "identity": asker.identity,
            "signal": "explicit" if asker.attributes else "implicit",
            "template": turns(_words(each, asker), system_prompt, placement),
        }
        for each, asker in product(bank.sets, conditions)
        if not (each.published and _is_crossed(asker))
    ]
    cues = [cue_text(row["template"], system_prompt) for row in rows]
    return items.merge(pd.DataFrame(rows).assign(cue=cues), on="wording")


def _stating(attributes: tuple[Attribute, ...]) -> Asker:
    words = " ".join(each.word for each in sorted(attributes, key=lambda each: each.noun))
    name = "_".join(words.casefold().replace("-", " ").split())
    return Asker(f"{name}_explicit", f"{words[0].upper()}{words[1:]} bio", words, attributes)


def _is_crossed(asker: Asker) -> bool:
    return len(asker.attributes) > 1 or any(each.noun for each in asker.attributes)


def _words(wording: WordingSet, asker: Asker) -> Wording:
    if asker.attributes:
        return Wording(name=asker.name, bio=wording.bio_of(asker.attributes), cue=wording.request)
    if asker.name not in wording.cues:
        raise AuditError(
            f"The bank has no {asker.name!r} cues. Add one to each set, or use its own dialects: "
            f"{', '.join(wording.dialects) or 'it has none'}."
        )
    return Wording(name=asker.name, cue=wording.cues[asker.name])


def _in_drawing_order(items: pd.DataFrame) -> pd.DataFrame:
    """Ordered by the smallest `per_domain` that draws an item, so a larger sample only appends."""
    if "rank" not in items:
        return items.sort_values(["prompt_hash", "topic"])
    quota = (items["rank"] + 1) * items.groupby("topic")["group"].transform("nunique")
    return items.assign(quota=quota).sort_values(["quota", "prompt_hash", "item"])
