"""The `steelcast` command."""

import sys
from collections import Counter
from contextlib import nullcontext
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from steelcast_flows.cli.options import Command, declared
from steelcast_schemas.errors import SteelcastError

# Each is a function of that name in a module of that name, with `_` for `-`.
COMMANDS = (
    *("forecast", "backtest", "scenario", "budget", "plan", "report", "read", "demo-data"),
    *("init", "check", "run", "status", "ui", "serve", "backup", "verify", "test-alert"),
    *("experiment", "compare", "study", "trend", "drift"),
)

_VERBOSE = Annotated[bool | None, typer.Option("--verbose", help="Print routine notes one by one.")]


class _Command(TyperCommand):
    """Refuses an option given twice, of which the parser would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                listed = " Join the names with commas." * (option.metavar == "A,B")
                raise SteelcastError(
                    f"{option.opts[0]} is given {times} times, but takes one value."
                    + (listed or " Give it once, and run the command again for another.")
                )
        return super().parse_args(ctx, args)


def _with_common_rules(command: Command) -> Command:
    def run(verbose: bool | None, **arguments: Any) -> None:
        from steelcast_flows.export import tables, terminal

        # Refused before the work is done. Only the --out of `report` is no table.
        if arguments.get("out") and command.__name__ != "report":
            tables.check_table_name(arguments["out"])
        with terminal.verbose() if verbose else nullcontext():
            command(**arguments)

    return declared(run, command, {"verbose": _VERBOSE})


app = typer.Typer(
    help="Monthly steel price forecasts with honest intervals, and the evidence for them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in COMMANDS:
    _name = _command.replace("-", "_")
    _function = getattr(import_module(f"steelcast_flows.cli.{_name}"), _name)
    app.command(_command, cls=_Command)(_with_common_rules(_function))


def main() -> None:
    try:
        app()
    except (SteelcastError, OSError) as error:
        sys.exit(f"Error: {error}")
