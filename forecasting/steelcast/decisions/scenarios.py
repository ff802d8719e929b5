"""Named futures for the drivers, and the forecast under each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.comovement import with_the_others
from steelcast.decisions.driver_paths import Change, beyond_history, driver_path
from steelcast.decisions.exchange import Multiples, usual_paths
from steelcast.decisions.money import FORECAST_COLUMNS, UNCONVERTED, Money, in_money
from steelcast.engine.combination import CONSTANT, PUBLISHED
from steelcast.fitted import FittedForecast
from steelcast.models.naive import OF_THE_DAY
from steelcast.sample import Sample, moved, to_model_scale
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold, resolve
from steelcast_schemas.notices import Notice, Option

BASELINE = "baseline"

Scenarios = Mapping[str, Mapping[str, Change]]

# A move of less than this share is, to a buyer, none.
_SLIGHT = 0.005


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    table: pd.DataFrame
    """`target, scenario, origin, horizon, month, forecast, lo80, hi80, lo95, hi95, difference`,
    the baseline first. The difference is from the baseline, in the same unit."""
    drivers: pd.DataFrame
    """`scenario, driver, ignoring_weight, beyond_history` for each named driver: the share of the
    weight on members that do not respond to its path, and how that path leaves history, if so."""
    paths: pd.DataFrame
    """Every driver's path, named or implied, by scenario and month."""
    notices: tuple[Notice, ...]


def run_scenarios(
    outlook: FittedForecast, scenarios: Scenarios, *, money: Money = UNCONVERTED
) -> ScenarioResult:
    """Forecast with the models and weights as fitted. Drivers not named follow those that are."""
    if BASELINE in map(fold, scenarios):
        raise SteelcastError(f"The name '{BASELINE}' is taken. Give the scenario another.")
    published = outlook.forecast[outlook.forecast["model"] == PUBLISHED].drop(columns="actual")
    baseline = published.rename(columns={"model": "scenario"}).assign(scenario=BASELINE)
    sample = Sample.of(outlook.in_dollars.snapshot, outlook.settings.transform)

    tables, drivers, notices = [baseline], [], list(outlook.notices)
    paths = {BASELINE: usual_paths(outlook)}
    for name, changes in scenarios.items():
        multiples = Multiples.of(outlook, name, changes)
        named = _named_paths(outlook, multiples.others)
        held = outlook.driver_paths().filter(items=multiples.paths.columns)
        moving = with_the_others(named, outlook.driver_paths(), sample).assign(**held)
        table = _under(outlook, baseline, moving) if multiples.others else baseline
        table = in_money(table, pd.Series(multiples.factor, table.index))
        paths[name] = paths[BASELINE].assign(**moving).assign(**multiples.paths)
        notices += multiples.notices
        if not np.isfinite(table[FORECAST_COLUMNS].to_numpy()).all():
            raise SteelcastError(f"Scenario '{name}' is too extreme to forecast. Moderate it.")
        tables.append(table.assign(scenario=name))
        for driver in named.columns:
            beyond = beyond_history(named[driver].to_numpy(), _past(outlook, driver))
            drivers.append((name, driver, _ignoring_weight(outlook, driver), beyond))
        notices += _implied_moves(name, moving.drop(columns=named.columns), paths[BASELINE])
        if changes and np.allclose(table["forecast"], baseline["forecast"], _SLIGHT, atol=0):
            words = (
                "'{subject}' changes the forecast by less than {share:.1%}: the move is small, or "
                "the models find little link between it and the price."
            )
            notices.append(Notice("slight_effect", words, subject=name, share=_SLIGHT))

    table = in_money(pd.concat(tables, ignore_index=True), money.factor(outlook.prices.iloc[-1]))
    table["difference"] = table["forecast"] - table.groupby("month")["forecast"].transform("first")
    moves = pd.DataFrame(
        drivers, columns=["scenario", "driver", "ignoring_weight", "beyond_history"]
    )
    notices += [*_cautions(moves), *money.assumptions()]
    return ScenarioResult(table, moves, pd.concat(paths, names=["scenario"]), tuple(notices))


