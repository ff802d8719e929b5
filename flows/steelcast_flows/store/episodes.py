"""Alert episodes, each with the messages that it still owes."""

import sqlalchemy as sa

from steelcast_flows.store.schema import ALERTS
from steelcast_schemas.alerts import Episode


class EpisodeLog:
    def __init__(self, engine: sa.Engine, *conditions: sa.ColumnElement[bool]) -> None:
        self.engine, self._conditions = engine, conditions

    def about(self, *names: str) -> "EpisodeLog":
        """Only the episodes of these targets and series, so that many others cost nothing."""
        return EpisodeLog(self.engine, ALERTS.c.about.in_(names))

    def episodes(self) -> list[Episode]:
        """Oldest first."""
        query = sa.select(ALERTS.c.body).where(*self._conditions).order_by(ALERTS.c.position)
        with self.engine.connect() as connection:
            return [Episode.model_validate_json(body) for body in connection.scalars(query)]

    def save_episode(self, episode: Episode) -> None:
        row = {"about": episode.target or episode.subject, "body": episode.model_dump_json()}
        with self.engine.begin() as connection:
            change = ALERTS.update().where(ALERTS.c.id == episode.id)
            if not connection.execute(change, row).rowcount:
                connection.execute(ALERTS.insert().values(id=episode.id), row)
