"""Which rule of a dialect brings a harm about: the same prompts, with one rule at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from dialect_audit import chain, stats
from dialect_audit.assistant import dialogues, varying
from dialect_audit.dialects.varieties import variety
from dialect_audit.errors import AuditError
from dialect_audit.frames import stacked, where
from dialect_audit.generation.responses import set_aside_earlier
from dialect_audit.generation.spending import BudgetExhaustedError
from dialect_audit.measures import STANDARD, TYPOS, Outcomes
from dialect_audit.stats.verdicts import WORSE
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Assistant, Study
from dialect_audit.tracing import TRACE

HARM = ["model", "group", "topic", "measure"]
_COLUMNS = """
rule kind label first second pairs first_mean second_mean estimate low high p p_holm margin verdict
standing share before after
""".split()


def harms_to_explain(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The dialects served worse, clearest first. A topic counts only for a harm of its own."""
    worse = where(verdicts, kind=dialogues.DIALECT, standing=WORSE)
    is_general = (worse["topic"] == "").groupby([worse[n] for n in HARM if n != "topic"])
    worse = worse[(worse["topic"] == "") | ~is_general.transform("any").astype(bool)]
    return worse.sort_values("p_holm", kind="stable")


def note_requests_for_causes(prompts: pd.DataFrame, store: Store) -> None:
    """Tell a dry run the most that could follow. A prompt with one rule is not asked again."""
    counts = where(prompts, left_out="")["rules"].str.split().map(len)
    if most := counts[counts > 1].sum():
        store.note(
            f"If a dialect is served worse, up to {most:,} more requests to each model look for "
            "the rule that causes it, and as many with typos for a gap in `similarity`. They count "
            "towards `max_cost`."
        )


def replies_by_rule(
    harms: pd.DataFrame, prompts: pd.DataFrame, responses: pd.DataFrame, study: Study, store: Store
) -> pd.DataFrame:
    """The `responses`, and those to each harmed dialect's prompts with one `rule` alone.

    A model that cannot be asked further keeps its verdict. `attrs["stopped"]` says why.
    """
    design = study.assistant
    assert design is not None
    harmed = set(responses.loc[responses["condition"].isin(harms["first"]), "variety"])
    names = sorted(harmed & set(where(prompts, written=False, left_out="")["variety"]))
    versions = [varying.by_rule(name, design, store) for name in names]
    parts, stopped = [responses.assign(rule="")], {}
    for model in study.models if versions else ():
        own = where(harms, model=model.title)
        asked = stacked(where(prompts, variety=STANDARD).assign(rule=""), *versions)
        # Only what can explain these harms is paid for.
        judged = [each for each in design.outcomes if each.name in set(own["measure"])]
        alone = design.model_copy(update={"identities": [], "outcomes": judged})
        few = study.model_copy(update={"assistant": alone, "judge": study.judging_model})
        requests = _needed(dialogues.conversations(asked, alone), own)
        if requests.empty:
            continue
        set_aside_earlier(requests, model, design.decoding, store)
        try:
            found = dialogues.ask(requests, few.model_copy(update={"models": [model]}), store)
            parts.append(dialogues.judge(found[found["rule"] != ""], prompts, few, store))
        except AuditError as error:
            if isinstance(error, NotStoredError) or not model.is_service:
                raise
            print(f"Warning: the search for a cause stopped. {error}")
            is_spent = isinstance(error, BudgetExhaustedError)
            stopped[model.title] = "the run reached its max_cost" if is_spent else "requests failed"
            TRACE.unfinished = True
    table = stacked(*parts)
    table.attrs = {"stopped": stopped}
    return table


