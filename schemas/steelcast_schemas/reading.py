"""How to read a file, for the cases that the file itself does not settle."""

from typing import Literal

from pydantic import Field, PositiveFloat

from steelcast_schemas.section import Section
from steelcast_schemas.units import unit_in

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


class ReadOptions(Section):
    """Each is a key of a `file` source and, spelt with dashes, an option of the commands."""

    sheet: str | None = Field(None, description="The workbook's sheet, by name or number.")
    encoding: str | None = Field(None, description="A text file's encoding, such as windows-1254.")
    delimiter: Literal[",", ";", "|", ":", " ", "\t", "tab"] | None = Field(
        None, description="The character between fields, or `tab`."
    )
    header_row: int | None = Field(None, ge=1, description="The line that names the columns.")
    decimal: DecimalMark | None = Field(None, description="The decimal mark: `.` or `,`.")
    missing: tuple[str, ...] = Field((), description="Further cell values that mean no value.")
    where: dict[str, str] = Field(
        default_factory=dict, description="Keep only rows in which each column has this value."
    )
    date_column: str | None = Field(None, description="The column that holds the dates.")
    date_order: DateOrder | None = Field(
        None, description="The order of day, month and year: `dmy`, `mdy` or `ymd`."
    )
    fiscal_start: int | None = Field(
        None, ge=1, le=12, description="The calendar month that the table's periods count as 1."
    )
    fiscal_named_by_end: bool = Field(
        False, description="A fiscal year bears the number of the year it ends in, not begins in."
    )
    hidden_rows: Literal["read", "skip"] | None = Field(
        None, description="What to do with a sheet's hidden rows: `read` or `skip`."
    )
    weight: str | None = Field(
        None, description="The column, such as tonnes, that weights each month's average."
    )
    average: bool = Field(
        False, description="Average the rows that share a month, even in a monthly table."
    )
    mix: tuple[str, ...] = Field(
        (), description="Columns, such as the grade, whose unlike rows are averaged on purpose."
    )
    totals: bool | None = Field(
        None, description="Whether the column holds each row's total, to be divided by `weight`."
    )
    per_tonne: bool = Field(
        False, description="Convert each row from its own unit: kg, lb, cwt or short ton."
    )
    in_currency: str | None = Field(None, description="Convert each row to this currency.")
    rate_column: str | None = Field(None, description="The column with each row's exchange rate.")
    rates: dict[str, PositiveFloat | str | dict[str, PositiveFloat]] = Field(
        default_factory=dict,
        description="Or, for each other currency: a number, numbers by date, a file or a series.",
    )
    divide_by_rate: bool | None = Field(
        None, description="Whether a foreign price is divided by its rate; worked out if unset."
    )
    last_month_complete: bool = Field(
        False, description="Keep the last month of daily or weekly prices that stop early."
    )

    def unit_of(self, heading: str) -> str:
        """The unit of a column's prices once they are read."""
        written = unit_in(heading)
        if not (self.in_currency or self.per_tonne):
            return written
        currency, _, weight = (part.strip() for part in written.partition("/"))
        currency, weight = self.in_currency or currency, "t" if self.per_tonne else weight
        return f"{currency}/{weight}" if currency and weight else currency
