"""Keeping text in a CSV file from being run as a formula by a spreadsheet."""

import re

# Apostrophes already there are skipped, so that escaping can always be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


def escape(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
