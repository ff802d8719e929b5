"""The options of every command that reads a FILE, declared once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from steelcast_flows.cli.options import Command, declared
from steelcast_schemas.errors import SteelcastError

File = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV file or a workbook.")]


def _option(kind: Any, metavar: str, text: str) -> Any:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=text)]


def _flag(name: str, text: str) -> Any:
    return Annotated[bool | None, typer.Option(name, help=text)]


_ANY_TABLE = {
    "sheet": _option(str, "NAME", "The workbook's sheet, by name or number."),
    "encoding": _option(str, "NAME", "A text file's encoding, such as windows-1254."),
    "delimiter": _option(str, "CHAR", "The character between fields, or 'tab'."),
    "header_row": _option(int, "LINE", "The line that names the columns."),
    "decimal": _option(str, "MARK", "The decimal mark: '.' or ','."),
    "missing": _option(list[str], "TEXT", "A cell value that means no value. Repeatable."),
    "where": _option(list[str], "COL=VALUE", "Keep only these rows. Repeatable."),
    "date_column": _option(str, "COL", "The column that holds the dates."),
    "date_order": _option(str, "dmy|mdy|ymd", "The order of day, month and year."),
    "fiscal_start": _option(int, "MONTH", "The calendar month, 1 to 12, that is period 1."),
    "fiscal_named_by_end": _flag(
        "--fiscal-named-by-end", "A fiscal year is named for the year it ends in."
    ),
    "hidden_rows": _option(str, "read|skip", "What to do with a sheet's hidden rows."),
}
_MONTHLY_TABLE = {
    **_ANY_TABLE,
    "weight": _option(str, "COL", "Weight each month's average by this column, such as tonnes."),
    "average": _flag("--average", "Average rows that share a month, even in a monthly table."),
    "mix": _option(list[str], "COL", "Average over this column's grades on purpose. Repeatable."),
    "totals": _flag(
        "--totals/--no-totals", "Whether the column holds totals, to be divided by --weight."
    ),
    "per_tonne": _flag("--per-tonne", "Convert each row from its own unit, such as kg or cwt."),
    "in_currency": _option(str, "CODE", "Convert each row to this currency."),
    "rate_column": _option(str, "COL", "The column with each row's exchange rate."),
    "rates": _option(list[str], "CODE=FILE", "Or a currency's rates by date, or one number."),
    "divide_by_rate": _flag(
        "--divide-by-rate/--no-divide-by-rate", "Whether a foreign price is divided by its rate."
    ),
    "last_month_complete": _flag(
        "--last-month-complete", "Keep the last month of daily or weekly prices that stop early."
    ),
}


def with_file_options(command: Command) -> Command:
    """Replace a command's `reading: ReadOptions` parameter with the options that fill it."""
    return _with_options(command, _MONTHLY_TABLE)


def with_plain_file_options(command: Command) -> Command:
    """The same, for a command that does not average rows to months."""
    return _with_options(command, _ANY_TABLE)


def _with_options(command: Command, options: Mapping[str, Any]) -> Command:
    def run(**arguments: Any) -> None:
        from steelcast_schemas.reading import ReadOptions

        given = {name: value for name in options if (value := arguments.pop(name)) is not None}
        given["where"] = _pairs("--where", "COL=VALUE", given.get("where", []))
        if "rates" in given:
            given["rates"] = _rates(given["rates"])
        reading = ReadOptions.parse(given, as_options=True)
        _protect_files(arguments)
        command(**arguments, reading=reading)

    return declared(run, command, options, drop="reading")


def _protect_files(arguments: Mapping[str, Any]) -> None:
    file, out, report = map(arguments.get, ("file", "out", "report"))
    if out and report and out.resolve() == report.resolve():
        raise SteelcastError(f"--out and --report both name {out}. Give each its own file.")
    if file is None or not file.is_file():
        return
    for name, path in arguments.items():
        # One file may hold both the prices and their curve.
        if (
            name not in ("file", "curve")
            and isinstance(path, Path)
            and path.exists()
            and path.samefile(file)
        ):
            raise SteelcastError(f"Writing {path} would replace the input. Choose another name.")


def _pairs(option: str, form: str, typed: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in typed:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise SteelcastError(f"{option} {pair} names no value. Write {option} {form}.")
        if pairs.setdefault(name, value) != value:
            raise SteelcastError(f"{option} names '{name}' twice. Give each one value.")
    return pairs


def _rates(typed: list[str]) -> dict[str, float | str]:
    given = _pairs("--rates", "CODE=FILE", typed).items()
    return {code: float(one) if one.replace(".", "", 1).isdecimal() else one for code, one in given}
