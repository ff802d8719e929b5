"""Build the table of US metal prices and their drivers on which accuracy is judged.

The values are as last revised, so a later download can differ a little from the one measured.

Usage: python -m benchmarks.table us_metals.csv [--from-files DIR]
"""

import argparse
import sys
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast.data.vintages import standing
from steelcast_flows.export.atomic import write_text
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Failure
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.series import ServiceSeries, ServiceSettings

FRED_IDS = {
    "cold_rolled": "WPU101707",
    "steel_mill": "WPU1017",
    "steel_pipe": "WPU101706",
    "copper_shapes": "WPU102502",
    "nonferrous": "PPICMM",
    "iron_ore": "PIORECRUSDM",
    "coal": "PCOALAUUSDM",
    "scrap": "WPU1012",
    "capacity": "CAPUTLG331S",
    "production": "IPG3311A2S",
    "producer_prices": "PPIACO",
}
MONTHS = pd.period_range("1992-01", "2026-05", freq="M", name="month")
# The measured table has no later values of these, and more would change which months are scored.
EARLY_ENDS = {"steel_pipe": "2023-11", "copper_shapes": "2023-11"}


def metals_table(from_files: Path | None = None) -> pd.DataFrame:
    series = {name: ServiceSeries(source="fred", id=code) for name, code in FRED_IDS.items()}
    results = fetch_all(series, ServiceSettings(), folder=Path(), from_files=from_files)
    columns = {}
    for name, result in results.items():
        if isinstance(result, Failure):
            raise SteelcastError(f"{name}: {result.reason}")
        months = pd.period_range(MONTHS[0], EARLY_ENDS.get(name, MONTHS[-1]))
        columns[name] = standing(result.observations(name, 0, date.today())).reindex(months)
        if len(missing := months[columns[name].isna()]):
            print(f"{name} lacks {len(missing)} months, from {missing[0]}.", file=sys.stderr)
    return pd.DataFrame(columns, MONTHS).round(4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the CSV file to write")
    parser.add_argument("--from-files", type=Path, metavar="DIR", help="read DIR/<FRED id>.csv")
    arguments = parser.parse_args()
    try:
        write_text(arguments.table, metals_table(arguments.from_files).to_csv(lineterminator="\n"))
    except SteelcastError as error:
        sys.exit(str(error))
    print(f"Wrote {arguments.table}.")


if __name__ == "__main__":
    main()
