"""What is wrong with a target's forecasts as of its newest origin."""

from typing import TYPE_CHECKING

import pandas as pd

from steelcast.engine.combination import CONSTANT, PUBLISHED
from steelcast.engine.refitting import TOO_SHORT
from steelcast.models.naive import LATEST_QUOTE, NoChange
from steelcast.monitoring.checks import NEEDS, YEAR, Signal, quiet
from steelcast.monitoring.replay import signals, spells
from steelcast_schemas.alerts import Finding, Kind
from steelcast_schemas.notices import Notice

if TYPE_CHECKING:
    from steelcast.fitted import FittedForecast

FORECAST_KINDS: tuple[Kind, ...] = (*NEEDS, "weight_jump", "failing_member")
WEIGHT_SHIFT = 0.2  # far above a month's learning, and below the share of a leading member
FAILURES_IN_A_ROW = 3


def forecast_findings(outlook: "FittedForecast") -> list[Finding]:
    """The episodes still open when the outlook's backtest is replayed.

    A backtest says what live runs would have said, so the checks need no memory of their own.
    """
    backtest = outlook.backtest
    findings = [
        Finding(kind=signal.kind, target=outlook.target, message=signal.describe(spell.alarmed))
        for signal in (*signals(backtest.table, PUBLISHED), weight_jump(backtest.weights))
        for spell in spells(signal)
        if spell.cleared is None
    ]
    return findings + failing_members(backtest.failures, outlook.target, outlook.origin)


def weights_by_origin(weights: pd.DataFrame) -> pd.DataFrame:
    """The published forecast's weights, averaged over horizons: origin x member."""
    published = weights[(weights["model"] == PUBLISHED) & (weights["member"] != CONSTANT)]
    by_horizon = published.pivot(index=["origin", "horizon"], columns="member", values="weight")
    return by_horizon.fillna(0).groupby("origin").mean()


def weight_jump(weights: pd.DataFrame) -> Signal:
    """The share of the weight that changed hands in a month: half the absolute changes' sum."""
    now = weights_by_origin(weights)
    if LATEST_QUOTE in now and NoChange.name in now:
        # The one stands in for the other in every month that has a purchase by its day.
        now[LATEST_QUOTE] += now.pop(NoChange.name)
    # Weight is bound to move in a history's first year, and when a member first takes part.
    settling = now.index.isin([*now.index[:YEAR], *weights.groupby("member")["origin"].min()])
    change = now.diff().fillna(0).mul(~settling, axis="index")
    shifted = change.abs().sum(axis="columns") / 2

    def describe(month: pd.Period) -> Notice:
        member = change.abs().idxmax(axis="columns").at[month]
        return Notice(
            "weight_jump",
            "{share:.0%} of the weight changed hands at {origin}; {member} went from "
            "{before:.0%} to {after:.0%}.",
            share=shifted.at[month],
            origin=month,
            member=member,
            before=now[member].shift().at[month],
            after=now[member].at[month],
        )

    alarm = shifted > WEIGHT_SHIFT
    return Signal("weight_jump", alarm, quiet(alarm), describe)


def failing_members(failures: pd.DataFrame, target: str, origin: pd.Period) -> list[Finding]:
    failures = failures[failures["kind"] != TOO_SHORT]
    recent = failures[failures["origin"].isin([origin - back for back in range(FAILURES_IN_A_ROW)])]
    return [
        Finding(
            kind="failing_member",
            target=target,
            subject=str(member),
            message=Notice(
                "failing_member",
                "It failed at each of the last {count} origins and is left out of the forecast "
                "from {origin}: {reason}",
                count=FAILURES_IN_A_ROW,
                origin=origin,
                reason=Notice.of(rows.sort_values("origin")["reason"].iloc[-1]),
            ),
        )
        for member, rows in recent.groupby("member")
        if rows["origin"].nunique() == FAILURES_IN_A_ROW
    ]
