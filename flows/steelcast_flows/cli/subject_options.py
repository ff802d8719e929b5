"""The options of the commands that work on a FILE or a workspace, each declared once.

To add one, add it to a group here. Under the same name it then reaches `Request.of`, as a keyword
of the Python functions does.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from steelcast_flows.cli.file_options import with_file_options
from steelcast_flows.cli.options import Command, declared


def _option(kind: Any, metavar: str, text: str) -> Any:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=text)]


_FILE = typer.Argument(metavar="[FILE]", help="A CSV file or a workbook. Omit for a workspace.")
_SUBJECT = {
    "file": Annotated[Path | None, _FILE],
    "workspace": _option(Path, "DIR", "The folder with steelcast.toml. [default: this one]"),
    "target": _option(str, "NAME", "The price: the file's column, or the workspace's target."),
    "drivers": _option(str, "A,B", "Series that may explain it. [default: a workspace's own]"),
}
Delay = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COL=MONTHS",
        help="A driver that is published late, or ahead if negative. Repeatable.",
    ),
]
_REFERENCES = typer.Option(
    "--references", help="Add long price indexes and cost drivers from FRED. It needs no key."
)
MODEL = {
    "references": Annotated[bool | None, _REFERENCES],
    "from_files": _option(Path, "DIR", "Read the references from <series id>.csv, not from FRED."),
    "exchange_rate": _option(str, "COL", "For a price in a local currency: that per dollar."),
    "rate_path": _option(Path, "FILE", "Your own view of that rate: a table of future months."),
    "day": _option(int, "N", "Stand on this day of the month. [default: where the file ends]"),
    "curve": _option(Path, "FILE", "Futures or forward prices, by date and delivery month."),
    "curve_column": _option(str, "COL", "The curve's column of prices, if it has several."),
    "curve_sheet": _option(str, "NAME", "The curve's sheet, if its workbook has several."),
    "delay": Delay,
    "horizon": _option(int, "N", "Months ahead, up to 24. [default: 12]"),
    "models": _option(str, "A,B", "The members to combine. [default: all]"),
    "transform": _option(str, "log|none", "Model the log, or the price. [default: log]"),
    "combination": _option(str, "NAME", "The published weights. [default: grg_constrained]"),
    "window": _option(int, "N", "Months of past errors that are learnt from. [default: 120]"),
    "retrain": _option(str, "calendar|monthly", "How often searches and training are redone."),
    "seed": _option(int, "N", "Seed of every random choice. [default: 0]"),
}
_ASSUME = typer.Option(
    metavar="TEXT",
    help="A step on the price or an agreed month, such as '+25% from 2027-03' or '2027-01 = 980'. "
    "Repeatable. [default: a workspace's own]",
)
_BLEND = typer.Option("--blend/--no-blend", help="Blend them in, as far as their record warrants.")
OTHERS = {
    "others": _option(Path, "FILE", "Other people's forecasts, by origin and month, to score."),
    "blend": Annotated[bool | None, _BLEND],
}
KNOWN = {"assume": Annotated[list[str] | None, _ASSUME], **OTHERS}
UNIT = {
    "unit": _option(str, "UNIT", "Names the results' unit, such as EUR/t. It converts nothing.")
}
MONEY = {
    "price": _option(float, "PRICE", "Your contract price in the last known month."),
    "rate": _option(float, "RATE", "Your currency for one unit of the price's."),
    **UNIT,
}
_INDEX = typer.Option("--index", help="Show the last known price as 100, to share without prices.")
INDEX = {"index": Annotated[bool | None, _INDEX]}
ORIGINS = {
    "first_origin": _option(str, "YYYY-MM", "The first month to forecast from."),
    "last_origin": _option(str, "YYYY-MM", "The last. [default: the newest]"),
}


def with_subject(*groups: Mapping[str, Any], logs: bool = False) -> Callable[[Command], Command]:
    """Replace a command's `asked` parameter with a subject's options and those of `groups`.

    A command that `logs` to a workspace's MLflow may be given one beside a FILE.
    """
    shared = {name: kind for group in (_SUBJECT, *groups) for name, kind in group.items()}

    def decorate(command: Command) -> Command:
        def run(reading: Any, **own: Any) -> None:
            from steelcast_flows.cli.asked import Asked

            given = {name: value for name in shared if (value := own.pop(name)) is not None}
            asked = Asked.of(given, reading, own.get("out"), own.get("report"), logs=logs)
            command(**own, asked=asked)

        return with_file_options(declared(run, command, shared, drop="asked"))

    return decorate
