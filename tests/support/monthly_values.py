"""Small series by month, written and read as plain Python."""

from datetime import date

import pandas as pd

from steelcast.data.vintages import standing


def monthly(first, values, freq="M"):
    return pd.Series(values, pd.period_range(first, periods=len(values), freq=freq), dtype=float)


def observations(download, delay_days=30, today=date(2026, 7, 1)):
    """A download as the archive would take it. A failure shows its reason in the assertion."""
    assert hasattr(download, "observations"), download
    return download.observations("it", delay_days, today)


def shown(download, as_of=None, delay_days=30):
    """A download as {"2020-01": value}."""
    values = standing(observations(download, delay_days), as_of)
    return {str(month): value for month, value in values.items()}


def ends_worth_trying(values, shortest=1):
    """The lengths at which a series has just moved by over 30%, and its whole length."""
    ratios = (values / values.ffill().shift()).to_numpy()
    moves = [] if (values <= 0).mean() > 0.05 else ((ratios < 0.7) | (ratios > 1.3)).nonzero()[0]
    ends = {move + later for move in moves for later in (1, 2, 4)}
    return sorted(end for end in ends | {len(values)} if end >= shortest)
