"""Tables, notices and progress for a person at a terminal. Users' text is never markup."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import pandas as pd

from steelcast_flows.export.layout import flattened, readable_decimals
from steelcast_schemas.digest import Digest

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Beyond this, rich takes seconds to lay out a table that nobody reads on the screen.
_MOST_STYLED_CELLS = 600
_NARROWEST_PROSE = 30
_VERBOSE = ContextVar("verbose", default=False)


def say(text: str = "") -> None:
    """Print a line of the result."""
    print(_printable(text))


def notice(*notices: str) -> None:
    """Print what the user should know, apart from the result. Give all of a result's at once."""
    digest = Digest.of(notices)
    unfolded = (*digest.notable, *digest.routine)
    notes = unfolded if _VERBOSE.get() else digest.notes("Add --verbose to see them.")
    sys.stdout.flush()
    for heading, lines in (("Warning", digest.serious), ("Note", notes)):
        for line in lines:
            print(f"{heading}: {_printable(line)}", file=sys.stderr)


@contextmanager
def verbose() -> Iterator[None]:
    """Within it, routine notices are printed one by one."""
    token = _VERBOSE.set(True)
    try:
        yield
    finally:
        _VERBOSE.reset(token)


def print_table(
    frame: pd.DataFrame,
    title: str | None = None,
    *,
    decimals: int | Mapping[str, int] | None = None,
) -> None:
    """Print every row and column in full. A named index becomes the first columns."""
    frame = flattened(frame)
    if not isinstance(decimals, Mapping):
        decimals = {} if decimals is None else dict.fromkeys(frame.columns, decimals)
    columns = [
        [_printable(str(name)), *_shown(column, decimals.get(str(name)))]
        for name, column in frame.items()
    ]
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    if title:
        say(title)
    if sys.stdout.isatty() and frame.size <= _MOST_STYLED_CELLS:
        _print_styled(columns, numeric)
    else:
        _print_plain(columns, numeric)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Give a `report(done, total)` function that moves a bar, if there is a terminal to show it."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(_printable(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def _shown(column: pd.Series, decimals: int | None) -> list[str]:
    if column.dtype.kind == "f":
        places = readable_decimals(column) if decimals is None else decimals
        return ["" if pd.isna(value) else f"{value:.{places}f}" for value in column]
    return [_printable(text) for text in column.astype(str).where(column.notna(), "")]


def _print_plain(columns: list[list[str]], numeric: list[bool]) -> None:
    padded = []
    for cells, right in zip(columns, numeric, strict=True):
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if right else cell.ljust(width) for cell in cells])
    print("\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True)))


def _print_styled(columns: list[list[str]], numeric: list[bool]) -> None:
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    needed = 0
    for cells, right in zip(columns, numeric, strict=True):
        width = max(map(cell_len, cells))
        prose = not right and width > _NARROWEST_PROSE
        table.add_column(
            Text(cells[0]), justify="right" if right else "left", no_wrap=not prose, overflow="fold"
        )
        needed += (_NARROWEST_PROSE if prose else width) + 2
    for row in list(zip(*columns, strict=True))[1:]:
        table.add_row(*map(Text, row))
    # Prose wraps on a narrow terminal. Anything else runs over the edge rather than lose digits.
    console = Console()
    console.width = max(console.width, needed)
    console.print(table)
