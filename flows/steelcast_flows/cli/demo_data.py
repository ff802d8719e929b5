"""`steelcast demo-data`."""

from pathlib import Path
from typing import Annotated

import typer


def demo_data(
    file: Annotated[Path, typer.Argument(help="The CSV file or workbook to write.")],
    log: Annotated[
        bool, typer.Option("--log", help="Five years of purchases in two currencies instead.")
    ] = False,
) -> None:
    """Write twenty years of simulated prices to practise on.

    \b
    Example:
      steelcast demo-data prices.csv
    """
    import pandas as pd

    from steelcast.data.simulated_log import simulated_log
    from steelcast.data.simulation import simulated_market
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import say
    from steelcast_schemas.errors import SteelcastError

    if file.exists():
        raise SteelcastError(f"{file} exists and may hold real prices. Choose another name.")
    write_table((simulated_log if log else simulated_market)(pd.Period.now("M") - 1), file)
    say(f"Wrote {file}. The prices in it are simulated, not real.")
