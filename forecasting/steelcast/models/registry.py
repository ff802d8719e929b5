"""The members that have a name, and those that settings choose."""

from collections.abc import Sequence
from typing import Any

from steelcast.models.ann import Ann
from steelcast.models.arima_tf import ArimaTf
from steelcast.models.boosted_trees import BoostedTrees
from steelcast.models.borrowed import Borrowed
from steelcast.models.damped_trend import DampedTrend
from steelcast.models.error_correction import ErrorCorrection
from steelcast.models.member import Member
from steelcast.models.naive import NAIVE, NoChange, RandomWalkDrift
from steelcast.models.pass_through import PassThrough
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MemberValue, ModelSettings
from steelcast_schemas.names import resolve

MEMBERS: dict[str, Member] = {
    member.name: member
    for member in (
        Borrowed(),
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


def member_names(chosen: Sequence[str | MemberValue] | None) -> list[str]:
    return list(_by_label(chosen or tuple(MEMBERS)))


def chosen_members(settings: ModelSettings) -> dict[str, Member]:
    """The members to combine, by label, with `settings.parameters` put in."""
    chosen = _by_label(settings.members or tuple(MEMBERS))
    # Parameters of a member that is not chosen are checked too, so that a slip shows at once.
    known = MEMBERS | chosen
    for typed, changes in settings.parameters.items():
        label = resolve(typed, known, "member")
        known[label] = known[label].with_parameters(changes)
    return {label: known[label] for label in chosen}


def with_benchmarks(chosen: dict[str, Member]) -> dict[str, Member]:
    """The naive members are always fitted, since skill is measured against them."""
    return _in_order({name: MEMBERS[name] for name in NAIVE} | chosen)


def member_parameters(settings: ModelSettings) -> dict[str, Any]:
    """Every parameter of the chosen members, under names such as `ann.hidden`."""
    return {
        f"{label}.{name}": value
        for label, member in chosen_members(settings).items()
        for name, value in member.parameters.items()
    }


def _by_label(chosen: Sequence[str | MemberValue]) -> dict[str, Member]:
    members: dict[str, Member] = {}
    for given in chosen:
        if isinstance(given, Member):
            label, member = given.label, given
        else:
            label = resolve(str(given), MEMBERS, "member")
            member = MEMBERS[label]
        if members.setdefault(label, member) is not member:
            raise SteelcastError(f"Two members are called '{label}'. Give one of them an alias.")
        if label in NAIVE and type(member) is not type(MEMBERS[label]):
            raise SteelcastError(f"'{label}' is a benchmark's name. Give the member an alias.")
    return _in_order(members)


def _in_order(members: dict[str, Member]) -> dict[str, Member]:
    """The registry's order and then the alphabet's, so that the order typed changes nothing."""
    return {label: members[label] for label in (*MEMBERS, *sorted(members)) if label in members}
