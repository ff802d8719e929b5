"""`steelcast drift`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli import options
from steelcast_flows.cli.file_options import File, with_plain_file_options

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions


@with_plain_file_options
def drift(
    file: File,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to watch, if not combined.")
    ] = None,
    out: options.Out = None,
    *,
    reading: "ReadOptions",
) -> None:
    """List the alerts that a backtest would have raised.

    Each month is judged only on what was known then.

    \b
    Example:
      steelcast backtest prices.csv --target steel --out backtest.csv
      steelcast drift backtest.csv --out episodes.csv
    """
    from steelcast.monitoring import replay
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.files.reader import read_forecasts

    episodes = replay.drift(read_forecasts(file, reading), model)
    if episodes.empty:
        say("No alert would have been raised.")
    else:
        print_table(episodes)
    notice(*episodes.attrs["notices"])
    if out:
        write_table(episodes, out)
        say(f"Wrote {out}")
