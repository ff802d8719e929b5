"""What a source is: a module with `read(wanted, context)`, giving an outcome for each series."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

import pandas as pd

from steelcast_flows.sources.results import Download, Failure, Outcome
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import ServiceSettings

Wanted = TypeVar("Wanted")


@dataclass(frozen=True)
class Context:
    services: ServiceSettings
    folder: Path
    today: date
    checking: bool = False
    """For `steelcast check`, which wants titles and needs no vintages."""
    rates: Mapping[str, "pd.Series[float]"] = field(default_factory=dict)
    """The series by which logs are converted, by month."""


class Outage(SteelcastError):
    """The source gave no whole answer. A run can go on with what the archive holds."""


def attempt(read: Callable[[Wanted], Download], wanted: Wanted) -> Outcome:
    try:
        return read(wanted)
    except (SteelcastError, OSError) as error:
        return failure(error)


def failure(error: SteelcastError | OSError) -> Failure:
    if isinstance(error, SteelcastError):
        return Failure(error.notice, outage=isinstance(error, Outage))
    words = "{file} cannot be read ({why}). Check that it exists and may be read."
    file, why = Path(error.filename or "A file").name, error.strerror or type(error).__name__
    return Failure(Notice("unreadable", words, "serious", file=file, why=why), outage=False)


def read_each(
    read: Callable[[Wanted], Download], wanted: Sequence[Wanted], at_once: int = 1
) -> list[Outcome]:
    """Read every series, so that one failure costs one series."""
    with ThreadPool(at_once) as pool:
        return pool.map(lambda one: attempt(read, one), wanted, chunksize=1)