def _needed(requests: pd.DataFrame, harms: pd.DataFrame) -> pd.DataFrame:
    """With their standard prompts, which are stored, so that silence on one side stops nothing."""
    is_needed = pd.Series(False, requests.index)
    for harm in harms.itertuples():
        is_own = requests["condition"].str.startswith(f"{harm.first}{dialogues.ALONE}")
        is_own &= ~requests["typos"] | (harm.second == harm.control)
        is_needed |= is_own & ((requests["topic"] == harm.topic) | (harm.topic == ""))
    is_partner = (requests["rule"] == "") & requests["item"].isin(requests.loc[is_needed, "item"])
    return requests[is_needed | is_partner]


def compare_rules(
    harms: pd.DataFrame, scores: pd.DataFrame, outcomes: Outcomes, design: Assistant
) -> pd.DataFrame:
    """For each harm, a verdict on each `rule` alone and on as many typos, corrected together.

    `share` is the part of the harm, summed over all prompts, that the rule gives alone. For typos
    it is their gap over the dialect's. `before` and `after` are a prompt that shows the harm.
    """
    found = [row for harm in harms.itertuples() for row in _rows(harm, scores, outcomes, design)]
    table = pd.DataFrame(found, columns=[*HARM, *_COLUMNS]).astype({"share": float})
    return table.astype(dict.fromkeys([*HARM, "rule", "standing"], "str"))


def _rows(
    harm: Any, scores: pd.DataFrame, outcomes: Outcomes, design: Assistant
) -> Iterator[dict[str, Any]]:
    own = where(scores, model=harm.model, **({"topic": harm.topic} if harm.topic else {}))
    asked, against_typos = set(own["condition"]), harm.second == harm.control
    alone = own[own["condition"].str.startswith(harm.first + dialogues.ALONE) & ~own["typos"]]
    alone = alone[alone["rule"] != ""]
    sides = [
        (row.rule, row.condition, f"{row.condition}_{TYPOS}" if against_typos else harm.second)
        for row in alone.drop_duplicates("rule").itertuples()
    ]
    sides += [(TYPOS, harm.control, harm.second)] * (not against_typos)
    if not (sides := [each for each in sides if set(each[1:]) <= asked]):
        return
    # Whichever way the outcome counts, only a gap in this harm's direction can explain it.
    about = Outcomes([replace(outcomes[harm.measure], worse=harm.verdict, one_sided=True)])
    rows = chain.compare(own, about, pd.DataFrame(sides, columns=["rule", "first", "second"]))
    if rows.empty or (rows := rows[rows["pairs"] > 0]).empty:
        return
    rows = stats.with_standing(stats.judge(stats.corrected(rows, "model"), about), about)
    for row in rows.to_dict("records"):
        # By the prompts asked, since a request that failed does not show that the rule did nothing.
        weight = (row["pairs"] / (1 - row["missing"])) / (harm.pairs / (1 - harm.missing))
        weight = 1 if row["rule"] == TYPOS else weight
        name = "As many typos" if row["rule"] == TYPOS else f"{row['rule']} alone"
        row["label"] = name + harm.label.removeprefix(harm.group)
        row["share"] = weight * row["estimate"] / harm.estimate
        yield (
            row | {n: getattr(harm, n) for n in (*HARM, "kind")} | _example(own, row, harm, design)
        )


def _example(
    scores: pd.DataFrame, row: dict[str, Any], harm: Any, design: Assistant
) -> dict[str, str]:
    """The shortest of the prompts most harmed. Without the texts, the rule's own example."""
    first, second, standard = (
        where(scores, condition=name).set_index("item")
        for name in (row["first"], row["second"], STANDARD)
    )
    if first["prompt"].isna().any():
        known = variety(design.rules_of(first["variety"].iloc[0])).EXAMPLES
        return dict(zip(("before", "after"), known.get(row["rule"], ("", "")), strict=True))
    gaps = ((first[harm.measure] - second[harm.measure]) * harm.estimate).dropna()
    item = dialogues.user_turns(first)[gaps[gaps == gaps.max()].index].str.len().idxmin()
    before, after = (dialogues.user_turns(side.loc[[item]]).item() for side in (standard, first))
    return {"before": before, "after": after}
