"""What a single cell means, however it was typed or stored."""

import math
import numbers
import re
import unicodedata
from datetime import date
from decimal import Decimal

Cell = str | float  # a missing value in a typed file is ""

NOT_A_NUMBER = {"", "na", "n/a", "nan", "."}  # missing, in a numeric column
_SPELLINGS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)"
        r"(?:e[+-]?\d{1,3})?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


def to_cell(value: object) -> Cell:
    """A value from a typed source. A date becomes ISO text, and an integer too long for a float stays text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or (isinstance(value, numbers.Integral) and abs(int(value)) >= 10**15):
        return str(value).upper()
    if isinstance(value, numbers.Real | Decimal):
        return "" if math.isnan(value) else float(value)
    return "" if value is None else value.isoformat()[:10] if isinstance(value, date) else str(value)


def tidy(cell: Cell) -> str:
    """The cell as text, without padding or invisible characters."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = " ".join(cell.split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", "".join(letter for letter in text if letter.isprintable())).strip()


def folded(cell: Cell) -> str:
    return tidy(cell).casefold().replace("’", "'").replace("−", "-")


def number(text: str, decimal: str) -> float | None:
    """The value of folded text under one decimal mark, or None if it is no number."""
    if not _SPELLINGS[decimal].fullmatch(text):
        return None
    value = float(re.sub(rf"[^\de+\-{decimal}]", "", text).replace(",", "."))
    return value if abs(value) < 1e100 else None


def identity(cell: Cell) -> str:
    """Equal for all spellings of one level: " Yes" and "YES"; 1, "1.0" and "1,0"."""
    text = folded(cell)
    plain = re.fullmatch(r"[+-]?\d{1,15}(?:\.\d*|,\d{1,2})?", text, re.ASCII)
    return f"{float(text.replace(',', '.')) + 0.0:.15g}" if plain else text
