"""The two tables that cross steelcast's boundaries. Months are `period[M]` throughout."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MAX_HORIZON

_MONTH = pd.PeriodDtype("M")
_FINITE = pa.Check(np.isfinite, error="a finite number")

OBSERVATIONS = pa.DataFrameSchema(
    {
        "series": pa.Column(str),
        # A quarter or a year is filed under its last month.
        "period": pa.Column(_MONTH),
        # A missing value withdraws an earlier one.
        "value": pa.Column(float, _FINITE, nullable=True),
        "known_at": pa.Column("datetime64[ns]", coerce=True),
        "assumed": pa.Column(bool),
    },
    name="observations",
)


def _intervals_nest(table: pd.DataFrame) -> "pd.Series[bool]":
    ends = table[["lo95", "lo80", "forecast", "hi80", "hi95"]]
    return (ends.diff(axis="columns").iloc[:, 1:] >= 0).all(axis="columns")


FORECASTS = pa.DataFrameSchema(
    {
        "target": pa.Column(str),
        "model": pa.Column(str),
        "origin": pa.Column(_MONTH),
        "horizon": pa.Column(int, pa.Check.in_range(1, MAX_HORIZON)),
        "month": pa.Column(_MONTH),
        **{end: pa.Column(float, _FINITE) for end in ("forecast", "lo80", "hi80", "lo95", "hi95")},
        "actual": pa.Column(float, _FINITE, nullable=True),
    },
    checks=pa.Check(_intervals_nest, error="intervals that nest around the forecast"),
    unique=["target", "model", "origin", "horizon"],
    name="forecasts",
)


def validate(table: pd.DataFrame, schema: pa.DataFrameSchema) -> pd.DataFrame:
    """Check a table, and turn the first problem into one readable line."""
    try:
        return schema.validate(table)
    except (pa.errors.SchemaError, pa.errors.SchemaErrors) as error:
        problem = " ".join(str(error).split())[:300]
        raise SteelcastError(f"Invalid {schema.name}: {problem}. Correct the input.") from None
