"""The wider sets of series: those that the defaults were tuned on, and those held out.

The split was made by whole product groups, before any result was seen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.protocol import DRIVERS, read_metals

REFERENCES = ("cold_rolled", "steel_mill", "steel_pipe", "nonferrous")
TUNING_GROUPS = {
    "ore and scrap": ("WPU1011", "WPU101211", "scrap", "iron_ore"),
    "nonferrous scrap": ("WPU1023", "WPU102302"),
    "nonferrous metal": ("WPU102403", "WPU102802"),
    "nonferrous shapes": ("WPU10250238", "WPU102504", "copper_shapes"),
    "cans and hardware": ("WPU10310331", "WPU104", "WPU106601"),
    "other metal goods": ("WPU10810263", "WPU108801", "WPU10890564", "WPU10890811"),
    "steel": ("cold_rolled", "steel_mill", "steel_pipe"),
    "commodities": ("Aluminum", "Lead", "Rubber, RSS3", "Urea", "Crude oil, Brent"),
}
TUNING = tuple(name for group in TUNING_GROUPS.values() for name in group)
TUNING_INDEXES = tuple(name for name in TUNING if name.startswith("WPU"))
HELD_OUT_INDEXES = (
    *("WPU1015", "WPU101504", "WPU101508"),
    *("WPU1026", "WPU10260332"),
    *("WPU1072", "WPU10730170", "WPU107903"),
)
HELD_OUT_MARKETS = (
    *("japan_hrc", "china_rebar", "china_copper", "turkish_scrap", "turkish_metals"),
    *("Copper", "Tin", "Nickel", "Zinc"),
)
ORIGINS = pd.period_range("2010-01", "2022-10", freq="M")
SHORT_ORIGINS = pd.period_range("2013-01", "2022-10", freq="M")[::7]
_INVOICE_NOISE, _MONTHS_WITHOUT = 0.03, 0.2


@dataclass(frozen=True)
class Trial:
    """One backtest: a table, and the origins to forecast from."""

    table: pd.DataFrame
    target: str
    origins: pd.PeriodIndex

    @property
    def drivers(self) -> list[str]:
        return [name for name in self.table.columns if name != self.target]


def read_panel(data: Path) -> pd.DataFrame:
    """Every series, by month, from a folder of these files."""
    metals = read_metals(data / "us_metals.csv")
    sheet = pd.read_excel(
        data / "downloads/world_bank_pink_sheet.xlsx", "Monthly Prices", header=4, engine="calamine"
    ).iloc[1:]
    months = pd.PeriodIndex(sheet.iloc[:, 0].str.replace("M", "-"), freq="M")
    world = sheet.set_axis(months).rename(columns=str.strip)
    world = world[world.columns.intersection([*TUNING, *HELD_OUT_MARKETS])].astype(float)
    scrap = pd.read_excel(data / "markets/lme_scrap_turkey.xlsx", index_col=0, engine="calamine")
    lira = _monthly(data / "turkiye/GEM_USDTRY.csv")
    markets = {
        "japan_hrc": _monthly(data / "markets/japan_hrc.csv"),
        "china_rebar": _monthly(data / "markets/china_rebar_daily.csv"),
        "china_copper": _monthly(data / "markets/china_copper_daily.csv"),
        "turkish_scrap": _means(scrap["M01"]),
        "turkish_metals": _monthly(data / "turkiye/TP.TUFE1YI.T73.csv") / lira,
        "usd_try": lira,
    }
    return metals.join([read_metals(data / "wide_panel.csv"), world, pd.DataFrame(markets)])


def trials(
    panel: pd.DataFrame, target: str, origins: pd.PeriodIndex, months: int | None = None
) -> Iterator[Trial]:
    """The target beside all drivers and references: whole, or cut to `months` at each origin."""
    table = panel[list(dict.fromkeys([target, *DRIVERS, *REFERENCES]))]
    known = table[target].notna()
    origins = origins[known[origins]]
    if months is None:
        yield Trial(table, target, origins[known.cumsum()[origins] >= 24])
        return
    for origin in origins:
        prices = table[target].where(table.index > origin - months)
        if prices[:origin].count() >= 12 and known[: origin - months + 1].any():
            yield Trial(table.assign(**{target: prices}), target, pd.PeriodIndex([origin]))


def as_invoices(panel: pd.DataFrame, target: str) -> pd.DataFrame:
    """The target with noise of 3%, and no purchase in one month of five."""
    draws = np.random.default_rng(list(target.encode()))
    noisy = panel[target] * np.exp(draws.normal(0, _INVOICE_NOISE, len(panel)))
    return panel.assign(**{target: noisy.where(draws.random(len(panel)) > _MONTHS_WITHOUT)})


def _monthly(path: Path) -> pd.Series:
    return _means(pd.read_csv(path, index_col=0).iloc[:, 0])


def _means(values: pd.Series) -> pd.Series:
    return values.groupby(pd.to_datetime(values.index).to_period("M")).mean()
