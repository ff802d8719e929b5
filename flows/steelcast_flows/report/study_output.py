"""A study on the terminal and in files."""

from pathlib import Path

from steelcast.paper.procedure import Study
from steelcast_flows.export.atomic import write_text
from steelcast_flows.export.tables import write_tables
from steelcast_flows.export.terminal import print_table, say
from steelcast_flows.report import study_exhibits as exhibits


def print_study(study: Study, label: str = "") -> None:
    """Every table of every segment. The answer comes last, where it stays on the screen."""
    _print(exhibits.series_exhibit(study))
    for segment in study.tables["samples"]["segment"]:
        tables = study.segment(segment)
        say(f"=== {exhibits.SEGMENTS[segment]} ===")
        say(exhibits.describe_sample(study, tables) + "\n")
        for exhibit in (
            *exhibits.model_exhibits(study, tables),
            *exhibits.error_exhibits(tables),
            exhibits.curve_exhibit(tables),
            *exhibits.comparison_exhibits(tables),
        ):
            _print(exhibit.of_segment(segment))
    for line in filter(None, (label, exhibits.headline(study), exhibits.PROTOCOL_NOTE)):
        say(line)


def write_study(study: Study, out: Path | None, report: Path | None, label: str = "") -> list[Path]:
    """Write the tables to `out` and the page to `report`, and return the files."""
    written = []
    if out:
        tables = {**study.tables, "series": study.series}
        if label:
            tables = {name: table.assign(label=label) for name, table in tables.items()}
        written += write_tables(tables, out, study.notices)
    if report:
        from steelcast_flows.report.study_page import render_study

        write_text(report, render_study(study, label))
        written.append(report)
    return written


def _print(exhibit: exhibits.Exhibit) -> None:
    if exhibit.table.empty:
        say(exhibit.title)
    else:
        print_table(exhibit.table, exhibit.title, decimals=exhibit.places())
    say(exhibit.note + "\n" if exhibit.note else "")
