"""The settings that decide a forecast."""

from typing import Any, Literal

from pydantic import Field, field_validator

from steelcast_schemas.section import Section

MAX_HORIZON = 24

Transform = Literal["log", "none"]
Combination = Literal[
    "grg_constrained", "grg_unconstrained", "wls_constrained", "wls_unconstrained", "equal"
]


class ModelSettings(Section):
    """The `[model]` block. With the snapshots, it determines every number."""

    horizon: int = Field(12, ge=1, le=MAX_HORIZON, description="Months to forecast.")
    members: tuple[str, ...] | None = Field(
        None, min_length=1, description="Members to combine; all of them if unset."
    )
    transform: Transform = Field("log", description="Model the log of the price, or the price.")
    combination: Combination = Field(
        "grg_constrained", description="The weights behind the published forecast."
    )
    window: int = Field(
        120, ge=12, le=360, description="Months of past errors behind weights and intervals."
    )
    retrain: Literal["calendar", "monthly"] = Field(
        "calendar", description="Redo order searches and training on a calendar, or every month."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of every random choice.")

    @field_validator("members", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, members: Any) -> Any:
        return [members] if isinstance(members, str) else members
