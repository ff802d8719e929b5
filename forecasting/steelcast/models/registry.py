"""The members that exist."""

from collections.abc import Sequence

from steelcast.models.member import Member
from steelcast.models.naive import NoChange, RandomWalkDrift
from steelcast_schemas.names import resolve

MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (
        NoChange(),
        RandomWalkDrift(),
    )
}


def member_names(chosen: Sequence[str] | None) -> list[str]:
    """The chosen members in the registry's order, so that the order typed changes nothing."""
    wanted = {resolve(name, MEMBERS, "member") for name in chosen or MEMBERS}
    return [name for name in MEMBERS if name in wanted]
