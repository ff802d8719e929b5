"""The choices that the steel paper leaves open."""

from typing import Literal

from pydantic import Field

from steelcast_schemas.model import Transform
from steelcast_schemas.section import Section
from steelcast_schemas.transfer import TransferSettings


class StudySettings(Section):
    """The settings of `study`. The defaults follow the paper as far as it is known."""

    holdout: int = Field(17, ge=2, description="Months at the end that are forecast, not fitted.")
    half_holdout: int | None = Field(
        None, ge=2, description="The same for each half; if unset, `holdout` up to a third of it."
    )
    ahead: int | None = Field(
        None, ge=1, description="Forecast at most this far ahead; if unset, the whole holdout."
    )
    test_horizon: int | None = Field(
        None, ge=1, description="h in DM and HLN; if unset, `ahead`, or else holdout^(1/3) + 1."
    )
    transform: Transform = Field("none", description="Model the log of the price, or the price.")
    delays: dict[str, int] = Field({}, description="Months by which a driver is published late.")
    transfer: TransferSettings = Field(
        TransferSettings(), description="What is fixed in the transfer function model."
    )
    hidden: int = Field(4, ge=1, le=100, description="Units in the network's hidden layer.")
    wls_weights: Literal["recency", "inverse_variance", "equal"] = Field(
        "recency", description="How the WLS regressions weight the months."
    )
    half_life: float = Field(24, ge=1, description="Months in which a recency weight halves.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of the network's starting weights.")
