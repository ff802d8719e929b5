"""The forecasts that were issued. A correction is a new entry, and the original stays."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import takewhile
from typing import Any, Literal

import numpy as np
import pandas as pd
import sqlalchemy as sa

from steelcast.data.vintages import as_months
from steelcast_flows.store.days import Days
from steelcast_flows.store.schema import ARCHIVE, ISSUED, LEDGER, UPDATES
from steelcast_schemas.notices import Notice

PRICE_COLUMNS = ["forecast", "lo80", "hi80", "lo95", "hi95"]
_STORED_COLUMNS = ["model", "horizon", *PRICE_COLUMNS]
_OWN_TO_AN_UPDATE = [column.name for column in UPDATES.c if column.name in LEDGER.c]

Moves = dict[str, list[float]]
"""For each cause, what it added to the published forecast at each horizon."""


@dataclass(frozen=True)
class Entry:
    """One issued forecast or an update of it, with what it takes to compute it again."""

    id: str
    target: str
    origin: pd.Period
    revision: int
    """0 for the original, then 1, 2, ... for those that take its place."""
    reason: str
    as_of: date
    issued_at: datetime
    """By the clock, in UTC."""
    backdated: bool
    """Whether the run was given an as-of date in the past."""
    made_afterwards: bool
    """Whether the archive already held a month after the origin."""
    recipe: dict[str, Any]
    code_version: str
    archive_state: int
    archive_checksum: str
    fingerprint: str
    forecast_checksum: str
    prices: dict[str, float]
    """The target's last months as they stood, from which a later rebase can be told."""
    skill: str
    """What the backtest said of the forecast, in a sentence."""
    notices: list[Notice]
    mlflow_run: str | None = None
    """None until it is logged."""
    unit: str | None = None
    """This and `model_name` are None in the first release's entries until a run fills them in."""
    model_name: str | None = None
    verdict: str | None = None
    """`skill` in a few words."""
    scores: dict[str, float] | None = None
    """The backtest's headline figures, as MLflow shows them."""
    voided: date | None = None
    """The day on which the origin's price was withdrawn."""
    replaced: bool = False
    """Whether the ledger holds a later revision."""
    update: int = 0
    """0 as issued, then 1, 2, ... for the later views that are kept beside it under its `id`."""
    moves: Moves = field(default_factory=dict)
    """What sets an update apart from the forecast as issued."""

    @property
    def state(self) -> Literal["", "void", "replaced"]:
        """Empty while the forecast stands."""
        return "void" if self.voided else "replaced" if self.replaced else ""

    @property
    def warning(self) -> Notice | None:
        """Why it no longer stands."""
        if self.voided:
            template = (
                "The forecast of {subject} from {origin} is void: the price of that month was "
                "withdrawn on {day}. Do not use it."
            )
            return Notice(
                "void", template, "serious", self.target, origin=self.origin, day=self.voided
            )
        if self.replaced:
            template = "This forecast of {subject} from {origin} was replaced by a correction."
            return Notice("replaced", template, "serious", self.target, origin=self.origin)
        return None

    @property
    def all_notices(self) -> list[Notice]:
        return [self.warning, *self.notices] if self.warning else self.notices

    def is_void_on(self, day: date) -> bool:
        return self.voided is not None and self.voided <= day

    def price_series(self) -> "pd.Series[float]":
        return pd.Series(list(self.prices.values()), pd.PeriodIndex(list(self.prices), freq="M"))


