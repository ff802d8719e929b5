"""The paper's combinations, with weights from the components' in-sample fits."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast.estimators.grg import grg_weights
from steelcast.estimators.wls import (
    inverse_variance_weights,
    recency_weights,
    wls,
    wls_inference,
)
from steelcast.paper.components import COMPONENTS
from steelcast_schemas.study import StudySettings

_FORMS = {"unconstrained": False, "constrained": True}


def combination_weights(in_sample: pd.DataFrame, settings: StudySettings) -> pd.DataFrame:
    """A row for each combination: `model, constant, arima_tf, ann`."""
    fitted, actual = _arrays(in_sample)
    shares = _observation_weights(in_sample, settings)
    rows = []
    for form, constrained in _FORMS.items():
        regression = wls(fitted, actual, constrained=constrained, sample_weight=shares)
        rows.append((f"grg_{form}", 0.0, *grg_weights(fitted, actual, constrained=constrained)))
        rows.append((f"wls_{form}", regression.constant, *regression.weights))
    for form, constrained in _FORMS.items():
        weights = grg_weights(fitted, actual, constrained=constrained, loss="mape")
        rows.append((f"grg_{form}_mape", 0.0, *weights))
    rows.append(("equal", 0.0, 0.5, 0.5))
    return pd.DataFrame(rows, columns=["model", "constant", *COMPONENTS])


def combine(forecasts: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """The forecasts, with a column added for each combination."""
    combined = _arrays(forecasts)[0] @ weights[list(COMPONENTS)].to_numpy().T
    combined += weights["constant"].to_numpy()
    return forecasts.assign(**dict(zip(weights["model"], combined.T, strict=True)))


def wls_table(in_sample: pd.DataFrame, settings: StudySettings) -> pd.DataFrame:
    """Both regressions of the actual on the fits: `model, term, coefficient, se, t, p`."""
    shares = _observation_weights(in_sample, settings)
    rows = []
    for form, constrained in _FORMS.items():
        inference = wls_inference(
            *_arrays(in_sample), constrained=constrained, sample_weight=shares
        )
        terms = COMPONENTS if constrained else ("constant", *COMPONENTS)
        rows += [(f"wls_{form}", *row) for row in zip(terms, *inference, strict=True)]
    return pd.DataFrame(rows, columns=["model", "term", "coefficient", "se", "t", "p"])


def weight_curve(forecasts: pd.DataFrame) -> pd.DataFrame:
    """RMSE as the weight on ARIMA-TF goes from 0 to 1, with the exact minimum marked."""
    members, actual = _arrays(forecasts.dropna(subset="actual"))
    best = grg_weights(members, actual, constrained=True)[0]
    weights = np.union1d(np.arange(101) / 100, [best])
    errors = members @ np.array([weights, 1 - weights]) - actual[:, None]
    rmse = np.sqrt(np.mean(errors**2, axis=0))
    return pd.DataFrame({"arima_tf_weight": weights, "rmse": rmse, "minimum": weights == best})


def _arrays(forecasts: pd.DataFrame) -> tuple[Floats, Floats]:
    return forecasts[list(COMPONENTS)].to_numpy(), forecasts["actual"].to_numpy()


def _observation_weights(in_sample: pd.DataFrame, settings: StudySettings) -> Floats | None:
    if settings.wls_weights == "recency":
        months = ordinals(in_sample["month"]).astype(float)
        return recency_weights(months[-1] - months, settings.half_life)
    if settings.wls_weights == "inverse_variance":
        return inverse_variance_weights(*_arrays(in_sample))
    return None
