import numpy as np
import pandas as pd
import pytest

import steelcast
from benchmarks.alarms import delays, false_alarms, simulated_backtest
from steelcast.monitoring.checks import Z80
from steelcast.monitoring.replay import drift
from steelcast_schemas.errors import SteelcastError

START = pd.Period("2010-01", "M")
SOUND = [0.3, -0.3]


def with_errors(z):
    """A synthetic flat forecast of 100 whose i-th error, in month START + i, is z[i] deviations."""
    months = pd.period_range(START, periods=len(z))
    ends = {"lo80": 100 - Z80, "hi80": 100 + Z80, "lo95": 98.04, "hi95": 101.96}
    rows = {"target": "steel", "model": "combined", "origin": months - 1, "month": months}
    return pd.DataFrame({**rows, "forecast": 100.0, **ends, "actual": 100 + np.array(z)})


def with_paths(levels):
    """Flat three-month forecasts at each origin's level, with no outcome."""
    rows = [(START + i, START + i + h, level) for i, level in enumerate(levels) for h in (1, 2, 3)]
    return pd.DataFrame(rows, columns=["origin", "month", "forecast"]).assign(actual=np.nan)


@pytest.mark.parametrize(("sign", "side"), [(1, "above"), (-1, "below")])
def test_bias_opens_and_clears_when_the_cusum_says(sign, side):
    # The sum gains 0.7 a month and passes 4.5 in the 7th; it then loses 0.5 a month, to 1.0.
    episodes = drift(with_errors(SOUND * 10 + [sign * 1.2] * 30 + [0.0] * 12))
    (episode,) = episodes.itertuples()
    assert (episode.kind, episode.month, episode.cleared) == ("bias", START + 26, START + 56)
    assert f"From {START + 20} to {START + 26} the price ran {side}" in episode.message
    assert "1.2% (1.2 standard deviations)" in episode.message


def test_two_wild_months_are_not_a_sustained_bias():
    assert drift(with_errors(SOUND * 10 + [50, 50] + SOUND * 10)).empty


@pytest.mark.parametrize(("size", "needed"), [(3.0, 4), (1.5, 7)])
def test_coverage_counts_misses_of_either_interval(size, needed):
    misses = ([size, -size] * 4)[:needed]
    assert drift(with_errors(SOUND * 10 + misses[:-1] + SOUND * 10)).empty
    (episode,) = drift(with_errors(SOUND * 10 + misses + SOUND * 10)).itertuples()
    assert (episode.kind, episode.month) == ("coverage", START + 19 + needed)
    assert f"{needed} fell outside the 80%" in episode.message


def test_losing_needs_no_change_to_be_the_better_one():
    ours = with_errors([1.0, -0.8] * 20)
    closer, further = (
        ours.assign(model="no_change", forecast=ours["actual"] + gap) for gap in (0.2, 2.0)
    )
    (episode,) = drift(pd.concat([ours, closer])).itertuples()
    assert (episode.kind, episode.month) == ("losing", START + 11)
    assert pd.isna(episode.cleared)
    assert drift(pd.concat([ours, further])).empty
    assert drift(pd.concat([ours, ours.assign(model="no_change")])).empty


def test_a_turbulent_spell_of_jumps_is_one_episode():
    (episode,) = drift(with_paths([100, 101] * 12 + [121.2, 121.2, 170] + [170] * 6)).itertuples()
    assert (episode.kind, episode.month, episode.cleared) == (
        "forecast_jump",
        START + 24,
        START + 29,
    )
    assert "20.0% higher" in episode.message


def test_a_small_move_after_stillness_is_no_jump():
    assert drift(with_paths([100] * 24 + [101] * 6)).empty


@pytest.mark.parametrize("months", [125, 131, 150])
def test_the_future_changes_no_earlier_episode(months):
    table = simulated_backtest(3, shift=1.5, spread=3)
    cut = table["origin"].min() + months
    known = table[table["origin"] <= cut]
    known = known.assign(actual=known["actual"].where(known["month"] <= cut))
    whole = drift(table).drop(columns="cleared")
    assert (whole["month"] <= cut).any()
    pd.testing.assert_frame_equal(
        drift(known).drop(columns="cleared"), whole[whole["month"] <= cut]
    )


def test_row_order_text_months_and_other_targets_change_nothing():
    table = simulated_backtest(1, shift=2)
    other = simulated_backtest(2, spread=3).assign(target="other")
    mixed = pd.concat([table, other]).sample(frac=1, random_state=0).astype({"month": str})
    found = drift(mixed)
    assert set(found["target"]) == {"simulated", "other"}
    own = found[found["target"] == "simulated"].reset_index(drop=True)
    pd.testing.assert_frame_equal(own, drift(table))


def test_a_bare_table_gets_the_checks_it_allows_and_is_told_the_rest():
    table = with_errors(SOUND * 10 + [1.2] * 12)[["origin", "month", "forecast", "actual"]]
    found = drift(table)
    assert list(found["kind"]) == ["bias"]
    skipped = " ".join(found.attrs["notices"])
    assert all(f"no {kind} check" in skipped for kind in ("coverage", "losing", "forecast_jump"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="actual"), "no column actual"),
        (lambda t: t.head(0), "no rows"),
        (lambda t: t.assign(forecast="high"), "'high', which is not a finite number"),
        (lambda t: t.assign(month="soon"), "'soon', which is not a month"),
        (lambda t: t.assign(month=t["origin"]), "not after its origin"),
        (lambda t: pd.concat([t, t]), "two forecasts"),
        (lambda t: t.assign(model=["a", "b"]), "no model 'combined'"),
    ],
)
def test_a_bad_table_is_refused(spoil, message):
    with pytest.raises(SteelcastError, match=message):
        drift(spoil(with_errors(SOUND)))


@pytest.mark.parametrize("errors", ["normal", "heavy tails", "changing volatility"])
def test_a_calibrated_forecaster_alarms_less_than_once_in_five_years(errors):
    assert false_alarms(errors, runs=15).sum() < 1


def test_a_large_bias_is_caught_within_half_a_year():
    assert np.median(delays(11, shift=2)) <= 6


def test_the_command_writes_the_episodes(cli, tmp_path):
    table = with_errors(SOUND * 10 + [1.2] * 12).assign(horizon=1, target="=1+1<script>")
    table.to_csv(tmp_path / "backtest.csv", index=False)
    done = cli("drift", tmp_path / "backtest.csv", "--out", tmp_path / "episodes.csv")
    written = pd.read_csv(tmp_path / "episodes.csv")
    assert list(written.columns[:3]) == ["target", "month", "kind"]
    assert written[["month", "kind"]].to_numpy().tolist() == [["2012-03", "bias"]]
    assert not written["target"][0].startswith("=")
    assert "=1+1<script>" in done.stdout


@pytest.mark.slow
def test_cold_rolled_alerts_in_the_2021_boom_and_seldom_otherwise(real_data, cli, tmp_path):
    drivers = ["iron_ore", "coal", "scrap", "capacity", "production", "producer_prices"]
    prices = pd.read_csv(real_data / "us_metals.csv")
    table = steelcast.backtest(
        prices, "cold_rolled", drivers, first_origin="2010-01", last_origin="2025-05"
    )
    table.to_csv(tmp_path / "backtest.csv", index=False)
    cli("drift", tmp_path / "backtest.csv", "--out", tmp_path / "episodes.csv")
    opened = pd.read_csv(tmp_path / "episodes.csv")["month"]
    assert opened.between("2020-10", "2021-06").any()
    assert len(opened) <= 10
