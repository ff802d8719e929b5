"""The moves in a scenario that multiply the price, and so need no model.

An exchange rate does so by definition. So does a driver that the price has followed one for one,
such as a rate that was given as an ordinary driver, whose move the members would damp.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.driver_paths import Change, driver_path
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.dollars import multiplier
from steelcast.fitted import FittedForecast
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice, Option

_FEWEST_CHANGES, _RECENT_MONTHS = 11, 120
# One for one: this much of a move within the month, beyond doubt, and about all in a quarter.
_AT_ONCE, _LEAST_T, _IN_A_QUARTER = 0.6, 4.0, (0.7, 1.3)
_TRIAL_MOVE, _PASSED_ON_IN_FULL = 1.1, 0.95


@dataclass(frozen=True, eq=False)
class Multiples:
    paths: pd.DataFrame
    """Month by series."""
    factor: Floats
    """What they multiply each month's price by."""
    others: dict[str, Change]
    """The changes that are left for the members."""
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, outlook: FittedForecast, scenario: str, changes: Mapping[str, Change]) -> Self:
        usual, rate = usual_paths(outlook), outlook.rate_path
        months, names = pd.PeriodIndex(usual.index), list(usual.columns)
        given: dict[str, str] = {}
        for typed in changes if names else ():
            if (
                given.setdefault(name := resolve(typed, names, "driver in use called"), typed)
                != typed
            ):
                raise SteelcastError(f"Scenario '{scenario}' moves '{name}' twice. Keep one move.")
        drivers = [name for name in given if name in outlook.snapshot.driver_names]
        paths, notices = {}, []
        if rate is not None and (name := str(rate.name)) in given:
            paths[name] = _rate_path(outlook, rate, changes[given[name]])
            notices.append(_rate_moved(scenario, paths[name], rate))
        for name in _one_for_one(outlook, drivers):
            latest = outlook.snapshot.drivers[-1, outlook.snapshot.driver_names.index(name)]
            paths[name] = driver_path(name, changes[given[name]], latest, months)
            words = (
                "The price has followed {subject} one for one, so its move is passed on in full. "
                "If it is an exchange rate, name it with {option}, for a better baseline and range."
            )
            notices.append(
                Notice("one_for_one", words, subject=name, option=Option("exchange_rate"))
            )
        table = pd.DataFrame(paths, index=months, dtype=float)
        for name in table.columns[(table <= 0).any()]:
            raise SteelcastError(f"The path of '{name}' reaches zero. Keep it positive.")
        taken = {given[name] for name in paths}
        others = {typed: change for typed, change in changes.items() if typed not in taken}
        ratios = table / usual[table.columns]
        if rate is not None and (name := str(rate.name)) in paths:
            moved, unmoved = paths[name], np.asarray(rate, dtype=np.float64)
            ratios[name] = multiplier(outlook.snapshot, moved) / multiplier(
                outlook.snapshot, unmoved
            )
        factor = ratios.prod(axis="columns").to_numpy(float)
        return cls(table, factor, others, tuple(notices))


def usual_paths(outlook: FittedForecast) -> pd.DataFrame:
    """What the baseline assumes for each driver, and for the exchange rate."""
    drivers, rate = outlook.driver_paths(), outlook.rate_path
    return drivers if rate is None else drivers.join(rate)


def _rate_path(outlook: FittedForecast, usual: "pd.Series[float]", change: Change) -> Floats:
    """A percentage comes on top of the baseline's path, so that a 30% devaluation adds 30%."""
    assert outlook.snapshot.rate is not None
    name, months = str(usual.name), pd.PeriodIndex(usual.index)
    if isinstance(change, pd.Series):
        return driver_path(name, change, outlook.snapshot.rate[-1], months)
    return np.asarray(usual * driver_path(name, change, 1.0, months))


def _rate_moved(scenario: str, path: Floats, usual: "pd.Series[float]") -> Notice:
    return Notice(
        "rate_moved",
        "Your assumption in '{subject}': {rate} is {level:,.5g} in {month}, {move:+.1%} on the "
        "baseline's. The dollar price and its drivers do not move with it.",
        subject=scenario,
        rate=usual.name,
        level=path[-1],
        month=usual.index[-1],
        move=path[-1] / usual.iloc[-1] - 1,
    )


def _one_for_one(outlook: FittedForecast, drivers: list[str]) -> list[str]:
    """Those of `drivers` that the price has followed in full, beside the rest of them."""
    snapshot = outlook.in_dollars.snapshot
    columns = [snapshot.driver_names.index(name) for name in drivers]
    table = np.column_stack([snapshot.target, snapshot.drivers[:, columns]])[-_RECENT_MONTHS:]
    logged = table.min(axis=0) > 0
    table = np.log(table, out=table.copy(), where=logged)
    table[~snapshot.observed[-_RECENT_MONTHS:]] = np.nan
    (at_once, t), (in_a_quarter, _) = _slopes(table, 1), _slopes(table, 3)
    in_full = (_IN_A_QUARTER[0] < in_a_quarter) & (in_a_quarter < _IN_A_QUARTER[1])
    found = logged[0] & logged[1:] & (at_once > _AT_ONCE) & (t > _LEAST_T) & in_full
    return [name for name, so in zip(drivers, found, strict=True) if so and _damped(outlook, name)]


def _slopes(table: Floats, span: int) -> tuple[Floats, Floats]:
    """Of the first column's changes on the others', with their t statistics."""
    changes = table[span:] - table[:-span]
    changes = changes[~np.isnan(changes[:, 0])]
    if len(changes) < _FEWEST_CHANGES - span + table.shape[1] - 1:
        return np.zeros(table.shape[1] - 1), np.zeros(table.shape[1] - 1)
    changes = changes - changes.mean(axis=0)
    y, x = changes[:, 0], changes[:, 1:]
    inverse = np.linalg.inv(x.T @ x + 1e-12 * np.eye(x.shape[1]))
    slopes = inverse @ x.T @ y
    variance = ((y - x @ slopes) ** 2).sum() / (len(y) - table.shape[1])
    return slopes, slopes / np.sqrt(variance * np.diag(inverse) + 1e-18)


def _damped(outlook: FittedForecast, driver: str) -> bool:
    raised = {driver: _TRIAL_MOVE * outlook.driver_paths()[driver].to_numpy()}
    effect = outlook.predict(future_drivers=raised)[PUBLISHED] / outlook.predict()[PUBLISHED]
    return bool((effect.mean() - 1) < _PASSED_ON_IN_FULL * (_TRIAL_MOVE - 1))
