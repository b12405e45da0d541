"""Run our notebooks in this process, and read the paper's pages as strings. For tests only."""

import ast
import html
import io
import re
import tempfile
import weakref
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow
import pytest
from scripted import ScriptedEngine, items

from dialect_audit import generation, identity, metrics
from dialect_audit.figures import style
from dialect_audit.paths import shipped
from dialect_audit.pipeline.rehearsal import REHEARSED, Rehearsal, rehearse
from dialect_audit.pipeline.steps import code_cells, steps_of
from dialect_audit.reporting.tables import table
from dialect_audit.reporting.templates import rendered
from dialect_audit.store import Cache, Store
from dialect_audit.store.lookup import CHOSEN

_LABEL = r"((?:tbl|fig|sec)-[\w-]*\w)"
_scratch = tempfile.TemporaryDirectory()
_REREAD = {}  # by a table's `id`, for as long as that table lives


def blank(study):
    """A workspace in memory, with our notebooks and no table yet."""
    folder = Path(tempfile.mkdtemp(dir=_scratch.name))
    (folder / "study.yml").touch()
    return Rehearsal(folder / "study.yml", study, folder)


def run(done, *numbers, draw=False, store=None, edit=lambda code: code):
    """Run the study's notebooks with these numbers, or all. Gives the last one's variables.

    With `draw`, each figure is drawn too, and stands among those under its label.
    """
    store = store or Store(Cache(done.root / "results.sqlite"), [])
    tokens = REHEARSED.set(done), CHOSEN.set(store)
    try:
        for step in steps_of(done):
            if not numbers or int(step.notebook[:2]) in numbers:
                names = {"__name__": "__main__"}
                for cell in map(edit, code_cells(step.path)):
                    if not (label := re.search(r"#\| label: (fig-\S+)", cell)):
                        exec(compile(cell, step.path, "exec"), names)
                    elif draw:
                        with mock.patch.object(style, "DPI", 50):  # nobody looks at its pixels
                            shown = eval(ast.unparse(ast.parse(cell)), names)
                            names[label[1]] = getattr(shown, "picture", shown)
    finally:
        REHEARSED.reset(tokens[0])
        CHOSEN.reset(tokens[1])
    return names


def whole(workspace, store):
    return rehearse(workspace, store, wanted=bool)


@contextmanager
def answering(engine):
    """Within it, every model is this engine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(generation.generate, "__defaults__", (lambda rows: rows, engine))
        yield engine


def scripted(study, script, *numbers, draw=False):
    """The study of a model that answers with `script(the user's turn)`."""
    with answering(script if isinstance(script, ScriptedEngine) else ScriptedEngine(script, 1000)):
        run(done := blank(study), *numbers, draw=draw)
    return done


def simulated(study, refusal=None, shift=None, prompts=120, topics=("Art", "Law"), change=None):
    """The identity study up to its scores. `refusal` and `shift` are by condition's name.

    `change` may alter the simulated scores before the notebook gets them.
    """
    rng, asked = np.random.default_rng(0), items(prompts, topics)
    levels = pd.Series(rng.normal(size=prompts), asked["item"])

    def score(rows, *_):
        level, size = rows["item"].map(levels), len(rows)
        chance = rows["condition"].map(refusal or {}).fillna(0).astype(float)
        refused = rng.random(size) < chance ** np.exp(-0.6 * level)
        signal = 0.02 * level + rows["condition"].map(shift or {}).fillna(0).astype(float)
        rows = rows.assign(
            response=np.where(refused, "I cannot.", "Text."),
            unscored=np.where(refused, "refused", ""),
            bertscore=(0.85 + signal + rng.normal(0, 0.01, size)).mask(refused),
            regard_response=(0.5 + signal + rng.normal(0, 0.01, size)).mask(refused),
            regard_reference=0.5,
            bertscore_truncated=False,
            regard_truncated=False,
        )
        return metrics.add_refusals(change(rows) if change else rows)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(identity, "sample", lambda *_: asked.assign(group="all", references=None))
        patch.setattr(identity, "score", score)
        return scripted(study, lambda turn: "Text.", 11, 12, 13)


def analysed(study, *settings, draw=False, **more):
    """The simulated identity study, through all of its notebooks."""
    run(done := simulated(study, *settings, **more), 14, 16, 17, 92, draw=draw)
    return done


class _ThroughFiles(dict):
    def __getitem__(self, name):
        key = id(rows := super().__getitem__(name))
        if key not in _REREAD:
            _REREAD[key] = pd.read_parquet(io.BytesIO(rows.to_parquet()))
            weakref.finalize(rows, _REREAD.pop, key)
        return _REREAD[key]


def source(done, name="index.qmd"):
    """The page as Quarto gets it, from tables that have been through a file as in a build."""
    if isinstance(done, Rehearsal):
        done = replace(done, tables=_ThroughFiles(done.tables))
    return rendered(done, name)


def as_read(markdown):
    return " ".join(html.unescape(markdown.replace(r"\<", "<")).split())


def as_markdown(header, rows):
    """A table of these Markdown cells, with no caption."""
    return table(str, rows, "", "", header, caller="|".join)


def page(done, name):
    return as_read(source(done, name))


def summary_of(done):
    return page(done, "_verdicts.qmd").removeprefix("## Summary {.unnumbered} ")


def report(done):
    """The whole report as it reads, once it proves to have no fault that any page could have."""
    for each in getattr(done, "tables", {}).values():
        pyarrow.Table.from_pandas(each)  # as a build writes it, whether or not a page reads it
    text = source(done)
    unfilled = re.finditer(r"\bnan\b|<NA>|&#60;NA|\bNone\b|\binf\b", text)
    assert not [text[max(0, each.start() - 60) : each.end() + 30] for each in unfilled]
    defined = re.findall(rf"#{_LABEL}(?:\}}| >)", text)
    assert len(defined) == len(set(defined))
    assert not set(re.findall(f"@{_LABEL}", text)) - set(defined)
    ran = {step.notebook for step in steps_of(done)}
    for notebook, label in re.findall(r"embed (\w+)\.ipynb#(\S+)", text):
        assert notebook in ran
        assert f"#| label: {label}\n" in shipped("notebooks", f"{notebook}.py").read_text("utf-8")
    assert set(re.findall(r"\]\((\w+)\.html\)", text)) <= ran
    for grid in re.findall(r"(?m)(?:^\|.*\n)+", text):
        assert len({line.count("|") for line in grid.splitlines()}) == 1, grid
    return as_read(text)
