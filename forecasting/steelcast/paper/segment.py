"""The whole procedure on one run of months: the full sample, or a half of it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import jarque_bera
from threadpoolctl import threadpool_limits

from steelcast.data.history import History
from steelcast.evaluation.unit_roots import unit_roots
from steelcast.paper import combining, protocols, scoring
from steelcast.paper.components import Components
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.study import StudySettings

Tables = dict[str, pd.DataFrame]

_FEWEST_FIT_MONTHS = 24


def study_segment(
    window: pd.DataFrame, holdout: int, delays: Mapping[str, int], settings: StudySettings
) -> tuple[Tables, list[str]]:
    """The tables and notices for `window`: every month in turn, the target's column first."""
    target, *drivers = window.columns
    if (fit_months := window[target].iloc[:-holdout].count()) < _FEWEST_FIT_MONTHS:
        raise SteelcastError(
            f"A holdout of {holdout} months leaves {fit_months} to fit, and {_FEWEST_FIT_MONTHS} "
            "are needed. Give a longer sample or a shorter holdout."
        )
    offered = History.from_table(window, target, drivers, delays)
    plan = protocols.holdout_origins(offered, holdout, settings.ahead)
    snapshot = offered.snapshot(plan["origin"][0])
    if not (used := snapshot.driver_names):
        raise SteelcastError(
            f"No driver has enough recent values up to {snapshot.origin}. "
            "Choose other drivers or other months."
        )
    with threadpool_limits(1):  # the matrices are so small that threads only slow them down
        components = Components.fit(snapshot, settings)
    history = _history_with(window, used, delays)
    realised = _history_with(window, used, {}).snapshot(history.origins[-1])

    fitted = protocols.in_sample(components)
    weights = combining.combination_weights(fitted, settings)
    forecasts = {
        "in_sample": fitted,
        "hindsight": protocols.hindsight(components, history, plan, realised),
        "honest": protocols.honest(components, history, plan),
    }
    forecasts = {name: combining.combine(table, weights) for name, table in forecasts.items()}
    horizon = _test_horizon(holdout, settings)
    pairs = {name: scoring.comparisons(forecasts[name], horizon) for name in protocols.PROTOCOLS}

    scale = components.scale
    modelled = np.column_stack([scale.target(realised.target), scale.drivers(realised.drivers)])
    layout = {
        "first": window.index[0],
        "origin": snapshot.origin,
        "last": window.index[-1],
        "holdout": holdout,
        "test_horizon": horizon,
        "arima_tf": components.transfer.specification.describe(used),
    }
    tables = {
        "accuracy": _by_protocol({p: scoring.residual_measures(f) for p, f in forecasts.items()}),
        "samples": pd.DataFrame([layout]),
        "unit_roots": unit_roots(pd.DataFrame(modelled, realised.months, [target, *used])),
        "arima_tf": components.transfer.coefficients(used),
        "diagnostics": _diagnostics(components),
        "importances": pd.DataFrame({"driver": used, "importance": components.importances()}),
        "wls": combining.wls_table(fitted, settings),
        "weights": weights,
        "weight_curve": _by_protocol({p: combining.weight_curve(f) for p, f in forecasts.items()}),
        "tests": _by_protocol(pairs),
        "hypotheses": _by_protocol({p: scoring.hypotheses(tests) for p, tests in pairs.items()}),
        "forecasts": _by_protocol(forecasts),
    }
    return tables, list(dict.fromkeys(snapshot.notices + realised.notices))


def stacked(tables: Tables, key: str) -> pd.DataFrame:
    """Like tables one below another, told apart by a first column called `key`."""
    return pd.concat(tables, names=[key]).reset_index(key).reset_index(drop=True)


def _by_protocol(tables: Tables) -> pd.DataFrame:
    return stacked(tables, "protocol")


def _history_with(
    window: pd.DataFrame, drivers: tuple[str, ...], delays: Mapping[str, int]
) -> History:
    """A fitted model needs its drivers at every later origin, however long ago they ended."""
    late = {name: delay for name, delay in delays.items() if name in drivers}
    history = History.from_table(window, window.columns[0], drivers, late)
    return replace(history, max_age=dict.fromkeys(drivers, len(window)))


def _test_horizon(holdout: int, settings: StudySettings) -> int:
    if settings.test_horizon:
        return settings.test_horizon
    if settings.ahead and settings.ahead < holdout:
        return settings.ahead
    # One long path has no single horizon. This rule gives the 4 that the paper's tables imply.
    return int(round(holdout ** (1 / 3)) + 1)


def _diagnostics(components: Components) -> pd.DataFrame:
    fit = components.transfer
    box = fit.ljung_box()
    # An exact fit leaves only rounding, which Ljung-Box has already declined to test.
    shape, shape_p = (np.nan, np.nan) if np.isnan(box.statistic) else jarque_bera(fit.residuals)
    row = {
        "n": len(fit.residuals),
        "sigma": fit.sigma,
        "ljung_box": box.statistic,
        "lags": box.lags,
        "df": box.df,
        "ljung_box_p": box.p_value,
        "jarque_bera": shape,
        "jarque_bera_p": shape_p,
    }
    return pd.DataFrame([row])
