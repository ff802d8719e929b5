"""`steelcast scenario`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.options import Out
from steelcast_flows.cli.subject_options import KNOWN, MODEL, MONEY, with_subject

if TYPE_CHECKING:
    from steelcast_flows.cli.asked import Asked


@with_subject(MODEL, KNOWN, MONEY)
def scenario(
    what_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'[NAME:] MOVES'",
            help="Moves from the last known values, such as 'iron_ore +20% over 6, coal -5%'. "
            "Other drivers follow as they have in the past. The price itself takes "
            "'steel +25% from 2027-03' or 'steel 2027-01 = 980'. Repeat it for each scenario.",
        ),
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]FILE",
            help="A table of future months with a column for each driver that moves. Repeatable.",
        ),
    ] = None,
    out: Out = None,
    *,
    asked: "Asked",
) -> None:
    """Show what the forecast would be if drivers or the price moved. Nothing is issued or stored.

    \b
    Examples:
      steelcast scenario prices.csv --target steel --drivers iron_ore,scrap \\
          --what-if "Dear ore: iron_ore +20% over 6"
      steelcast scenario --workspace ws --path "Our view=ore.xlsx"
    """
    from steelcast_flows.cli.question_input import read_scenarios
    from steelcast_flows.export.layout import readable_decimals
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import print_table, say

    scenarios = read_scenarios(what_if or [], path or [], out)
    outlook = asked.outlook()
    result = outlook.scenario(scenarios, money=asked.money)
    table = result.table
    side_by_side = table.pivot(index="month", columns="scenario", values="forecast")
    print_table(
        side_by_side[table["scenario"].unique()],
        asked.title(f"scenarios from {outlook.origin}"),
    )
    last = table[table["month"] == table["month"].max()]
    say()
    print_table(
        last[["scenario", "forecast", "difference", "lo80", "hi80"]].set_index("scenario"),
        f"In {last['month'].iloc[0]}, with the difference from the baseline",
        decimals=readable_decimals(last["forecast"]),
    )
    asked.tell(result.notices)
    if not scenarios:
        say("No scenario was given. Add one with --what-if or --path.")
    if out:
        write_table(asked.labelled(table), out, result.notices)
        say(f"Wrote {out}")
