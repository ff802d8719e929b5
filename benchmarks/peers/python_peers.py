"""statsforecast and Chronos-2, in their own environment.

Usage: python python_peers.py TABLE JOBS OUT AutoARIMA|AutoETS|AutoTheta|Chronos-2
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

HORIZON = 12
ENDS = ["forecast", "lo80", "hi80", "lo95", "hi95"]

Forecaster = Callable[[pd.Series, pd.DataFrame], np.ndarray]


def statsforecast(name: str) -> Forecaster:
    from statsforecast import models

    logged = name == "AutoARIMA"
    model = getattr(models, name)(season_length=1 if logged else 12)

    def forecast(prices: pd.Series, drivers: pd.DataFrame) -> np.ndarray:
        y = prices.to_numpy()
        result = model.forecast(np.log(y) if logged else y, HORIZON, level=[80, 95])
        ends = np.column_stack([result[k] for k in ("mean", "lo-80", "hi-80", "lo-95", "hi-95")])
        return np.exp(ends) if logged else ends

    return forecast


def chronos() -> Forecaster:
    from chronos import Chronos2Pipeline

    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

    def forecast(prices: pd.Series, drivers: pd.DataFrame) -> np.ndarray:
        past = {name: values.to_numpy() for name, values in drivers.items()}
        quantiles, _ = pipeline.predict_quantiles(
            [{"target": prices.to_numpy(), "past_covariates": past}],
            prediction_length=HORIZON,
            quantile_levels=[0.5, 0.1, 0.9, 0.025, 0.975],
        )
        return quantiles[0][0].numpy()

    return forecast


def main(table_path: str, jobs_path: str, out: str, name: str) -> None:
    table = pd.read_csv(table_path, index_col="month")
    forecast = chronos() if name == "Chronos-2" else statsforecast(name)
    rows = []
    for job in pd.read_csv(jobs_path).itertuples():
        known = table.loc[: job.origin].iloc[-job.months :].interpolate()
        known = known.dropna(subset=job.target)
        ends = pd.DataFrame(forecast(known[job.target], known[job.drivers.split()]), columns=ENDS)
        rows.append(ends.assign(target=job.target, origin=job.origin, horizon=ends.index + 1))
    pd.concat(rows).to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
