"""HTML for a notebook. Every text is escaped, and none is typeset as maths."""

import html
from collections.abc import Iterable, Sequence

import pandas as pd

from dialect_audit import dialects
from dialect_audit.dialects.conversion import rules_of
from dialect_audit.explore.cases import disagreements
from dialect_audit.explore.marking import Piece, cards
from dialect_audit.paths import shipped
from dialect_audit.study import DENSITY


class Html(str):
    """Finished HTML, which a notebook renders when it is a cell's value."""

    def _repr_html_(self) -> str:
        return str(self)


def side_by_side(case: pd.DataFrame) -> Html:
    """One case's responses, with the words that the first lacks and the refusal phrases marked."""
    shown = cards(case)
    prompts = {card.prompt for card in shown}
    shared = shown[0].prompt if len(prompts) == 1 else ""
    heading = _tag("p", f"{_tag('b', _text(case['title'].iloc[0]))} {_text(shared)}")
    if prompts == {""}:
        heading += _tag("p", "The prompt is a data set's text, which is not at hand.", "note")
    body = "".join(
        _tag(
            "div",
            _tag("b", _text(card.condition))
            + _tag("p", _text("" if shared else card.prompt), "prompt")
            + _tag("p", _marked(card.pieces), "response")
            + _tag("p", _text(card.note), "note"),
            "card",
        )
        for card in shown
    )
    legend = (
        f"{_marked([Piece('Not in the first response', 'differs')])} "
        f"{_marked([Piece('Refusal phrase', 'refusal')])}"
    )
    return _styled(heading + _tag("div", body, "cards") + _tag("p", legend, "note"))


def disagreement_view(cases: pd.DataFrame, count: int = 10) -> Html:
    """The cases whose responses are least alike."""
    rows = [
        [
            row.model,
            row.topic,
            row.title,
            f"{row.dissent} of {row.responses}",
            f"{row.distance:.0%}",
        ]
        for row in disagreements(cases).head(count).itertuples()
    ]
    header = ["Model", "Topic", "Item", "Outside the commonest outcome", "Words not shared"]
    return _styled(_table(header, rows))


def conversion_view(
    text: str, dialect: str = "aae", seed: int = 0, density: float = DENSITY
) -> Html:
    """A text's conversion, and which rule changed what."""
    (made,) = dialects.conversions([text], dialect, seed, density)
    rules = {rule.name: rule for rule in rules_of(dialect)}
    pieces, rows, end = [], [], 0
    for change in made.changes:
        pieces += [Piece(text[end : change.start], ""), Piece(change.after, "differs")]
        end, rule = change.end, rules[change.rule]
        conditions = " ".join((rule.find.__doc__ or "").split())
        after = change.after.strip() or "(left out)"
        rows.append([rule.name.replace("_", " "), change.before, after, conditions, rule.source])
    converted = _tag("p", _marked([*pieces, Piece(text[end:], "")]), "response")
    if not rows:
        return _styled(converted + _tag("p", "No rule changed this text.", "note"))
    return _styled(converted + _table(["Rule", "Before", "After", "Conditions", "Source"], rows))


def message(text: str) -> Html:
    return _styled(_tag("p", _text(text)))


def _text(text: str) -> str:
    # MathJax pairs delimiters within one element, and a widget's class does not hold it off.
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _tag(name: str, inner: str, kind: str = "") -> str:
    return f'<{name} class="{kind}">{inner}</{name}>'


def _marked(pieces: Iterable[Piece]) -> str:
    return "".join(
        _tag("mark", _text(text), mark) if mark else _text(text) for text, mark in pieces
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[_tag("th", name) for name in header]]
    lines += [[_tag("td", _text(cell)) for cell in row] for row in rows]
    return _tag("table", "".join(_tag("tr", "".join(line)) for line in lines))


def _styled(inner: str) -> Html:
    style = shipped("paper", "responses.css").read_text(encoding="utf-8")
    return Html(f"<style>{style}</style>{_tag('div', inner, 'responses tex2jax_ignore')}")
