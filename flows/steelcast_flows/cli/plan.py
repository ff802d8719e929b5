"""`steelcast plan`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.options import Out, Report, Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

if TYPE_CHECKING:
    from steelcast_flows.report.plan_tracking import Tracking
    from steelcast_flows.report.plan_view import PlanView
    from steelcast_schemas.plan import PlanSettings


def plan(
    workspace: Workspace = Path(),
    period: Annotated[
        str | None,
        typer.Option(
            help="next-12-months, this-year, next-year, next-quarter, 2027, 2027/28 or "
            "2027-04:2028-03. [default: the plan's own]"
        ),
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="TOTAL", help="The whole plan's budget. [default: its own]"),
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LINE:]TERMS",
            help="An alternative to a line's contract: fixed=910, with share=0.5 for a part; "
            "carry=6 to buy ahead; or floating. Repeatable.",
        ),
    ] = None,
    approve: Annotated[
        bool, typer.Option("--approve", help="Store it as the budget that runs are measured by.")
    ] = False,
    out: Out = None,
    report: Report = None,
) -> None:
    """Cost the purchasing plan, with its range, and compare what could be signed.

    \b
    Examples:
      steelcast plan --report plan.html --out plan.xlsx
      steelcast plan --period next-year --compare "Hot rolled: fixed=910, share=0.5"
    """
    from steelcast_flows.cli.asked import check_page_name, opened
    from steelcast_flows.cli.question_input import protect
    from steelcast_flows.export.tables import write_tables
    from steelcast_flows.export.terminal import progress, say
    from steelcast_flows.report.context import ReportContext
    from steelcast_flows.report.plan_view import PlanView
    from steelcast_flows.workspace import approval
    from steelcast_flows.workspace.plan import files_of, plan_context, settings_with

    check_page_name(report)
    folder = opened(workspace, out, report)
    changes = {"period": period, "budget": budget}
    given = {key: value for key, value in changes.items() if value is not None}
    settings = _with_alternatives(settings_with(folder, given, as_options=True), compare or ())
    for file in files_of(folder, settings):
        protect(file, out)
    with progress("Forecasting") as advance:
        standing = (
            approval.approve(folder, settings)
            if approve
            else approval.standing_of(folder, settings, advance)
        )
    result, tracking = standing.result, standing.tracking
    context = plan_context(folder, result)
    _show(PlanView(result, ReportContext(context.label, alerts=context.alerts)), tracking)

    for path in filter(None, (out, report)):
        if path is report or path.suffix.lower() == ".xlsx":
            from steelcast_flows.report.plan_page import write_plan

            write_plan(path, result, context, tracking)
            say(f"Wrote {path}")
        else:
            tables = {"plan": result.table, "choices": result.choices}
            tables = {
                name: result.labelled(rows, context.label)
                for name, rows in tables.items()
                if len(rows)
            }
            for written in write_tables(tables, path):
                say(f"Wrote {written}")


def _with_alternatives(settings: "PlanSettings", typed: Sequence[str]) -> "PlanSettings":
    from steelcast_schemas.plan import Contract

    lines = dict(settings.lines)
    for text in typed:
        name, _, terms = (part.strip() for part in text.rpartition(":"))
        if not name and len(lines) > 1:
            example = f"{next(iter(lines))}: {terms}"
            raise SteelcastError(f'--compare names no line. Write it as "{example}".')
        name = resolve(name, lines, "line") if name else next(iter(lines))
        alternatives = {**lines[name].alternatives, terms: Contract.typed(terms, "--compare")}
        lines[name] = lines[name].model_copy(update={"alternatives": alternatives})
    return settings.model_copy(update={"lines": lines})


def _show(view: "PlanView", tracking: "Tracking | None") -> None:
    from steelcast_flows.cli.run_output import show_tracking
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.report.plan_view import OFFERS

    title = " · ".join(filter(None, ("Purchasing plan", view.subtitle, view.unit)))
    print_table(view.by_line(), ". ".join(filter(None, (title, view.context.label))))
    say()
    say(view.lead)
    for answer in view.answers:
        say(f"{answer.question}: {answer.short}. {answer.detail}")
    if not view.result.certain and len(view.result.risks) > 1:
        say()
        print_table(view.risk_shares())
    if tracking:
        show_tracking(tracking)
    if view.advice:
        say()
        print_table(view.compared(), "What to sign")
        say()
        for sentence in (*view.advice, OFFERS):
            say(sentence)
    notice(*view.notes.all)
