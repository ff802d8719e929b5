"""What a report needs to know beyond the forecast itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from steelcast.data.history import History
from steelcast.data.vintages import as_months
from steelcast.decisions.money import UNCONVERTED, Money
from steelcast_flows.report.wording import with_model_name
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice


@dataclass(frozen=True)
class SeriesNote:
    """Where a series came from and how fresh it is."""

    name: str
    source: str = ""
    last_month: pd.Period | None = None
    released: date | None = None
    note: str = ""
    # What it measures, shown in place of its name.
    title: str = ""


def notes_of_file(history: History, source: str) -> list[SeriesNote]:
    """A note for each series of a history that was read from one file."""
    return [
        SeriesNote(name, source, max(as_months(rows.months), default=None))
        for name, rows in history.series.items()
    ]


@dataclass(frozen=True, eq=False)
class ReportContext:
    """Every field is optional, so that a plain file needs none of them."""

    # A banner on every output, such as "Simulated data".
    label: str = ""
    unit: str = ""
    as_of: date | None = None
    money: Money = UNCONVERTED
    # Show the last known price as 100, and no price anywhere.
    indexed: bool = False
    # Forecast rows last issued at an earlier origin. If None, the backtest's stand in.
    previous: pd.DataFrame | None = None
    # Forecast rows issued before their outcome was known. None where there is no ledger.
    live: pd.DataFrame | None = None
    series: Sequence[SeriesNote] = ()
    # A line for each open alert. None where nothing is monitored.
    alerts: Sequence[str] | None = None
    notices: Sequence[str] = ()
    # False only if every backtest origin saw the data as first published.
    revised_data: bool = True

    def __post_init__(self) -> None:
        if self.indexed and self.money.converts:
            raise SteelcastError(
                "An indexed report shows no prices, so there is nothing to convert. Leave out "
                "--price and --rate, or else --index and the target's hide_prices."
            )

    def digest(self, notices: Iterable[str]) -> Digest:
        """Notices as this report's readers may see them."""
        shown = (with_model_name(Notice.of(notice)) for notice in notices)
        return Digest.of(notice.without_prices() if self.indexed else notice for notice in shown)


PLAIN = ReportContext()
