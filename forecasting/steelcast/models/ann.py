"""The neural network member."""

from steelcast.arrays import Floats
from steelcast.estimators.perceptron import Perceptron, train_perceptron
from steelcast.models.learner import Learner

_PENALTY = 0.06
_STEPS = 40


class Ann(Learner):
    name = "ann"
    standing = (0.9, 0.5)

    def train(self, signals: Floats, outcomes: Floats, seed: int) -> Perceptron:
        return train_perceptron(
            signals, outcomes, hidden=4, starts=3, penalty=_PENALTY, steps=_STEPS, seed=seed
        )
