import numpy as np
import pytest

import steelcast
from steelcast.decisions.plan.tracks import correlation, joint_tracks
from tests.support.currencies import in_lira
from tests.support.plans import MARCH, costed, row, steps, walk

LAST = MARCH + 6


def pair(agreement, months=600):
    first, own = steps(months), steps(months, 1)
    return walk("a", first), walk("b", agreement * first + (1 - agreement**2) ** 0.5 * own)


def between(one, other):
    return np.corrcoef(one, other)[0, 1]


@pytest.mark.parametrize("agreement", [-0.7, 0, 0.8])
def test_prices_move_together_as_their_errors_have_and_keep_their_own_ranges(agreement):
    markets = pair(agreement)
    a, b = joint_tracks(markets, LAST)
    for month in (MARCH + 1, LAST):
        assert between(a(month), b(month)) == pytest.approx(agreement, abs=0.12)
    published = markets[1].table.query("origin == @MARCH and month == @LAST")["hi80"].item()
    assert np.quantile(b(LAST), 0.9) == pytest.approx(published, rel=1e-4)


def test_months_are_matched_by_the_calendar_when_one_price_is_known_for_longer():
    moves = steps(400)
    a, b = joint_tracks([walk("a", moves), walk("b", moves[:-3], end=MARCH - 3)], LAST)
    news = [track(MARCH + 2) - track(MARCH + 1) for track in (a, b)]
    assert between(*news) > 0.9
    # What happened to b in the months that a already knows is no news about a.
    assert abs(between(a(MARCH + 1), b(MARCH - 2))) < 0.1


def test_a_price_that_follows_another_late_agrees_with_it_over_a_year():
    moves = steps(400)
    markets = [walk("a", moves[1:]), walk("b", moves[:-1])]
    assert abs(correlation(markets, 1)[0, 1]) < 0.15
    assert correlation(markets, 12)[0, 1] > 0.8


def test_without_past_errors_the_prices_own_moves_tie_them():
    markets = pair(0.9, months=30)
    for market in markets:
        market.table["actual"] = np.nan
    assert 0.75 < correlation(markets, 1)[0, 1] < 0.95


def test_two_lines_on_one_price_add_up_exactly():
    result = costed({"a": {"tonnes": 300}, "b": {"tonnes": 700}})
    whole = costed({"a": {"tonnes": 1000}})
    for period in ("2026-04", "all"):
        for end in ("cost", "lo95", "hi80"):
            parts = sum(row(result, line, period)[end] for line in "ab")
            assert row(result, period=period)[end] == pytest.approx(parts, rel=1e-12)
            assert row(whole, period=period)[end] == pytest.approx(parts, rel=1e-12)
    assert list(result.risks["share"]) == pytest.approx([0.7, 0.3])


def test_unrelated_prices_add_up_as_their_variances_do():
    result = costed({name: {"target": name} for name in "ab"}, *pair(0))
    a, b, total = (
        row(result, line)["hi80"] - row(result, line)["cost"] for line in [*"ab", "total"]
    )
    assert total == pytest.approx(np.hypot(a, b), rel=0.06)


def test_a_price_in_lira_shares_its_rates_path_with_a_line_that_names_it():
    table = in_lira(40)
    lira = steelcast.fit(table, "lira", exchange_rate="fx", members="no_change", horizon=3)
    line = {"target": "lira", "tonnes": 1, "currency": "TRY", "exchange_rate": "fx"}
    plan = {"currency": "USD", "period": "next-4-months", "lines": {"a": line}}
    result = steelcast.plan({"lira": lira}, plan)
    dollars = lira.in_dollars.forecast.query("model == 'combined'")
    assert list(result.table["hi80"][:3]) == pytest.approx(list(dollars["hi80"]), rel=1e-3)
    assert result.risks.set_index("source")["share"]["fx"] == pytest.approx(0, abs=1e-9)
