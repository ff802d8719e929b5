"""Members as values: parameters, aliases, the cache, and members of one's own."""

import json
import tomllib
from dataclasses import dataclass, replace

import numpy as np
import pytest

import steelcast
from steelcast.engine.backtesting import run_backtest
from steelcast.experiments import parse_grid
from steelcast.fitted import FittedForecast
from steelcast.models.ann import Ann
from steelcast.models.damped_trend import DampedTrend
from steelcast.models.member import FixedPath, Member
from steelcast.models.naive import NoChange
from steelcast.models.priors import PRIORS
from steelcast.models.registry import MEMBERS, chosen_members, member_parameters
from steelcast.sample import HORIZONS
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings
from tests.support.markets import history_of, market, priced, sample_of

CURVED = priced(100 + np.arange(30) ** 1.5)


@dataclass(frozen=True)
class Momentum(Member):
    name = "momentum"
    months: int = 3

    def fit(self, sample, tuning):
        return FixedPath(HORIZONS * (sample.y[-1] - sample.y[-1 - self.months]) / self.months)


def backtest(cache=None, table=CURVED, **settings):
    history = history_of(table, "steel")
    settings = ModelSettings.parse({"transform": "none", **settings})
    return run_backtest(history, settings, history.origins[-1], cache=cache)


def next_month(result):
    return result.table.query("horizon == 1").set_index("model")["forecast"]


def test_two_of_one_class_are_combined_under_their_own_names():
    members = [Momentum(months=6, alias="slow"), "no_change", Momentum(months=1)]
    result, y = next_month(backtest(members=members)), CURVED["steel"].to_numpy()
    assert result["momentum"] == pytest.approx(2 * y[-1] - y[-2])
    assert result["slow"] == pytest.approx(y[-1] + (y[-1] - y[-7]) / 6)
    assert result["equal"] == pytest.approx(result[["momentum", "slow", "no_change"]].mean())
    assert result.equals(next_month(backtest(members=members[::-1])))


def test_the_released_manuals_plain_class_is_registered_and_used(monkeypatch):
    class LastYear(Member):
        name = "last_year"
        min_months = 13
        standing = (2.0, 2.0)
        uses_drivers = False
        tune_every = 1

        def fit(self, sample, tuning):
            return FixedPath(HORIZONS * (sample.y[-1] - sample.y[-13]) / 12)

    monkeypatch.setitem(MEMBERS, "last_year", LastYear())
    y = CURVED["steel"].to_numpy()
    assert "last_year" in chosen_members(ModelSettings())
    result = next_month(backtest(members="last_year"))
    assert result["combined"] == pytest.approx(y[-1] + (y[-1] - y[-13]) / 12)


def test_parameters_in_a_settings_file_are_stored_and_logged():
    text = (
        "members = ['ann']\n[parameters.ann]\nhidden = 8\n[parameters.pass_through]\nspans = [60]"
    )
    settings = ModelSettings.parse(tomllib.loads(text))
    assert chosen_members(settings) == {"ann": Ann(hidden=8)}
    assert member_parameters(settings).items() >= {"ann.hidden": 8, "ann.steps": 40}.items()
    stored = ModelSettings.parse(json.loads(settings.model_dump_json()))
    assert {stored} == {settings} != {ModelSettings(members=("ann",))}


def test_settings_without_parameters_are_stored_as_they_always_were():
    old = {"horizon": 12, "members": ["ann"], "transform": "log", "window": 120, "seed": 0}
    old |= {"combination": "grg_constrained", "retrain": "calendar"}
    assert ModelSettings.parse(old).model_dump(mode="json") == old


def test_instances_survive_a_dump_and_are_named_in_json():
    settings = ModelSettings.parse({"members": [Ann(hidden=2), "no_change"]})
    assert ModelSettings.parse(settings.model_dump()) == settings
    assert settings.model_dump(mode="json")["members"] == ["ann(hidden=2)", "no_change"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"parameters": {"ann": {"hiden": 2}}}, "Did you mean 'hidden'"),
        ({"parameters": {"ann": {"hidden": 0}}}, "ann.*hidden.*greater than 0"),
        ({"parameters": {"annn": {"hidden": 2}}}, "Did you mean 'ann'"),
        ({"members": ["ann", Ann(hidden=2)]}, "Two members are called 'ann'"),
        ({"members": [Ann]}, r"Ann\(\), and not the class"),
        ({"members": [3]}, "a member's name, or an instance"),
        ({"members": [Momentum(alias="combined")]}, "'combined' is taken"),
        ({"members": [Momentum(alias="no_change")]}, "a benchmark's name"),
    ],
)
def test_a_slip_is_refused_in_one_line(settings, words):
    with pytest.raises(SteelcastError, match=words):
        backtest(**settings)


