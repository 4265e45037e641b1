"""An HTML table as a rectangle, with spanning cells repeated over the slots that they cover."""

from dataclasses import dataclass

from lxml.html import HtmlElement


@dataclass(frozen=True)
class Slot:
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
