"""The LightGBM member: one model for all horizons, with the horizon as an input."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from steelcast.arrays import Floats
from steelcast.models.learner import LEADS, Learner

if TYPE_CHECKING:
    from lightgbm import Booster

_ROUNDS = 12
_PARAMETERS = {
    "objective": "huber",
    "alpha": 0.7,
    "learning_rate": 0.2,
    "num_leaves": 6,
    "min_data_in_leaf": 40,
    "lambda_l2": 50,
    "feature_fraction_bynode": 0.6,
    "max_bin": 15,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees:
    booster: "Booster"

    def predict(self, inputs: Floats) -> Floats:
        outcomes = self.booster.predict(_with_leads(inputs), num_threads=1)
        return np.asarray(outcomes).reshape(len(inputs), len(LEADS))


class BoostedTrees(Learner):
    name = "lightgbm"
    standing = (0.3, 0.2)

    def train(self, signals: Floats, outcomes: Floats, seed: int) -> Trees:
        # Half a second to import, which commands that fit no trees should not pay.
        import lightgbm

        known = ~np.isnan(outcomes.ravel())
        rows = lightgbm.Dataset(_with_leads(signals)[known], outcomes.ravel()[known])
        parameters = _PARAMETERS | {"seed": seed}
        return Trees(lightgbm.train(parameters, rows, _ROUNDS, keep_training_booster=True))


def _with_leads(signals: Floats) -> Floats:
    return np.column_stack([signals.repeat(len(LEADS), axis=0), np.tile(LEADS, len(signals))])
