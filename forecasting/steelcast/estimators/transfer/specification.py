"""The form of a transfer function model, without its numbers."""

from collections.abc import Sequence
from typing import NamedTuple

SEASON = 12


class Input(NamedTuple):
    """How the driver in `column` of x enters: `w(B) / delta(B) * B^delay`.

    `numerator` and `denominator` are the degrees of w and delta, so that zero and zero make an
    ordinary regressor.
    """

    column: int
    delay: int = 0
    numerator: int = 0
    denominator: int = 0


class Specification(NamedTuple):
    """The model of Box and Jenkins (Time Series Analysis, chapter 11), with B the backshift:

        (1-B)^d y[t] = c + sum_j w_j(B) / delta_j(B) * B^b_j * (1-B)^d x_j[t] + N[t]
        phi(B) * (1 - Phi B^12) * N[t] = theta(B) * a[t]

    phi, theta and delta read `1 - c1 B - c2 B^2 - ...`, and w reads `w0 + w1 B + ...`.
    phi has degree `p` and theta degree `q`; Phi is zero unless `seasonal`.
    """

    d: int
    p: int
    q: int
    constant: bool = False
    seasonal: bool = False
    inputs: tuple[Input, ...] = ()

    @property
    def size(self) -> int:
        """The number of coefficients."""
        dynamics = sum(1 + term.numerator + term.denominator for term in self.inputs)
        return self.constant + self.p + self.q + self.seasonal + dynamics

    @property
    def unknowns(self) -> int:
        """The coefficients, and the state in which each denominator starts."""
        return self.size + sum(term.denominator for term in self.inputs)

    @property
    def lead_in(self) -> int:
        """The number of observations that pass before the first can be predicted."""
        reach = max((term.delay + term.numerator for term in self.inputs), default=0)
        return self.d + reach + self.p

    def describe(self, names: Sequence[str]) -> str:
        """For example `ARIMA(1,1,0) + constant + ore (delay 3, denominator 1)`."""
        seasonal = f"(1,0,0)[{SEASON}]" if self.seasonal else ""
        parts = [f"ARIMA({self.p},{self.d},{self.q}){seasonal}", *["constant"] * self.constant]
        for term in self.inputs:
            orders = {"numerator": term.numerator, "denominator": term.denominator}
            shown = "".join(f", {name} {order}" for name, order in orders.items() if order)
            parts.append(f"{names[term.column]} (delay {term.delay}{shown})")
        return " + ".join(parts)
