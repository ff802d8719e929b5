"""The prices by day that a run would add to the archive, and what to doubt in them."""

from typing import NamedTuple

import numpy as np

from steelcast.data.leaps import curve_leaps, quote_leaps
from steelcast_flows.pipeline.run import Run
from steelcast_flows.sources.curves import fetch_curve
from steelcast_flows.sources.results import Download
from steelcast_flows.store.days import NO_DAYS, DayRows, new_curve, new_quotes, standing_days
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import PublishedSeries

# Older quotes are judged with their months. The forecast starts from these.
_NEWEST_QUOTES = 25


class Intake(NamedTuple):
    rows: DayRows
    notices: list[Notice]
    problems: list[Notice]
    """Reasons not to archive the rows unless someone accepts them."""


def delay_of(block: PublishedSeries, download: Download) -> int:
    """Of a target. A service's usual delay is that of a monthly figure, and not of a quote."""
    return block.delay_days if not download.days or "delay_days" in block.model_fields_set else 0


def review_quotes(run: Run, name: str, download: Download, delay: int) -> Intake:
    """For a series that is a target. The notices are the download's own, as far as they apply."""
    stored, notices = run.days([name]).get(name, NO_DAYS), list(map(Notice.of, download.notices))
    rows = new_quotes(stored, download.days, delay, run.as_of, run.workspace.today())
    if download.days is None:
        return Intake(rows, notices, [])
    # The running month is not left out, and nothing is said of prices that are not yet known.
    notices = [
        one
        for one in notices
        if one.kind != "unfinished"
        and not (one.kind == "slip" and one.values.get("day", "") > str(run.as_of))
    ]
    now = standing_days(np.concatenate([stored, rows]))
    if download.days.purchases:
        return Intake(rows, notices, [])
    new = np.flatnonzero(np.isin(now["day"], rows["day"]))
    new = new[new >= len(now) - _NEWEST_QUOTES]
    return Intake(rows, notices, quote_leaps(name, now["day"], now["value"], new))


def review_curve(run: Run, name: str) -> Intake:
    file = fetch_curve(run.settings.curves[name], run.workspace.root, run.as_of)
    stored = run.days([name]).get(name, NO_DAYS)
    rows = new_curve(stored, file, run.as_of)
    notices = [
        Notice(one.kind, "{subject}: {notice}", one.severity, name, notice=one)
        for one in file.notices
        # To a run with a past date, later prices are no mistake.
        if not (run.backdated and len(file.prices) and one.kind == "future_curve")
    ]
    now = standing_days(np.concatenate([stored, rows]))
    if not np.isin(now["day"][-1:], rows["day"]).any():
        return Intake(rows, notices, [])
    return Intake(rows, notices, curve_leaps(name, now["day"], now["month"], now["value"]))
