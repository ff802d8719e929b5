"""`steelcast forecast`."""

from typing import TYPE_CHECKING

from steelcast_flows.cli.options import Out, Report
from steelcast_flows.cli.subject_options import INDEX, KNOWN, MODEL, MONEY, with_subject

if TYPE_CHECKING:
    from steelcast_flows.cli.asked import Asked


@with_subject(MODEL, KNOWN, MONEY, INDEX)
def forecast(out: Out = None, report: Report = None, *, asked: "Asked") -> None:
    """Forecast a price from its last month. Nothing is issued or stored.

    \b
    Examples:
      steelcast forecast prices.csv --target steel --drivers iron_ore,scrap --report report.html
      steelcast forecast --workspace ws --horizon 24
    """
    from steelcast.decisions.knowing import in_unit
    from steelcast.decisions.money import FORECAST_COLUMNS
    from steelcast.evaluation.beside import in_words
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import print_table, say
    from steelcast_flows.report import knowledge
    from steelcast_flows.report.view import View

    context = asked.own_context
    outlook = asked.outlook()
    view = View.of_outlook(outlook, context)
    title = f"{outlook.target}, forecast from {outlook.origin}"
    title += f" ({view.unit})" * bool(view.unit) + f". {context.label}" * bool(context.label)
    print_table(view.forecast[FORECAST_COLUMNS], title)
    for sentence in (outlook.skill.sentence, *outlook.borrowing, *in_words(outlook.others)):
        say(sentence)
    if len(yours := knowledge.figures(view)):
        print_table(yours, "\nWith what you know, which is not the model's forecast")
    asked.tell((*in_unit(outlook.notices, view.factor), *context.cautions))
    if out and out.suffix.lower() == ".xlsx":
        from steelcast_flows.report.workbook import write_workbook

        write_workbook(out, outlook, asked.context)
    elif out:
        write_table(asked.with_banner(view.every_model), out)
    if report:
        from steelcast_flows.report.page import write_report

        write_report(report, outlook, asked.context)
    for path in filter(None, (out, report)):
        say(f"Wrote {path}")
