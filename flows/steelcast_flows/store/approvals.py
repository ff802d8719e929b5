"""Approved purchasing plans. One is added, and never changed."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from steelcast_flows.store.schema import APPROVALS


@dataclass(frozen=True)
class Approval:
    approved_on: date
    period: str
    """As the settings had it, such as `next-12-months`."""
    settings: dict[str, Any]
    """The plan's, pinned to their months and with the budget."""
    costs: list[dict[str, Any]]
    """The rows of `monthly_costs`."""
    id: int | None = None


class Approvals:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def all(self) -> list[Approval]:
        """Oldest first."""
        with self._engine.connect() as connection:
            rows = connection.execute(APPROVALS.select().order_by(APPROVALS.c.id)).mappings()
            return [Approval(**row) for row in rows]

    def append(self, approval: Approval) -> None:
        row = {name: value for name, value in asdict(approval).items() if name != "id"}
        with self._engine.begin() as connection:
            connection.execute(APPROVALS.insert(), row)
