"""The members that exist."""

from collections.abc import Sequence

from steelcast.models.ann import Ann
from steelcast.models.arima_tf import ArimaTf
from steelcast.models.boosted_trees import BoostedTrees
from steelcast.models.damped_trend import DampedTrend
from steelcast.models.error_correction import ErrorCorrection
from steelcast.models.member import Member
from steelcast.models.naive import NoChange, RandomWalkDrift
from steelcast.models.pass_through import PassThrough
from steelcast_schemas.names import resolve

MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (
        ArimaTf(),
        ErrorCorrection(),
        PassThrough(),
        Ann(),
        BoostedTrees(),
        DampedTrend(),
        NoChange(),
        RandomWalkDrift(),
    )
}


def member_names(chosen: Sequence[str] | None) -> list[str]:
    """The chosen members in the registry's order, so that the order typed changes nothing."""
    wanted = {resolve(name, MEMBERS, "member") for name in chosen or MEMBERS}
    return [name for name in MEMBERS if name in wanted]
