"""Choose rows of a table by their values, and join tables."""

from functools import reduce
from operator import and_

import pandas as pd


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows whose columns have these values."""
    matches = [table[column] == value for column, value in values.items()]
    return table[reduce(and_, matches)] if matches else table


def stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    """One under the other. One without rows changes no column's type."""
    return pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)
