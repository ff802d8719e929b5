"""`steelcast read`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.file_options import File, with_file_options
from steelcast_flows.cli.options import Out

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions

_MOST_DECIMALS = 6
_MOST_GAPS_LISTED = 6


@with_file_options
def read(
    file: File,
    column: Annotated[
        str | None, typer.Option(metavar="COL", help="The column to show, by name or number.")
    ] = None,
    out: Out = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Show how a file is understood: one value a month.

    \b
    Examples:
      steelcast read prices.xlsx --column steel
      steelcast read purchases.csv --column price --weight tonnes --where grade=DC01
    """
    import pandas as pd

    from steelcast.data.plausibility import find_slips
    from steelcast.reading.series import ColumnNeededError
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, verbose
    from steelcast_flows.files.reader import read_series
    from steelcast_schemas.notices import Notice

    try:
        found = read_series(file, reading, column)
    except ColumnNeededError as error:
        print_table(pd.DataFrame(error.choices.items(), columns=["number", "column"]))
        raise
    values = found.table.iloc[:, 0].dropna()
    if out:
        write_table(values.to_frame("value"), out)
    else:
        exact = (n for n in range(_MOST_DECIMALS) if values.round(n).equals(values))
        print_table(values.to_frame("value"), decimals=next(exact, _MOST_DECIMALS))
    notices = [*found.notices, *find_slips(str(values.name), values)]
    gaps = found.table.index.difference(values.index)
    if len(gaps) and not found.quarterly:
        more = ", ..." if len(gaps) > _MOST_GAPS_LISTED else ""
        template, months = "Months with no value ({count}): {months}", gaps[:_MOST_GAPS_LISTED]
        notices.append(Notice("gaps", template + more, count=len(gaps), months=list(months)))
    with verbose():
        notice(*notices)
