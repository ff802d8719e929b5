"""Every value ever seen, with the date it became known. Rows are only ever added."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import sqlalchemy as sa

from steelcast.data.vintages import as_months
from steelcast_flows.store.days import Days, unpacked
from steelcast_flows.store.schema import ARCHIVE, DAYS, INGESTIONS

_COLUMNS = ("series", "period", "value", "known_at", "assumed")


@dataclass(frozen=True)
class Ingestion:
    """A run that took data in. Its `id` names the state in which it left the archive."""

    id: int
    as_of: date


class Archive:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def last_ingestion(self) -> Ingestion | None:
        query = sa.select(INGESTIONS.c.id, INGESTIONS.c.as_of).order_by(INGESTIONS.c.id.desc())
        with self._engine.connect() as connection:
            row = connection.execute(query.limit(1)).first()
        return Ingestion(*row) if row else None

    def read(self, series: Collection[str] | None = None, state: int | None = None) -> pd.DataFrame:
        """Observations, each month's in the order they became known, as of a state if given."""
        query = sa.select(*ARCHIVE.c[_COLUMNS]).order_by(*ARCHIVE.primary_key)
        if series is not None:
            query = query.where(ARCHIVE.c.series.in_(series))
        if state is not None:
            query = query.where(ARCHIVE.c.ingestion <= state)
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        name, month, value, day, assumed = zip(*rows, strict=True) if rows else [()] * len(_COLUMNS)
        return pd.DataFrame(
            {
                "series": pd.array(name, dtype="str"),
                "period": as_months(np.array(month, dtype="datetime64[M]").astype(np.int64)),
                "value": np.array(value, dtype=float),
                "known_at": pd.DatetimeIndex(day).as_unit("ns"),
                "assumed": np.array(assumed, dtype=bool),
            }
        )

    def days(self, series: Collection[str], state: int | None = None) -> Days:
        """The prices by day of those series that have any, as of a state if given."""
        query = DAYS.select().where(DAYS.c.series.in_(series)).order_by(DAYS.c.ingestion)
        if state is not None:
            query = query.where(DAYS.c.ingestion <= state)
        blocks: dict[str, list[bytes]] = {}
        with self._engine.connect() as connection:
            for row in connection.execute(query):
                blocks.setdefault(row.series, []).append(row.packed)
        return {name: unpacked(b"".join(parts)) for name, parts in blocks.items()}

    def append(
        self, observations: pd.DataFrame, as_of: date, days: Days | None = None
    ) -> Ingestion:
        """Store all of these or none. Having found nothing new on a date is recorded too."""
        rows = observations.assign(
            period=observations["period"].astype(str),
            value=observations["value"].astype(object).where(observations["value"].notna(), None),
            known_at=observations["known_at"].dt.date,
        )
        now = datetime.now(UTC).replace(tzinfo=None)
        with self._engine.begin() as connection:
            record = INGESTIONS.insert().values(as_of=as_of, recorded_at=now)
            state = connection.execute(record.returning(INGESTIONS.c.id)).scalar_one()
            if len(rows):
                values = [
                    dict(zip(_COLUMNS, row, strict=True)) for row in rows[list(_COLUMNS)].to_numpy()
                ]
                connection.execute(ARCHIVE.insert().values(ingestion=state), values)
            for name, added in (days or {}).items():
                block = {"series": name, "ingestion": state, "packed": added.tobytes()}
                connection.execute(DAYS.insert(), block)
        return Ingestion(state, as_of)
