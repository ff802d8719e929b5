"""The paper's two component models: ARIMA-TF, and a network on the same month's drivers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Mask
from steelcast.data.snapshot import Snapshot
from steelcast.estimators.perceptron import Perceptron, train_perceptron
from steelcast.estimators.transfer.fit import TransferFit
from steelcast.estimators.transfer.search import search_transfer
from steelcast.sample import to_model_scale
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import Transform
from steelcast_schemas.study import StudySettings

COMPONENTS = ("arima_tf", "ann")
# Where drivers leave their fitted range, each start extrapolates in its own way. With only a few,
# the seed decides what hindsight was worth.
_NETWORK_STARTS = 100


@dataclass(frozen=True)
class Scale:
    """Prices, or logs of the price and of the drivers that were positive when fitted."""

    transform: Transform
    logged: Mask

    def target(self, prices: Floats) -> Floats:
        return to_model_scale(prices, self.transform)

    def drivers(self, values: Floats) -> Floats:
        if (values[:, self.logged] <= 0).any():
            raise SteelcastError(
                "A driver that was fitted in logs is zero or less in the holdout. "
                "Correct it, or use --transform none."
            )
        return np.log(values, out=values.copy(), where=self.logged)

    def prices(self, values: Floats) -> Floats:
        return np.exp(values) if self.transform == "log" else values


@dataclass(frozen=True)
class Components:
    """Both models, fitted on one snapshot. Forecasts are prices, a column for each model."""

    snapshot: Snapshot
    scale: Scale
    transfer: TransferFit
    network: Perceptron

    @classmethod
    def fit(cls, snapshot: Snapshot, settings: StudySettings) -> Self:
        logged = (snapshot.drivers.min(axis=0) > 0) & (settings.transform == "log")
        scale = Scale(settings.transform, logged)
        y, x = scale.target(snapshot.target), scale.drivers(snapshot.drivers)
        transfer = search_transfer(y, x, snapshot.driver_names, settings.transfer)
        network = train_perceptron(
            x[snapshot.observed],
            y[snapshot.observed],
            hidden=settings.hidden,
            starts=_NETWORK_STARTS,
            seed=settings.seed,
        )
        return cls(snapshot, scale, transfer, network)

    def fitted(self) -> Floats:
        """In-sample values (n, 2). ARIMA-TF's are one step ahead, and NaN at first."""
        x = self.scale.drivers(self.snapshot.drivers)
        return self.scale.prices(np.column_stack([self.transfer.fitted(), self.network.predict(x)]))

    def forecast(self, prices: Floats, drivers: Floats) -> Floats:
        """The h months (h, 2) that follow `prices` (n,), given `drivers` (n + h, k)."""
        y = self.scale.target(prices)
        past, future = np.split(self.scale.drivers(drivers), [len(y)])
        both = [self.transfer.forecast(future, y, past), self.network.predict(future)]
        return self.scale.prices(np.column_stack(both))

    def importances(self) -> Floats:
        return self.network.importances(self.scale.drivers(self.snapshot.drivers))
