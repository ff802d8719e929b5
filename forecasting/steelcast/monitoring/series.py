"""What is wrong with the archived series on a date."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from steelcast.data.vintages import rebase_factor
from steelcast_schemas.alerts import Finding, Kind
from steelcast_schemas.notices import Notice

SERIES_KINDS: tuple[Kind, ...] = ("stale_series", "large_revision")
GRACE_DAYS = 45
DISCONTINUED_DAYS = 365
REVISION_DAYS = 45  # longer than the gap between monthly runs, so that one of them sees it
REVISION_SHARE = 0.05


def series_findings(
    observations: pd.DataFrame, as_of: date, due_days: Mapping[str, int]
) -> list[Finding]:
    """Stale and heavily revised series among those in `due_days`.

    `due_days` is each one's usual publication delay, in days after the end of a period.
    """
    today = pd.Timestamp(as_of)
    known = observations[
        (observations["known_at"] <= today) & observations["series"].isin(list(due_days))
    ]
    findings = []
    for name, rows in known.sort_values("known_at", kind="stable").groupby("series"):
        now = _newest(rows).dropna()
        messages = _staleness(now, today, due_days[str(name)]), _revision(rows, today)
        findings += [
            Finding(kind=kind, subject=str(name), message=Notice.of(message))
            for kind, message in zip(SERIES_KINDS, messages, strict=True)
            if message
        ]
    return findings


def _newest(rows: pd.DataFrame) -> "pd.Series[float]":
    return rows.drop_duplicates("period", keep="last").set_index("period")["value"].sort_index()


def _staleness(values: "pd.Series[float]", today: pd.Timestamp, due_days: int) -> str | None:
    if values.empty:
        return "Every value has been withdrawn."
    last = values.index[-1]
    months_apart = int(min(np.diff(values.index[-12:].astype("int64")), default=1))
    due = (last + months_apart).end_time.normalize() + pd.Timedelta(days=due_days)
    late = (today - due).days
    if late <= GRACE_DAYS:
        return None
    verdict = " It looks discontinued." if late > DISCONTINUED_DAYS else ""
    return (
        f"Its last value is for {last}; the next was due on {due.date()}, {late} days ago.{verdict}"
    )


def _revision(rows: pd.DataFrame, today: pd.Timestamp) -> str | None:
    """Compare the values that recent rows replaced with the newest ones."""
    rows = rows.assign(replaced=rows.groupby("period")["value"].shift())
    recent = rows[rows["known_at"] > today - pd.Timedelta(days=REVISION_DAYS)]
    old = recent.groupby("period")["replaced"].first().dropna()
    now = _newest(rows)
    new = now.reindex(old.index)
    if len(gone := new.index[new.isna()]):
        return f"The source withdrew {len(gone)} of its values, the latest for {gone[-1]}."
    if (factor := rebase_factor(old.combine_first(now), now)) != 1:
        return f"It was rebased: its values are {factor:.4g} times what they were."
    size = (new - old).abs()
    usual_change = now.diff().abs().tail(36).median()
    # The second test spares rates near zero, whose every revision is large in relative terms.
    large = size[(size > REVISION_SHARE * old.abs()) & (size > usual_change)]
    if large.empty:
        return None
    period = large.index[-1]
    # No price is quoted: the message goes to chat rooms, and into reports that hide prices.
    by = f"by {large[period] / abs(old[period]):.1%}" if old[period] else "from zero"
    return (
        f"{len(large)} of its {len(now)} values changed by more than {REVISION_SHARE:.0%}; "
        f"the latest, for {period}, {'rose' if new[period] > old[period] else 'fell'} {by}."
    )
