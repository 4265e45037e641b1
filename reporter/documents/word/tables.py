"""An HTML table as an editable Word table, with horizontal rules and a repeated header."""

import re

import numpy as np
from lxml.html import HtmlElement

from reporter.documents.grid import Slot, cell_grid
from reporter.documents.word.text import Writer, paragraph

LETTER, PADDING, INSET = 86, 130, 110  # in twentieths of a point
KEPT_WHOLE = 26  # rows of a table that stays on one page


def _rule(side: str, size: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{size}" w:space="0" w:color="000000"/>'


def table_xml(table: HtmlElement, writer: Writer, width: int) -> str:
    grid = cell_grid(table)
    widths = _widths(grid, width)
    rows = []
    for row, slots in zip(table.iter("tr"), grid, strict=True):
        heading = bool(row.xpath("parent::thead"))
        keep = heading or len(grid) <= KEPT_WHOLE or bool({"group", "joined"} & set(row.classes)) or slots is grid[-1]
        cells = "".join(
            _cell(slot, writer, sum(widths[place : place + slot.columns]), heading, "group" in row.classes, keep)
            for place, slot in enumerate(slots)
            if slot.first_column
        )
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{cells}</w:tr>")
    margins = '<w:left w:w="0" w:type="dxa"/><w:right w:w="70" w:type="dxa"/>'
    properties = (
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{_rule("top", 8)}{_rule("bottom", 8)}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
    )
    columns = "".join(f'<w:gridCol w:w="{each}"/>' for each in widths)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"


def _indent(cell: HtmlElement) -> int:
    pad = re.search(r"--pad:([\d.]+)", cell.get("style", ""))
    return round(float(pad[1]) * LETTER) if pad else INSET * ("inset" in cell.classes)


def _cell(slot: Slot, writer: Writer, width: int, heading: bool, group: bool, keep: bool) -> str:
    properties = f'<w:tcW w:w="{width}" w:type="dxa"/>'
    if slot.columns > 1:
        properties += f'<w:gridSpan w:val="{slot.columns}"/>'
    if slot.rows > 1:
        properties += '<w:vMerge w:val="restart"/>' if slot.first_row else "<w:vMerge/>"
    if heading and "blank" not in slot.cell.classes:
        properties += f'<w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    layout = "<w:keepNext/>" * keep + f'<w:ind w:left="{_indent(slot.cell)}"/>'
    runs = writer.runs(slot.cell) if slot.first_row else ""
    style = "TableHead" if heading or group else "TableText"
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(runs, style, layout)}</w:tc>"


def _widths(grid: list[list[Slot]], total: int) -> list[int]:
    """Each column gets what it needs to keep its numbers and words whole, and shares the rest by its length."""
    least, most = np.full((2, max(map(len, grid))), 2.0 * LETTER)
    for slots in grid:
        for place, slot in enumerate(slots):
            text = slot.cell.text_content().strip()
            if slot.columns == 1 and text:
                wraps = slot.cell.tag == "th" or "text" in slot.cell.classes
                whole, word = (
                    LETTER * len(part) + PADDING + _indent(slot.cell) for part in (text, max(text.split(" "), key=len))
                )
                least[place] = max(least[place], word + LETTER if wraps else whole * 0.9)
                most[place] = max(most[place], least[place], word if slot.cell.xpath("ancestor::thead") else whole)
    spare = np.clip((total - least.sum()) / max((most - least).sum(), 1), 0, 1)
    widths = least + spare * (most - least)
    return [int(each) for each in widths * total / widths.sum()]
