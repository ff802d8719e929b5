"""Scenarios and planned tonnes, as typed on the command line or kept in a spreadsheet."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast.decisions.driver_paths import parse_move
from steelcast.decisions.knowing import Changes
from steelcast.decisions.periods import Tonnes
from steelcast.reading.monthly import MonthlyFile
from steelcast_flows.cli.options import split_names
from steelcast_flows.export.terminal import notice
from steelcast_flows.files.reader import read_table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import MONTH, Assumption
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice

_DRIVER_AND_MOVE = re.compile(r"(?P<driver>.+?)[ =]*(?P<move>[+-][\d.]+ ?%[^%]*)")
_ON_THE_PRICE = re.compile(
    rf"(?P<driver>.*?)[ =]*(?P<move>(?<!\S)(?:(?:from )?{MONTH}.*=|[+-][\d.]).*)"
)
# A colon between two months makes a span.
_AFTER_THE_NAME = re.compile(rf"(?<!\d):|:(?!{MONTH})")
# "1,200" may be one tonnage or two.
_THOUSANDS = re.compile(r"\d{1,2},\d{3}(,\d{1,2},\d{3})*")


def protect(file: Path, out: Path | None) -> None:
    if out and out.exists() and file.exists() and out.samefile(file):
        raise SteelcastError(f"Writing {out} would replace an input. Choose another name.")


def read_scenarios(
    what_ifs: Sequence[str], paths: Sequence[str], out: Path | None = None
) -> dict[str, Changes]:
    scenarios: dict[str, Changes] = {}
    from_files = [_file_scenario(path, out) for path in paths]
    for name, changes in (*map(_typed_scenario, what_ifs), *from_files):
        if name in scenarios:
            raise SteelcastError(f"Two scenarios are called '{name}'. Name them apart.")
        scenarios[name] = changes
    return scenarios


def read_one_scenario(
    what_ifs: Sequence[str], paths: Sequence[str], out: Path | None
) -> dict[str, Changes] | None:
    """For a budget: moves and a file may make up one scenario together."""
    parts = read_scenarios(what_ifs, paths, out)
    changes = {series: change for part in parts.values() for series, change in part.items()}
    if max(len(what_ifs), len(paths)) > 1 or len(changes) < sum(map(len, parts.values())):
        raise SteelcastError(
            "A budget takes one scenario, which names each series once. Put commas between its "
            "moves, or ask about each scenario in turn."
        )
    return {", ".join(parts): changes} if parts else None


def read_tonnes(typed: str, out: Path | None = None) -> Tonnes:
    if _THOUSANDS.fullmatch(typed):
        raise SteelcastError(
            f"--tonnes {typed} is ambiguous. Write thousands without a comma, "
            "and put a space after each comma of a list."
        )
    try:
        return [float(amount) for amount in typed.split(",")]
    except ValueError:
        pass
    if not Path(typed).exists():
        raise SteelcastError(f"--tonnes {typed} is neither numbers nor a file. Check the spelling.")
    plan = _future_table(Path(typed), out)
    if any(Notice.of(said).kind == "averaged" for said in plan.notices):
        raise SteelcastError(
            f"{typed} has several rows a month. Add up the tonnes to one row for each month."
        )
    notice(*plan.notices)
    columns = [name for name in plan.table if fold(name) == "tonnes"] or list(plan.table)
    if len(columns) > 1:
        raise SteelcastError(f"{typed} has several columns. Call the one to use 'tonnes'.")
    return plan.table[columns[0]]


def read_rate_path(file: Path, name: str | None, out: Path | None) -> "pd.Series[float]":
    """The file's only column, or else the one that has the rate's `name`."""
    data = _future_table(file, out)
    notice(*data.notices)
    columns = [one for one in data.table if fold(one) == fold(name)] or list(data.table)
    if len(columns) > 1:
        raise SteelcastError(f"{file.name} has several columns. Keep only the exchange rate's.")
    return data.table[columns[0]]


def _future_table(file: Path, out: Path | None) -> MonthlyFile:
    protect(file, out)
    try:
        return read_table(file, today=date.max)
    except SteelcastError as error:
        if not _names_an_option(error.notice):
            raise
        raise SteelcastError(
            f"{error} Such options apply only to the prices, so change {file.name} itself."
        ) from None


def _names_an_option(said: Notice) -> bool:
    return said.with_options(lambda key: "") != said


def _typed_scenario(typed: str) -> tuple[str, Changes]:
    *name, moves = _AFTER_THE_NAME.split(typed, maxsplit=1)
    changes: dict[str, list[str]] = {}
    for part in split_names(moves):
        # Slips are refused here, before the models are fitted.
        if not re.search(MONTH, part) and (found := _DRIVER_AND_MOVE.fullmatch(part)):
            parse_move(found["move"])
            if found["driver"] in changes and not re.search(MONTH, moves):
                raise SteelcastError(f"'{typed}' moves {found['driver']} twice. Keep one move.")
        elif found := _ON_THE_PRICE.fullmatch(part):
            Assumption.parse(found["move"], undated=0)
        else:
            raise SteelcastError(
                f"Cannot read '{part}' in --what-if. Write it as: iron_ore +20% over 6, or for "
                "the price itself: +25% from 2027-03"
            )
        changes.setdefault(found["driver"], []).append(found["move"])
    single = {series: each[0] if len(each) == 1 else each for series, each in changes.items()}
    return "".join(name).strip() or moves.strip() or "no moves", single


def _file_scenario(typed: str, out: Path | None) -> tuple[str, Changes]:
    name, _, file = ("", "", typed) if Path(typed).exists() else typed.rpartition("=")
    data = _future_table(Path(file), out)
    notice(*data.notices)
    return name.strip() or Path(file).stem, {str(key): path for key, path in data.table.items()}
