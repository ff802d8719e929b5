import pandas as pd
import pytest
from scipy.stats import norm

import steelcast
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.plan import Contract
from tests.support.outlooks import ORIGIN, simulated_outlook
from tests.support.plans import SPREAD, costed, row, walk

RISING = walk(last=(640.0, 700.0, 760.0, 850.0, 880.0, 910.0))
QUARTERLY = {"reset": "quarter", "average": 3}
ENDS = ["cost", "lo80", "hi80", "lo95", "hi95"]


def prices(contract, period="2026Q2", **line):
    result = costed({"a": {"contract": contract, **line}}, RISING, period=period)
    return result.table.query("line == 'a' and period != 'all'")


def test_a_quarter_that_the_formula_has_settled_exceeds_its_budget_for_certain():
    result = costed({"a": {"contract": {**QUARTERLY, "adder": 120}}}, RISING, budget=3 * 980)
    assert list(row(result)[ENDS]) == [3000] * 5
    assert result.probability == 1 and result.probability_above(3000) == 0
    assert set(result.table["status"]) == {"settled"}


@pytest.mark.parametrize(
    ("contract", "price"),
    [
        ({"fixed": 905}, 905),
        ({"reset": "quarter"}, 910),
        ({**QUARTERLY, "lag": 1}, 830),
        ({"reset": "half", "average": 2}, 730),
        ({"reset": "year", "lag": 2}, 640),
        ({**QUARTERLY, "factor": 0.5, "adder": 10}, 450),
        ({**QUARTERLY, "factor": 0.5, "adder": 10, "floor": 460}, 460),
        ({**QUARTERLY, "adder": 120, "cap": 950}, 950),
    ],
)
def test_each_term_applies_in_its_order(contract, price):
    assert (prices(contract)[ENDS] == price).all(axis=None)


def test_a_monthly_reset_is_settled_as_far_as_its_lag_reaches():
    rows = prices({"lag": 1})
    assert list(rows["status"]) == ["settled", "settled", "forecast"]
    assert list(rows["cost"][:2]) == [880, 910]


def test_the_next_quarter_has_one_uncertain_price():
    rows = prices(QUARTERLY, "2026Q3")
    assert rows["hi80"].nunique() == 1
    spread = SPREAD * (14 / 9) ** 0.5  # The mean of a walk's first three steps.
    assert rows["hi80"].iloc[0] - 910 == pytest.approx(norm.ppf(0.9) * spread, rel=0.05)


def test_a_cap_cuts_off_the_months_own_price_and_leaves_the_rest():
    capped, free = prices({"cap": 915}).iloc[0], prices({}).iloc[0]
    assert capped["hi80"] == capped["hi95"] == 915 < free["hi80"]
    assert list(capped[["cost", "lo80", "lo95"]]) == list(free[["cost", "lo80", "lo95"]])


def test_months_and_tonnes_outside_the_contract_are_bought_at_their_own_price():
    free = prices({})["hi80"].to_numpy()
    middle = prices({"fixed": 800, "from": "2026-05", "until": "2026-05"})["hi80"]
    assert list(middle) == [free[0], 800, free[2]]
    assert list(prices({"fixed": 800, "share": 0.25})["hi80"]) == pytest.approx(200 + 0.75 * free)


def test_steel_bought_ahead_costs_the_first_months_price_and_its_carry():
    assert list(prices({"fixed": 900, "carry": 5})["cost"]) == [900, 905, 910]
    first = prices({})["hi80"].iloc[0]
    assert list(prices({"carry": 5})["hi80"]) == pytest.approx([first, first + 5, first + 10])


def test_a_budget_is_the_plan_of_one_line():
    outlook, contract = simulated_outlook(), {**QUARTERLY, "adder": 50, "cap": 900}
    tonnes = pd.Series([5.0, 0, 7, 9], pd.period_range(ORIGIN + 1, periods=4))
    budget = outlook.budget(tonnes=tonnes, contract=contract)
    line = {"target": "steel", "tonnes": tonnes, "contract": contract}
    plan = steelcast.plan({"steel": outlook}, {"period": "next-4-months", "lines": {"a": line}})
    assert list(budget.summary.iloc[0][["cost", "cost_lo80", "cost_hi80"]]) == pytest.approx(
        list(row(plan)[ENDS[:3]])
    )
    june = min(outlook.prices["2024-01":"2024-03"].mean() + 50, 900)
    assert list(budget.months.iloc[0][["known", "hi95"]]) == [True, pytest.approx(june)]


def test_terms_are_read_from_an_option():
    typed = Contract.typed("reset=quarter, average=3,from=2026-04", "--contract")
    assert typed == Contract.parse({**QUARTERLY, "from": "2026-04"})
    assert Contract.typed("floating", "--compare") == Contract()
    for text in ("910", "fixed=1,000", "fixed=1, fixed=2", "fixd=9"):
        with pytest.raises(SteelcastError, match="--compare"):
            Contract.typed(text, "--compare")
