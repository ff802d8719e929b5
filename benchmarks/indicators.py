"""What the early indicators add, with every series as late or early as it really is.

    python -m benchmarks.indicators DATA [preset|tuning|held-out|short]

Each figure is MAPE over that of no change, without the indicators and with them.
"""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.panels import HELD_OUT_INDEXES, SHORT_ORIGINS, TUNING_INDEXES
from benchmarks.protocol import read_metals
from steelcast.data.history import History
from steelcast.data.vintages import assumed_observations
from steelcast.engine.backtesting import run_backtest
from steelcast_flows.presets.render import indicators, preset_drivers, public_series
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Download
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.schedule import ScheduleSettings
from steelcast_schemas.series import ServiceSeries, ServiceSettings

AS_OF = date(2026, 7, 1)
PERIODS = (("2000-01", "2009-12"), ("2010-01", "2016-04"), ("2016-05", "2025-05"))
_PPI_DELAY, _SHORT_MONTHS = 16, 36
# They hold most of the weight, and take a third of the time.
_LEADING_MEMBERS = ModelSettings(
    members=("borrowed", "error_correction", "pass_through", "random_walk_drift")
)
_SERIES = {name: ServiceSeries.parse(keys) for name, keys in public_series().items()}


def read_public(folder: Path) -> dict[str, pd.DataFrame]:
    found = fetch_all(_SERIES, ServiceSettings(), folder=folder, from_files=folder)
    return {
        name: one.observations(name, _SERIES[name].delay_days, AS_OF)
        for name, one in found.items()
        if isinstance(one, Download)
    }


def errors(
    prices: pd.Series, drivers: dict[str, pd.DataFrame], model: ModelSettings, first: str, last: str
) -> pd.DataFrame:
    """Absolute percentage errors by origin and horizon, of a workspace on the usual schedule."""
    own = assumed_observations("price", prices.dropna(), _PPI_DELAY, AS_OF)
    ages = {name: _SERIES[name].max_age for name in drivers}
    rows = pd.concat([own, *drivers.values()])
    history = History.from_archive(rows, "price", [*drivers], AS_OF, ScheduleSettings().days, ages)
    table = run_backtest(history, model, pd.Period(first), pd.Period(last)).table
    table["error"] = (table["forecast"] / table["actual"] - 1).abs()
    return table.pivot_table("error", ["origin", "horizon"], "model")[["combined", "no_change"]]


def ratios(table: pd.DataFrame) -> Iterator[tuple[tuple[str, str], float]]:
    origin, horizon = (table.index.get_level_values(name) for name in ("origin", "horizon"))
    for first, last in PERIODS:
        for name, most in (("1-12", 12), ("1-3", 3)):
            rows = table[(origin >= first) & (origin <= last) & (horizon <= most)]
            if len(rows):
                yield (first, name), rows["combined"].mean() / rows["no_change"].mean()


def measure(prices: pd.Series, drivers: dict[str, pd.DataFrame], case: str) -> dict:
    model = ModelSettings() if case == "preset" else _LEADING_MEMBERS
    if case != "short":
        return dict(ratios(errors(prices, drivers, model, PERIODS[0][0], PERIODS[-1][1])))
    cuts = {str(origin): prices[origin - _SHORT_MONTHS + 1 :] for origin in SHORT_ORIGINS[::2]}
    tables = [
        errors(cut, drivers, model, at, at) for at, cut in cuts.items() if cut[:at].count() > 24
    ]
    return dict(ratios(pd.concat(tables)))


def main(data: Path, case: str = "preset") -> None:
    public = read_public(data / "fred")
    if case == "preset":
        rows = public["us_cold_rolled"]
        targets = {"cold_rolled": rows.set_index("period")["value"]}
        public = {name: public[name] for name in preset_drivers()}
    else:
        names = TUNING_INDEXES if case == "tuning" else HELD_OUT_INDEXES
        targets = dict(read_metals(data / "wide_panel.csv")[list(names)].items())
    without = {name: rows for name, rows in public.items() if name not in indicators()}
    for label, drivers in (("without", without), ("with", public)):
        found = {name: measure(one, drivers, case) for name, one in targets.items()}
        table = pd.DataFrame(found).T
        table.loc["geometric mean"] = np.exp(np.log(table).mean())
        print(f"{label} the indicators\n{table.round(3)}\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
