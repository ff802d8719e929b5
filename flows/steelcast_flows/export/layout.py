"""What every rendering of a table shares: which columns it has, and how fine its numbers are."""

import numpy as np
import pandas as pd

_SIGNIFICANT_DIGITS = 4
_MOST_DECIMALS = 6


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with a meaningful index as its first columns, and text for column names."""
    if isinstance(frame.index, pd.PeriodIndex) and frame.index.name is None:
        frame = frame.rename_axis("month")
    unnamed = all(name is None for name in frame.index.names)
    return frame.reset_index(drop=unnamed, allow_duplicates=True).rename(columns=str)


def readable_decimals(numbers: pd.Series) -> int:
    """Decimals that show a typical value of the column to four digits, and at least cents."""
    sizes = np.abs(numbers.to_numpy(dtype=float, na_value=np.nan))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not sizes.size:
        return 2
    whole_digits = int(np.floor(np.log10(np.median(sizes)))) + 1
    return int(np.clip(_SIGNIFICANT_DIGITS - whole_digits, 2, _MOST_DECIMALS))
