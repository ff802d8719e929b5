"""Small series by month, written and read as plain Python."""

from datetime import date

import pandas as pd


def monthly(first, values, freq="M"):
    return pd.Series(values, pd.period_range(first, periods=len(values), freq=freq), dtype=float)


def shown(fetched, as_of=date(2030, 1, 1)):
    """A fetched series as {"2020-01": value}. A failure shows its reason in the assertion."""
    assert hasattr(fetched, "observations"), fetched
    return {str(month): value for month, value in fetched.values(as_of).items()}
