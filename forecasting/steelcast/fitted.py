"""The forecast from the newest origin, with the fitted models and the evidence behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.engine.backtesting import Backtest, Progress, run_backtest
from steelcast.engine.combination import CONSTANT, PUBLISHED
from steelcast.engine.currency import naive_prices
from steelcast.engine.dollars import in_dollars, multiplier
from steelcast.engine.failures import left_out, no_forecast
from steelcast.engine.head_start import Start
from steelcast.engine.refitting import Cache
from steelcast.engine.steps import Steps
from steelcast.evaluation.summary import Evaluation
from steelcast.models.member import Fitted
from steelcast.sample import HORIZONS, Sample, moved
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice

# Ten years of origins: enough to judge by, and recent enough to describe today's market.
EVIDENCE_MONTHS = 120


@dataclass(frozen=True, eq=False)
class FittedForecast:
    target: str
    settings: ModelSettings
    snapshot: Snapshot
    backtest: Backtest
    """The last ten years of origins, this one included."""
    fitted: Mapping[str, Fitted]
    notices: tuple[Notice, ...]

    @classmethod
    def of(
        cls,
        history: History,
        settings: ModelSettings,
        cache: Cache | None = None,
        progress: Progress | None = None,
        evidence_months: int = EVIDENCE_MONTHS,
    ) -> Self:
        origin = history.origins[-1]
        backtest = run_backtest(
            history, settings, origin - evidence_months, origin, cache, progress, keep_fits=True
        )
        failed = backtest.failures[backtest.failures["origin"] == origin]
        if backtest.table["origin"].max() != origin:
            raise no_forecast(failed)
        snapshot = history.snapshot(origin)
        notices = (
            *backtest.about_data,
            *map(left_out, failed["member"], failed["reason"]),
            *(told for fit in backtest.fitted.values() for told in getattr(fit, "notices", ())),
        )
        return cls(
            history.target,
            settings,
            snapshot,
            backtest,
            backtest.fitted,
            tuple(map(Notice.of, notices)),
        )

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.backtest.table)

    @property
    def origin(self) -> pd.Period:
        return self.snapshot.origin

    @property
    def prices(self) -> "pd.Series[float]":
        return pd.Series(self.snapshot.target, index=self.snapshot.months, name=self.target)

    @cached_property
    def forecast(self) -> pd.DataFrame:
        table = self.backtest.table
        return table[table["origin"] == self.origin].reset_index(drop=True)

    @cached_property
    def rate_forecast(self) -> pd.DataFrame | None:
        """The exchange rate's forecast by month, with its `share` of the price's risk."""
        if self.backtest.currency is None or self.snapshot.rate is None:
            return None
        table = self.backtest.currency.rate
        return table[table["origin"] == self.origin].set_index("month")

    @property
    def rate_path(self) -> "pd.Series[float] | None":
        """The exchange rate that the forecast assumes, under its name."""
        rows = self.rate_forecast
        return None if rows is None else rows["forecast"].rename(rows["target"].iloc[0])

    @cached_property
    def in_dollars(self) -> "FittedForecast":
        """The forecast that the members made: this one, unless it has an exchange rate."""
        if self.backtest.currency is None or self.snapshot.rate is None:
            return self
        backtest = replace(self.backtest, table=self.backtest.currency.dollars, currency=None)
        snapshot = in_dollars(self.snapshot)
        return FittedForecast(self.target, self.settings, snapshot, backtest, self.fitted, ())

    @cached_property
    def weights(self) -> pd.DataFrame:
        """The published forecast's weights, horizon by member.

        Under `wls_unconstrained`, the column `constant` is a change on the model's scale.
        """
        weights = self.backtest.weights
        now = weights[(weights["origin"] == self.origin) & (weights["model"] == PUBLISHED)]
        return now.pivot_table(index="horizon", columns="member", values="weight", sort=False)

    @cached_property
    def followers(self) -> dict[str, tuple[str, ...]]:
        """For each driver, the members whose forecast moves with its future path."""
        baseline, members = self.predict(), self.weights.columns.drop(CONSTANT, errors="ignore")
        responds = {
            driver: self.predict(future_drivers={driver: 1.1 * path.to_numpy() + 1}) != baseline
            for driver, path in self.driver_paths().items()
            if isinstance(driver, str)
        }
        return {driver: tuple(members[moves[members].any()]) for driver, moves in responds.items()}

    def driver_paths(self) -> pd.DataFrame:
        """The future that the baseline assumes for each driver, in its own units."""
        paths = self._sample.driver_paths[: self.settings.horizon]
        paths = np.exp(paths, out=paths.copy(), where=self._sample.logged)
        return pd.DataFrame(paths, index=self._months, columns=list(self.snapshot.driver_names))

    def predict(
        self,
        snapshot: Snapshot | None = None,
        future_drivers: Mapping[str, Floats] | None = None,
    ) -> pd.DataFrame:
        """Prices by month and model from the models as fitted, under other data or paths."""
        snapshot = snapshot or self.snapshot
        if (rate := self.rate_path) is not None:
            dollars = self.in_dollars.predict(in_dollars(snapshot), future_drivers)
            local = dollars.mul(
                multiplier(snapshot, np.asarray(rate, dtype=np.float64)), axis="index"
            )
            naive = naive_prices(snapshot, self.settings.transform)
            return local.assign(
                **{name: naive[name][: len(local)] for name in naive if name in local}
            )
        sample = Sample.of(snapshot, self.settings.transform, self._sample.logged)
        paths = sample.driver_paths.copy()
        for driver, values in (future_drivers or {}).items():
            column = snapshot.driver_names.index(resolve(driver, snapshot.driver_names, "driver"))
            path = np.asarray(values, dtype=float)[: len(paths)]
            if sample.logged[column] and (path <= 0).any():
                raise SteelcastError(f"The path of '{driver}' reaches zero. Keep it positive.")
            paths[: len(path), column] = np.log(path) if sample.logged[column] else path
        steps = self._steps.under(sample)
        members = {name: steps.forecast(name, fit, paths) for name, fit in self.fitted.items()}
        if start := self.backtest.start:
            return self._from_start(start, snapshot, steps, members)
        changes = self._by_month(members)
        # As in the backtest, free weights are capped. A member's answer to a scenario is not.
        limit = max(sample.largest_change, np.abs(changes.to_numpy()).max())
        changes[PUBLISHED] = self.weighted(changes).sum(axis=1).clip(-limit, limit)
        return self._as_prices(changes, snapshot)

    def _from_start(
        self, start: Start, snapshot: Snapshot, steps: Steps, members: Mapping[str, Floats]
    ) -> pd.DataFrame:
        """The models' share is low since the quote holds their forecast. It holds no scenario, so
        their answer to one counts in full, in the days that are still to come."""
        usual, answers = start.rivals, dict.fromkeys(start.rivals, 0 * start.quote)
        for name, fitted in self.fitted.items():
            unmoved = steps.forecast(name, fitted, steps.sample.driver_paths)
            usual[name] = start.member(name, unmoved)
            answers[name] = (members[name] - unmoved) * steps.flat(start.unsettled)
        changes, moves = self._by_month(usual), self._by_month(answers)
        in_full = self.weighted(changes + moves.div(start.shares[: len(moves)], axis="index"))
        changes = (changes + moves).assign(**{PUBLISHED: in_full.sum(axis=1)})
        return self._as_prices(changes, snapshot)

    def _by_month(self, changes: Mapping[str, Floats]) -> pd.DataFrame:
        return pd.DataFrame(changes).head(self.settings.horizon).set_axis(self._months)

    def _as_prices(self, changes: pd.DataFrame, snapshot: Snapshot) -> pd.DataFrame:
        prices = moved(snapshot.target[-1], changes.to_numpy(), self.settings.transform)
        return pd.DataFrame(prices, index=changes.index, columns=changes.columns)

    def weighted(self, changes: pd.DataFrame) -> pd.DataFrame:
        """The terms of the published change, from the members' `changes` on the model's scale."""
        ahead = HORIZONS[: len(changes)].astype(float)
        terms = changes.assign(**{CONSTANT: self._steps.flat(ahead) / ahead})
        return terms[self.weights.columns] * self.weights.to_numpy()

    @cached_property
    def _steps(self) -> Steps:
        return Steps.on_the_day(in_dollars(self.snapshot), self._sample)

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of(in_dollars(self.snapshot), self.settings.transform)

    @property
    def _months(self) -> pd.PeriodIndex:
        return pd.period_range(self.origin + 1, periods=self.settings.horizon, name="month")
