"""One run: what was asked of it, and what it has found so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from steelcast_flows.pipeline.outputs import refuse_unknown_outputs, remove_shown_prices
from steelcast_flows.store.days import NO_DAYS, DayRows, Days
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice

if TYPE_CHECKING:
    from steelcast_flows.workspace.approval import Standing

_SERIES_HELD = 2048


@dataclass(frozen=True, eq=False)
class Shown:
    """The forecast that a run ends with for one target."""

    target: str
    origin: pd.Period
    forecast: pd.DataFrame
    """The forecast table, with a row for each model and horizon."""
    news: str
    """Whether it was issued now, earlier or not at all."""
    state: str
    """The same in a word or two."""
    skill: str
    notices: Sequence[Notice]
    unit: str
    latest: float
    """The price of the origin."""


# Not a dataclass, which Prefect would search through before every task.
class Run:
    """Making one checks the request. Even one that is refused leaves no hidden price on show."""

    def __init__(
        self,
        workspace: str,
        as_of: date | str | None = None,
        from_files: str | None = None,
        reissue: str | None = None,
        dry_run: bool = False,
        accept: Sequence[str] | None = None,
        targets: Sequence[str] | None = None,
    ) -> None:
        self.workspace = Workspace.open(workspace)
        self.settings = self.workspace.settings
        self.tracker = self.workspace.tracker
        self.as_of = self.workspace.as_of(as_of)
        self.backdated = self.as_of < self.workspace.today()
        self.from_files = Path(from_files) if from_files else None
        self.reissue = reissue
        self.dry_run = dry_run
        series = [*self.settings.series, *self.settings.curves]
        self.accept = {resolve(name, series, "series") for name in accept or ()}
        chosen = dict.fromkeys(map(self.workspace.target, targets or ()))
        self.targets = tuple(chosen) or self.workspace.targets
        if reissue is not None and not reissue.strip():
            raise SteelcastError("A correction needs a reason. Write one after --reissue.")
        try:
            refuse_unknown_outputs(self.workspace)
        except SteelcastError:
            if not dry_run:
                remove_shown_prices(self.workspace)
            raise

        self.archived = lru_cache(_SERIES_HELD)(self._read)
        """One series from the archive. Targets share drivers, and every stage needs them."""
        self.replay = False
        """Whether the run is dated before the archive's last ingestion."""
        self.unstored: dict[str, pd.DataFrame] = {}
        """For each series, new observations that are not in the archive."""
        self.unstored_days: dict[str, DayRows] = {}
        self.outages: dict[str, Notice] = {}
        self.failures: dict[str, Notice] = {}
        self.plan: Standing | None = None
        self.plan_failure: Notice | None = None
        self.mlflow_failure: Notice | None = None
        self.notices: list[str] = []
        self.doubts: dict[str, list[Notice]] = {}
        """For each archived series, what a forecast made from it must say."""
        self.voided: set[str] = set()
        """The targets of which this run made a forecast void."""
        self.unlogged: set[str] = set()
        """The ids of the entries that MLflow lacks."""
        self.shown: dict[str, Shown] = {}

    @property
    def sound_targets(self) -> list[str]:
        return [target for target in self.targets if target not in self.failures]

    def observations(self, series: Collection[str]) -> pd.DataFrame:
        """These series as the archive has them, or would have with what the run holds."""
        unstored = [self.unstored[name] for name in series if name in self.unstored]
        return pd.concat([*map(self.archived, series), *unstored], ignore_index=True)

    def days(self, series: Collection[str]) -> Days:
        """The same for their prices by day."""
        days = dict(self.workspace.store.archive.days(series))
        for name in self.unstored_days.keys() & series:
            days[name] = np.concatenate([days.get(name, NO_DAYS), self.unstored_days[name]])
        return days

    def inputs(self, target: str, as_of: date, origin: pd.Period | None = None) -> ArchiveInputs:
        recipe = self.workspace.recipe(target)
        archived, days = self.observations(recipe.archived), self.days(recipe.by_day)
        return recipe.inputs(archived, as_of, origin, days)

    def note(self, target: str, notice: Notice) -> None:
        if len(self.targets) > 1:
            notice = Notice(notice.kind, "{subject}: {what}", notice.severity, target, what=notice)
        self.notices.append(notice)

    def _read(self, series: str) -> pd.DataFrame:
        return self.workspace.store.archive.read([series])
