"""The settings that decide a forecast."""

from typing import Annotated, Any, Literal, Protocol, runtime_checkable

from pydantic import Field, PlainSerializer, PlainValidator, field_validator

from steelcast_schemas.section import Section

MAX_HORIZON = 24

Transform = Literal["log", "none"]
Combination = Literal[
    "grg_constrained", "grg_unconstrained", "wls_constrained", "wls_unconstrained", "equal"
]


@runtime_checkable
class MemberValue(Protocol):
    """A `steelcast.Member`, as far as settings need to know it."""

    @property
    def label(self) -> str: ...

    @property
    def parameters(self) -> dict[str, Any]: ...


def _checked(member: object) -> str | MemberValue:
    if isinstance(member, type):
        raise ValueError(f"give an instance, {member.__name__}(), and not the class")
    if not isinstance(member, str | MemberValue):
        raise ValueError("give a member's name, or an instance of Member")
    return member


_NameOrMember = Annotated[
    str | MemberValue, PlainValidator(_checked), PlainSerializer(str, return_type=str)
]
_Parameter = bool | int | float | str | tuple[int | float | str, ...]


class ModelSettings(Section):
    """The `[model]` block. With the snapshots, it determines every number."""

    horizon: int = Field(12, ge=1, le=MAX_HORIZON, description="Months to forecast.")
    members: tuple[_NameOrMember, ...] | None = Field(
        None, min_length=1, description="Members to combine; all of them if unset."
    )
    parameters: dict[str, dict[str, _Parameter]] = Field(
        {},
        # Left out when empty, so that settings stored before there were any compare as equal.
        exclude_if=lambda given: not given,
        description="[Parameters](members.md) by member, such as `hidden = 8` under "
        "`[model.parameters.ann]`.",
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
        return [members] if isinstance(members, str | MemberValue) else members

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """In Python instances stay as they are, so that a dump parses again. JSON names them."""
        fields = super().model_dump(**options)
        if "members" in fields and options.get("mode") != "json":
            fields["members"] = self.members
        return fields

    def __hash__(self) -> int:
        return hash((self.horizon, self.transform, self.combination, self.window, self.seed))
