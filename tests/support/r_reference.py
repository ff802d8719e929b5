"""Synthetic inputs and R's results for them, made by the script beside the JSON file."""

import json
from pathlib import Path

R = json.loads((Path(__file__).parents[1] / "forecasting/evaluation/r_reference.json").read_text())
