"""The neural network member."""

from dataclasses import dataclass

from pydantic import NonNegativeFloat, PositiveInt

from steelcast.arrays import Floats
from steelcast.estimators.perceptron import Perceptron, train_perceptron
from steelcast.models.learner import Learner
from steelcast.models.priors import PRIORS


@dataclass(frozen=True, kw_only=True)
class Ann(Learner):
    name = "ann"
    standing = PRIORS[name]

    hidden: PositiveInt = 4
    """Units in the hidden layer."""
    starts: PositiveInt = 3
    """Random starts, whose forecasts are averaged."""
    penalty: NonNegativeFloat = 0.06
    """On the squared weights."""
    steps: PositiveInt = 40
    """Training steps."""

    def train(self, signals: Floats, outcomes: Floats, seed: int) -> Perceptron:
        return train_perceptron(
            signals,
            outcomes,
            hidden=self.hidden,
            starts=self.starts,
            penalty=self.penalty,
            steps=self.steps,
            seed=seed,
        )