PARAMETERS = {
    "arima_tf": {"max_delay": 1, "criterion": "aic"},
    "error_correction": {"spans": 40, "own_freedom": 2, "cross_freedom": 0},
    "pass_through": {"spans": [40], "max_delay": 6, "freedom": 0.1, "rounds": 1},
    "ann": {"hidden": 2, "starts": 1, "penalty": 0, "steps": 5},
    "lightgbm": {"rounds": 2, "learning_rate": 1, "leaves": 2, "min_leaf": 90, "penalty": 0},
    "damped_trend": {"initial": "local"},
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_every_parameter_changes_the_forecast(name):
    sample, usual = sample_of(market()), MEMBERS[name]

    def changes(member):
        return member.fit(sample, member.tune(sample, 0)).forecast(sample, sample.driver_paths)

    assert {"prior_scale", *PARAMETERS[name]} == set(usual.parameters)
    for parameter, value in PARAMETERS[name].items():
        changed = usual.with_parameters({parameter: value})
        assert not np.array_equal(changes(changed), changes(usual)), parameter


def test_the_priors_stand_in_one_table_and_can_be_scaled():
    assert {name: member.standing for name, member in MEMBERS.items()} == PRIORS
    sample = sample_of(market())
    assert Ann(prior_scale=3).prior_weight(sample) == pytest.approx(3 * Ann().prior_weight(sample))


def test_the_cache_tells_parameters_apart():
    cache, local = {}, DampedTrend(initial="local")
    usual = next_month(backtest(cache, market(30), members="damped_trend"))
    changed = next_month(backtest(cache, market(30), members=local))
    assert changed["damped_trend"] != usual["damped_trend"]
    assert changed.equals(next_month(backtest(None, market(30), members=local)))


def test_an_edit_to_ones_own_member_or_to_what_it_calls_is_never_served_stale():
    cache, rise = {}, [1.0]

    class Own(NoChange):
        name = "own"

        def fit(self, sample, tuning):
            return FixedPath(HORIZONS * rise[0])

    before = next_month(backtest(cache, members=Own()))["own"]
    rise[0] = 3.0
    assert next_month(backtest(cache, members=Own()))["own"] == pytest.approx(before + 2)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda sample: np.zeros(12), "bad_forecast"),
        (lambda sample: np.zeros((24, 1)), "bad_forecast"),
        (lambda sample: np.full(24, np.nan), "bad_forecast"),
        (lambda sample: None, "bad_forecast"),
        (lambda sample: "up", "bad_forecast"),
        (lambda sample: 0.0, "bad_forecast"),
        (lambda sample: np.full(24, 1e9), "blew_up"),
        (lambda sample: float("712.5 EUR"), "error"),
        (lambda sample: sample.y.fill(0), "error"),
    ],
)
def test_a_member_that_goes_wrong_fails_alone(answer, kind):
    class Wrong(Member):
        name = "wrong"

        def fit(self, sample, tuning):
            return FixedPath(answer(sample))

    result = backtest(members=[Wrong(), "ann", Momentum()])
    failures = result.failures.set_index("member")
    assert failures["kind"].to_dict() == {"ann": "too_short", "wrong": kind}
    assert result.table.equals(backtest(members=Momentum()).table)
    told = {one.values["member"]: one for one in result.notices if one.kind == "member_left_out"}
    assert (told["ann"].severity, told["wrong"].severity) == ("routine", "notable")
    assert (
        "712" not in told["wrong"].without_prices() + failures["reason"]["wrong"].without_prices()
    )


def test_each_origin_is_fitted_once():
    origins = []

    class Counted(Momentum):
        def fit(self, sample, tuning):
            origins.append(sample.origin)
            return replace(super().fit(sample, tuning), changes=[0.0] * 24)

    FittedForecast.of(history_of(CURVED, "steel"), ModelSettings(members=(Counted(),))).predict()
    assert len(origins) == len(set(origins)) == 19


def test_an_experiment_varies_a_parameter():
    vary = parse_grid(["momentum.months=1,3,6"])
    result = steelcast.experiment(CURVED, "steel", members=[Momentum()], vary=vary)
    mape = result.summary.set_index("trial")["mape"]
    assert set(mape.index) == {"current", "momentum.months=1", "momentum.months=6"}
    assert mape["momentum.months=1"] < mape["current"] < mape["momentum.months=6"]
    with pytest.raises(SteelcastError, match="Nothing differs"):
        steelcast.experiment(CURVED, "steel", members=[Momentum()], vary={"ann.hidden": [2]})
