"""What a user may fix in the transfer function model; whatever is unset is searched for."""

from typing import Annotated, Literal

from pydantic import Field

from steelcast_schemas.section import Section

MAX_DELAY = 24

Criterion = Literal["aic", "hq", "bic"]
_Delay = Annotated[int, Field(ge=0, le=MAX_DELAY)]
_Order = Annotated[int, Field(ge=0, le=12)]


class TransferSettings(Section):
    """A driver given a delay, a numerator or a denominator is always in the model."""

    d: int | None = Field(None, ge=0, le=2, description="Differences; searched for if unset.")
    p: _Order | None = Field(None, description="Autoregressive order; searched for if unset.")
    q: _Order | None = Field(None, description="Moving average order; searched for if unset.")
    constant: bool | None = Field(None, description="Fit a constant; searched for if unset.")
    seasonal: bool | None = Field(
        None, description="Fit an autoregressive term at twelve months; searched for if unset."
    )
    drivers: tuple[str, ...] | None = Field(
        None, description="Use exactly these drivers; those that help if unset."
    )
    delays: dict[str, _Delay] = Field({}, description="Fixed delays in months, by driver.")
    numerators: dict[str, _Order] = Field({}, description="Fixed numerator orders, by driver.")
    denominators: dict[str, _Order] = Field({}, description="Fixed denominator orders, by driver.")
    min_delay: _Delay = Field(0, description="Shortest delay that the search tries.")
    max_delay: _Delay = Field(6, description="Longest delay that the search tries.")
    criterion: Criterion = Field(
        "bic", description="What the search minimises: Akaike, Hannan-Quinn or Schwarz."
    )
