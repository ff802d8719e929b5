"""What a command was asked about: its shared options as a subject, and how to show the answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from steelcast.decisions.assumptions import restated
from steelcast.decisions.money import Money
from steelcast.outlook import Outlook
from steelcast.request import Request
from steelcast.subject import Month, Subject
from steelcast_flows.cli.options import split_names
from steelcast_flows.cli.question_input import protect, read_rate_path
from steelcast_flows.export.terminal import notice, progress
from steelcast_flows.files.price_file import PriceFile
from steelcast_flows.report.context import ReportContext
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.series import FileSeries

if TYPE_CHECKING:
    from steelcast_flows.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Asked:
    subject: Subject
    money: Money
    indexed: bool
    origins: tuple[Month, Month]
    workspace: "Workspace | None"

    @classmethod
    def of(
        cls,
        given: Mapping[str, Any],
        reading: ReadOptions,
        out: Path | None,
        report: Path | None,
        *,
        logs: bool,
    ) -> Self:
        """Whatever can be refused is refused before a model is fitted."""
        rest = dict(given)
        file, folder = rest.pop("file", None), rest.pop("workspace", None)
        if file and folder and not logs:
            raise SteelcastError("Both a FILE and --workspace are given. Choose one.")
        check_page_name(report)
        money = Money(rest.pop("price", None), rest.pop("rate", None), rest.pop("unit", ""))
        indexed = rest.pop("index", False)
        origins = rest.pop("first_origin", None), rest.pop("last_origin", None)
        references, from_files = rest.pop("references", False), rest.pop("from_files", None)
        if from_files and not references:
            raise SteelcastError("--from-files is where the references are. Add --references.")
        if references and not file:
            raise SteelcastError(
                "--references is for a FILE. A workspace names its references among its `drivers`."
            )
        if "rate_path" in rest:
            rest["rate_path"] = read_rate_path(rest["rate_path"], rest.get("exchange_rate"), out)
        # What settles a doubtful date or number in the prices does so in these files too.
        habits = reading.model_dump(include={"date_order", "decimal"}, exclude_none=True)
        for name, sheet in (("curve", rest.pop("curve_sheet", None)), ("others", None)):
            if name in rest:
                for output in (out, report):
                    protect(rest[name], output)
                options: dict[str, Any] = {**habits, "sheet": sheet}
                rest[name] = PriceFile(rest[name], **options)
        request = _request(rest, reading)

        workspace = opened(folder or Path(), out, report) if folder or not file else None
        prices: object = PriceFile(file) if file else workspace
        if references:
            # Imported late, so that other commands do not wait for a web client.
            from steelcast_flows.references import WithReferences

            prices = WithReferences(prices, from_files)
        subject = Subject.of(prices, request)
        subject.labels.unit_in(money)
        if request.assume and money.converts:  # What is typed is in the unit of the results.
            history = subject.history
            own = restated(request.assume, 1 / money.factor(history.prices().iloc[-1]))
            known = subject.knowledge.model_copy(update={"assume": own})
            subject = replace(subject, knowledge=known)
        return cls(subject, money, indexed, origins, workspace)

    @property
    def unit(self) -> str:
        return self.subject.labels.unit_in(self.money)

    @property
    def context(self) -> ReportContext:
        """For pages and workbooks, in which a workspace may hide prices."""
        usual = ReportContext.of(self.subject.labels, self.subject.history)
        return replace(usual, money=self.money, indexed=self.indexed or usual.indexed)

    @property
    def own_context(self) -> ReportContext:
        """For the terminal and tables, which hold prices unless --index is given."""
        usual = ReportContext.of(self.subject.labels, self.subject.history)
        return replace(usual, money=self.money, indexed=self.indexed)

    def outlook(self, horizon: int | None = None) -> Outlook:
        with progress("Fitting and backtesting") as advance:
            return self.subject.outlook(horizon, advance)

    def title(self, text: str) -> str:
        return self.subject.labels.heading(f"{self.subject.history.target}, {text}", self.money)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that keeps its unit and its banner once it has left the screen."""
        return self.with_banner(table.assign(unit=self.unit) if self.unit else table)

    def with_banner(self, table: pd.DataFrame) -> pd.DataFrame:
        label = self.subject.labels.label
        return table.assign(label=label) if label else table

    def tell(self, notices: Iterable[str]) -> None:
        """Print a result's notices, with the conversion's assumptions and any open alerts."""
        context = self.own_context
        told = (*notices, *self.money.assumptions(), *context.notices, *(context.alerts or ()))
        notice(*(context.digest(told).all if self.indexed else told))


def check_page_name(report: Path | None) -> None:
    if report and report.suffix.lower() not in ("", ".html", ".htm"):
        raise SteelcastError(f"--report writes a page, not {report.name}. End it in .html.")


def parse_by_driver(option: str, typed: Sequence[str] | None, what: str = "N") -> dict[str, int]:
    numbers: dict[str, int] = {}
    for entry in (entry for one in typed or () for entry in split_names(one)):
        name, _, number = (part.strip() for part in entry.rpartition("="))
        if not (name and number.removeprefix("-").isdecimal()):
            raise SteelcastError(f"Cannot read {option}. Write it as COL={what}, such as ore=1.")
        if numbers.setdefault(name, int(number)) != int(number):
            raise SteelcastError(f"{option} names '{name}' twice. Give each driver one value.")
    return numbers


def _request(options: dict[str, Any], reading: ReadOptions) -> Request:
    target, drivers = options.pop("target", None), options.pop("drivers", None)
    keywords = reading.model_dump(exclude_defaults=True)
    keywords["delays"] = parse_by_driver("--delay", options.pop("delay", None), "MONTHS")
    if members := split_names(options.pop("models", "")):
        keywords["members"] = members
    names = None if drivers is None else split_names(drivers)
    return Request.of(target, names, keywords | options, as_options=True)


def opened(folder: Path, *outputs: Path | None) -> "Workspace":
    # Imported late, so that a command on a FILE does not wait for a database library.
    from steelcast_flows.workspace import Workspace

    workspace = Workspace.open(folder)
    for series in workspace.settings.series.values():
        if isinstance(series, FileSeries):
            for output in outputs:
                protect(workspace.path_of(series.path), output)
    for block in workspace.settings.targets.values():
        for output in outputs if block.others else ():
            protect(workspace.path_of(block.others), output)
    return workspace
