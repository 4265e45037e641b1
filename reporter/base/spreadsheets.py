"""CSV files, and names for them and their columns."""

import csv
import io
import re
from collections.abc import Iterable
from copy import deepcopy

import numpy as np
from lxml.html import HtmlElement

from analyses.core.arrays import Array
from reporter.render.table_grid import cell_grid


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """An apostrophe goes before text that a spreadsheet would run. The byte-order mark tells Excel that it is UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"[=+\-@]", cell) else cell for cell in row] for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")


def numeric_csv(names: list[str], values: Array, digits: int) -> bytes:
    buffer = io.StringIO()
    np.savetxt(buffer, values, fmt=f"%.{digits}g", delimiter=",", header=",".join(names), comments="")
    return buffer.getvalue().encode()


def _text(element: HtmlElement) -> str:
    element = deepcopy(element)
    for raised in element.iter("sup"):
        raised.text = f" [{raised.text}]" if (raised.text or "").isalpha() else f"^{raised.text}"
    return " ".join(element.text_content().split())


def table_csv(display: HtmlElement) -> bytes:
    """As printed, with its notes."""
    grid = cell_grid(display.findall(".//table")[0])
    rows = [[_text(slot.cell) if slot.first_row and slot.first_column else "" for slot in row] for row in grid]
    notes = [[_text(note), *[""] * (len(rows[0]) - 1)] for note in display.find_class("notes")]
    return to_csv([*rows, *notes])


def identifier(*parts: str | None) -> str:
    """A name that R, Python and every file system take as it is."""
    return re.sub(r"[^0-9A-Za-z]+", "_", "_".join(part for part in parts if part)).strip("_")[:80]


def distinct_names(names: list[str]) -> list[str]:
    folded = [name.lower() for name in names]
    return [name if name and folded.count(name.lower()) == 1 else f"{name}_{at}" for at, name in enumerate(names, 1)]
