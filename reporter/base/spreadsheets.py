"""CSV files, and names for them and their columns."""

import csv
import io
import re
from collections.abc import Iterable

import numpy as np

from analyses.core.arrays import Array


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """The rows as a CSV file, with the byte-order mark that tells Excel that it is UTF-8.

    An apostrophe goes before text that a spreadsheet would run as a formula.
    """
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"[=+\-@]", cell) else cell for cell in row] for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")


def numeric_csv(names: list[str], values: Array, digits: int) -> bytes:
    """A CSV file of `values`, rows by `names`, to this many significant digits."""
    buffer = io.StringIO()
    np.savetxt(buffer, values, fmt=f"%.{digits}g", delimiter=",", header=",".join(names), comments="")
    return buffer.getvalue().encode()


def identifier(*parts: str | None) -> str:
    """A name that R, Python and every file system take as it is."""
    return re.sub(r"[^0-9A-Za-z]+", "_", "_".join(part for part in parts if part)).strip("_")[:80]


def distinct_names(names: list[str]) -> list[str]:
    """The names, with their place added to any that is blank or differs from another in case alone."""
    folded = [name.lower() for name in names]
    return [name if name and folded.count(name.lower()) == 1 else f"{name}_{at}" for at, name in enumerate(names, 1)]
