"""An HTML table as an editable Word table, with horizontal rules and a repeated header."""

from lxml.html import HtmlElement

from reporter.render.table_grid import Slot, cell_grid, column_widths, indent
from reporter.render.word.text import Writer, paragraph

LETTER = 11.5  # in twentieths of a point, for each point of the font
KEPT_WHOLE = 26  # rows of a table that stays on one page


def _rule(side: str, size: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{size}" w:space="0" w:color="000000"/>'


def table_xml(table: HtmlElement, writer: Writer, width: int, font_size: float) -> str:
    grid = cell_grid(table)
    letter = LETTER * font_size
    widths = [int(each * letter) for each in column_widths(grid, width / letter)]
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


def _cell(slot: Slot, writer: Writer, width: int, heading: bool, group: bool, keep: bool) -> str:
    properties = f'<w:tcW w:w="{width}" w:type="dxa"/>'
    if slot.columns > 1:
        properties += f'<w:gridSpan w:val="{slot.columns}"/>'
    if slot.rows > 1:
        properties += '<w:vMerge w:val="restart"/>' if slot.first_row else "<w:vMerge/>"
    if heading and "blank" not in slot.cell.classes:
        properties += f'<w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    layout = "<w:keepNext/>" * keep + f'<w:ind w:left="{round(indent(slot.cell) * 8 * LETTER)}"/>'
    runs = writer.runs(slot.cell) if slot.first_row else ""
    style = "TableHead" if heading or group else "TableText"
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(runs, style, layout)}</w:tc>"
