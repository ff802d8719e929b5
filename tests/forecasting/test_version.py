import pytest

from steelcast.version import numerical_digests

FILES = {
    "engine/backtesting.py": "from steelcast.models.one import f\n"
    "from steelcast.reading.dates import g\nf(g())",
    "models/one.py": '"""A member."""\ndef f(x):\n    Notice("k", "Words.")\n    return 2 * x',
    "models/table.csv": "1,2",
    "reading/dates.py": "def g(): return 1",
    "evaluation/skill.py": "level = 0.05",
}


def digests(folder, old="", new=""):
    for name, text in FILES.items():
        path = folder / "steelcast" / name.replace(old, new)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(old, new))
    return numerical_digests(folder / "steelcast")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("2 * x", "3 * x", True),
        ("1,2", "1,3", True),
        ("models", "members", False),
        ("one", "first", False),
        ("A member.", "The member.", False),
        ("Words.", "Other words.", False),
        ("return 1", "return 2", False),
        ("0.05", "0.1", False),
    ],
)
def test_only_what_computes_changes_the_version(tmp_path, old, new, changes):
    assert (digests(tmp_path / "a") != digests(tmp_path / "b", old, new)) == changes
