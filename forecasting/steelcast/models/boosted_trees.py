"""The LightGBM member: one model for all horizons, with the horizon as an input."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from steelcast.arrays import Floats
from steelcast.models.learner import LEADS, Learner
from steelcast.models.priors import PRIORS

if TYPE_CHECKING:
    from lightgbm import Booster

_FIXED = {
    "objective": "huber",
    "alpha": 0.7,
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


@dataclass(frozen=True, kw_only=True)
class BoostedTrees(Learner):
    name = "lightgbm"
    standing = PRIORS[name]

    rounds: PositiveInt = 12
    """Trees."""
    learning_rate: PositiveFloat = 0.2
    leaves: Annotated[int, Field(ge=2)] = 6
    """The most leaves on a tree."""
    min_leaf: PositiveInt = 40
    """The fewest rows in a leaf."""
    penalty: NonNegativeFloat = 50.0
    """On the squared values of the leaves."""

    def train(self, signals: Floats, outcomes: Floats, seed: int) -> Trees:
        # Half a second to import, which commands that fit no trees should not pay.
        import lightgbm

        known = ~np.isnan(outcomes.ravel())
        rows = lightgbm.Dataset(_with_leads(signals)[known], outcomes.ravel()[known])
        parameters = _FIXED | {
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.min_leaf,
            "lambda_l2": self.penalty,
            "seed": seed,
        }
        return Trees(lightgbm.train(parameters, rows, self.rounds, keep_training_booster=True))


def _with_leads(signals: Floats) -> Floats:
    return np.column_stack([signals.repeat(len(LEADS), axis=0), np.tile(LEADS, len(signals))])
