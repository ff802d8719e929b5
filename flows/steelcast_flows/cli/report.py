"""`steelcast report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.subject_options import INDEX, KNOWN, MODEL, MONEY, with_subject
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_flows.cli.asked import Asked


def _page_or_workbook(out: Path) -> Path:
    if out.suffix.lower() not in (".html", ".xlsx"):
        raise SteelcastError(f"Cannot write a report to {out}. End the name in .html or .xlsx.")
    return out


_OUT = typer.Option(
    metavar="FILE",
    help="A page ending in .html, or a workbook in .xlsx.",
    callback=_page_or_workbook,
)


@with_subject(MODEL, KNOWN, MONEY, INDEX)
def report(out: Annotated[Path, _OUT], *, asked: "Asked") -> None:
    """Write a forecast's page or workbook, also in your own money or indexed. Nothing is issued.

    \b
    Examples:
      steelcast report prices.csv --target steel --out report.html
      steelcast report --workspace ws --price 780 --unit EUR/t --out ours.xlsx
      steelcast report --workspace ws --index --out shared.html
    """
    from steelcast.decisions.knowing import in_unit
    from steelcast_flows.export.terminal import say
    from steelcast_flows.report.page import write_report
    from steelcast_flows.report.workbook import write_workbook

    write = write_report if out.suffix.lower() == ".html" else write_workbook
    context = asked.context
    outlook = asked.outlook()
    write(out, outlook, context)
    asked.tell(in_unit(outlook.notices, asked.money.factor(outlook.prices.iloc[-1])))
    say(f"Wrote {out}")
