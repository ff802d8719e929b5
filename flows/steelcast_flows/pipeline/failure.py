"""Word of a run that failed where its database could not keep the alert, or before it had one."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from steelcast_flows.alerts.channels import configured
from steelcast_flows.alerts.delivery import deliver, showing_prices
from steelcast_flows.alerts.episodes import open_episodes, record
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.summary import RunFailed
from steelcast_flows.workspace import Workspace
from steelcast_flows.workspace.backup import DATABASE_FILE
from steelcast_schemas.alerts import AlertSettings, Episode, Finding
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted
from steelcast_schemas.settings import FILE_NAME

P = ParamSpec("P")
R = TypeVar("R")

_DEALT_WITH = "steelcast_dealt_with"
# For a full disk: Prefect retries a flow in the same process.
_UNWRITTEN: dict[Path, Episode] = {}


class Withheld(SteelcastError):
    """An error without its prices, for Prefect to show. The run's own caller gets the `whole`."""

    whole: Exception


def withholding_prices(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*args, **keywords)
        except (Withheld, RunFailed):
            raise
        except Exception as error:
            withheld = Withheld(explain(error).without_prices())
            withheld.whole = error
            raise withheld from None

    return call


class _LastFailure:
    """A store of one episode, in a small file if that can be written, so that it is sent once."""

    def __init__(self, root: Path) -> None:
        self.file = root / ".failure.json"

    def episodes(self) -> list[Episode]:
        with suppress(OSError, ValueError):
            return [
                _UNWRITTEN.get(self.file) or Episode.model_validate_json(self.file.read_bytes())
            ]
        return []

    def save_episode(self, episode: Episode) -> None:
        _UNWRITTEN[self.file] = episode
        with suppress(OSError):
            self.file.write_text(episode.model_dump_json(), encoding="utf-8")
            del _UNWRITTEN[self.file]

    def forget(self) -> None:
        _UNWRITTEN.pop(self.file, None)
        with suppress(OSError):
            self.file.unlink()


def checked_run(
    workspace: str,
    as_of: date | str | None,
    from_files: str | None,
    reissue: str | None,
    dry_run: bool,
    accept: Sequence[str] | None,
    targets: Sequence[str] | None,
) -> Run:
    """The run that was asked for. A refusal alerts if a run without options is refused too."""
    try:
        return Run(workspace, as_of, from_files, reissue, dry_run, accept, targets)
    except Exception:
        with alerting(workspace, dry_run):
            Run(workspace)
        raise


def is_workspace(folder: str | os.PathLike[str]) -> bool:
    """Whether it is or was one. For a person to name any other folder is a slip."""
    root = Path(folder).expanduser()
    return any((root / name).exists() for name in (FILE_NAME, DATABASE_FILE))


@contextmanager
def alerting(workspace: str | os.PathLike[str], dry_run: bool = False) -> Iterator[None]:
    """Alert on any error that nothing further in has dealt with. Needs no database or disk."""
    try:
        yield
    except Exception as error:
        # The targets behind a RunFailed have alerts of their own.
        if not (dry_run or isinstance(error, RunFailed) or _is_dealt_with(error)):
            _alert(Path(workspace).expanduser().resolve(), explain(error))
            mark_dealt_with(error)
        raise


def mark_dealt_with(error: BaseException) -> None:
    setattr(error, _DEALT_WITH, True)


def clear_failure(run: Run) -> list[Notice]:
    """Tell the channels that runs work again. Returns a warning for each one that failed."""
    last = _LastFailure(run.workspace.root)
    record(last, run.settings.alerts, [], kinds=["failed_run"], today=run.workspace.today())
    warnings = deliver(last, showing_prices(run.settings))
    if not warnings:
        last.forget()
    return warnings


def explain(error: Exception) -> Notice:
    """One line without a folder's path, also for an error that nobody foresaw."""
    if isinstance(error, Withheld):
        return explain(error.whole)
    if isinstance(error, SteelcastError):
        return error.notice
    if isinstance(error, OSError) and error.strerror:
        name = Path(str(error.filename)).name if error.filename else type(error).__name__
        return Notice("system_error", "{subject}: {why}.", "serious", name, why=error.strerror)
    words = Quoted(" ".join(str(error).split()))
    return Notice("crash", "{subject}: {words}", "serious", type(error).__name__, words=words)


def _is_dealt_with(error: BaseException | None) -> bool:
    # An error may be put in other words on its way out.
    return error is not None and (hasattr(error, _DEALT_WITH) or _is_dealt_with(error.__context__))


def _alert(root: Path, reason: Notice) -> None:
    try:
        settings = Workspace.open(root).settings
        alerts, with_prices = settings.alerts, showing_prices(settings)
    except (SteelcastError, OSError) as error:
        alerts, with_prices = _salvaged_settings(root), ()
        # These words name a key or a line, and never a price.
        template = "The settings cannot be used. {why}"
        reason = Notice("bad_settings", template, "serious", why=str(error))
    if not configured(alerts):
        return
    last = _LastFailure(root)
    if any(episode.message != reason for episode in open_episodes(last)):
        last.forget()
    finding = Finding(kind="failed_run", message=reason)
    record(last, alerts, [finding], kinds=(), today=date.today(), link=root.as_uri())
    deliver(last, with_prices)


def _salvaged_settings(root: Path) -> AlertSettings:
    """The keys of `[alerts]` that are sound in themselves, whatever is wrong around them."""
    try:
        text = (root / FILE_NAME).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return AlertSettings()
    # Failing the whole file, each of its blocks is TOML by itself.
    for part in (text, *text.replace("\n[", "\n\0[").split("\0")):
        with suppress(tomllib.TOMLDecodeError):
            if isinstance(block := tomllib.loads(part).get("alerts"), Mapping):
                return AlertSettings.parse({k: v for k, v in block.items() if _is_sound(k, v)})
    return AlertSettings()


def _is_sound(key: str, value: object) -> bool:
    with suppress(SteelcastError):
        AlertSettings.parse({key: value})
        return True
    return False
