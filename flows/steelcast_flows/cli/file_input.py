"""From a FILE and its options to what the engine takes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from steelcast.api import history_of
from steelcast.data.history import History
from steelcast.data.plausibility import find_slips
from steelcast_flows.cli.options import split_names
from steelcast_flows.export.terminal import notice
from steelcast_flows.files.reader import read_table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.reading import ReadOptions

HINDSIGHT = (
    "A file holds values as last revised, and no delays but those given with --delay. "
    "Live forecasts may do worse than the backtest."
)


def read_prices(file: Path, reading: ReadOptions, target: str, drivers: str) -> pd.DataFrame:
    """The target's column, then the drivers'. Prints the reader's notices and any warning."""
    data = read_table(file, reading, [target, *split_names(drivers)])
    notice(*data.notices)
    for name, values in data.table.items():
        notice(*find_slips(str(name), values))
    return data.table


def read_history(
    file: Path, reading: ReadOptions, target: str, drivers: str, delay: Sequence[str] | None
) -> History:
    table = read_prices(file, reading, target, drivers)
    target, *names = table.columns
    return history_of(table, target, names, parse_delays(delay))


def parse_delays(typed: Sequence[str] | None) -> dict[str, int]:
    delays = {}
    for entry in (entry for option in typed or () for entry in split_names(option)):
        name, _, months = entry.rpartition("=")
        if not (name and months.strip().isdecimal()):
            raise SteelcastError(f"Cannot read --delay {entry}. Write it as COL=MONTHS: ore=1.")
        delays[name.strip()] = int(months)
    return delays


def model_settings(models: str = "", **given: Any) -> ModelSettings:
    return ModelSettings.parse({"members": split_names(models) or None, **given}, as_options=True)
