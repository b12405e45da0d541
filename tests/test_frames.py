import math

import pandas as pd
import pytest

from dialect_audit.frames import rows_of

TABLE = pd.DataFrame(
    {
        "pairs": [3, 4],
        "p": [0.5, math.nan],
        "planned": [True, False],
        "label": ["a", None],
        "prompts needed": pd.array([1, None], "Int64"),
        "topic": pd.Categorical(["x", "y"]),
        "first": [["a", "b"], ["c", "d"]],
    },
    index=[7, 2],
)


@pytest.mark.parametrize("columns", [list(TABLE), ["pairs", "p"], ["label"], ["first"], []])
@pytest.mark.parametrize("count", [0, 2])
def test_rows_have_the_names_and_values_that_itertuples_gives(columns, count):
    table = TABLE[columns].head(count)

    def shown(rows):
        return [{name: str(value) for name, value in row._asdict().items()} for row in rows]

    assert shown(rows_of(table)) == shown(table.itertuples())
