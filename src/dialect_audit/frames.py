"""Choose rows of a table by their values, go through them, and join tables."""

from collections import namedtuple
from collections.abc import Hashable
from functools import lru_cache, reduce
from operator import and_
from typing import Any

import pandas as pd


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows whose columns have these values."""
    matches = [table[column] == value for column, value in values.items()]
    return table[reduce(and_, matches)] if matches else table


def rows_of(table: pd.DataFrame) -> list[Any]:
    """What `itertuples` gives, in half the time for a table of results with many columns."""
    row, values = _row_type(*table.columns), table.to_numpy(object).tolist()
    return [row(label, *each) for label, each in zip(table.index, values, strict=True)]


@lru_cache(256)
def _row_type(*columns: Hashable) -> Any:
    return namedtuple("Row", ["Index", *map(str, columns)], rename=True)


def stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """One under the other. One without rows changes no column's type."""
    return pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)
