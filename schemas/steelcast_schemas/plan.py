"""The `[plan]` block: what will be bought, under which contracts, and what else could be signed."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.section import Section

TOTAL = "total"
"""The name under which a plan's table adds up its lines."""

ByMonth = float | tuple[float, ...] | dict[str, float] | str
"""One number for every month, one for each, numbers by `YYYY-MM`, or where to find them."""

_MONTH = re.compile(r"([12]\d{3}-(?:0[1-9]|1[0-2]))(-\d\d)?")
_FORMULA = ("reset", "average", "lag", "factor", "adder", "floor", "cap")


def _month(given: object) -> str:
    if not (match := _MONTH.fullmatch(str(given))):
        raise ValueError(f"'{given}' is not a month. Write it as \"2027-04\".")
    return match[1]


def _by_month(given: Any) -> Any:
    """Checked here, as the error of a union would name each of its types."""
    if given is None or isinstance(given, str):
        return given
    if isinstance(given, dict):
        given = {_month(month): number for month, number in given.items()}
    many: Any = given.values() if isinstance(given, dict) else given
    for number in many if hasattr(many, "__iter__") else [many]:
        if isinstance(number, bool) or not hasattr(number, "__float__") or not 0 <= number < 1e15:
            raise ValueError(f"{number!r} is not an amount. Give numbers of zero or more.")
    return given


_Month = Annotated[str, BeforeValidator(_month)]


class Contract(Section):
    """How a line's price is set. With no key, each month is bought at its own price."""

    model_config = ConfigDict(serialize_by_alias=True)

    fixed: float | None = Field(None, gt=0, description="This price, throughout.")
    reset: Literal["month", "quarter", "half", "year"] | None = Field(
        None,
        description="The price is set as each `month`, `quarter`, `half` or `year` of the "
        "calendar begins, and holds through it.",
    )
    average: int | None = Field(
        None, ge=1, le=36, description="It is set from the mean of this many months; 1 if unset."
    )
    lag: int | None = Field(
        None, ge=0, le=24, description="With 0, those months end with the one before the period."
    )
    factor: float | None = Field(None, gt=0, description="Multiplies that mean.")
    adder: float | None = Field(None, description="Is then added.")
    floor: float | None = Field(None, description="The least that is paid.")
    cap: float | None = Field(None, gt=0, description="The most that is paid.")
    first: _Month | None = Field(None, alias="from", description="The first month it covers.")
    until: _Month | None = Field(None, description="The last month it covers.")
    share: float = Field(1.0, gt=0, le=1, description="The share of the tonnes that it covers.")
    carry: float | None = Field(
        None,
        ge=0,
        description="Buy it all in the first month, and add this to the price for each month held.",
    )

    @classmethod
    def typed(cls, text: str, option: str) -> Self:
        """From `reset=quarter, average=3`, or `floating`, as given to an option."""
        terms = [] if text.strip() == "floating" else re.split(r",\s*(?=[a-z])", text.strip("{ }"))
        pairs = [[side.strip(" \"'") for side in term.split("=")] for term in terms]
        if any(len(pair) != 2 for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise SteelcastError(
                f"Cannot read {option} '{text}'. Give each term once, as in: fixed=910, share=0.5"
            )
        try:
            return cls.parse(dict(pairs))
        except SteelcastError as error:
            raise SteelcastError(f"{option}: {str(error).removeprefix('Setting ')}") from None

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if self.first and self.until and self.until < self.first:
            raise ValueError(
                f"the contract ends ({self.until}) before it begins ({self.first}). "
                "Correct `from` or `until`."
            )
        if self.floor is not None and self.cap is not None and self.cap < self.floor:
            raise ValueError("the cap is below the floor. Correct one of them.")
        formula = [key for key in _FORMULA if getattr(self, key) is not None]
        if self.fixed is not None and formula:
            raise ValueError(f"a fixed price has no `{formula[0]}`. Keep one of the two.")
        return self


Terms = Contract | Mapping[str, Any]


class LineSettings(Section):
    """A `[plan.lines.NAME]` block."""

    target: str = Field(description="The target whose price it follows.")
    tonnes: Annotated[ByMonth, BeforeValidator(_by_month)] = Field(
        description="Tonnes each month; a list with one number for each; or a file by month."
    )
    contract: Contract = Field(default_factory=Contract, description="How its price is set.")
    price: float | None = Field(
        None,
        gt=0,
        description="Your price per tonne in `price_month`, which then moves as the target does. "
        "An index needs it.",
    )
    price_month: _Month | None = Field(
        None, description="The month of `price`; the target's last known month if unset."
    )
    currency: str = Field("", description="The currency of its prices; the target's if unset.")
    exchange_rate: Annotated[ByMonth | None, BeforeValidator(_by_month)] = Field(
        None,
        description="The plan's currency for one unit of the line's: a series to forecast, or "
        "your own number, list or file by month.",
    )
    divide_by_rate: bool | None = Field(
        None, description="Whether the rate is quoted the other way round; worked out if unset."
    )
    log: str | None = Field(
        None, description="The series that holds its purchases; its target, if that is a log."
    )
    alternatives: dict[str, Contract] = Field(
        default_factory=dict, description="Contracts to compare with the line's own, by name."
    )


class PlanSettings(Section):
    """The `[plan]` block."""

    currency: str = Field("", description="The currency of the costs; the lines' own if unset.")
    period: str = Field("next-12-months", description="The months of the plan, as `--period`.")
    fiscal_start: int = Field(
        1, ge=1, le=12, description="The calendar month in which your financial year begins."
    )
    budget: float | None = Field(None, gt=0, description="The budget for the whole plan.")
    overrun_alert: float = Field(
        0.5, gt=0, lt=1, description="The chance of exceeding the budget at which an alert opens."
    )
    lines: dict[str, LineSettings] = Field(min_length=1, description="What will be bought.")

    @property
    def rates(self) -> list[str]:
        """What the lines name as their exchange rates: series, or files."""
        named = (line.exchange_rate for line in self.lines.values())
        return sorted({name for name in named if isinstance(name, str)})

    @field_validator("period", mode="before")
    @classmethod
    def _year_as_text(cls, period: Any) -> Any:
        return str(period) if isinstance(period, int) else period

    @field_validator("lines")
    @classmethod
    def _none_is_the_total(cls, lines: dict[str, LineSettings]) -> dict[str, LineSettings]:
        if any(name.strip().casefold() == TOTAL for name in lines):
            raise ValueError(f"'{TOTAL}' is the name of the plan's sum. Rename that line.")
        return lines