class Ledger:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def entries(self, target: str | None = None) -> list[Entry]:
        """Oldest origin first, and an original before its corrections."""
        query = LEDGER.select().order_by(LEDGER.c.target, LEDGER.c.origin, LEDGER.c.revision)
        if target is not None:
            query = query.where(LEDGER.c.target == target)
        with self._engine.connect() as connection:
            rows = connection.execute(query).mappings().all()
        last = {(row["target"], row["origin"]): row["revision"] for row in rows}
        return [_entry(row, last[row["target"], row["origin"]]) for row in rows]

    def standing(self, target: str, on: date = date.max) -> list[Entry]:
        """For each origin its last word, oldest first, unless that was void by the day `on`."""
        last_words = (entry for entry in self.entries(target) if not entry.replaced)
        return [entry for entry in last_words if not entry.is_void_on(on)]

    def updates(self, entry: Entry, on: date = date.max) -> list[Entry]:
        """Those made by the day `on`, oldest first."""
        query = sa.select(*UPDATES.c["number", "moves", *_OWN_TO_AN_UPDATE])
        query = query.where(UPDATES.c.entry == entry.id, UPDATES.c.as_of <= on)
        with self._engine.connect() as connection:
            rows = [dict(row) for row in connection.execute(query.order_by("number")).mappings()]
        for row in rows:
            row |= {"update": row.pop("number"), "notices": list(map(Notice.of, row["notices"]))}
        return [replace(entry, **row) for row in rows]

    def newest_view(self, entry: Entry, on: date = date.max) -> Entry:
        """An issued forecast's last update by the day `on`, or else itself."""
        return [entry, *self.updates(entry, on)][-1]

    def as_issued(self, update: Entry) -> Entry:
        return next(entry for entry in self.entries(update.target) if entry.id == update.id)

    def void_notices(self, target: str, on: date = date.max) -> list[Notice]:
        """Of void forecasts that could be taken for the newest, because no later one stands."""
        entries = [entry for entry in self.entries(target) if entry.as_of <= on]
        ahead = takewhile(lambda entry: entry.is_void_on(on), reversed(entries))
        return [entry.warning for entry in ahead if entry.warning]

    def withdrawals(self, target: str, series: Collection[str]) -> dict[str, date]:
        """By entry, the first day after it on which one of these series lost its origin's price."""
        query = (
            sa.select(LEDGER.c.id, sa.func.min(ARCHIVE.c.known_at).label("day"))
            .join_from(LEDGER, ARCHIVE, ARCHIVE.c.period == LEDGER.c.origin)
            .where(LEDGER.c.target == target, LEDGER.c.voided.is_(None))
            .where(ARCHIVE.c.series.in_(series), ARCHIVE.c.value.is_(None))
            .where(ARCHIVE.c.ingestion > LEDGER.c.archive_state)
            .group_by(LEDGER.c.id)
        )
        with self._engine.connect() as connection:
            return {row.id: row.day for row in connection.execute(query)}

    def model_names(self) -> dict[str, str]:
        """Each target's registered model."""
        query = sa.select(LEDGER.c.target, LEDGER.c.model_name).distinct()
        with self._engine.connect() as connection:
            return {target: name for target, name in connection.execute(query) if name}

    def forecast(self, entry: Entry) -> pd.DataFrame:
        """The entry's rows of the forecast table, as they were issued."""
        query = sa.select(*ISSUED.c[*_STORED_COLUMNS]).where(ISSUED.c.entry == entry.id)
        with self._engine.connect() as connection:
            if entry.update:
                own = (UPDATES.c.entry == entry.id, UPDATES.c.number == entry.update)
                found = connection.execute(sa.select(UPDATES.c.forecast).where(*own)).scalar_one()
            else:
                found = connection.execute(query.order_by(ISSUED.c.position)).all()
        return _forecast_table(entry.target, entry.origin, found)

    def append(self, entry: Entry, forecast: pd.DataFrame) -> None:
        rows = [
            dict(zip(_STORED_COLUMNS, row, strict=True), position=position)
            for position, row in enumerate(forecast[_STORED_COLUMNS].to_numpy().tolist())
        ]
        row = {column.name: getattr(entry, column.name) for column in LEDGER.c}
        row |= {"origin": str(entry.origin), "notices": [one.record() for one in entry.notices]}
        with self._engine.begin() as connection:
            connection.execute(LEDGER.insert(), row)
            connection.execute(ISSUED.insert().values(entry=entry.id), rows)

    def append_update(self, update: Entry, forecast: pd.DataFrame) -> None:
        row = {name: getattr(update, name) for name in ("moves", *_OWN_TO_AN_UPDATE)} | {
            "entry": update.id,
            "number": update.update,
            "notices": [one.record() for one in update.notices],
            "forecast": forecast[_STORED_COLUMNS].to_numpy().tolist(),
        }
        with self._engine.begin() as connection:
            connection.execute(UPDATES.insert(), row)

    def mark_logged(self, entry: Entry, run: str) -> None:
        self._set(entry, mlflow_run=run)

    def mark_void(self, entry: Entry, day: date) -> None:
        self._set(entry, voided=day)

    def complete(self, entry: Entry, unit: str, model_name: str) -> None:
        """Fill in what the first release did not record."""
        self._set(entry, unit=unit, model_name=model_name)

    def _set(self, entry: Entry, **values: object) -> None:
        with self._engine.begin() as connection:
            connection.execute(LEDGER.update().where(LEDGER.c.id == entry.id).values(values))


def issued_ids(engine: sa.Engine) -> set[str]:
    """Reads a ledger of any version, so that one can be refused before it is migrated."""
    with engine.connect() as connection:
        return set(connection.scalars(sa.select(LEDGER.c.id)))


def _entry(row: sa.RowMapping, last_revision: int) -> Entry:
    parsed = {
        "origin": pd.Period(row["origin"], "M"),
        "notices": list(map(Notice.of, row["notices"])),
        "replaced": row["revision"] < last_revision,
    }
    return Entry(**{**row, **parsed})


def no_forecasts() -> pd.DataFrame:
    """A forecast table without rows."""
    return _forecast_table("", pd.Period(ordinal=0, freq="M"), [])


def _forecast_table(
    target: str, origin: pd.Period, stored: Sequence[Sequence[Any]]
) -> pd.DataFrame:
    kinds = {"model": str, "horizon": int, **dict.fromkeys(PRICE_COLUMNS, float)}
    rows = pd.DataFrame(list(stored), columns=_STORED_COLUMNS).astype(kinds)
    rows.insert(0, "target", target)
    rows.insert(2, "origin", as_months(np.full(len(rows), origin.ordinal)))
    rows.insert(4, "month", as_months(origin.ordinal + rows["horizon"].to_numpy()))
    return rows.assign(actual=float("nan"))


def forecast_checksum(forecast: pd.DataFrame, recipe: dict[str, Any], as_of: date) -> str:
    """Of the numbers, and of the date and the settings recorded with them."""
    return _checksum(forecast[_STORED_COLUMNS], f"{as_of} {json.dumps(recipe, sort_keys=True)}")


def archive_checksum(observations: pd.DataFrame, by_day: Days | None = None) -> str:
    """The same whichever database held the rows, and whatever order it sorts names in."""
    rows = observations.sort_values(["series", "period", "known_at"], kind="stable")
    days = rows["known_at"].to_numpy("datetime64[D]").astype("int64")
    table = rows[["series", "value"]].assign(month=rows["period"].astype("int64"), day=days)
    blocks = (block.tobytes() for _, block in sorted((by_day or {}).items()))
    return _checksum(table, "".join(hashlib.sha256(block).hexdigest() for block in blocks))


def _checksum(table: pd.DataFrame, heading: str = "") -> str:
    # Python's own repr of a number outlasts any library's way of printing or hashing it.
    return hashlib.sha256(f"{heading}{table.to_numpy().tolist()!r}".encode()).hexdigest()
