"""The forecasts that were issued. A correction is a new entry, and the original stays."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from steelcast.data.vintages import as_months
from steelcast_flows.store.schema import ISSUED, LEDGER

PRICE_COLUMNS = ["forecast", "lo80", "hi80", "lo95", "hi95"]
_STORED_COLUMNS = ["model", "horizon", *PRICE_COLUMNS]


@dataclass(frozen=True)
class Entry:
    """One issued forecast, with what it takes to compute it again."""

    id: str
    target: str
    origin: pd.Period
    revision: int
    """0 for the original, then 1, 2, ... for corrections."""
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
    notices: list[str]
    mlflow_run: str | None = None
    """None until it is logged; empty if it never can be."""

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
        return [Entry(**{**row, "origin": pd.Period(row["origin"], "M")}) for row in rows]

    def standing(self, target: str) -> list[Entry]:
        """For each origin the forecast that stands, oldest first."""
        return list({entry.origin: entry for entry in self.entries(target)}.values())

    def forecast(self, entry: Entry) -> pd.DataFrame:
        """The entry's rows of the forecast table, as they were issued."""
        query = sa.select(*ISSUED.c[*_STORED_COLUMNS]).where(ISSUED.c.entry == entry.id)
        with self._engine.connect() as connection:
            found = connection.execute(query.order_by(ISSUED.c.position)).all()
        return _forecast_table(entry.target, entry.origin, found)

    def append(self, entry: Entry, forecast: pd.DataFrame) -> None:
        rows = [
            dict(zip(_STORED_COLUMNS, row, strict=True), position=position)
            for position, row in enumerate(forecast[_STORED_COLUMNS].to_numpy().tolist())
        ]
        with self._engine.begin() as connection:
            connection.execute(LEDGER.insert(), {**asdict(entry), "origin": str(entry.origin)})
            connection.execute(ISSUED.insert().values(entry=entry.id), rows)

    def mark_logged(self, entry: Entry, run: str) -> None:
        change = LEDGER.update().where(LEDGER.c.id == entry.id)
        with self._engine.begin() as connection:
            connection.execute(change.values(mlflow_run=run))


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


def archive_checksum(observations: pd.DataFrame) -> str:
    """The same whichever database held the rows, and whatever order it sorts names in."""
    rows = observations.sort_values(["series", "period", "known_at"], kind="stable")
    days = rows["known_at"].to_numpy("datetime64[D]").astype("int64")
    return _checksum(
        rows[["series", "value"]].assign(month=rows["period"].astype("int64"), day=days)
    )


def _checksum(table: pd.DataFrame, heading: str = "") -> str:
    # Python's own repr of a number outlasts any library's way of printing or hashing it.
    return hashlib.sha256(f"{heading}{table.to_numpy().tolist()!r}".encode()).hexdigest()
