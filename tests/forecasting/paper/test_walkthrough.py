from pathlib import Path

import pandas as pd

from steelcast.paper.procedure import study

PAGE = Path(__file__).parents[3] / "docs/study.md"
DRIVERS = ["iron_ore", "coal", "scrap", "capacity", "production", "producer_prices"]


def test_the_errors_in_the_docs_are_current(real_data):
    prices = pd.read_csv(real_data / "us_metals.csv")
    result = study(prices, "cold_rolled", DRIVERS, first="2012-02", last="2020-11")
    mape = result.segment("full")["accuracy"].set_index("model").mape
    for model in ("no_change", "arima_tf", "ann", "grg_constrained", "wls_constrained", "equal"):
        row = " | ".join(f"{value:.2f}" for value in mape[model])
        assert row in PAGE.read_text(encoding="utf-8"), model
