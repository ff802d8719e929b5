"""Try a workspace's series without storing anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast.data.derived import add_derived
from steelcast.data.head_start import HeadStart
from steelcast.data.leaps import curve_leaps
from steelcast.data.plausibility import find_slips
from steelcast.data.vintages import as_months, day_number, standing
from steelcast.reading.curve import CurveFile
from steelcast_flows.sources.curves import fetch_curve
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Download, Failure, Outcome
from steelcast_flows.store.days import NO_DAYS, as_curve, new_curve, newest_day
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import PublishedSeries, Series, ServiceSettings, with_inputs
from steelcast_schemas.settings import Settings

_COLUMNS = ["series", "status", "first", "last", "value", "unit", "title"]
# Someone is waiting for the answer.
_IMPATIENT = {"timeout": 10, "attempts": 3}


@dataclass(frozen=True)
class Trial:
    table: pd.DataFrame
    failures: dict[str, list[str]]
    """Each reason, and the series that failed for it."""
    notices: list[Notice]


def try_series(
    settings: Settings, folder: Path, names: Sequence[str], from_files: Path | None, today: date
) -> Trial:
    """Fetch and derive the named series, or all of them."""
    known = [*settings.series, *settings.curves]
    chosen = [resolve(name, known, "series") for name in names] or known
    asked = [name for name in chosen if name in settings.series]
    series = {name: settings.series[name] for name in with_inputs(asked, settings.series)}
    services = ServiceSettings.parse(_IMPATIENT | settings.services.model_dump(exclude_unset=True))
    results = fetch_all(
        series, services, folder=folder, from_files=from_files, today=today, checking=True
    )
    observed = {
        name: result.observations(name, block.delay_days, today)
        for name, block in series.items()
        if isinstance(block, PublishedSeries) and isinstance(result := results[name], Download)
    }
    rows: list[tuple[object, ...]] = []
    failures = defaultdict(list)
    notices: list[Notice] = []
    for name, block in series.items():
        result = results.get(name) or _derived(name, series, observed)
        if isinstance(result, Failure):
            failures[result.reason].append(name)
            rows.append((name, "failed", None, None, None, block.unit, block.title))
            continue
        values = standing(observed[name]) if name in observed else result.values
        first, last = values.index[[0, -1]]
        found = [*(block.naming(name, one) for one in result.notices), *find_slips(name, values)]
        slips = any(one.kind == "slip" for one in found)
        notices += found
        # The origin is usually two months back, when the last month is yet to be published.
        stale = last < pd.Period(today, "M") - 2 - block.max_age
        status = "implausible" if slips else "stale" if stale else "ok"
        title = result.title or block.describe()
        rows.append((name, status, first, last, values.iloc[-1], result.unit, title))
    for name, curve in settings.curves.items():
        if name in chosen:
            try:
                rows.append(_curve_row(name, fetch_curve(curve, folder, today), today, notices))
            except SteelcastError as error:
                failures[error.notice].append(name)
                rows.append((name, "failed", None, None, None, "", ""))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table = table.astype({"first": "period[M]", "last": "period[M]", "value": float})
    return Trial(table, dict(failures), notices)


def _curve_row(
    name: str, file: CurveFile, today: date, notices: list[Notice]
) -> tuple[object, ...]:
    """Its newest strip: the first and last months of delivery, and the nearest price."""
    rows = new_curve(NO_DAYS, file, today)
    if not len(rows):
        words = "All of the curve is dated after today. Check its dates."
        raise SteelcastError(Notice("future_curve", words))
    leaps, strip = curve_leaps(name, rows["day"], rows["month"], rows["value"]), newest_day(rows)
    notices += [*file.notices, *leaps]
    first, last = as_months(strip["month"][[0, -1]].astype("int64"))
    curve = as_curve(rows)
    about = HeadStart.of(first.ordinal - 1, day_number(today), None, curve).notices
    status = "implausible" if leaps else "stale" if about else "ok"
    title = "Curve without a date" if file.days is None else f"Curve of {file.days.max()}"
    return name, status, first, last, strip["value"][0], "", title


def _derived(
    name: str, series: Mapping[str, Series], observed: Mapping[str, pd.DataFrame]
) -> Outcome:
    needed = {one: series[one] for one in with_inputs([name], series)}
    inputs = [one for one, block in needed.items() if isinstance(block, PublishedSeries)]
    if any(one not in observed for one in inputs):
        return Failure("An input failed. Mend that first.", outage=False)
    try:
        rows = add_derived(pd.concat([observed[one] for one in inputs]), needed)
    except SteelcastError as error:
        return Failure(error.notice, outage=False)
    rows = rows[rows["series"] == name]
    if rows.empty:
        return Failure("Its inputs have no month in common. Check `inputs`.", outage=False)
    return Download(standing(rows), title=series[name].title, unit=series[name].unit)
