"""The forecast that a question is about: from a FILE if one is given, else from a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from steelcast.data.history import History
from steelcast.decisions.money import Money
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.outlook import Outlook, make_outlook
from steelcast_flows.cli.file_input import read_history
from steelcast_flows.cli.options import split_names
from steelcast_flows.cli.question_input import protect
from steelcast_flows.export.terminal import progress
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.series import FileSeries

if TYPE_CHECKING:
    from steelcast_flows.workspace import Workspace

_NOT_AS_ISSUED = (
    "This is not the forecast that was last issued: the data, the settings or the version of "
    "steelcast have changed since."
)


@dataclass(frozen=True, eq=False)
class Subject:
    history: History
    settings: ModelSettings
    money: Money
    cache: Cache | None = None
    label: str = ""
    unit: str = ""
    """That of the results."""
    issued: pd.DataFrame | None = None
    sources: Sequence[Path] = ()
    """The files from which a workspace reads its series."""

    @classmethod
    def of(
        cls,
        file: Path | None,
        workspace: Path | None,
        target: str | None,
        drivers: str,
        delay: Sequence[str] | None,
        models: str,
        transform: str | None,
        reading: ReadOptions,
        money: Money,
    ) -> Self:
        changes = {"members": split_names(models), "transform": transform}
        changes = {name: value for name, value in changes.items() if value}
        if file is None:
            from steelcast_flows.workspace import Workspace

            if drivers or delay or reading != ReadOptions():
                raise SteelcastError(
                    "A workspace has its own drivers and sources. "
                    "Give a FILE, or leave out the options that describe one."
                )
            return cls.of_workspace(Workspace.open(workspace or Path()), target, changes, money)
        if workspace is not None:
            raise SteelcastError("Both a FILE and --workspace are given. Choose one.")
        if target is None:
            raise SteelcastError("The price to forecast is not named. Add --target COL.")
        settings = ModelSettings.parse(changes)
        history = read_history(file, reading, target, drivers, delay)
        return cls(history, settings, money, unit=money.unit)

    @classmethod
    def of_workspace(
        cls, workspace: "Workspace", name: str | None, changes: Mapping[str, object], money: Money
    ) -> Self:
        target, ledger = workspace.target(name), workspace.store.ledger
        if workspace.settings.targets[target].index and money.price is None and money.converts:
            raise SteelcastError(
                f"'{target}' is an index, which has no currency. Add your own price with --price."
            )
        entries = ledger.entries(target)
        files = [
            each for each in workspace.settings.series.values() if isinstance(each, FileSeries)
        ]
        return cls(
            workspace.history(target),
            ModelSettings.parse({**workspace.settings.model.model_dump(), **changes}),
            money,
            workspace.cache(target),
            workspace.label(target),
            money.unit_of(workspace.unit(target)),
            ledger.forecast(entries[-1]) if entries else None,
            [workspace.root / Path(each.path).expanduser() for each in files],
        )

    def protect_sources(self, out: Path | None) -> None:
        for source in self.sources:
            protect(source, out)

    def outlook(self, horizon: int | None) -> Outlook:
        """Nothing is stored or issued."""
        settings = self.settings
        if horizon is not None:
            settings = ModelSettings.parse({**settings.model_dump(), "horizon": horizon})
        with progress("Fitting and backtesting") as advance:
            outlook = make_outlook(self.history, settings, self.cache, advance)
        if self.issued is None or _same_forecast(self.issued, outlook.forecast):
            return outlook
        return replace(outlook, notices=(*outlook.notices, _NOT_AS_ISSUED))

    def title(self, text: str) -> str:
        title = f"{self.history.target}, {text}" + (f" ({self.unit})" if self.unit else "")
        return f"{title}. {self.label}" if self.label else title

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that keeps its unit and its banner once it has left the screen."""
        said = {"unit": self.unit, "label": self.label}
        return table.assign(**{name: text for name, text in said.items() if text})


def _same_forecast(issued: pd.DataFrame, fresh: pd.DataFrame) -> bool:
    """Whether the published forecasts agree in the months that both cover."""
    both = issued[issued["model"] == PUBLISHED].merge(fresh, on=["model", "origin", "month"])
    return not both.empty and np.allclose(both["forecast_x"], both["forecast_y"], atol=0)
