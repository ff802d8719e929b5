"""A target's assumptions, and other people's forecasts as their file has them now."""

from steelcast_flows.files.reader import read_others
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Knowledge
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions


def knowledge_of(folder: Folder, target: str) -> tuple[Knowledge, tuple[Notice, ...]]:
    """A file that cannot be read stops no forecast, and is told of instead."""
    block, known = folder.settings.targets[target], folder.recipe(target).knowledge
    if not block.others:
        return known, ()
    path = folder.path_of(block.others)
    names = target, block.series, folder.title(target)
    try:
        others = read_others(path, ReadOptions(), names, folder.unit(target))
    except SteelcastError as error:
        words = "Other people's forecasts are left out. {why}"
        return known, (Notice("others_unread", words, "serious", target, why=error.notice),)
    return known.model_copy(update={"others": others}), ()
