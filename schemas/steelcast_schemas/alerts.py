"""What an alert looks like, and where alerts go."""

from datetime import date
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, field_validator

from steelcast_schemas.notices import Notice
from steelcast_schemas.section import Section

Kind = Literal[
    "bias",
    "coverage",
    "losing",
    "forecast_jump",
    "weight_jump",
    "failing_member",
    "stale_series",
    "large_revision",
    "overdue",
    "failed_run",
    "overrun",
]
Event = Literal["opened", "cleared"]


class AlertSettings(Section):
    """The `[alerts]` block. A channel's URL is a secret, so only its variable is named here."""

    channels: tuple[str, ...] = Field(
        ("STEELCAST_WEBHOOK_URL", "STEELCAST_SLACK_URL", "STEELCAST_EMAIL_URL"),
        description="Environment variables that each hold one channel's URL; unset ones are idle.",
    )
    mute: tuple[Kind, ...] = Field(
        (), description="Kinds of alert that are shown but never sent to a channel."
    )

    @field_validator("channels")
    @classmethod
    def _names_only(cls, channels: tuple[str, ...]) -> tuple[str, ...]:
        if not all(name.isidentifier() for name in channels):
            raise ValueError("put each URL in an environment variable, and list only its name.")
        return channels


class Finding(BaseModel):
    """Something that is wrong now."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    target: str = ""  # empty when it concerns the whole workspace
    subject: str = ""  # the series or member, where a kind can have several at once
    message: Notice  # what happened, with the numbers

    @property
    def key(self) -> tuple[Kind, str, str]:
        return self.kind, self.target, self.subject


class Episode(Finding):
    """A finding from the run that first saw it to the run that no longer did."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    opened: date
    cleared: date | None = None
    link: str = ""
    channels: tuple[str, ...] = ()  # the variables of the channels that follow it
    unsent: tuple[tuple[Event, str], ...] = ()  # what each channel is still owed, oldest first
