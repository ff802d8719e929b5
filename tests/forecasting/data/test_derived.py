from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.derived import add_derived
from steelcast.data.vintages import as_known
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import DerivedSeries
from steelcast_schemas.tables import OBSERVATIONS, validate


def archive(*rows):
    """Each row is (series, month of 2020, value, day of January 2021 on which it was known)."""
    frame = pd.DataFrame(rows, columns=["series", "period", "value", "known_at"])
    return frame.assign(
        period=pd.PeriodIndex([f"2020-{month:02}" for month in frame["period"]], freq="M"),
        value=frame["value"].astype(float),
        known_at=pd.to_datetime([f"2021-01-{day:02}" for day in frame["known_at"]]).as_unit("ns"),
        assumed=frame["series"] == "a",
    )


def recipe(operation, inputs, **more):
    return DerivedSeries(source="derived", operation=operation, inputs=tuple(inputs), **more)


def derive(rows, operation, **more):
    inputs = "a" if operation == "chain" else "ab"
    return add_derived(rows, {"d": recipe(operation, inputs, **more)})


def on_day(observations, day):
    values = as_known(observations, date(2021, 1, day)).get("d", pd.Series()).dropna()
    return {month.month: pytest.approx(value) for month, value in values.items()}


def test_a_ratio_waits_for_both_inputs_and_follows_revisions_and_withdrawals():
    rows = archive(("a", 1, 8, 1), ("b", 1, 2, 3), ("a", 1, 6, 5), ("b", 1, np.nan, 7))
    derived = validate(derive(rows, "ratio"), OBSERVATIONS)
    assert [on_day(derived, day) for day in (2, 3, 4, 5, 7)] == [{}, {1: 4}, {1: 4}, {1: 3}, {}]


def test_a_product_is_scaled_and_a_division_by_zero_is_missing():
    rows = archive(("a", 1, 8, 1), ("b", 1, 2, 1), ("a", 2, 3, 1), ("b", 2, 0, 1))
    assert on_day(derive(rows, "product", scale=0.5), 1) == {1: 8, 2: 0}
    assert on_day(derive(rows, "ratio"), 1) == {1: 4}


def test_quarterly_growth_is_chained_up_to_a_gap():
    rows = archive(("a", 3, 10, 1), ("a", 6, -50, 2), ("a", 12, 100, 3), ("a", 9, 20, 4))
    derived = derive(rows, "chain")
    assert on_day(derived, 3) == {3: 110, 6: 55}
    assert on_day(derived, 4) == {3: 110, 6: 55, 9: 66, 12: 132}


def test_a_splice_continues_the_old_base():
    old = [("a", 1, 400, 1), ("a", 2, 500, 2)]
    new = [("b", 1, 81, 3), ("b", 2, 100, 3), ("b", 3, 110, 3)]
    derived = derive(archive(*old, *new), "splice")
    assert on_day(derived, 2) == {1: 400, 2: 500}
    assert on_day(derived, 3) == {1: 400, 2: 500, 3: 550}


def test_a_splice_needs_a_common_month():
    with pytest.raises(SteelcastError, match="no month in common"):
        derive(archive(("a", 1, 400, 1), ("b", 2, 100, 2)), "splice")


def test_a_derived_series_can_be_an_input_and_an_absent_input_gives_nothing():
    series = {"d": recipe("product", "cb"), "c": recipe("product", "ab")}
    assert on_day(add_derived(archive(("a", 1, 2, 1), ("b", 1, 3, 1)), series), 1) == {1: 18}
    assert add_derived(archive(("a", 1, 2, 1)), series)["series"].tolist() == ["a"]


@pytest.mark.parametrize("operation", ["ratio", "product", "chain", "splice"])
@pytest.mark.parametrize("seed", range(3))
def test_nothing_published_later_changes_an_earlier_vintage(operation, seed):
    random = np.random.default_rng(seed)
    rows = archive(
        ("a", 1, 1, 1),
        ("b", 1, 1, 1),
        *(
            (name, random.integers(1, 9), random.choice([np.nan, *range(1, 9)]), day)
            for day in range(2, 29)
            for name in "ab"
        ),
    )
    whole = derive(rows, operation)
    for day in (5, 12, 20):
        cut = derive(rows[rows["known_at"].dt.day <= day], operation)
        assert on_day(whole, day) == on_day(cut, day) != {}
