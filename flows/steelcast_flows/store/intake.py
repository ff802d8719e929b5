"""Which rows a download adds to the archive, and the date from which each counts as known."""

from datetime import date

import pandas as pd

from steelcast.data.vintages import standing

_IDENTITY = ["period", "known_at"]


def new_rows(stored: pd.DataFrame, fetched: pd.DataFrame, as_of: date) -> pd.DataFrame:
    """What to append for one series. `as_of` is no earlier than anything in `stored`.

    `fetched` is the source's whole history, each row with its true release date or an assumed one.
    Nothing released after `as_of` is taken. Assumed dates serve only for a series' first
    ingestion; from then on a new, revised or withdrawn value without a true date is dated `as_of`.
    """
    day = pd.Timestamp(as_of)
    published = fetched["known_at"] <= day
    if stored.empty:
        return fetched[published]
    # Older releases, which a key brings, would rewrite what past snapshots saw.
    recent = fetched["known_at"] >= stored["known_at"].max()
    released = fetched[published & recent & ~fetched["assumed"]]
    if len(released):
        held = pd.MultiIndex.from_frame(stored[_IDENTITY])
        released = released[~pd.MultiIndex.from_frame(released[_IDENTITY]).isin(held)]

    # A value that came sooner than its assumed date is no less known for that.
    came_early = fetched["assumed"] & fetched["period"].isin(stored["period"])
    before, now = standing(pd.concat([stored, released])).align(
        standing(fetched[published | came_early])
    )
    changed = now[before != now]
    undated = pd.DataFrame(
        {
            "series": stored["series"].iloc[0],
            "period": changed.index,
            "value": changed.to_numpy(),
            "known_at": day,
            "assumed": False,
        }
    )
    rows = pd.concat([released, undated.astype(stored.dtypes)], ignore_index=True)
    return rows.drop_duplicates(_IDENTITY, keep="last")
