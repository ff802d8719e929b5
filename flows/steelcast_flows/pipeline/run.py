"""One run: what was asked of it, and what it has found so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

import pandas as pd

from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice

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
    skill: str
    notices: Sequence[str]


# Not a dataclass, which Prefect would search through before every task.
class Run:
    """Making one checks the request and changes nothing."""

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
        self.accept = {resolve(name, self.settings.series, "series") for name in accept or ()}
        chosen = dict.fromkeys(map(self.workspace.target, targets or ()))
        self.targets = tuple(chosen) or self.workspace.targets
        if reissue is not None and not reissue.strip():
            raise SteelcastError("A correction needs a reason. Write one after --reissue.")
        # Starting again on an empty database would overwrite what was issued.
        if not self.workspace.has_store() and any(self.workspace.outputs.glob("*/*/issue.json")):
            raise SteelcastError(
                f"{self.workspace.outputs} holds issued forecasts, but their database is missing. "
                "Restore a backup or correct [storage], or move that folder away to start afresh."
            )

        self.archived = lru_cache(_SERIES_HELD)(self._read)
        """One series from the archive. Targets share drivers, and every stage needs them."""
        self.replay = False
        """Whether the run is dated before the archive's last ingestion."""
        self.unstored: dict[str, pd.DataFrame] = {}
        """For each series, new observations that are not in the archive."""
        self.outages: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        self.mlflow_failure: str | None = None
        self.notices: list[str] = []
        self.doubts: dict[str, list[Notice]] = {}
        """For each archived series, what a forecast made from it must say."""
        self.shown: dict[str, Shown] = {}

    @property
    def sound_targets(self) -> list[str]:
        return [target for target in self.targets if target not in self.failures]

    def observations(self, series: Collection[str]) -> pd.DataFrame:
        """These series as the archive has them, or would have with what the run holds."""
        unstored = [self.unstored[name] for name in series if name in self.unstored]
        return pd.concat([*map(self.archived, series), *unstored], ignore_index=True)

    def note(self, target: str, text: str) -> None:
        self.notices.append(f"{target}: {text}" if len(self.targets) > 1 else text)

    def _read(self, series: str) -> pd.DataFrame:
        return self.workspace.store.archive.read([series])
