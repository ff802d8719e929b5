"""A workspace's folder: its settings, its database, MLflow's store and the outputs."""

import logging
import tomllib
from contextlib import AbstractContextManager
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo

import pandas as pd
import sqlalchemy as sa

from steelcast_flows.store import upgrading
from steelcast_flows.store.connection import connect, expand, postgres_url
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Entry
from steelcast_flows.store.recipe import Recipe
from steelcast_flows.store.store import Store
from steelcast_flows.tracking.tracker import Tracker
from steelcast_flows.workspace.backup import (
    DATABASE_FILE,
    back_up,
    can_back_up,
    kept_from_server,
    refuse_live_database,
)
from steelcast_flows.workspace.lock import exclusive
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve, suggest
from steelcast_schemas.series import FileSeries, is_simulated
from steelcast_schemas.settings import FILE_NAME, Settings, folder_name
from steelcast_schemas.units import price_unit, without_unit

if TYPE_CHECKING:
    from steelcast.data.history import History

_LOG = logging.getLogger(__name__)
_SIMULATED = "Simulated data: not real prices"


class Folder:
    """Reading one creates and changes nothing, except to migrate an older database."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self._store: Store | None = None

    @classmethod
    def open(cls, path: str | PathLike[str] = ".") -> Self:
        root = Path(path).expanduser().resolve()
        file = root / FILE_NAME
        if not file.is_file():
            raise SteelcastError(
                f"There is no {FILE_NAME} in {root}. Name a workspace with --workspace, or make "
                "one with `steelcast init`."
            )
        try:
            given = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise SteelcastError(
                f"{file} is not valid TOML in UTF-8: {error}. Correct it."
            ) from None
        return cls(root, Settings.parse(given))

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(self.settings.targets)

    @property
    def outputs(self) -> Path:
        return self.root / "outputs"

    @property
    def overview(self) -> Path:
        return self.outputs / "index.html"

    @property
    def tracker(self) -> Tracker:
        refuse_live_database(self.root, self.settings.storage)
        storage = self.settings.storage
        uri = None if kept_from_server(self.root, storage) else storage.mlflow
        return Tracker(self.root, expand(uri) if uri else None)

    @cached_property
    def engine(self) -> sa.Engine:
        refuse_live_database(self.root, self.settings.storage)
        if url := self.settings.storage.database:
            return connect(postgres_url(url))
        return connect(sa.URL.create("sqlite", database=str(self.root / DATABASE_FILE)))

    def path_of(self, file: str) -> Path:
        """Of a file as the settings name it: relative to the workspace, or absolute."""
        return self.root / Path(file).expanduser()

    def has_store(self) -> bool:
        """Whether the database exists. One that is newer or out of reach is an error."""
        return self._store is not None or self._schema_version() is not None

    @property
    def store(self) -> Store:
        """The database; an empty stand-in until `create_store` has been called."""
        return self.create_store() if self.has_store() else self._stand_in

    def create_store(self) -> Store:
        """The database, created or migrated if need be. A backup precedes any migration."""
        if self._store is None:
            if self._schema_version() != upgrading.SCHEMA_VERSION:
                with self.lock():
                    self._upgrade()
            self._store = Store(self.engine)
        return self._store

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of targets, with a `label` column if any of them has a banner."""
        labels = {target: self.label(target) for target in table["target"].unique()}
        return table.assign(label=table["target"].map(labels)) if any(labels.values()) else table

    def lock(self) -> AbstractContextManager[None]:
        return exclusive(self.root, self.engine, self.settings.schedule.deadline_minutes)

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.settings.schedule.timezone)).date()

    def as_of(self, day: date | str | None) -> date:
        """The date given, or today."""
        today = self.today()
        try:
            day = date.fromisoformat(str(day or today).removesuffix(" 00:00:00"))
        except ValueError:
            raise SteelcastError(f"'{day}' is not a date. Write --as-of as YYYY-MM-DD.") from None
        if day > today:
            raise SteelcastError(f"--as-of {day} is in the future. Give {today} or earlier.")
        return day

    def target(self, name: str | None = None) -> str:
        """The target that `name` means, or the only one."""
        if name is not None:
            return resolve(name, self.targets, "target")
        if len(self.targets) > 1:
            raise SteelcastError(f"Name one target with --target. {suggest('', self.targets)}")
        return self.targets[0]

    def recipe(self, target: str) -> Recipe:
        return Recipe.of(self.settings, target)

    def label(self, target: str) -> str:
        """The banner for a target's outputs. No setting can hide that data are simulated."""
        label = self.settings.label
        simulated = is_simulated(self.recipe(target).archived, self.settings.series)
        if simulated and "simulated" not in label.casefold():
            return f"{_SIMULATED}. {label}" if label else _SIMULATED
        return label

    @property
    def banner(self) -> str:
        """The labels of all targets, for an output that shows them together."""
        return ". ".join(filter(None, dict.fromkeys(map(self.label, self.targets))))

    def unit(self, target: str) -> str:
        block = self.settings.targets[target]
        unit = block.unit or self.settings.series[block.series].unit
        if block.index:
            return unit or "index"
        return price_unit(block.currency, unit)

    def title(self, target: str) -> str:
        """The heading in the user's file, if the name is only that made fit for a folder."""
        series = self.settings.series[self.settings.targets[target].series]
        column = str(series.column or "") if isinstance(series, FileSeries) else ""
        headings = (without_unit(column), column) if column else ()
        return next((text for text in headings if folder_name(text) == target), target)

    def inputs_behind(self, entry: Entry) -> ArchiveInputs:
        """The data from which an issued forecast was made."""
        recipe = Recipe.parse(entry.recipe)
        archived = self.store.archive.read(recipe.archived, entry.archive_state)
        days = self.store.archive.days(recipe.by_day, entry.archive_state)
        return recipe.inputs(archived, entry.as_of, entry.origin, days)

    def inputs(self, target: str, as_of: date | None = None) -> ArchiveInputs:
        """A target's data as of a date; by default that of the last run, which fetched them."""
        recipe = self.recipe(target)
        last = self.store.archive.last_ingestion()
        if last is None:
            raise SteelcastError(f"{self.root} holds no data yet. Use `steelcast run` first.")
        archived, days = (
            self.store.archive.read(recipe.archived),
            self.store.archive.days(recipe.by_day),
        )
        return recipe.inputs(archived, as_of or last.as_of, days=days)

    def history(self, target: str, as_of: date | None = None) -> "History":
        return self.inputs(target, as_of).history()

    def cache(self, target: str) -> dict[str, bytes]:
        """A private copy of what the engine remembers of the target's past origins."""
        return self.store.cache.load(target)

    @cached_property
    def _stand_in(self) -> Store:
        return Store.empty()

    def _schema_version(self) -> str | None:
        if not self.settings.storage.database and not (self.root / DATABASE_FILE).exists():
            return None
        return upgrading.schema_version(self.engine)

    def _upgrade(self) -> None:
        if self._schema_version() not in (None, upgrading.SCHEMA_VERSION):
            if can_back_up(self.settings.storage):
                _LOG.info("Migrating the database, after a backup to %s", back_up(self))
            else:
                _LOG.warning("Migrating the database with no backup, as pg_dump is not installed")
        upgrading.upgrade(self.engine)
