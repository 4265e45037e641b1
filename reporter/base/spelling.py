"""When two spellings are one value, in a plan or in a cell."""

import re
import unicodedata

Cell = str | float  # a missing value in a typed file is ""
_PLAIN_FORMS = str.maketrans("’−", "'-") | {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # with full-width ones


def tidy(cell: Cell) -> str:
    """The cell as text, without padding or invisible characters."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = " ".join(cell.split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", "".join(letter for letter in text if letter.isprintable())).strip()


def folded(cell: Cell) -> str:
    """The cell as tidy text in lower case, with typographic and full-width signs made plain."""
    text = tidy(cell).casefold()
    return text if text.isascii() else text.translate(_PLAIN_FORMS)


def identity(cell: Cell) -> str:
    """The key that all spellings of one level share: " Yes", "YES" and "yes."; 1, "1.0" and "1,0"."""
    text = folded(cell)
    text = text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text
    plain = re.fullmatch(r"[+-]?\d{1,15}(?:\.\d*|,\d{1,2})?", text, re.ASCII)
    return f"{float(text.replace(',', '.')) + 0.0:.15g}" if plain else text
