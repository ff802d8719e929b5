"""`steelcast init`."""

from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.file_options import with_file_options
from steelcast_flows.cli.options import Drivers, split_names
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions


@with_file_options
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new workspace.")] = Path(),
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="us-cold-rolled (the default), turkiye or demo.")
    ] = "",
    file: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Your own prices, not a preset.")
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A price to forecast. Repeatable.")
    ] = None,
    all_targets: Annotated[
        bool, typer.Option("--all-targets", help="Forecast every column that is not a driver.")
    ] = False,
    by: Annotated[
        str,
        typer.Option(metavar="COL", help="In a log: make a target and a plan line for each grade."),
    ] = "",
    drivers: Drivers = "",
    unit: Annotated[str, typer.Option(metavar="TEXT", help="The prices' unit, as in EUR/t.")] = "",
    currency: Annotated[str, typer.Option(metavar="CODE", help="Their currency, as in EUR.")] = "",
    exchange_rate: Annotated[
        str,
        typer.Option(metavar="COL", help="Their currency per dollar. [default: FRED's, if any]"),
    ] = "",
    curve: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their futures or forward prices.")
    ] = None,
    curve_column: Annotated[
        str | None, typer.Option(metavar="COL", help="The curve's prices, if it has several.")
    ] = None,
    curve_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The curve's sheet, if there are several.")
    ] = None,
    index: Annotated[bool, typer.Option("--index", help="They are an index, not money.")] = False,
    no_public_drivers: Annotated[
        bool, typer.Option("--no-public-drivers", help="Attach no series from FRED.")
    ] = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Set up a workspace, from a preset or around your own price file.

    \b
    Examples:
      steelcast init ws --preset us-cold-rolled
      steelcast init ws --from prices.xlsx --target HRC --target Rebar --unit EUR/t
      steelcast init ws --from log.xlsx --by grade --weight tonnes
    """
    if (curve_column or curve_sheet) and not curve:
        raise SteelcastError("These options describe a curve. Name its file with --curve FILE.")
    if file is None:
        from steelcast_flows.presets.render import PRESETS, write_preset

        about_a_file = (by, target, all_targets, drivers, unit, currency, index, no_public_drivers)
        if any(about_a_file) or exchange_rate or curve or reading.model_dump(exclude_defaults=True):
            raise SteelcastError("These options describe your own file. Name it with --from FILE.")
        path = write_preset(folder, preset or PRESETS[0])
    else:
        from steelcast_flows.export.terminal import notice
        from steelcast_flows.presets.own_prices import OwnPrices, write_own_prices
        from steelcast_flows.presets.purchase_log import write_log_settings
        from steelcast_schemas.settings import CurveSettings

        if preset:
            raise SteelcastError("A preset brings its own target. Give --preset or --from.")
        if not by and bool(target) == all_targets:
            raise SteelcastError(
                "Say what to forecast, with either --target COL or --all-targets. For a purchase "
                "log, name the column of grades with --by."
            )
        habits = reading.model_dump(include={"date_order", "decimal"})
        prices = OwnPrices(
            file,
            reading,
            target or (),
            split_names(drivers),
            unit,
            currency,
            index,
            public_drivers=not no_public_drivers,
            exchange_rate=exchange_rate,
            curve=CurveSettings(path=str(curve), column=curve_column, sheet=curve_sheet, **habits)
            if curve
            else None,
        )
        path, notices = (
            write_log_settings(folder, prices, by) if by else write_own_prices(folder, prices)
        )
        notice(*notices)
    print(f"Wrote {path}. Next: steelcast run --workspace {quote(str(folder))}")
