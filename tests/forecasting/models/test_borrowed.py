"""A short price borrows from the long drivers that it follows."""

import numpy as np
import pytest

import steelcast
from steelcast.models import references
from steelcast.models.borrowed import Borrowed
from tests.support.markets import DRIVERS, market, sample_of

LONG = market(200)
FEW = ["borrowed", "error_correction", "no_change"]


def follower(months=36, noise=0.0, table=LONG):
    """Steel is scrap two months earlier, and is known for the last `months` only."""
    shocks = np.random.default_rng(0).normal(0, noise, len(table))
    steel = 2 * table["scrap"].shift(2) * np.exp(shocks)
    return table.assign(steel=steel.where(table.index > table.index[-1] - months))


def changes(table, transform="log"):
    sample = sample_of(table, transform=transform)
    return Borrowed().fit(sample, None).forecast(sample, sample.driver_paths)


def published(outlook):
    return outlook.forecast.query("model == 'combined'").set_index("horizon")


@pytest.mark.parametrize("transform", ["log", "none"])
def test_a_drivers_move_that_is_on_its_way_arrives_on_time(transform):
    table = follower()
    before = changes(table, transform)
    table.loc[table.index[-1], "scrap"] *= 1.2
    unit = 1 if transform == "log" else 2 * LONG["scrap"].iloc[-1]
    effect = (changes(table, transform) - before) / unit
    assert effect[0] == pytest.approx(0, abs=0.02)
    assert effect[1] == pytest.approx(0.19, abs=0.03)


def test_the_drivers_past_from_before_the_price_began_counts():
    table, early = follower(), LONG.index[:-60]
    cheaper = table.copy()
    cheaper.loc[early, "scrap"] *= np.linspace(0.5, 1, len(early))
    assert changes(table.tail(36))[11] != pytest.approx(changes(table)[11], abs=1e-3)
    assert changes(cheaper)[11] != pytest.approx(changes(table)[11], abs=1e-3)


def test_twelve_months_are_enough_with_references_and_only_with_them():
    rows = steelcast.forecast(follower(12), "steel", DRIVERS).query("model == 'combined'")
    assert rows["forecast"].iloc[0] == pytest.approx(2 * LONG["scrap"].iloc[-2], rel=0.02)
    assert (rows["lo80"] < rows["forecast"]).all()
    for table in (follower(11), follower(12).tail(59)):
        with pytest.raises(steelcast.SteelcastError) as refusal:
            steelcast.forecast(table, "steel", DRIVERS)
        assert refusal.value.notice.kind == "history_too_short"


def test_its_weight_fades_as_the_prices_own_history_grows():
    weights = [Borrowed().prior_weight(sample_of(follower(months))) for months in (12, 36, 190)]
    assert weights[0] > 5 * weights[1] > 25 * weights[2]


@pytest.mark.parametrize("drivers", [DRIVERS, []])
def test_a_noisy_last_month_is_not_the_level_of_the_forecast(drivers):
    table = follower(noise=0.05, table=LONG.assign(scrap=LONG["scrap"] ** 0.3))
    dear = table.copy()
    dear.loc[dear.index[-1], "steel"] *= 1.1
    usual, raised = (
        published(steelcast.fit(one, "steel", drivers, members=FEW))["forecast"]
        for one in (table, dear)
    )
    assert (raised / usual).between(1, 1.06).all()


def test_noise_does_not_pile_up_in_the_intervals():
    table = follower(noise=0.05, table=LONG.assign(scrap=LONG["scrap"] ** 0.1))
    rows = published(steelcast.fit(table, "steel", DRIVERS, members=FEW))
    widths = np.log(rows["hi80"] / rows["lo80"])
    assert 0.1 < widths[1] < widths[12] < 2 * widths[1]


@pytest.mark.parametrize("move", [20, -20])
def test_a_scenario_on_a_reference_passes_through_whole_and_late(move):
    outlook = steelcast.fit(follower(18), "steel", DRIVERS, members=FEW)
    table = outlook.scenario({"moved": {"scrap": f"{move:+}%"}}).table
    baseline, moved = (rows["forecast"].to_numpy() for _, rows in table.groupby("scenario"))
    assert 100 * (moved / baseline - 1) == pytest.approx([0, 0, *[move] * 10], abs=1)


def test_targets_with_the_same_drivers_share_one_fit_of_them():
    one, other = (references.fit_references(sample_of(t)) for t in (follower(20), LONG))
    assert one.joint is other.joint is not None


def test_of_a_crowd_of_drivers_the_followed_one_is_still_forecast():
    crowd = {f"other{seed}": market(200, seed)["coal"] for seed in range(1, 20)}
    names = [*crowd, "scrap"]
    columns = references.fit_references(sample_of(follower().assign(**crowd), names)).columns
    assert len(columns) < len(names)
    assert names.index("scrap") in columns


def test_the_outlook_says_what_the_price_follows():
    follows = steelcast.fit(follower(18), "steel", DRIVERS, members=FEW).follows
    assert follows.driver == "scrap"
    assert (follows.slope, follows.delay, follows.closeness) == pytest.approx((1, 2, 1), abs=0.01)
    assert follows.notice.startswith("steel follows scrap about 2 months later. A move of 10%")


def test_it_claims_no_link_to_unrelated_drivers():
    table = follower().assign(**market(200, seed=5)[DRIVERS])
    assert steelcast.fit(table, "steel", DRIVERS, members=FEW).follows is None


def test_a_short_price_is_shown_with_the_record_of_what_it_follows():
    seasonal = LONG["scrap"] * np.exp(0.3 * np.sin(np.arange(200) * np.pi / 6))
    table = follower(18, table=LONG.assign(scrap=seasonal))
    outlook = steelcast.fit(table, "steel", DRIVERS, members=FEW)
    follows, record = outlook.borrowing
    assert (record.values["driver"], record.values["tries"]) == ("scrap", 37)
    assert record.values["gain"] > 0.3
    assert follows.kind == "follows"
    assert steelcast.fit(table.tail(90), "steel", DRIVERS, members=FEW).borrowing[1:] == ()
