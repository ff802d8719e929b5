"""A contract turns the track of a market's price into the track of the price paid."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.plan.tracks import Track
from steelcast_schemas.plan import Contract

FLOATING = Contract()
_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12}


def at_par(month: pd.Period) -> Floats:
    return np.ones(1)


def covers(contract: Contract, month: pd.Period) -> bool:
    return (contract.first or "") <= str(month) <= (contract.until or str(month))


def prices_paid(
    contract: Contract,
    market: Track,
    start: pd.Period,
    *,
    otherwise: Track | None = None,
    rate: Track = at_par,
) -> Track:
    """What the contract does not cover is bought `otherwise`: by default, at the market's price.

    Steel bought ahead is paid for in the contract's first month, or else in `start`, at that
    month's exchange `rate`.
    """
    rest = otherwise or market
    bought = pd.Period(contract.first, "M") if contract.first else start

    def paid(month: pd.Period) -> Floats:
        if not covers(contract, month):
            return rest(month)
        if contract.carry is None:
            price = _agreed(contract, market, month)
        else:
            price = _agreed(contract, market, bought) * rate(bought) / rate(month)
            price = price + contract.carry * (month.ordinal - bought.ordinal)
        if contract.share == 1:
            return price
        return contract.share * price + (1 - contract.share) * rest(month)

    return paid


def _agreed(contract: Contract, market: Track, month: pd.Period) -> Floats:
    if contract.fixed is not None:
        return np.array([contract.fixed])
    if contract.reset is None and contract.average is None and contract.lag is None:
        basis = market(month)
    else:
        begins = month - (month.month - 1) % _MONTHS[contract.reset or "month"]
        end, count = begins - 1 - (contract.lag or 0), contract.average or 1
        basis = sum((market(end - back) for back in range(count)), np.zeros(1)) / count
    price = basis * (contract.factor or 1.0) + (contract.adder or 0.0)
    floor = -np.inf if contract.floor is None else contract.floor
    return price.clip(floor, contract.cap or np.inf)
