"""The forecast that a question is about: from a FILE if one is given, else from a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from steelcast.decisions.money import Money
from steelcast.history import History
from steelcast.outlook import Outlook, make_outlook
from steelcast.refitting import Cache
from steelcast_flows.cli.file_input import read_history
from steelcast_flows.cli.options import split_names
from steelcast_flows.export.terminal import progress
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.reading import ReadOptions


@dataclass(frozen=True)
class Subject:
    history: History
    settings: ModelSettings
    cache: Cache | None = None
    label: str = ""
    unit: str = ""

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
    ) -> Self:
        changes = {"members": split_names(models), "transform": transform}
        changes = {name: value for name, value in changes.items() if value}
        if file is None:
            if drivers or delay or reading != ReadOptions():
                raise SteelcastError(
                    "A workspace has its own drivers and sources. "
                    "Give a FILE, or leave out the options that describe one."
                )
            return cls._of_workspace(workspace or Path(), target, changes)
        if workspace is not None:
            raise SteelcastError("Both a FILE and --workspace are given. Choose one.")
        if target is None:
            raise SteelcastError("The price to forecast is not named. Add --target COL.")
        settings = ModelSettings.parse(changes)
        return cls(read_history(file, reading, target, drivers, delay), settings)

    @classmethod
    def _of_workspace(cls, folder: Path, name: str | None, changes: Mapping[str, object]) -> Self:
        from steelcast_flows.workspace import Workspace

        workspace = Workspace.open(folder)
        target = workspace.target(name)
        return cls(
            workspace.history(target),
            ModelSettings.parse({**workspace.settings.model.model_dump(), **changes}),
            workspace.cache(target),
            workspace.label(target),
            workspace.unit(target),
        )

    def outlook(self, horizon: int | None) -> Outlook:
        """Nothing is stored or issued."""
        settings = self.settings
        if horizon is not None:
            settings = ModelSettings.parse({**settings.model_dump(), "horizon": horizon})
        with progress("Fitting and backtesting") as advance:
            return make_outlook(self.history, settings, self.cache, advance)

    def title(self, text: str, money: Money) -> str:
        unit = money.unit_of(self.unit)
        title = f"{self.history.target}, {text}" + (f" ({unit})" if unit else "")
        return f"{title}. {self.label}" if self.label else title

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that still says that it is simulated once it has left the screen."""
        return table.assign(label=self.label) if self.label else table
