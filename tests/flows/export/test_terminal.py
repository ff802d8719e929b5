import sys

import pandas as pd
import pytest

from steelcast_flows.export.terminal import notice, print_table, progress, verbose
from steelcast_schemas.notices import Notice


@pytest.mark.parametrize("terminal", [False, True])
def test_a_narrow_screen_cuts_no_number_and_text_is_not_markup(capsys, monkeypatch, terminal):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    table = pd.DataFrame({"[/b]": ["[red]:smile:\x1b[2J"], **{n: [1234567.891] for n in range(9)}})
    print_table(table, "[bold]title")
    shown = capsys.readouterr().out
    assert shown.count("1234567.89") == 9
    assert all(text in shown for text in ("[/b]", "[red]:smile:", "[bold]title"))
    assert "\x1b[2J" not in shown


def test_small_numbers_keep_their_digits(capsys):
    print_table(pd.DataFrame({"rate": [0.04313, None], "p": [0.5, 0.25]}), decimals={"p": 1})
    assert capsys.readouterr().out.split() == ["rate", "p", "0.04313", "0.5", "0.2"]


def test_notices_go_to_stderr_and_progress_is_silent_off_a_terminal(capsys):
    with progress("Working") as report:
        report(1, 2)
    notice("one", "two")
    assert tuple(capsys.readouterr()) == ("", "Note: one\nNote: two\n")


def test_warnings_come_first_and_routine_notes_take_one_line(capsys):
    filled = [Notice("gap_filled", "Filled {n}.", "routine", n=n) for n in range(25)]
    notices = (*filled, "Plain.", Notice("slip", "A typo?", "serious"), "Plain.")
    notice(*notices)
    assert capsys.readouterr().err.splitlines() == [
        "Warning: A typo?",
        "Note: Plain.",
        "Note: 25 routine notes (gap filled). Add --verbose to see them.",
    ]
    with verbose():
        notice(*notices)
    assert capsys.readouterr().err.splitlines()[2:] == [f"Note: {one}" for one in filled]


def test_progress_shows_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress("[/b] prices") as report:
        report(1, 2)
    assert "[/b] prices" in capsys.readouterr().err
