"""An HTML table as a rectangle, with spanning cells repeated over the slots that they cover."""

import re
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from lxml.html import HtmlElement

from analyses.core.arrays import Array
from reporter.base.spreadsheets import to_csv


@dataclass(frozen=True)
class Slot:
    """One place in a table's grid, with the cell that covers it."""

    cell: HtmlElement
    first_row: bool
    first_column: bool

    @property
    def columns(self) -> int:
        return int(self.cell.get("colspan", 1))

    @property
    def rows(self) -> int:
        return int(self.cell.get("rowspan", 1))


def cell_grid(table: HtmlElement) -> list[list[Slot]]:
    rows = list(table.iter("tr"))
    slots: list[dict[int, Slot]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in slots[top]:
                left += 1
            span = Slot(cell, True, True)
            for down in range(min(span.rows, len(rows) - top)):
                for across in range(span.columns):
                    slots[top + down][left + across] = Slot(cell, down == 0, across == 0)
    return [[row[place] for place in sorted(row)] for row in slots]


def indent(cell: HtmlElement) -> float:
    """A cell's indent, in letters."""
    pad = re.search(r"--pad:([\d.]+)", cell.get("style", ""))
    return float(pad[1]) if pad else 1.3 * ("inset" in cell.classes)


def column_widths(grid: list[list[Slot]], total: float) -> Array:
    """The columns' widths in letters. Each keeps its numbers and words whole, and shares the rest by its length."""
    least, most = np.full((2, max(map(len, grid))), 2.0)
    for slots in grid:
        for place, slot in enumerate(slots):
            text = slot.cell.text_content().strip()
            if slot.columns == 1 and text:
                wraps = slot.cell.tag == "th" or "text" in slot.cell.classes
                whole, word = (len(part) + 1.5 + indent(slot.cell) for part in (text, max(text.split(" "), key=len)))
                least[place] = max(least[place], word + 1 if wraps else whole * 0.9)
                most[place] = max(most[place], least[place], word if slot.cell.xpath("ancestor::thead") else whole)
    widths = least + np.clip((total - least.sum()) / max((most - least).sum(), 0.01), 0, 1) * (most - least)
    return np.asarray(widths * total / widths.sum())


def _text(element: HtmlElement) -> str:
    element = deepcopy(element)
    for raised in element.iter("sup"):
        raised.text = f" [{raised.text}]" if (raised.text or "").isalpha() else f"^{raised.text}"
    return " ".join(element.text_content().split())


def table_csv(display: HtmlElement) -> bytes:
    """A table as CSV, as it is printed and with its notes."""
    grid = cell_grid(display.findall(".//table")[0])
    rows = [[_text(slot.cell) if slot.first_row and slot.first_column else "" for slot in row] for row in grid]
    notes = [[_text(note), *[""] * (len(rows[0]) - 1)] for note in display.find_class("notes")]
    return to_csv([*rows, *notes])
