"""The logged model: a forecast's inputs and settings, from which it is computed again.

It holds no pickle and no code. MLflow loads it by calling `_load_pyfunc` here.
"""

import json
import warnings
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from steelcast.engine.backtesting import run_backtest
from steelcast.engine.combination import PUBLISHED
from steelcast.version import code_version
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import ModelSettings

_PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95"]
_OBSERVATIONS, _RECIPE = "observations.parquet", "recipe.json"


@dataclass(frozen=True)
class ForecastModel:
    inputs: ArchiveInputs
    settings: ModelSettings

    def predict(self, model_input: pd.DataFrame, params: None = None) -> pd.DataFrame:
        """The published forecast and its intervals at each row's `horizon`."""
        horizons = model_input["horizon"]
        if not horizons.between(1, self.settings.horizon).all():
            raise SteelcastError(f"Ask for horizons from 1 to {self.settings.horizon}.")
        return self._forecast.loc[horizons].reset_index(drop=True)

    @cached_property
    def _forecast(self) -> pd.DataFrame:
        history = self.inputs.history()
        table = run_backtest(history, self.settings, first_origin=history.origins[-1]).table
        published = table[table["model"] == PUBLISHED].set_index("horizon")
        return published[["month", *_PRICES]].astype({"month": str})

    def save(self, folder: Path) -> None:
        import mlflow.pyfunc
        from mlflow.models import ModelSignature
        from mlflow.types import ColSpec, Schema

        inputs = self.inputs
        recipe = {
            "code_version": code_version(),
            "settings": self.settings.model_dump(mode="json"),
            "target": inputs.target,
            "drivers": list(inputs.drivers),
            "as_of": inputs.as_of.isoformat(),
            "run_days": list(inputs.run_days),
            "max_age": dict(inputs.max_age),
        }
        signature = ModelSignature(
            Schema([ColSpec("long", "horizon")]),
            Schema([ColSpec("string", "month"), *(ColSpec("double", name) for name in _PRICES)]),
        )
        with TemporaryDirectory() as temporary:
            data = Path(temporary, "inputs")
            data.mkdir()
            inputs.visible().to_parquet(data / _OBSERVATIONS, index=False)
            (data / _RECIPE).write_text(json.dumps(recipe, indent=2), encoding="utf-8")
            mlflow.pyfunc.save_model(
                str(folder),
                loader_module=__name__,
                data_path=str(data),
                signature=signature,
                input_example=pd.DataFrame({"horizon": range(1, self.settings.horizon + 1)}),
                pip_requirements=[f"steelcast=={version('steelcast')}"],
            )


def _load_pyfunc(data_path: str) -> ForecastModel:
    recipe = json.loads(Path(data_path, _RECIPE).read_text(encoding="utf-8"))
    if (logged_by := recipe.pop("code_version")) != code_version():
        warnings.warn(
            f"This model was logged by steelcast {logged_by} and is computed by "
            f"{code_version()}, so its numbers may differ from those issued.",
            stacklevel=2,
        )
    settings = ModelSettings.parse(recipe.pop("settings"))
    recipe["as_of"] = date.fromisoformat(recipe["as_of"])
    observations = pd.read_parquet(Path(data_path, _OBSERVATIONS))
    return ForecastModel(ArchiveInputs(observations, **recipe), settings)
