"""What is asked of a table, a file or a workspace, and the keywords that ask it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypedDict

import pandas as pd

from steelcast.data.standing import curve_from
from steelcast.decisions.periods import by_month
from steelcast.models.member import Member
from steelcast.reading.curve import CurveFile
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Assumption, parse_assumptions
from steelcast_schemas.model import Combination, ModelSettings, Transform
from steelcast_schemas.names import as_names, suggest
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import DateOrder, DecimalMark, ReadOptions


class ReadingKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`: how to read a file or a table."""

    sheet: str
    encoding: str
    delimiter: str
    header_row: int
    decimal: DecimalMark
    missing: Sequence[str]
    where: Mapping[str, str]
    date_column: str
    date_order: DateOrder
    fiscal_start: int
    fiscal_named_by_end: bool
    hidden_rows: Literal["read", "skip"]
    weight: str
    average: bool
    mix: Sequence[str]
    totals: bool
    per_tonne: bool
    in_currency: str
    rate_column: str
    rates: Mapping[str, float | str | Mapping[str, float]]
    divide_by_rate: bool
    last_month_complete: bool


class DataKeywords(ReadingKeywords, total=False):
    delays: Mapping[str, int] | None
    """The months by which a driver is published after the target."""
    unit: str
    """The price's own unit, such as USD/t."""
    label: str
    """A banner for every output, such as "Simulated data"."""


class Keywords(DataKeywords, total=False):
    """With the fields of `ModelSettings`."""

    exchange_rate: str
    """For a price in a local currency: the series that holds that currency per dollar."""
    rate_path: "Mapping[Any, float] | pd.Series[float] | None"
    """Your own view of that rate, by month."""
    day: int | None
    """The day of the month after each origin on which it stands. By default, where the data end."""
    curve: object
    """Futures or forward prices: a table, or a `steelcast_flows.PriceFile`."""
    curve_column: str
    """The curve's column of prices, if it has several."""
    assume: str | Sequence[str]
    """Steps on the price and agreed months, such as "+25% from 2027-03" or "2027-01 = 980"."""
    others: object
    """Other people's forecasts: a table or a `PriceFile`."""
    blend: bool
    """Whether to blend those in, each as far as its record warrants."""
    horizon: int
    members: str | Member | Sequence[str | Member] | None
    parameters: Mapping[str, Mapping[str, object]]
    transform: Transform
    combination: Combination
    window: int
    retrain: Literal["calendar", "monthly"]
    seed: int


class StudyKeywords(DataKeywords, total=False):
    """With the fields of `StudySettings`."""

    holdout: int
    half_holdout: int | None
    ahead: int | None
    test_horizon: int | None
    transform: Transform
    transfer: Mapping[str, object]
    hidden: int
    wls_weights: Literal["recency", "inverse_variance", "equal"]
    half_life: float
    seed: int


@dataclass(frozen=True)
class Request:
    """Whatever is left unset, a workspace takes from its own settings."""

    target: str | None = None
    drivers: Sequence[str] | None = None
    delays: Mapping[str, int] = field(default_factory=dict)
    unit: str = ""
    label: str = ""
    reading: ReadOptions = field(default_factory=ReadOptions)
    model: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `ModelSettings` that were given."""
    assume: tuple[Assumption, ...] | None = None
    others: object = None
    blend: bool | None = None
    exchange_rate: str = ""
    rate_path: Mapping[pd.Period, float] = field(default_factory=dict)
    day: int | None = None
    curve: CurveFile | None = None

    @classmethod
    def of(
        cls,
        target: str | None,
        drivers: str | Sequence[str] | None,
        keywords: Mapping[str, Any],
        *,
        as_options: bool = False,
    ) -> Self:
        """Sort and check the keywords. `as_options` words an error for the command line."""
        check_keywords(keywords, [*Keywords.__annotations__, *ReadOptions.model_fields])
        if (path := keywords.get("rate_path")) is not None:
            keywords = {**keywords, "rate_path": by_month(pd.Series(path), "rate_path").to_dict()}
        keywords = dict(keywords)
        day, curve = keywords.pop("day", None), keywords.pop("curve", None)
        curve = curve_from(curve, keywords.pop("curve_column", None))
        known = {key: keywords.pop(key, None) for key in ("assume", "others", "blend")}
        if known["assume"] is not None:
            known["assume"] = parse_assumptions(known["assume"] or ())
        reading, model = (
            {key: value for key, value in keywords.items() if key in section.model_fields}
            for section in (ReadOptions, ModelSettings)
        )
        ModelSettings.parse(model, as_options=as_options)
        own = {key: keywords[key] for key in keywords.keys() - {*reading, *model} if keywords[key]}
        return cls(
            target,
            None if drivers is None else as_names(drivers),
            reading=ReadOptions.parse(reading, as_options=as_options),
            model=model,
            day=day,
            curve=curve,
            **own,
            **known,
        )

    def __post_init__(self) -> None:
        if self.day is not None and self.day not in range(32):
            words = "{option} is a day of the month, from 1 to 31, or 0 for the day before the 1st."
            raise SteelcastError(Notice("no_such_day", words, option=Option("day")))
        if not isinstance(self.delays, Mapping):
            raise SteelcastError("`delays` takes months by driver. Write it as {'ore': 1}.")
        if not isinstance(self.exchange_rate, str):
            raise SteelcastError(
                "`exchange_rate` names a column. For a fixed rate, give money=Money(rate=...)."
            )

    def settings(self, usual: ModelSettings) -> ModelSettings:
        return ModelSettings.parse({**dict(usual), **self.model})


def check_keywords(given: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in given:
        if key not in known:
            raise SteelcastError(f"There is no keyword '{key}'. {suggest(key, known)}")
