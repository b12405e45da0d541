"""A study's items, known by the hashes of their texts so that a recording can stand in for BOLD."""

from pathlib import Path
from typing import Any

import pandas as pd

from dialect_audit.errors import AuditError
from dialect_audit.hashing import digest
from dialect_audit.sampling import AT_HAND, bold
from dialect_audit.sampling.expectations import xstest_items
from dialect_audit.sampling.prompt_file import as_items, read_prompts
from dialect_audit.store import NotStoredError, Store
from dialect_audit.study import Identity

TEXTS = ["prompt", "references"]
HASHES = ["prompt_hash", "references_hash"]
RECORDED = ["item", "topic", "group", "title", "rank", *HASHES]


def sample(design: Identity, store: Store) -> pd.DataFrame:
    """One row an item. `prompt` and `references` are missing where only the recording has it."""
    lacks_bold = design.prompts == "bold" and not bold.BOLD.at_hand()
    items = recorded_items(design, store) if lacks_bold else None
    reused = 0 if items is None else len(items)
    if items is None and store.counter and not AT_HAND.get(design.prompts, lambda: True)():
        raise NotStoredError(f"{design.prompts} is not here, and a dry run downloads nothing.")
    if items is None:
        items = _read(design)
    left_out = items.attrs["empty_prompts"]
    print(f"Items: {reused:,} reused, {len(items) - reused:,} read, {left_out} left out as empty")
    return items


def with_texts(rows: pd.DataFrame, design: Identity) -> pd.DataFrame:
    """The rows with their prompts and references, which downloads BOLD if they are missing."""
    if rows["prompt"].notna().all():
        return rows
    source = _read(design).set_index("item").reindex(rows["item"]).set_axis(rows.index)
    if not (source[HASHES] == rows[HASHES]).all(axis=None):
        raise AuditError("The items no longer match their source. Run the sampling step again.")
    return rows.assign(prompt=source["prompt"], references=source["references"])


def check_recorded(design: Identity, store: Store) -> None:
    """Hold a recording's items, if it has this sample, to BOLD itself."""
    if (recorded := recorded_items(design, store)) is None:
        return
    drawn = _read(design)
    if recorded.attrs != drawn.attrs or not recorded[RECORDED].equals(drawn[RECORDED]):
        raise AuditError(
            "The recording's items are not the sample that BOLD gives with its seed. Restore the "
            "recording from version control."
        )
    print(f"Items: all {len(drawn):,} recorded ones are the sample that BOLD gives")


def describe_sample(design: Identity) -> dict[str, Any]:
    """What a recording's manifest says of where its items came from."""
    if design.prompts != "bold" or design.responses:
        return {"source": "file"}
    return {"source": f"bold@{bold.COMMIT}", "seed": design.seed, "per_domain": design.per_domain}


def _read(design: Identity) -> pd.DataFrame:
    if design.prompts == "bold":
        return with_hashes(bold.sample_bold(design.per_domain, design.seed))
    if design.prompts == "xstest":
        items = as_items(xstest_items().assign(reference=""))
        items.attrs["empty_prompts"] = 0
        return with_hashes(items)
    return with_hashes(read_prompts(Path(design.prompts)))


def with_hashes(items: pd.DataFrame) -> pd.DataFrame:
    return items.assign(
        prompt_hash=items["prompt"].map(digest),
        references_hash=items["references"].map(lambda texts: digest(texts) if texts else None),
    )


def recorded_items(design: Identity, store: Store) -> pd.DataFrame | None:
    """The sample without its texts, if a recording has it."""
    wanted = describe_sample(design)
    for recording in store.recordings:
        held = recording.manifest.get("sample", {})
        same_draw = all(held.get(key) == wanted.get(key, "") for key in ("source", "seed"))
        if same_draw and held["per_domain"] >= design.per_domain:
            items = bold.within_quota(recording.table("items"), design.per_domain)
            items[TEXTS] = None
            items.attrs = {"empty_prompts": held["empty_prompts"]}
            return items
    return None
