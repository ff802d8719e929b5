"""The small workspace, with its price quoted by day and a curve beside it."""

import numpy as np
import pandas as pd

from tests.support.desk import MARKET, Desk

_DAYS = pd.bdate_range("2020-07-01", "2024-12-31", name="date")
_WALK = 700 * np.exp(np.random.default_rng(0).normal(0, 0.008, len(_DAYS)).cumsum())
QUOTES = pd.DataFrame({"steel": _WALK.round(2)}, _DAYS)
CURVE = pd.DataFrame({f"M0{n}": (_WALK * (1 + n / 200)).round(2) for n in range(1, 5)}, _DAYS)


class DailyDesk(Desk):
    def __init__(self, root, extra=""):
        super().__init__(root, extra=extra)
        self.edit('path = "steel.csv"\ndelay_days = 10', 'path = "steel.csv"')
        self.edit("[targets.steel]", '[targets.steel]\ncurve = "curve.csv"')
        self.quote("2024-07-12")

    def publish(self, month, market=MARKET):
        market.loc[:month, ["iron_ore"]].to_csv(self.root / "iron_ore.csv")

    def quote(self, day, quotes=QUOTES, curve=CURVE):
        quotes.loc[:day].to_csv(self.root / "steel.csv")
        if curve is not None:
            curve.loc[:day].to_csv(self.root / "curve.csv")
