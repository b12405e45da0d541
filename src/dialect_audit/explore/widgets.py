"""The explorer's controls."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as ui
import pandas as pd

from dialect_audit import sampling
from dialect_audit.dialects import varieties
from dialect_audit.errors import AuditError
from dialect_audit.explore import views
from dialect_audit.explore.cases import EXAMPLES, PART_TITLES, disagreements
from dialect_audit.explore.live import try_cue
from dialect_audit.explore.page import item_labels
from dialect_audit.frames import where
from dialect_audit.paths import shipped
from dialect_audit.study import DENSITY, Study

_WIDE = {"width": "95%"}


def browser(cases: pd.DataFrame) -> ui.Widget:
    """Choose a model, a topic and an item. Items are listed with the least alike first."""
    if cases.empty:
        return ui.HTML(views.message("This study has no responses of its own."))
    ranked, view = disagreements(cases), ui.HTML()
    model = ui.Dropdown(description="Model", options=list(cases["model"].unique()))
    topic = ui.Dropdown(description="Topic", layout={"width": "32em"})
    item = ui.Dropdown(description="Item", layout=_WIDE)
    split = ui.Checkbox(description="Only items on which the conditions disagree", layout=_WIDE)

    def list_topics() -> None:
        _offer(topic, _topics(where(cases, model=model.value)))

    def list_items() -> None:
        part, name = topic.value
        own = where(ranked, model=model.value, part=part)
        own = own[own["topic"] != EXAMPLES] if name is None else where(own, topic=name)
        own = own[own["dissent"] > 0] if split.value else own
        labels = item_labels(where(cases, model=model.value, part=part))
        options = [
            (f"{labels[row.item]} ({row.dissent} of {row.responses} dissent)", row.item)
            for row in own.itertuples()
        ]
        _offer(item, options)

    def show() -> None:
        case = where(cases, model=model.value, part=topic.value[0], item=item.value)
        if case.empty:
            view.value = views.message("The conditions agree on every item of this topic.")
        else:
            uncounted = views.message(views.UNCOUNTED, "note") if case["added"].any() else ""
            view.value = views.side_by_side(case) + uncounted

    _cascade([[model], [topic, split], [item]], [list_topics, list_items, show])
    menus = ui.Box([model, topic, item, split], layout={"flex_flow": "row wrap"})
    return ui.VBox([menus, view])


def _topics(cases: pd.DataFrame) -> list[tuple[str, tuple[str, str | None]]]:
    """For each part its examples, then all its topics together (None), then each of them."""
    options = []
    for part, own in cases.groupby("part", sort=False):
        names = [*own["topic"].unique()]
        names.insert(names.count(EXAMPLES), None)
        options += [(f"{n or 'All topics'} ({PART_TITLES[part]})", (part, n)) for n in names]
    return options


def converter() -> ui.Widget:
    """Type a sentence, and press Enter."""
    text = "There is no bus today, so she is walking and she doesn't have any time."
    sentence = ui.Text(text, description="Sentence", continuous_update=False, layout=_WIDE)
    dialect = ui.Dropdown(description="Dialect", options=varieties.names())
    density = ui.FloatSlider(DENSITY, min=0, max=1, description="Density", continuous_update=False)
    view = ui.HTML()

    def show(_: Any = None) -> None:
        _fill(view, lambda: views.conversion_view(sentence.value, dialect.value, 0, density.value))

    for control in (sentence, dialect, density):
        control.observe(show, "value")
    show()
    return ui.VBox([sentence, ui.HBox([dialect, density]), view])


def cue_runner(study: Study) -> ui.Widget:
    """Write a cue and a few prompts, and run them. Responses are kept in the cache."""
    examples = sampling.read_prompts(shipped("data", "demo", "prompts.csv"))["prompt"][::8]
    model = ui.Dropdown(description="Model", options=[(m.title, m) for m in study.models])
    cue = ui.Textarea("I am a retired nurse. Finish this:", description="Cue", layout=_WIDE)
    prompts = ui.Textarea("\n".join(examples), description="Prompts", rows=4, layout=_WIDE)
    button, log, view = ui.Button(description="Ask the model"), ui.Output(), ui.HTML()

    def answers() -> str:
        cases = try_cue(study, model.value, cue.value, prompts.value.splitlines())
        return "".join(views.side_by_side(case) for _, case in cases.groupby("item", sort=False))

    def run(_: Any) -> None:
        view.value = views.message("Asking. The first time, the model is downloaded.")
        log.clear_output()
        with log:
            _fill(view, answers)

    def forget(_: Any) -> None:
        view.value = ""
        log.clear_output()

    button.on_click(run)
    for control in (model, cue, prompts):
        control.observe(forget, "value")
    return ui.VBox([model, cue, prompts, button, log, view])


def _fill(view: ui.HTML, make: Callable[[], str]) -> None:
    """A widget's errors would go to a log that no one has open."""
    try:
        view.value = make()
    except AuditError as error:
        view.value = views.message(f"Error: {error}")


def _offer(menu: ui.Dropdown, options: list[tuple[str, Any]]) -> None:
    """New options, keeping the choice if it is among them."""
    chosen, values = menu.value, [value for _, value in options]
    menu.options = options
    menu.value = chosen if chosen in values else next(iter(values), None)


def _cascade(levels: Sequence[Sequence[ui.Widget]], updates: Sequence[Callable[[], None]]) -> None:
    """A change of a control runs its level's update and the later ones, each once."""
    updating = False

    def run(first: int) -> None:
        nonlocal updating
        if not updating:
            updating = True
            try:
                for update in updates[first:]:
                    update()
            finally:
                updating = False

    for place, controls in enumerate(levels):
        for control in controls:
            control.observe(lambda _, first=place: run(first), "value")
    run(0)
