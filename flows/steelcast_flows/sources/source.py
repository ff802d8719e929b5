"""What a source is: a module with `read(wanted, context)`, giving an outcome for each series."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

import pandas as pd

from steelcast_flows.sources.results import Failure
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import ServiceSettings

Wanted = TypeVar("Wanted")


@dataclass(frozen=True)
class Context:
    services: ServiceSettings
    folder: Path
    today: date
    checking: bool = False
    """For `steelcast check`, which wants titles and needs no vintages."""


@dataclass(frozen=True, eq=False)
class Download:
    values: "pd.Series[float]"
    """By month. With `released`, a month repeats for each revision, and NaN withdraws it."""
    released: pd.DatetimeIndex | None = None
    """The date of each value. The earliest is when the records begin, not a release."""
    title: str = ""
    unit: str = ""
    notices: tuple[str, ...] = ()


Outcome = Download | Failure


class Outage(SteelcastError):
    """The source gave no whole answer. A run can go on with what the archive holds."""


def attempt(read: Callable[[Wanted], Download], wanted: Wanted) -> Outcome:
    try:
        return read(wanted)
    except (SteelcastError, OSError) as error:
        return Failure(str(error), outage=isinstance(error, Outage))


def read_each(
    read: Callable[[Wanted], Download], wanted: Sequence[Wanted], at_once: int = 1
) -> list[Outcome]:
    """Read every series, so that one failure costs one series."""
    with ThreadPool(at_once) as pool:
        return pool.map(lambda one: attempt(read, one), wanted, chunksize=1)
