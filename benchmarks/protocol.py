"""The series, drivers and origins on which accuracy is judged."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).with_name("results")
DRIVERS = ("iron_ore", "coal", "scrap", "capacity", "production", "producer_prices")
LAST_TUNING_ORIGIN = pd.Period("2017-12", "M")


@dataclass(frozen=True)
class Task:
    target: str
    origins: pd.PeriodIndex
    months: int = 0
    """How much of the target's past the Python peers are shown, if not all."""

    @property
    def drivers(self) -> list[str]:
        return [name for name in DRIVERS if name != self.target]


COLD_ROLLED = Task("cold_rolled", pd.period_range("2010-01", "2025-05", freq="M"))
PANEL = tuple(
    Task(target, pd.period_range("2010-01", "2022-10", freq="M")[::3])
    for target in ("steel_mill", "steel_pipe", "copper_shapes", "nonferrous", "scrap", "iron_ore")
)


def read_metals(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, index_col="month")
    return table.set_axis(pd.PeriodIndex(table.index, freq="M"))
