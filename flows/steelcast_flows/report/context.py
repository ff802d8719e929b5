"""What a report needs to know beyond the forecast itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from steelcast.data.history import History
from steelcast.data.vintages import as_months
from steelcast.decisions.money import UNCONVERTED, Money
from steelcast.labels import Labels
from steelcast_flows.report.wording import with_model_name
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

if TYPE_CHECKING:
    from steelcast.outlook import Outlook

_REVISED = Notice(
    "revised_data",
    "The backtest assumes release dates and uses figures as later revised, which flatters it: "
    "live forecasts may do worse.",
)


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


@dataclass(frozen=True, eq=False)
class UpdateNote:
    """The issued forecast that a report updates."""

    issued_on: date
    issued: pd.DataFrame
    # For each cause, what it has added at each horizon.
    moves: Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class ReportContext(Labels):
    """Every field is optional, so that a plain file needs none of them."""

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
    update: UpdateNote | None = None

    def __post_init__(self) -> None:
        if self.indexed and self.money.converts:
            raise SteelcastError(
                "An indexed report shows no prices, so there is nothing to convert. Leave out "
                "--price and --rate, or else --index and the target's hide_prices."
            )

    @classmethod
    def of(cls, labels: Labels, history: History) -> "ReportContext":
        """What is known of a subject. A workspace gives its labels with all the rest."""
        if isinstance(labels, ReportContext):
            return labels
        series = []
        for name, rows in history.series.items():
            title, source = labels.public.get(name, ("", labels.source or "Supplied table"))
            last = max(as_months(rows.months), default=None)
            series.append(SeriesNote(name, source, last, title=title))
        return cls(**vars(labels), series=series)

    @property
    def cautions(self) -> tuple[Notice, ...]:
        """What to keep in mind about the backtest."""
        return (_REVISED,) if self.revised_data else ()

    def digest(self, notices: Iterable[str]) -> Digest:
        """Notices as this report's readers may see them."""
        shown = (with_model_name(Notice.of(notice)) for notice in notices)
        return Digest.of(notice.without_prices() if self.indexed else notice for notice in shown)


PLAIN = ReportContext()


def context_for(
    outlook: "Outlook",
    given: ReportContext | None,
    money: Money | None = None,
    indexed: bool = False,
) -> ReportContext:
    """The context `given`, or else the outlook's own, restated as asked."""
    context = given or ReportContext.of(outlook.labels, outlook.history)
    return replace(context, money=money or context.money, indexed=indexed or context.indexed)
