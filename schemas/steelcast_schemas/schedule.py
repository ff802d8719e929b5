"""When the monthly flow runs."""

from typing import Annotated
from zoneinfo import available_timezones

from pydantic import Field, field_validator

from steelcast_schemas.names import suggest
from steelcast_schemas.section import Section


class ScheduleSettings(Section):
    """The `[schedule]` block."""

    days: tuple[Annotated[int, Field(ge=1, le=28)], ...] = Field(
        (5, 12, 19, 26),
        min_length=1,
        description="Days of the month to run on; a late release is picked up on the next one.",
    )
    hour: int = Field(7, ge=0, le=23, description="Hour of the day to run at.")
    timezone: str = Field("UTC", description="IANA time zone of the days and the hour.")
    deadline_minutes: float = Field(120, gt=0, description="A run is stopped after this long.")

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        if name != "UTC" and name not in (known := available_timezones()):
            raise ValueError(f"unknown time zone '{name}'. {suggest(name, sorted(known))}")
        return name

    @property
    def cron(self) -> str:
        return f"0 {self.hour} {','.join(map(str, sorted(set(self.days))))} * *"
