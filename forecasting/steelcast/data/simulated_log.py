"""A simulated purchase log, as an ERP would export it. None of it is real."""

import numpy as np
import pandas as pd

from steelcast.data.simulation import simulated_market

# Price over the market's, usual lot in tonnes, lots a month, and the share invoiced in euros.
_GRADES = {
    "Hot rolled S235": (1.0, 120, 4, 0.0),
    "Cold rolled DC01": (1.18, 60, 4, 0.4),
    "Galvanised DX51D": (1.31, 40, 3, 1.0),
}
_MILLS = ("Simulated mill A", "Simulated mill B")


def simulated_log(last_month: pd.Period | str, months: int = 60, seed: int = 0) -> pd.DataFrame:
    """Three grades in dollars and euros. A later `last_month` adds rows and changes none."""
    market = simulated_market(last_month, months, seed)["steel"]
    rows = []
    for month, level in zip(pd.PeriodIndex(market.index), market, strict=True):
        random = np.random.default_rng([seed, month.ordinal])
        walk = np.random.default_rng(seed + 1).normal(0, 0.012, month.ordinal + 1)
        rate = round(1.15 * float(np.exp(walk @ 0.98 ** np.arange(len(walk))[::-1])), 4)
        for grade, (premium, lot, lots, in_euros) in _GRADES.items():
            for day in np.linspace(4, 28, lots).astype(int).tolist():
                euros = random.random() < in_euros
                price = level * premium * random.lognormal(0, 0.012) / (rate if euros else 1)
                rows.append(
                    {
                        "date": month.start_time.date().replace(day=day),
                        "supplier": _MILLS[random.integers(len(_MILLS))],
                        "grade": grade,
                        "tonnes": round(lot * random.uniform(0.6, 1.4), 1),
                        "price": round(price, 2),
                        "currency": "EUR" if euros else "USD",
                        "rate": rate if euros else 1.0,
                    }
                )
    log = pd.DataFrame(rows).sort_values("date", kind="stable", ignore_index=True)
    number = log.groupby(pd.PeriodIndex(log["date"], freq="M")).cumcount()
    log.insert(0, "document", [100 * int(f"{day:%Y%m}") for day in log["date"]] + number)
    return log
