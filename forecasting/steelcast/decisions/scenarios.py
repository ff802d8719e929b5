"""Named futures for the drivers, and the forecast under each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.combination.rolling import PUBLISHED
from steelcast.decisions.driver_paths import Change, beyond_history, driver_path
from steelcast.decisions.money import UNCONVERTED, Money, in_money
from steelcast.outlook import Outlook
from steelcast.sample import moved, to_model_scale
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold, resolve

BASELINE = "baseline"

Scenarios = Mapping[str, Mapping[str, Change]]

# A scenario that moves no month by this share of the baseline has, to a buyer, done nothing.
_SLIGHT = 0.005
_PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95"]


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    table: pd.DataFrame
    """`target, scenario, origin, horizon, month, forecast, lo80, hi80, lo95, hi95, difference`,
    the baseline first. The difference is from the baseline, in the same unit."""
    drivers: pd.DataFrame
    """`scenario, driver, ignoring_weight, beyond_history`: the share of the weight on members that
    do not respond to the driver's path, and how that path leaves history, if it does."""
    notices: tuple[str, ...]


def run_scenarios(
    outlook: Outlook, scenarios: Scenarios, *, money: Money = UNCONVERTED
) -> ScenarioResult:
    """Forecast with the models and weights as fitted. Other drivers keep their baseline path."""
    if BASELINE in map(fold, scenarios):
        raise SteelcastError(f"The name '{BASELINE}' is taken. Give the scenario another.")
    published = outlook.forecast[outlook.forecast["model"] == PUBLISHED].drop(columns="actual")
    baseline = published.rename(columns={"model": "scenario"}).assign(scenario=BASELINE)
    transform = outlook.settings.transform
    unchanged = to_model_scale(outlook.predict()[[PUBLISHED]].to_numpy(), transform)

    tables, drivers, notices = [baseline], [], list(outlook.notices)
    for name, changes in scenarios.items():
        paths = _paths(outlook, name, changes)
        predicted = outlook.predict(future_drivers=paths)[[PUBLISHED]].to_numpy()
        effect = to_model_scale(predicted, transform) - unchanged
        prices = moved(baseline[_PRICES].to_numpy(), effect, transform)
        if not np.isfinite(prices).all():
            raise SteelcastError(f"Scenario '{name}' is too extreme to forecast. Moderate it.")
        if effect.any() and np.allclose(prices[:, 0], baseline["forecast"], _SLIGHT, atol=0):
            notices.append(
                f"'{name}' hardly moves the forecast: with the other drivers held still, the "
                "models find little link. Drivers that rise together should be moved together."
            )
        tables.append(baseline.assign(scenario=name, **dict(zip(_PRICES, prices.T, strict=True))))
        for driver, path in paths.items():
            beyond = beyond_history(path, _past(outlook, driver))
            drivers.append((name, driver, _ignoring_weight(outlook, driver), beyond))

    table = in_money(pd.concat(tables, ignore_index=True), money.factor(outlook.prices.iloc[-1]))
    table["difference"] = table["forecast"] - table.groupby("month")["forecast"].transform("first")
    moves = pd.DataFrame(
        drivers, columns=["scenario", "driver", "ignoring_weight", "beyond_history"]
    )
    notices += [*_cautions(moves), *money.assumptions()]
    return ScenarioResult(table, moves, tuple(notices))


def _paths(outlook: Outlook, scenario: str, changes: Mapping[str, Change]) -> dict[str, Floats]:
    names = outlook.snapshot.driver_names
    if changes and not names:
        raise SteelcastError("The forecast uses no drivers. Add the ones to move, with --drivers.")
    months = pd.PeriodIndex(outlook.driver_paths().index)
    paths = {}
    for typed, change in changes.items():
        driver = resolve(typed, names, "driver in use called")
        if driver in paths:
            raise SteelcastError(f"Scenario '{scenario}' moves '{driver}' twice. Keep one move.")
        paths[driver] = driver_path(driver, change, _past(outlook, driver)[-1], months)
    return paths


def _past(outlook: Outlook, driver: str) -> Floats:
    return outlook.snapshot.drivers[:, outlook.snapshot.driver_names.index(driver)]


def _ignoring_weight(outlook: Outlook, driver: str) -> float:
    # Sizes, since unconstrained weights may be negative.
    weights = outlook.weights.abs().mean()
    return float(weights.drop(list(outlook.followers[driver])).sum() / weights.sum())


def _cautions(moves: pd.DataFrame) -> Iterator[str]:
    for driver, weight in moves.groupby("driver", sort=False)["ignoring_weight"].first().items():
        if weight == 1:
            yield f"No member responds to the path of {driver}, so moving it changes nothing."
        else:
            damped = ", so its effect may be understated" if weight else ""
            yield f"{weight:.0%} of the weight is on members that ignore {driver}'s path{damped}."
    for move in moves[moves["beyond_history"] != ""].itertuples():
        yield (
            f"In '{move.scenario}', {move.driver} {move.beyond_history} than at any time in the "
            "data. That is outside the history that the models learnt from."
        )
    if len(moves):
        yield (
            "A scenario follows past association, not cause: the other drivers keep their "
            "baseline path, and the ranges keep the baseline's width."
        )
