import numpy as np
import pandas as pd
import pytest

from steelcast.decisions.plan.variance import PARTS, variances


def costs(*rows):
    table = pd.DataFrame(rows, columns=["line", "period", "tonnes", "price", "rate"])
    cost = table[["tonnes", "price", "rate"]].prod(axis=1)
    return table.assign(cost=cost, status="actual", per_dollar=np.nan)


def test_each_part_has_its_closed_form():
    approved = costs(("a", "2027-01", 100, 800, 1.1), ("a", "2027-02", 100, 800, 1.1))
    now = costs(("a", "2027-01", 120, 850, 1.2), ("a", "2027-02", 500, 9, 9))
    row = variances(approved, now, pd.Period("2027-01")).loc["a"]
    assert row[PARTS].tolist() == pytest.approx([120 * 50 * 1.1, 20 * 800 * 1.1, 120 * 850 * 0.1])
    assert (row["planned"], row["spent"]) == pytest.approx((88_000, 122_400))


@pytest.mark.parametrize("seed", range(10))
def test_the_parts_add_up_whatever_was_bought_added_or_dropped(seed):
    random = np.random.default_rng(seed)

    def some(lines):
        return costs(
            *(
                (line, f"2027-0{month}", random.choice([0, 40, 90]), *random.uniform(1, 900, 2))
                for line in lines
                for month in range(1, 7)
            )
        )

    approved, now = some("ab"), some("bc")
    found = variances(approved, now, pd.Period("2027-06"))
    np.testing.assert_allclose(found[PARTS].sum(axis=1), found["variance"], atol=1e-6)
    assert found.at["total", "variance"] == pytest.approx(
        now["cost"].sum() - approved["cost"].sum()
    )
    assert (found.loc[["a", "c"], ["price", "exchange_rate"]] == 0).all(axis=None)


def test_fixing_a_price_that_followed_the_dollar_is_no_change_of_rate():
    approved = costs(("a", "2027-01", 100, 32_000, 1)).assign(per_dollar=40.0)
    fixed = costs(("a", "2027-01", 100, 33_000, 1))
    month = pd.Period("2027-01")
    assert variances(approved, fixed, month).loc["a", PARTS].tolist() == [100_000, 0, 0]
    floating = variances(approved, fixed.assign(per_dollar=41.25), month)
    assert floating.loc["a", PARTS].tolist() == pytest.approx([0, 0, 100_000], abs=1e-6)
