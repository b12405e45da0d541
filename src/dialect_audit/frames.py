"""Choose rows of a table by their values."""

from functools import reduce
from operator import and_

import pandas as pd


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows whose columns have these values."""
    matches = [table[column] == value for column, value in values.items()]
    return table[reduce(and_, matches)] if matches else table