def _named_paths(outlook: FittedForecast, changes: Mapping[str, Change]) -> pd.DataFrame:
    names = outlook.snapshot.driver_names
    if changes and not names:
        raise SteelcastError(
            Notice(
                "no_drivers",
                "The forecast uses no drivers. Add the ones to move, with {option}.",
                option=Option("drivers"),
            )
        )
    months = pd.PeriodIndex(outlook.driver_paths().index)
    paths = {}
    for typed, change in changes.items():
        driver = resolve(typed, names, "driver in use called")
        # Published values stand, so the move begins after them.
        past = _past(outlook, driver)
        known = past[len(outlook.snapshot.drivers) :]
        supposed = driver_path(driver, change, past[-1], months + len(known))
        paths[driver] = np.append(known, supposed)[: len(months)]
    return pd.DataFrame(paths, index=months, dtype=float)


def _under(outlook: FittedForecast, baseline: pd.DataFrame, paths: pd.DataFrame) -> pd.DataFrame:
    """The baseline's rows, with the forecast and its ranges moved by the paths' effect."""
    transform = outlook.settings.transform
    future = {driver: paths[driver].to_numpy() for driver in paths.columns}
    changed, unchanged = (
        to_model_scale(outlook.predict(future_drivers=each)[[PUBLISHED]].to_numpy(), transform)
        for each in (future, None)
    )
    prices = moved(baseline[FORECAST_COLUMNS].to_numpy(), changed - unchanged, transform)
    return baseline.assign(**dict(zip(FORECAST_COLUMNS, prices.T, strict=True)))


def _past(outlook: FittedForecast, driver: str) -> Floats:
    """All that is known of a driver, which may run beyond the origin."""
    column, newest = outlook.snapshot.driver_names.index(driver), outlook.snapshot.newest
    ahead = newest.ahead[: max(newest.leads[column], 0), column] if newest else ()
    return np.append(outlook.snapshot.drivers[:, column], ahead)


def _ignoring_weight(outlook: FittedForecast, driver: str) -> float:
    # Sizes, since unconstrained weights may be negative.
    weights = outlook.weights.drop(columns=[CONSTANT, *OF_THE_DAY], errors="ignore").abs().mean()
    return float(weights.drop(list(outlook.followers[driver])).sum() / weights.sum())


def _implied_moves(
    scenario: str, implied: pd.DataFrame, baseline: pd.DataFrame
) -> Iterator[Notice]:
    moves = []
    for driver in implied.columns:
        level = baseline[driver].iloc[0]
        move = max(implied[driver] - baseline[driver], key=abs)
        if abs(move) > _SLIGHT * abs(level):
            words = "{subject} {move:+.1%}" if level > 0 else "{subject} {move:+.3g}"
            size = move / level if level > 0 else move
            moves.append(Notice("implied_move", words, subject=driver, move=size))
    if moves:
        listed = reduce(
            lambda head, last: Notice("list", "{head}, {last}", head=head, last=last), moves
        )
        yield Notice(
            "implied_moves",
            "In '{subject}', the other drivers follow as they have in the past: "
            "{moves}. To hold one still, name it with +0%.",
            subject=scenario,
            moves=listed,
        )


def _cautions(moves: pd.DataFrame) -> Iterator[Notice]:
    for driver, weight in moves.groupby("driver", sort=False)["ignoring_weight"].first().items():
        words = "{weight:.0%} of the weight is on members that ignore {subject}'s path"
        words += ", so its effect may be understated." if weight else "."
        yield Notice("path_ignored", words, subject=str(driver), weight=weight)
    for move in moves[moves["beyond_history"] != ""].itertuples():
        yield Notice(
            "beyond_history",
            "In '{subject}', {driver} {how} than at any time in the "
            "data. That is outside the history that the models learnt from.",
            "serious",
            str(move.scenario),
            driver=move.driver,
            how=move.beyond_history,
        )
    if len(moves):
        words = "A scenario follows past association, not cause. Ranges keep the baseline's width."
        yield Notice("association", words)
