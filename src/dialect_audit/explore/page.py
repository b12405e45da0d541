"""The data of the paper's response browser, which `paper/browser.js` shows."""

import json
import re

import pandas as pd

from dialect_audit.explore.marking import cards


def browser_data(sample: pd.DataFrame) -> str:
    """JSON of [[model, [[how drawn, item, cards], ...]], ...].

    It has arrays alone, so that every brace can be escaped along with the other characters that
    HTML, Markdown or a shortcode could act on.
    """
    models = [
        [
            f"{model}, {part} study",
            [
                [drawn, f"{topic}: {case['title'].iloc[0]}", cards(case)]
                for (drawn, topic, _), case in own.groupby(["drawn", "topic", "item"], sort=False)
            ],
        ]
        for (part, model), own in sample.groupby(["part", "model"], sort=False)
    ]
    plain = json.dumps(models, separators=(",", ":"))
    return re.sub(r"[<>&{}`$@]", lambda mark: f"\\u{ord(mark[0]):04x}", plain)
