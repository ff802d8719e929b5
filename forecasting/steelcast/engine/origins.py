"""The origins from which a history is long enough to forecast."""

from itertools import takewhile

import pandas as pd

from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.sample import REFERENCE_MONTHS, Sample
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

MIN_MONTHS = 24
# Without references, forecasts from here on are practice, whose errors teach the first real one.
MIN_MONTHS_WITH_REFERENCES = 12


def _has_references(snapshot: Snapshot) -> bool:
    return bool(Sample.of(snapshot, "none").references.any())


def wanted_origins(history: History, first: pd.Period | None, last: pd.Period | None) -> list[int]:
    early = history.origins[MIN_MONTHS_WITH_REFERENCES - 1 : MIN_MONTHS - 1]
    waiting = takewhile(lambda month: not _has_references(history.snapshot(month)), early)
    possible = history.origins[MIN_MONTHS_WITH_REFERENCES - 1 + len(list(waiting)) :]
    if possible.empty:
        raise SteelcastError(
            Notice(
                "history_too_short",
                "The history of '{subject}' is too short: it has prices for "
                "{months} months and a forecast needs {needed}. Add earlier prices. {fewer} are "
                "enough beside a driver with {long} months of history, such as a steel index.",
                subject=history.target,
                months=len(history.times),
                needed=MIN_MONTHS,
                fewer=MIN_MONTHS_WITH_REFERENCES,
                long=REFERENCE_MONTHS,
            )
        )
    wanted = possible[(possible >= (first or possible[0])) & (possible <= (last or possible[-1]))]
    if wanted.empty:
        raise SteelcastError(
            f"There is no origin from {first or possible[0]} to {last or possible[-1]}. "
            f"Choose months from {possible[0]} to {possible[-1]}, the earlier one first."
        )
    return [origin.ordinal for origin in wanted]
