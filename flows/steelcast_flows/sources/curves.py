"""A target's futures or forward curve, from the user's file."""

from datetime import date
from pathlib import Path

from steelcast.reading.curve import CurveFile
from steelcast_flows.files.reader import read_curve
from steelcast_flows.sources.file import in_terms_of_settings
from steelcast_flows.sources.source import failure
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import CurveSettings


def fetch_curve(block: CurveSettings, folder: Path, today: date) -> CurveFile:
    try:
        return read_curve(folder / Path(block.path).expanduser(), block, today, block.column)
    except (SteelcastError, OSError) as error:
        raise SteelcastError(in_terms_of_settings(failure(error).reason, "the curve's")) from None
