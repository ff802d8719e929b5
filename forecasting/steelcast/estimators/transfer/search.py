"""Choosing the form of a transfer function model by stepwise descent on a criterion."""

from collections.abc import Iterable, Sequence
from math import exp, inf, log

from steelcast.arrays import Floats
from steelcast.estimators.transfer.equations import Equations, Polynomials, Sample
from steelcast.estimators.transfer.fit import (
    SPARE_OBSERVATIONS,
    TransferFit,
    fit_sample,
    require_history,
)
from steelcast.estimators.transfer.least_squares import Estimate, begin, improve
from steelcast.estimators.transfer.screening import promising_inputs
from steelcast.estimators.transfer.space import Space
from steelcast.estimators.transfer.specification import Input, Specification
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.transfer import Criterion, TransferSettings

_AUTOMATIC = TransferSettings()
_MOST_ROUNDS = 12
_MOST_STEPS = 8
_ADDITIONS_TRIED = 3
_PRECISION = 0.05  # in units of the criterion
_MONTHS_PER_UNKNOWN = 4
_UNIT_ROOT_PENALTY = 20
# Random walks look stationary in levels by chance: the squared Dickey-Fuller and Engle-Granger
# statistics grow by about this much with each series.
_SPURIOUS_GAIN = 3


def search_transfer(
    y: Floats, x: Floats, names: Sequence[str], settings: TransferSettings = _AUTOMATIC
) -> TransferFit:
    """The best model met for a target y (n,) and drivers x (n, k).

    Each round offers the noise model, a new driver and each present driver a small change, until
    none lowers `m log(SSE / m) + penalty`. All forms are scored on their one-step errors in the
    same m months, so different d are comparable. The winner is refitted on all that it can use.
    """
    sample = Sample(y, x)
    if len(names) != sample.x.shape[1]:
        raise SteelcastError(f"Got {len(names)} names for {x.shape[1]} drivers. Name each once.")
    search = _Search(sample, Space.of(settings, names, len(y)), settings.criterion)
    search.descend()
    return fit_sample(sample, search.form, search.estimate.partials)


class _Search:
    def __init__(self, sample: Sample, space: Space, criterion: Criterion) -> None:
        self.sample, self.space, self.first = sample, space, space.lead_in
        simplest = space.simplest()
        required = [
            Input(column, allowed.delays[0], allowed.numerators[0], allowed.denominators[0])
            for column, allowed in space.inputs.items()
            if allowed.required
        ]
        fewest = simplest._replace(inputs=tuple(required)).unknowns
        require_history(sample, self.first + fewest)
        self.months = months = len(sample.y) - self.first
        self.most_unknowns = min(
            fewest + max(months // _MONTHS_PER_UNKNOWN, 1), months - SPARE_OBSERVATIONS
        )
        self.price = max({"aic": 2, "hq": 2 * log(log(months)), "bic": log(months)}[criterion], 2)
        self.scores: dict[Specification, float] = {}
        self.estimate = self._fit(simplest, {})
        for _ in required:
            self._add_required()

    @property
    def form(self) -> Specification:
        return self.estimate.equations.specification

    def descend(self) -> None:
        for _ in range(_MOST_ROUNDS):
            before = self.form
            self._take_best(self.space.noise_neighbours(self.form))
            while self._take_best(self._additions()):
                pass
            for term in self.form.inputs:
                self._take_best(self.space.input_neighbours(self.form, term))
            if self.form == before:
                break

    def _add_required(self) -> None:
        """Add one required driver in its simplest form, whether or not it helps."""
        form = next(
            form
            for form, term in self._with_each_absent()
            if term.denominator == self.space.inputs[term.column].denominators[0]
        )
        self.scores.clear()
        self.estimate = self._fit(form, self.estimate.partials)

    def _additions(self) -> list[Specification]:
        return [form for form, _ in self._with_each_absent()[:_ADDITIONS_TRIED]]

    def _with_each_absent(self) -> list[tuple[Specification, Input]]:
        ranges = {column: self.space.inputs[column] for column in self.space.absent(self.form)}
        return [
            (self.form._replace(inputs=tuple(sorted([*self.form.inputs, term]))), term)
            for term in (promising_inputs(self.estimate, ranges) if ranges else ())
        ]

    def _take_best(self, forms: Iterable[Specification]) -> bool:
        """Move to the best of `forms` if it beats the present one, and say whether it did."""
        present = self.estimate
        lowest = self.scores[self.form]
        for form in forms:
            if form not in self.scores and form.unknowns <= self.most_unknowns:
                estimate = self._fit(form, _carry_over(present, form), lowest)
                if self.scores[form] < lowest:
                    self.estimate, lowest = estimate, self.scores[form]
        return self.estimate is not present

    def _fit(self, form: Specification, start: Polynomials, to_beat: float = inf) -> Estimate:
        months, penalty = self.months, self._penalty(form)
        estimate = improve(
            begin(Equations(self.sample, form, self.first), start),
            tolerance=_PRECISION / months,
            steps=_MOST_STEPS,
            worthwhile=months * exp((to_beat - penalty) / months),
        )
        penalty += _UNIT_ROOT_PENALTY * _has_unit_root(estimate.partials)
        variance = max(estimate.sse / months, self.sample.least_variance)
        self.scores[form] = months * log(variance) + penalty
        return estimate

    def _penalty(self, form: Specification) -> float:
        penalty = self.price * form.size
        # The best of many drivers and delays gains about this much by chance alone.
        penalty += sum(2 * log(self.space.choices(term.column)) for term in form.inputs)
        if form.d == 0 and len(self.space.d) > 1:
            penalty += _SPURIOUS_GAIN * (1 + len(form.inputs))
        # Hurvich and Tsai's correction for small samples.
        return penalty * self.months / (self.months - form.unknowns - 2)


def _has_unit_root(partials: Polynomials) -> bool:
    """Whether theta or a delta never forgets. Such a model fits its own start and forecasts ill."""
    return any(abs(r) > 0.98 for key, values in partials.items() if key != "ar" for r in values)


def _carry_over(estimate: Estimate, form: Specification) -> Polynomials:
    """The partials from which to fit `form`, given the estimate of a neighbour."""
    old, partials = estimate.equations.specification, estimate.partials
    if form.d < old.d and form.p > old.p:  # (1 - B) phi(B) has the partials 1, -r1, -r2, ...
        return {**partials, "ar": [0.97, *(-partial for partial in partials["ar"])]}
    if form.d > old.d and form.p < old.p:
        ma = [0.7] if form.q > old.q else partials["ma"]
        return {**partials, "ar": [-partial for partial in partials["ar"][1:]], "ma": ma}
    return partials
