"""Settings for a workspace around the user's own price file."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from steelcast.data.plausibility import find_slips
from steelcast.reading import reader
from steelcast_flows.files.reader import opened, read_curve, read_table, with_rates
from steelcast_flows.presets.rates import rate_series
from steelcast_flows.presets.render import Blocks, public_series, write_settings
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.settings import CurveSettings, folder_name
from steelcast_schemas.units import currency_code, unit_in, without_unit

_NO_RATE = (
    "No exchange rate for {subject} is attached, so prices are forecast as they stand. If your "
    "file has {subject} per dollar, name that column with {option}."
)


@dataclass(frozen=True)
class OwnPrices:
    file: Path
    reading: ReadOptions
    targets: Sequence[str]
    """If empty, every numeric column that is not a driver."""
    drivers: Sequence[str] = ()
    unit: str = ""
    currency: str = ""
    index: bool = False
    public_drivers: bool = True
    exchange_rate: str = ""
    """The file's own column for it. Otherwise it is FRED's, if public series are attached."""
    curve: CurveSettings | None = None


def write_own_prices(folder: Path, prices: OwnPrices) -> tuple[Path, list[str]]:
    """Write the settings. Gives their path, and notices about the file."""
    rate = (
        [*read_table(prices.file, prices.reading, [prices.exchange_rate]).table]
        if prices.exchange_rate
        else []
    )
    targets, drivers, notices = _columns(prices)
    targets, drivers = ([one for one in some if one not in rate] for some in (targets, drivers))
    if not targets:
        raise SteelcastError("The exchange rate is the only price. Name another with --target.")
    taken: set[str] = set()
    short = _short([*targets, *drivers, *map(str, rate)])
    names = {column: claim(name, taken) for column, name in short.items()}
    public, path = attached_series(prices, taken), path_from(folder, prices.file)
    with_curve = {}
    if curve := prices.curve:
        notices += read_curve(Path(curve.path), curve, column=curve.column).notices
        keys = curve.model_dump(exclude_defaults=True)
        with_curve = {"curve": keys | {"path": path_from(folder, Path(curve.path))}}
    reading = prices.reading.model_dump(exclude_defaults=True)
    own: Blocks = {
        name: {"source": "file", "path": path, "column": column, **reading}
        for column, name in names.items()
    }
    blocks: Blocks = {}
    rates: Blocks = {}
    for column in targets:
        unit = prices.unit or unit_in(column)
        currency = prices.currency or currency_code(f"{unit} {column}")
        blocks[names[column]] = (
            {
                "drivers": [*(names[driver] for driver in drivers), *public],
                "unit": unit,
                "currency": currency,
            }
            | ({"index": True} if prices.index else {})
            | with_curve
        )
        own[names[column]]["unit"] = unit
        code = currency_code(currency) or currency.upper()
        if rate:
            blocks[names[column]]["exchange_rate"] = names[str(rate[0])]
        elif prices.public_drivers and (series := rate_series(code, taken)):
            blocks[names[column]]["exchange_rate"] = next(iter(series))
            rates |= series
        elif code.isalpha() and len(code) == 3 and code != "USD":
            notices.append(
                Notice("no_rate", _NO_RATE, subject=code, option=Option("exchange_rate"))
            )
    public |= rates
    if not prices.index and not all(block["unit"] for block in blocks.values()):
        advice = "No unit is recorded. Fill in `unit` and `currency`, so reports show them."
        notices.append(Notice("no_unit", advice))
    return write_settings(folder, "own-prices", targets=blocks, own=own, public=public), notices


def attached_series(prices: OwnPrices, taken: set[str]) -> Blocks:
    attached = public_series() if prices.public_drivers else {}
    return {
        claim(f"fred_{name}" if name in taken else name, taken): keys
        for name, keys in attached.items()
    }


def path_from(folder: Path, file: Path) -> str:
    """Links are not resolved: one may be pointed at each month's new file."""
    path, root = (Path(os.path.normpath(one.absolute())) for one in (file, folder))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _columns(prices: OwnPrices) -> tuple[list[str], list[str], list[str]]:
    """The targets and the drivers as the file spells them, and what reading them brought up."""
    asked = [*prices.drivers, *prices.targets]
    with opened(prices.file, prices.reading) as sheets:
        columns = asked if prices.targets else reader.prices_in_log(sheets, prices.reading)
        file = reader.read_table(sheets, with_rates(prices.reading), columns)
    if prices.targets or not prices.drivers:
        drivers = list(file.table.columns[: len(prices.drivers)])
    else:
        drivers = list(read_table(prices.file, prices.reading, asked).table.columns)
    targets = [column for column in file.table.columns if column not in drivers]
    if not targets:
        raise SteelcastError(
            "No column is left to forecast. A target cannot be among the --drivers."
        )
    slips = [line for name, values in file.table.items() for line in find_slips(str(name), values)]
    return targets, drivers, [*file.notices, *slips]


def _short(columns: list[str]) -> dict[str, str]:
    """`HRC (EUR/t)` is called `HRC`, unless only its unit tells it from another column."""
    short = {column: without_unit(column) for column in columns}
    uses = Counter(short.values())
    return {column: name if uses[name] == 1 else column for column, name in short.items()}


def claim(name: str, taken: set[str]) -> str:
    """`name`, numbered if it is taken. Names become folders, which may ignore case."""
    numbered = (name if number == 1 else f"{number}_{name}" for number in count(1))
    free = next(one for one in map(folder_name, numbered) if one.casefold() not in taken)
    taken.add(free.casefold())
    return free
