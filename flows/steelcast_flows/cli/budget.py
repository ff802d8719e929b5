"""`steelcast budget`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.options import Out
from steelcast_flows.cli.subject_options import KNOWN, MODEL, MONEY, with_subject

if TYPE_CHECKING:
    from steelcast.decisions.averages import BudgetResult
    from steelcast_flows.cli.asked import Asked


@with_subject(MODEL, KNOWN, MONEY)
def budget(
    period: Annotated[
        str | None,
        typer.Option(
            help="next-quarter, next-year, 2027, 2027Q1 or 2027-04:2028-03. "
            "[default: the months of the tonnes file, or next-year]"
        ),
    ] = None,
    tonnes: Annotated[
        str | None,
        typer.Option(
            metavar="N|N,N,...|FILE",
            help="Planned tonnes: the same each month, a number for each, or a table by month.",
        ),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="PRICE", help="The budgeted price per tonne.")
    ] = None,
    contract: Annotated[
        str,
        typer.Option(
            metavar="TERMS",
            help='How the price is set, such as "reset=quarter, average=3, adder=120".',
        ),
    ] = "floating",
    what_if: Annotated[
        list[str] | None,
        typer.Option(metavar="'[NAME:] MOVES'", help="One scenario, as `scenario` takes it."),
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="Future months of drivers or the exchange rate."),
    ] = None,
    out: Out = None,
    *,
    asked: "Asked",
) -> None:
    """Give the range of a period's average price, and the chance of exceeding a budget.

    \b
    Examples:
      steelcast budget prices.csv --target steel --period next-quarter --budget 820
      steelcast budget --workspace ws --tonnes plan.xlsx --price 780 --unit EUR/t --budget 820
    """
    from steelcast.decisions.knowing import departures
    from steelcast.decisions.periods import horizon_for
    from steelcast_flows.cli.question_input import read_one_scenario, read_tonnes
    from steelcast_flows.export.tables import write_tables
    from steelcast_flows.export.terminal import print_table, say
    from steelcast_schemas.plan import Contract

    terms = Contract.typed(contract, "--contract")
    plan = None if tonnes is None else read_tonnes(tonnes, out)
    scenario = read_one_scenario(what_if or [], path or [], out)
    origin = asked.subject.history.origins[-1]
    outlook = asked.outlook(horizon_for(period, plan, origin, asked.subject.settings.horizon))
    result = outlook.budget(
        period, tonnes=plan, budget=budget, money=asked.money, contract=terms, scenario=scenario
    )
    months = result.months.assign(known=result.months["known"].map({True: "yes", False: ""}))
    shown = months if result.months["known"].any() else months.drop(columns="known")
    assumed = departures(result.notices)
    heading = f"forecast from {origin}" + ", with what you know" * bool(assumed)
    print_table(shown.drop(columns="assumptions", errors="ignore"), asked.title(heading))
    say()
    for sentence in (*assumed, *_in_words(result, asked.unit)):
        say(sentence)
    asked.tell(notice for notice in result.notices if notice not in assumed)
    if out:
        tables = {"budget": result.summary, "months": result.months}
        labelled = {name: asked.labelled(table) for name, table in tables.items()}
        for file in write_tables(labelled, out, result.notices):
            say(f"Wrote {file}")


def _in_words(result: "BudgetResult", unit: str) -> list[str]:
    from steelcast_flows.report.wording import chance, decimals_for, month_span, number, priced

    row = result.summary.iloc[0]

    def price(column: str) -> str:
        return number(row[column], decimals_for(row["forecast"]))

    def cost(column: str) -> str:
        return f"{float(f'{row[column]:.4g}'):,.15g}"

    weighted = ", weighted by tonnes" if "tonnes" in row else ""
    months, average = month_span(result.months["month"]), priced(price("forecast"), unit)
    sentences = [
        f"Average price, {months}{weighted}: {average}",
        f"Likely range (80%): {price('lo80')} to {price('hi80')}",
        f"Wide range (95%): {price('lo95')} to {price('hi95')}",
    ]
    if "tonnes" in row:
        sentences.append(
            f"Cost of {row['tonnes']:,.10g} tonnes: about {cost('cost')}, "
            f"likely {cost('cost_lo80')} to {cost('cost_hi80')}"
        )
    if "budget" in row:
        certain = row["lo95"] == row["hi95"]
        sentences.append(
            f"Chance of exceeding the budget of {row['budget']:,.10g}: "
            + (f"{row['probability']:.0%}" if certain else chance(row["probability"]))
        )
    return [*sentences, f"Budget that should be enough 9 times in 10: {price('hi80')}"]
