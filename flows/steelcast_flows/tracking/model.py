"""The logged model: the numbers that were issued, with the data and the settings behind them.

It holds no pickle and no code. MLflow loads it by calling `_load_pyfunc` here.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast_schemas.errors import SteelcastError

DATA_FOLDER, ISSUED_FILE = "data/inputs", "issued.csv"

_PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95"]
_OBSERVATIONS, _RECIPE = "observations.parquet", "recipe.json"


@dataclass(frozen=True, eq=False)
class ForecastModel:
    issued: pd.DataFrame
    """The published forecast's month and prices, by horizon."""

    @classmethod
    def of(cls, forecast: pd.DataFrame) -> Self:
        published = forecast[forecast["model"] == PUBLISHED].set_index("horizon")
        return cls(published[["month", *_PRICES]].astype({"month": str}))

    def predict(self, model_input: pd.DataFrame, params: None = None) -> pd.DataFrame:
        """The published forecast and its intervals at each row's `horizon`."""
        horizons = model_input["horizon"]
        if not horizons.isin(self.issued.index).all():
            raise SteelcastError(f"Ask for horizons from 1 to {len(self.issued)}.")
        return self.issued.loc[horizons].reset_index(drop=True)

    def save_numbers(self, data: Path) -> None:
        data.mkdir(parents=True, exist_ok=True)
        self.issued.to_csv(data / ISSUED_FILE)

    def save(
        self, folder: Path, recipe: Mapping[str, Any], observations: pd.DataFrame | None
    ) -> None:
        import mlflow.pyfunc
        from mlflow.models import ModelSignature
        from mlflow.types import ColSpec, Schema

        signature = ModelSignature(
            Schema([ColSpec("long", "horizon")]),
            Schema([ColSpec("string", "month"), *(ColSpec("double", name) for name in _PRICES)]),
        )
        with TemporaryDirectory() as temporary:
            self.save_numbers(data := Path(temporary, DATA_FOLDER))
            (data / _RECIPE).write_text(json.dumps(recipe, indent=2), encoding="utf-8")
            if observations is not None:
                observations.to_parquet(data / _OBSERVATIONS, index=False)
            mlflow.pyfunc.save_model(
                str(folder),
                loader_module=__name__,
                data_path=str(data),
                signature=signature,
                input_example=self.issued.reset_index()[["horizon"]],
                pip_requirements=[f"steelcast=={version('steelcast')}"],
            )


def _load_pyfunc(data_path: str) -> ForecastModel:
    data = Path(data_path)
    if (data / ISSUED_FILE).exists():
        return ForecastModel(_read(data / ISSUED_FILE).set_index("horizon"))
    return ForecastModel.of(_forecast_of_its_run(data.resolve()))


def _forecast_of_its_run(data: Path) -> pd.DataFrame:
    """The first release logged only inputs, in `<experiment>/models/<id>/artifacts/data/inputs`."""
    recipe = json.loads((data / _RECIPE).read_bytes())
    rows = pd.read_parquet(data / _OBSERVATIONS)
    wanted = {name: recipe[name] for name in ("target", "as_of", "code_version")}
    wanted["origin"] = str(rows.dropna().loc[rows["series"] == recipe["target"], "period"].max())
    runs = data.parents[4].glob("*/artifacts/issue.json") if len(data.parents) > 4 else ()
    found = [run for run in runs if wanted.items() <= json.loads(run.read_bytes()).items()]
    if len(found) != 1:
        raise SteelcastError(
            "This model was logged by an earlier steelcast and lacks the issued numbers. Use "
            "`steelcast run` once in its workspace, which adds them, and load it again."
        )
    return _read(found[0].with_name("forecast.csv"))


def _read(file: Path) -> pd.DataFrame:
    # Python's own `float` restores the last digit, where some versions of pandas do not.
    return pd.read_csv(file, converters=dict.fromkeys(_PRICES, float))
