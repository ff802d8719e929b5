"""What is wrong with the archived series on a date."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta

import numpy as np
import pandas as pd

from steelcast.data.vintages import rebase_factor, standing
from steelcast_schemas.alerts import Finding, Kind
from steelcast_schemas.notices import Notice

SERIES_KINDS: tuple[Kind, ...] = ("stale_series", "large_revision")
GRACE_DAYS = 45
DISCONTINUED_DAYS = 365
REVISION_DAYS = 45  # longer than the gap between monthly runs, so that one of them sees it
REVISION_SHARE = 0.05


def series_findings(
    observations: pd.DataFrame, as_of: date, due_days: Mapping[str, int], own: Collection[str] = ()
) -> list[Finding]:
    """Stale and heavily revised series among those in `due_days`.

    `due_days` is each one's usual publication delay, in days after the end of a period. A change
    in one of the user's `own` series is a correction, and so no revision.
    """
    today = pd.Timestamp(as_of)
    known = observations[
        (observations["known_at"] <= today) & observations["series"].isin(list(due_days))
    ]
    findings = []
    for name, rows in known.groupby("series"):
        now = standing(rows)
        revision = None if name in own else _revision(rows, now, as_of)
        messages = _staleness(now, today, due_days[str(name)]), revision
        findings += [
            Finding(kind=kind, subject=str(name), message=message.but(subject=str(name)))
            for kind, message in zip(SERIES_KINDS, messages, strict=True)
            if message
        ]
    return findings


def _staleness(values: "pd.Series[float]", today: pd.Timestamp, due_days: int) -> Notice | None:
    if values.empty:
        return Notice("all_withdrawn", "Every value has been withdrawn.", "serious")
    last = values.index[-1]
    months_apart = int(min(np.diff(values.index[-12:].astype("int64")), default=1))
    due = (last + months_apart).end_time.normalize() + pd.Timedelta(days=due_days)
    late = (today - due).days
    if late <= GRACE_DAYS:
        return None
    kind, words = (
        "stale",
        "Its last value is for {last}; the next was due on {due}, {late} days ago.",
    )
    if late > DISCONTINUED_DAYS:
        kind, words = "discontinued", words + " It looks discontinued."
    return Notice(kind, words, last=last, due=due.date(), late=late)


def _revision(rows: pd.DataFrame, now: "pd.Series[float]", as_of: date) -> Notice | None:
    """Compare the values that recent rows replaced with the newest ones."""
    rows = rows.sort_values("known_at", kind="stable")
    rows = rows.assign(replaced=rows.groupby("period")["value"].shift())
    recent = rows[rows["known_at"] > pd.Timestamp(as_of - timedelta(REVISION_DAYS))]
    old = recent.groupby("period")["replaced"].first().dropna()
    new = now.reindex(old.index)
    if len(gone := new.index[new.isna()]):
        words = "The source withdrew {count} of its values, the latest for {month}."
        return Notice("withdrawn", words, count=len(gone), month=gone[-1])
    if (factor := rebase_factor(old.combine_first(now), now)) != 1:
        words = "It was rebased: its values are {factor} times what they were."
        return Notice("rebased", words, factor=f"{factor:.4g}")
    size = (new - old).abs()
    usual_change = now.diff().abs().tail(36).median()
    # The second test spares rates near zero, whose every revision is large in relative terms.
    large = size[(size > REVISION_SHARE * old.abs()) & (size > usual_change)]
    if large.empty:
        return None
    month = large.index[-1]
    words = (
        "{count} of its {total} values changed by more than {limit:.0%}; the latest, for {month}, "
    )
    words += "rose " if new[month] > old[month] else "fell "
    words += "by {change:.1%}." if old[month] else "from zero."
    change = large[month] / abs(old[month]) if old[month] else 0
    return Notice(
        "revised",
        words,
        count=len(large),
        total=len(now),
        limit=REVISION_SHARE,
        month=month,
        change=change,
    )
