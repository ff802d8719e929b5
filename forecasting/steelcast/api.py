"""The verbs. Each takes a table, a `steelcast_flows.PriceFile` or a `steelcast_flows.Workspace`.

A table is from pandas or polars: wide, or long as `unique_id, ds, y`. A workspace knows its own
target, drivers and settings, so they may be left out. Serious notices are raised as
`SteelcastWarning`, and bad input as `SteelcastError`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from steelcast.data.history import History
from steelcast.data.monthly_table import parse_month
from steelcast.decisions.averages import BudgetResult
from steelcast.decisions.knowing import Changes, Scenario
from steelcast.decisions.money import UNCONVERTED, Money
from steelcast.decisions.periods import Tonnes, horizon_for
from steelcast.decisions.plan.costing import Actuals, cost_plan
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.result import PlanResult
from steelcast.decisions.plan.terms import parse_plan, plan_months
from steelcast.decisions.scenarios import ScenarioResult
from steelcast.engine.backtesting import Progress
from steelcast.experiments import Experiment, run_experiment
from steelcast.outlook import Outlook
from steelcast.request import Keywords, Request, StudyKeywords, check_keywords
from steelcast.subject import Month, Subject
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError, options_as_keywords
from steelcast_schemas.notices import by_severity
from steelcast_schemas.plan import PlanSettings, Terms
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.study import StudySettings

if TYPE_CHECKING:
    from steelcast.paper.procedure import Study

Drivers = str | Sequence[str] | None


@options_as_keywords()
def fit(
    prices: object, target: str | None = None, drivers: Drivers = None, **keywords: Unpack[Keywords]
) -> Outlook:
    """Fit the members to `target`, backtest them over ten years, and forecast from its last month.

    `keywords` are the model's settings, such as `horizon=18`; the options for reading, such as
    `weight="tonnes"`; `delays`, the months by which a driver is published late; and the `unit`
    and `label` that a report shows.
    """
    subject = _subject(prices, target, drivers, keywords)
    outlook = replace(subject, cache=subject.cache or {}).outlook()
    _warn(outlook.notices)
    return outlook


@options_as_keywords()
def forecast(
    table: object, target: str | None = None, drivers: Drivers = None, **keywords: Unpack[Keywords]
) -> pd.DataFrame:
    """The table of `fit(...).forecast` alone, which is quicker. `attrs["notices"]` has those."""
    outlook = _subject(table, target, drivers, keywords).outlook(evidence_months=0)
    _warn(outlook.notices)
    return _with_notices(outlook.forecast, outlook.notices)


@options_as_keywords()
def backtest(
    table: object,
    target: str | None = None,
    drivers: Drivers = None,
    *,
    first_origin: Month = None,
    last_origin: Month = None,
    **keywords: Unpack[Keywords],
) -> pd.DataFrame:
    """What `forecast` would have said at each origin, beside what then happened."""
    result = _subject(table, target, drivers, keywords).backtest(first_origin, last_origin)
    _warn(result.notices)
    return _with_notices(result.table, result.notices)


@options_as_keywords()
def budget(
    table: object,
    target: str | None = None,
    drivers: Drivers = None,
    *,
    period: str | None = None,
    tonnes: Tonnes | None = None,
    budget: float | None = None,
    money: Money = UNCONVERTED,
    contract: Terms | None = None,
    scenario: Scenario | Mapping[str, Changes] | None = None,
    **keywords: Unpack[Keywords],
) -> BudgetResult:
    """`fit`, then `Outlook.budget`."""
    subject = _subject(table, target, drivers, keywords)
    horizon = horizon_for(period, tonnes, subject.history.origins[-1], subject.settings.horizon)
    result = subject.outlook(horizon).budget(
        period, tonnes=tonnes, budget=budget, money=money, contract=contract, scenario=scenario
    )
    _warn(result.notices)
    return result


@options_as_keywords()
def plan(
    outlooks: Mapping[str, Outlook | pd.Series],
    settings: PlanSettings | Mapping[str, Any],
    actuals: Actuals | None = None,
) -> PlanResult:
    """Cost a purchasing plan, whose `settings` have the keys of a workspace's `[plan]`.

    `outlooks` holds what `fit` gave for each target, and the past of each exchange rate as a series
    by date. A line's `tonnes`, and a rate of your own, may be such a series too.
    """
    settings = parse_plan(settings)
    if not isinstance(outlooks, Mapping) or not all(
        isinstance(one, Outlook) or (isinstance(one, pd.Series) and name in settings.rates)
        for name, one in outlooks.items()
    ):
        raise SteelcastError(
            "A plan needs forecasts by name. Give them as {'steel': steelcast.fit(...)}, with the "
            "past of any line's exchange rate as a series by date."
        )
    fitted = {name: one for name, one in outlooks.items() if isinstance(one, Outlook)}
    rates = {
        name: Market.of_rate(history_of(one.to_frame(name), name))
        for name, one in outlooks.items()
        if isinstance(one, pd.Series)
    }
    # A rate that is not given may be one that a price was forecast with.
    origins = {
        str(one.rate_path.name): one.origin for one in fitted.values() if one.rate_path is not None
    }
    origins |= {name: one.origin for name, one in rates.items()}
    origins |= {name: one.origin for name, one in fitted.items()}
    last = plan_months(settings, origins)[-1]
    prices = {name: replace(one.market(last), name=name) for name, one in fitted.items()}
    own = {one.rate.name: one.rate for one in prices.values() if one.rate}
    result = cost_plan(settings, own | rates | prices, actuals)
    _warn(result.notices)
    return result


@options_as_keywords()
def scenario(
    table: object,
    target: str | None = None,
    drivers: Drivers = None,
    *,
    scenarios: Mapping[str, Scenario],
    money: Money = UNCONVERTED,
    **keywords: Unpack[Keywords],
) -> ScenarioResult:
    """`fit`, then `Outlook.scenario`."""
    outlook = _subject(table, target, drivers, keywords).outlook(evidence_months=0)
    result = outlook.scenario(scenarios, money=money)
    _warn(result.notices)
    return result


@options_as_keywords()
def experiment(
    table: object,
    target: str | None = None,
    drivers: Drivers = None,
    *,
    vary: Mapping[str, Sequence[Any]],
    first_origin: Month = None,
    last_origin: Month = None,
    **keywords: Unpack[Keywords],
) -> Experiment:
    """Test every combination of the values in `vary` against `drivers` and the settings.

    For example, `vary={"window": [60, 180], "drivers": [["iron_ore"], []]}` makes four trials.
    """
    subject = _subject(table, target, drivers, keywords)
    result = experiment_on(subject, vary, first_origin, last_origin)
    _warn(result.notices)
    return result


@options_as_keywords()
def study(
    table: object,
    target: str | None = None,
    drivers: Drivers = None,
    *,
    first: Month = None,
    last: Month = None,
    **keywords: Unpack[StudyKeywords],
) -> "Study":
    """Fit, combine and compare ARIMA-TF and a network as Terregrossa and Şener (2023) do.

    The months from `first` to `last` are used. `keywords` are those for reading, and the study's
    settings, such as `holdout=12` or `transfer={"p": 1, "d": 1, "delays": {"ore": 0}}`.
    """
    given: dict[str, Any] = dict(keywords)
    check_keywords(given, [*StudyKeywords.__annotations__, *ReadOptions.model_fields])
    settings = {key: given.pop(key) for key in StudySettings.model_fields if key in given}
    result = study_of(_subject(table, target, drivers, given), first, last, settings)
    _warn(result.notices)
    return result


@options_as_keywords()
def history_of(
    table: object, target: str, drivers: Drivers = (), delays: Mapping[str, int] | None = None
) -> History:
    return _subject(table, target, drivers, {"delays": delays}).history


def experiment_on(
    subject: Subject,
    vary: Mapping[str, Sequence[Any]],
    first_origin: Month = None,
    last_origin: Month = None,
    progress: Progress | None = None,
) -> Experiment:
    first, last = parse_month(first_origin), parse_month(last_origin)
    if first is None and subject.trial_months:
        first = (last or subject.history.origins[-1]) - subject.trial_months
    what = subject.history_with, subject.drivers, subject.settings
    return run_experiment(*what, vary, first, last, subject.cache, progress)


def study_of(subject: Subject, first: Month, last: Month, settings: Mapping[str, Any]) -> "Study":
    # Its unit root tests take seconds to import, which no other verb should wait for.
    from steelcast.paper import procedure

    found = subject.table_with(subject.drivers)
    target, *drivers = found.table.columns
    result = procedure.study(found.table, target, drivers, first=first, last=last, **settings)
    return replace(result, notices=tuple(by_severity((*found.notices, *result.notices))))


def _subject(
    prices: object, target: str | None, drivers: Drivers, keywords: Mapping[str, Any]
) -> Subject:
    return Subject.of(prices, Request.of(target, drivers, keywords))


def _warn(notices: Iterable[str]) -> None:
    Digest.of(notices).warn(stacklevel=4)


def _with_notices(table: pd.DataFrame, notices: Iterable[str]) -> pd.DataFrame:
    table.attrs["notices"] = tuple(by_severity(notices))
    return table
