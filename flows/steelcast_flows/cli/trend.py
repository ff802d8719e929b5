"""`steelcast trend`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from steelcast_flows.cli.file_options import File, with_plain_file_options
from steelcast_flows.cli.options import Out
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions

_DEFAULT_HORIZON = 12
# Columns that would make one table too wide for a terminal, by their prefix.
_SIDE_TABLES = {"season_": "Seasonal terms", "theta_": "ARIMA form", "rc_": "Random coefficient"}


@with_plain_file_options
def trend(
    file: File,
    column: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Fit only this column. Repeatable.")
    ] = None,
    initial: Annotated[
        Literal["local", "global"],
        typer.Option(help="Start from a line through the first five values, or through all."),
    ] = "local",
    season: Annotated[
        int | None, typer.Option(metavar="N", help="Add an additive season of N rows.")
    ] = None,
    variance: Annotated[
        Literal["constant", "relative"],
        typer.Option(help="Errors of one size, or in proportion to the forecast."),
    ] = "constant",
    random_coefficient: Annotated[
        bool,
        typer.Option(
            "--random-coefficient",
            help="Let the slope end at random instead of fading: adds that model's gains, "
            "and uses it for the intervals.",
        ),
    ] = False,
    arima: Annotated[
        bool, typer.Option("--arima", help="Add the ARIMA form's moving average coefficients.")
    ] = False,
    horizon: Annotated[
        int | None, typer.Option(metavar="N", help="Also forecast N rows ahead, with intervals.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seed of the paths behind the intervals.")] = 0,
    out: Out = None,
    forecast_out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the forecasts; 12 rows ahead by default."),
    ] = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Fit a damped trend to every column, and name the method found.

    \b
    Example:
      steelcast trend prices.csv --out trends.csv
      steelcast trend prices.csv --column steel --random-coefficient --horizon 12
    """
    from steelcast.paper.trends import Trends
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.files.reader import read_plain

    if out and forecast_out and out.resolve() == forecast_out.resolve():
        raise SteelcastError("--out and --forecast-out name one file. Give each its own.")
    trends = Trends.of(read_plain(file, reading, column), initial, season, variance)
    parameters, forecasts = trends.parameters(random_coefficient, arima), None
    if horizon is not None or forecast_out:
        ahead = _DEFAULT_HORIZON if horizon is None else horizon
        forecasts = trends.forecasts(ahead, random_coefficient, seed)

    shown = parameters.set_index("series")
    print_table(shown.loc[:, ~shown.columns.str.startswith(tuple(_SIDE_TABLES))], "Damped trend")
    others = {title: shown.filter(like=prefix) for prefix, title in _SIDE_TABLES.items()}
    for title, table in {**others, "Forecasts": forecasts}.items():
        if table is not None and not table.empty:
            say()
            print_table(table, title)
    notice(*trends.notices)
    for table, path in (parameters, out), (forecasts, forecast_out):
        if table is not None and path:
            write_table(table, path)
            say(f"Wrote {path}")
