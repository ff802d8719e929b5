"""What a plan's lines have bought so far, from their purchase logs."""

import math
from collections import defaultdict
from contextlib import suppress

import pandas as pd

from steelcast.data.vintages import standing
from steelcast.decisions.plan.costing import Actuals
from steelcast.decisions.plan.terms import each_month
from steelcast.reading.monthly import MonthlyFile
from steelcast_flows.files.reader import read_series, with_rates
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import PlanSettings
from steelcast_schemas.series import FileSeries, rates_of
from steelcast_schemas.units import per_tonne, unit_of_weight


def purchases(
    folder: Folder, plan: PlanSettings, months: pd.PeriodIndex, last: pd.Period
) -> tuple[Actuals, list[Notice]]:
    """For the plan's `months` up to `last`, with any doubt about those rows.

    Lines that share a log share its tonnes as they were planned to.
    """
    passed, sharing = months[months <= last], defaultdict(list)
    for name, line in plan.lines.items() if len(passed) else ():
        own = folder.settings.targets[folder.target(line.target)].series
        series = resolve(line.log, folder.settings.series, "series") if line.log else own
        block = folder.settings.series[series]
        if line.log and not (isinstance(block, FileSeries) and block.weight):
            words = "The `log` of the line '{subject}' must be a file's series with a `weight`."
            raise SteelcastError(Notice("plan_not_a_log", words, subject=name))
        # A line with a price of its own only follows its target, which is other goods.
        if line.log or (isinstance(block, FileSeries) and block.weight and line.price is None):
            sharing[series].append(name)

    actuals, doubts = {}, []
    for series, names in sharing.items():
        block = folder.settings.series[series]
        assert isinstance(block, FileSeries)
        log = _read(folder, series, block)
        # A month without a row is one without a purchase, unless the export stops before it.
        ends = max(log.table.index[-1], log.log_ends or log.table.index[-1])
        unfinished = {one.values["month"] for one in log.notices if one.kind == "unfinished"}
        covered = passed[(passed <= ends) & ~passed.astype(str).isin(unfinished)]
        sums, units = _sums(log, covered), per_tonne(block.unit)
        price = units * sums["cost"] / sums["quantity"]
        # A quantity is in the price's unit, unless its heading names another.
        named = unit_of_weight(str(block.weight)) if not block.per_tonne else ""
        tonnes = sums["quantity"] / (per_tonne(named) if named else units)
        rate = _paid_rates(folder, series, block, plan.currency, sums["cost"])
        planned = pd.DataFrame(
            {name: each_month(plan.lines[name].tonnes, months, name, "tonnes") for name in names}
        ).loc[covered]
        shares = planned.div(planned.sum(axis="columns"), axis="index").fillna(1 / len(names))
        for name in names:
            bought = pd.DataFrame({"tonnes": tonnes * shares[name], "price": price})
            converted = plan.lines[name].exchange_rate is not None
            actuals[name] = bought.assign(rate=rate) if converted else bought
        slips = (one for one in log.notices if one.kind == "slip")
        doubts += [one for one in slips if one.values["month"] in covered.astype(str)]
    return actuals, doubts


def _sums(log: MonthlyFile, months: pd.PeriodIndex) -> pd.DataFrame:
    return next(iter(log.bought.values())).reindex(months, fill_value=0.0)


def _paid_rates(
    folder: Folder, series: str, block: FileSeries, currency: str, costs: "pd.Series[float]"
) -> "pd.Series[float] | float":
    """As the invoices were booked. Where the log does not say, NaN leaves it to the line's rate."""
    if block.rate_column and block.in_currency and currency not in ("", block.in_currency):
        with suppress(SteelcastError):
            booked = _read(folder, series, block.model_copy(update={"in_currency": currency}))
            rates = _sums(booked, pd.PeriodIndex(costs.index))["cost"] / costs.where(costs != 0)
            return rates.where(rates > 0)
    return math.nan


def _read(folder: Folder, series: str, block: FileSeries) -> MonthlyFile:
    rates = {
        name: standing(folder.store.archive.read([name]))
        for name in rates_of(series, folder.settings.series)
    }
    options = with_rates(block, folder.root, rates)
    return read_series(folder.path_of(block.path), options, block.column, folder.today())
