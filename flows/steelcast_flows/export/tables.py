"""Tables written as CSV or, when the name ends in .xlsx, as a workbook."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from steelcast.reading.formulas import escape
from steelcast_flows.export.atomic import write_text
from steelcast_flows.export.layout import flattened
from steelcast_schemas.digest import Digest
from steelcast_schemas.errors import SteelcastError

# A file of such a name would be taken for something that a CSV table is not.
_OTHER_FORMATS = (
    *(".html", ".htm", ".pdf", ".doc", ".docx", ".pptx", ".png", ".jpg", ".svg", ".md", ".xml"),
    *(".xls", ".xlsm", ".xlsb", ".ods", ".json", ".parquet", ".feather", ".zip", ".gz"),
    *(".db", ".toml"),
)


def check_table_name(path: Path) -> None:
    if (suffix := path.suffix.lower()) in _OTHER_FORMATS:
        page = " For a page, use --report or `steelcast report`." * suffix.startswith(".htm")
        raise SteelcastError(
            f"Cannot write a table as a {suffix} file. End the name in .xlsx or .csv.{page}"
        )


def write_table(frame: pd.DataFrame, path: Path, notices: Iterable[str] = ()) -> None:
    """Write one table atomically. A named index becomes its first columns."""
    write_tables({path.stem: frame}, path, notices)


def write_tables(
    frames: Mapping[str, pd.DataFrame], path: Path, notices: Iterable[str] = ()
) -> list[Path]:
    """Write a sheet for each table, or CSV files: the first at `path`, the others beside it.

    If any of the `notices` are serious, a workbook opens at a last sheet that lists them.
    """
    check_table_name(path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        from steelcast_flows.export.workbook import add_lines, add_table, new_workbook

        with new_workbook(path) as book:
            for name, frame in frames.items():
                add_table(book, name, frame)
            if serious := Digest.of(notices).serious:
                add_lines(book, "Warnings", [f"Warning: {one}" for one in serious]).activate()
        return [path]
    labels = [re.sub(r"\W+", "_", name) for name in frames]
    paths = [path, *(path.with_stem(f"{path.stem}_{label}") for label in labels[1:])]
    for place, frame in zip(paths, frames.values(), strict=True):
        write_text(place, _csv_text(frame, "\t" if suffix == ".tsv" else ","))
    return paths


def _csv_text(frame: pd.DataFrame, delimiter: str) -> str:
    frame = flattened(frame).rename(columns=escape)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and not isinstance(dtype, pd.PeriodDtype):
            cells = frame.iloc[:, position].astype(object)
            safe = [escape(cell) if isinstance(cell, str) else cell for cell in cells]
            frame.isetitem(position, pd.array(safe, dtype=object))
    return frame.to_csv(index=False, sep=delimiter, lineterminator="\n")
