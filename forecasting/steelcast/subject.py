"""What every verb works on. A table, a file and a workspace each become a `Subject`, once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from os import PathLike
from typing import Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from steelcast.data.exchange import NO_RATE_FOR_PATH, ExchangeRate
from steelcast.data.history import History
from steelcast.data.monthly_table import parse_month, read_monthly
from steelcast.data.quotes import Quotes
from steelcast.data.standing import with_days, with_driver_days
from steelcast.decisions.money import Money
from steelcast.decisions.others import Others
from steelcast.engine.backtesting import Backtest, Progress, run_backtest
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.fitted import EVIDENCE_MONTHS
from steelcast.labels import Labels
from steelcast.outlook import Outlook, make_outlook
from steelcast.reading.frames import sheets_of
from steelcast.reading.monthly import MonthlyFile
from steelcast.reading.other_forecasts import read_other_forecasts
from steelcast.request import Request
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Knowledge, OtherForecast
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.names import fold, resolve
from steelcast_schemas.notices import Notice, Option, by_severity
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import without_unit

Month = pd.Period | str | None

_NOT_AS_ISSUED = Notice(
    "not_as_issued",
    "This is not the forecast that was last issued: the data, the settings or the version of "
    "steelcast have changed since.",
)


@dataclass(frozen=True, eq=False)
class Subject:
    drivers: Sequence[str]
    settings: ModelSettings
    history_with: Callable[[Sequence[str]], History]
    """The target with any choice of drivers, with the notices about their data."""
    table_with: Callable[[Sequence[str]], MonthlyFile]
    """The same series by month as last revised, the target first."""
    labels: Labels = field(default_factory=Labels)
    cache: Cache | None = None
    issued: pd.DataFrame | None = None
    """The forecast that a workspace last issued, with its `attrs["notices"]`."""
    delayed: Sequence[str] = ()
    """The series that were given a delay, which holds in any trial that has them as drivers."""
    trial_months: int | None = None
    """How far back an experiment goes unless told; by default, all the way."""
    knowledge: Knowledge = field(default_factory=Knowledge)

    @classmethod
    def of(cls, prices: object, request: Request) -> "Subject":
        if isinstance(prices, str | PathLike):
            raise SteelcastError(
                "A path is not a table. Give steelcast_flows.PriceFile(path) for a file, or "
                "steelcast_flows.Workspace.open(path) for a workspace."
            )
        if isinstance(prices, Source) and callable(prices.subject):  # A column is no method.
            subject = prices.subject(request)
        else:
            subject = cls.of_table(partial(read_monthly, prices, options=request.reading), request)
        labels = subject.labels
        banner = ". ".join(filter(None, (labels.label, request.label)))
        unit = labels.unit_in(Money(unit=request.unit))
        subject = replace(subject, labels=replace(labels, label=banner, unit=unit))
        return replace(subject, knowledge=subject._knowing(request))

    @classmethod
    def of_table(
        cls, read: Callable[[Sequence[str]], MonthlyFile], request: Request, source: str = ""
    ) -> Self:
        """From a way to `read` named columns by month."""
        if (target := request.target) is None:
            words = "The price to forecast is not named. Give its column with {option}."
            raise SteelcastError(Notice("no_target", words, option=Option("target")))
        rate = [request.exchange_rate] if request.exchange_rate else []
        if request.rate_path and not rate:
            raise SteelcastError(NO_RATE_FOR_PATH)
        if rate and fold(rate[0]) == fold(target):
            raise SteelcastError(f"'{target}' is the price. Name its exchange rate's own column.")
        read_once = cache(read)

        def table_with(drivers: Sequence[str]) -> MonthlyFile:
            return read_once((target, *drivers))

        def history_with(drivers: Sequence[str]) -> History:
            found = table_with(
                [*(one for one in drivers if fold(one) not in map(fold, rate)), *rate]
            )
            price, *others = found.table.columns
            used = set(map(fold, others))
            late = {
                resolve(name, others, "driver"): months
                for name, months in request.delays.items()
                if fold(name) in used
            }
            history = History.from_table(found.table, price, others, late)
            if rate:
                daily = found.days.get(others[-1])
                quotes = Quotes.from_file(daily) if daily else None
                exchange = ExchangeRate(others[-1], request.rate_path, quotes)
                history = replace(history, exchange=exchange)
            history = replace(history, notices=(*found.notices, *history.notices))
            history = with_driver_days(history, found.days)
            history = with_days(history, found.days.get(price), request.curve, request.day)
            return replace(history, notices=tuple(by_severity(history.notices)))

        drivers = request.drivers or ()
        for name in request.delays:
            if fold(name) not in map(fold, drivers):
                table_with([name])  # Refuses a misspelt name.
        labels = Labels(
            unit=request.reading.unit_of(table_with(drivers).table.columns[0]), source=source
        )
        settings = request.settings(ModelSettings())
        return cls(drivers, settings, history_with, table_with, labels, delayed=(*request.delays,))

    @cached_property
    def history(self) -> History:
        history = self.history_with(self.drivers)
        for name in self.delayed:
            resolve(name, list(history.series)[1:], "driver")
        return replace(history, knowledge=self.knowledge)

    def outlook(
        self,
        horizon: int | None = None,
        progress: Progress | None = None,
        evidence_months: int = EVIDENCE_MONTHS,
    ) -> Outlook:
        """Nothing is stored or issued."""
        settings = self.settings
        if horizon is not None:
            settings = ModelSettings.parse({**dict(settings), "horizon": horizon})
        outlook = make_outlook(self.history, settings, self.cache, progress, evidence_months)
        notices = tuple(by_severity((*outlook.notices, *self._beside_issued(outlook.forecast))))
        return replace(outlook, notices=notices, labels=self.labels, cache=self.cache)

    def backtest(
        self, first_origin: Month, last_origin: Month, progress: Progress | None = None
    ) -> Backtest:
        first, last = parse_month(first_origin), parse_month(last_origin)
        cache = {} if self.cache is None else self.cache
        ours = run_backtest(self.history, self.settings, first, last, cache, progress)
        others = Others.beside(ours.table, self.history, self.settings, cache)
        table = pd.concat([ours.table, others.table], ignore_index=True)
        return replace(ours, table=table, notices=(*ours.notices, *others.notices))

    def _knowing(self, request: Request) -> Knowledge:
        """What was given goes before what a workspace has stored."""
        given: dict[str, object] = {"assume": request.assume, "blend": request.blend}
        if request.others is not None:
            names = self.history.target, without_unit(self.history.target)
            given["others"] = _other_forecasts(request.others, names, self.labels.unit)
        known = self.knowledge.model_copy(update={k: v for k, v in given.items() if v is not None})
        if request.blend and not known.others:
            words = "There is nothing to blend. Give other people's forecasts with {option}."
            raise SteelcastError(Notice("nothing_to_blend", words, option=Option("others")))
        return known

    def _beside_issued(self, fresh: pd.DataFrame) -> Sequence[Notice]:
        """If it is the forecast that was issued, the doubts about that one hold for it too."""
        if self.issued is None:
            return ()
        if not _same_forecast(self.issued, fresh):
            return (_NOT_AS_ISSUED,)
        return Digest.of(self.issued.attrs["notices"]).serious


@runtime_checkable
class Source(Protocol):
    """Prices kept outside Python, such as `steelcast_flows.PriceFile` and `Workspace`."""

    def subject(self, request: Request) -> Subject: ...


@runtime_checkable
class ForecastSource(Protocol):
    """Other people's forecasts kept outside Python, in a `steelcast_flows.PriceFile`."""

    def forecasts_of(self, names: Sequence[str], unit: str) -> tuple[OtherForecast, ...]: ...


def _other_forecasts(given: object, names: Sequence[str], unit: str) -> tuple[OtherForecast, ...]:
    if isinstance(given, ForecastSource):
        return given.forecasts_of(names, unit)
    if isinstance(given, str | PathLike):
        raise SteelcastError("A path is not a table. Give others=steelcast_flows.PriceFile(path).")
    return read_other_forecasts(sheets_of(given), ReadOptions(), "Other forecaster", names, unit)


def _same_forecast(issued: pd.DataFrame, fresh: pd.DataFrame) -> bool:
    """Whether the published forecasts agree in the months that both cover."""
    both = issued[issued["model"] == PUBLISHED].merge(fresh, on=["model", "origin", "month"])
    return not both.empty and np.allclose(both["forecast_x"], both["forecast_y"], atol=0)
