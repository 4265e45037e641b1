"""Excel workbooks, read as they are shown. An error cell such as #DIV/0! stays text, so that it is refused."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any

from reporter.base import limits
from reporter.base.errors import InputError, listed, quoted, suggest
from reporter.base.spelling import Cell, folded
from reporter.tables.cells import Formula, Percent, to_cell
from reporter.tables.grid import from_rows
from reporter.tables.headers import find_header
from reporter.tables.table import Table

FORMULA_END = rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f [^>]*/>)\s*"
NO_RESULT = re.compile(FORMULA_END + rb"<(?:/(?:\w+:)?c>|(?:\w+:)?v(?: ?/>|><))")
NOT_ZERO = re.compile(FORMULA_END + rb"<(?:\w+:)?v>(?!0<)")
DAY_ZERO = datetime(1899, 12, 31)  # of the first two months, before the leap day that Excel gives 1900
MERGED = re.compile(rb"mergeCell ref=\"([A-Z]+\d+:[A-Z]+\d+)\"")


@dataclass(frozen=True)
class Worksheet:
    cells: Callable[[], Iterator[list[Cell]]]
    merged: list[tuple[int, int, int]]  # each merged block's first and last row and its first column, from 0

    def rows(self) -> Iterator[list[Cell]]:
        """The rows, with a merged block's value in each row that it spans."""
        starting, spanning = defaultdict(list), dict[int, tuple[int, Cell]]()
        for first, last, column in self.merged:
            starting[first].append((last, column))
        for at, row in enumerate(self.cells()):
            has_own = bool(spanning) and any(cell != "" for cell in row)  # or it only makes the row above taller
            for column, (last, cell) in spanning.items() if has_own else ():
                if at <= last:
                    row += [""] * (column + 1 - len(row))
                    row[column] = cell
            spanning |= {column: (last, row[column]) for last, column in starting.get(at, ()) if column < len(row)}
            yield row


def read_workbook(content: bytes, file: str, wanted: Collection[str], sheet: str | None) -> Table:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        sheets = _old_sheets(content) if file.lower().endswith(".xls") else _sheets(content, file)
        name = _choose(sheets, file, wanted, sheet)
        place = f"{file} (sheet {name})" if len(sheets) > 1 else file
        table = from_rows(sheets[name].rows(), place, wanted, usual_decimal=None, pad=True)
    spans = (range(first + 2, last + 2) for first, last, column in sheets[name].merged if column in table.cells)
    if filled := {row for span in spans for row in span}.intersection(table.rows.tolist()):
        table.notes.add("merged", place, filled)
    return table


def _choose(sheets: Mapping[str, Worksheet], file: str, wanted: Collection[str], sheet: str | None) -> str:
    """The sheet that the plan names, or else the only one with the plan's columns."""
    if sheet is not None:
        for name in sheets:
            if folded(name) == folded(sheet):
                return name
        raise InputError.at(file, f"has no sheet {quoted(sheet)}. {suggest(sheet, sheets)}")
    fits = {name: find_header(each.rows(), wanted).fit for name, each in sheets.items()}
    best = max(fits.values())
    alike = [name for name, fit in fits.items() if (fit[0] == best[0] if wanted else fit[1] > 1)]
    if len(alike) > 1 and (best[0] or not wanted):
        mend = 'Name one beside `file`, as in sheet = "..."' if wanted else "Name one with --sheet"
        choices = listed([*map(quoted, alike)])
        raise InputError.at(file, f"has several sheets that could hold the data: {choices}. {mend}.")
    return max(fits, key=fits.__getitem__)


@cache
def _shows(number_format: str) -> str:
    """What a format makes of a number: a "percentage", a "duration" or neither."""
    codes = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', "", number_format.lower())
    return "percentage" if "%" in codes else "duration" if ":" in codes and not re.search("[dy]", codes) else ""


def _as_shown(value: float, number_format: str) -> Cell:
    if (kind := _shows(number_format)) == "percentage":
        return Percent(f"{100 * value:.15g}%")
    return to_cell(timedelta(seconds=round(86_400 * value, 3)) if kind == "duration" else value)


def _sheets(content: bytes, file: str) -> dict[str, Worksheet]:
    import openpyxl
    from openpyxl.utils import range_boundaries

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
            raise InputError.at(file, f"unpacks to over {limits.FILE_BYTES // 10**6} MB. Save the data as CSV.")
        settings = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        never_calculated = any(b'fullCalcOnLoad="1"' in xml for xml in settings)
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)

    def value(cell: Any) -> Cell:
        stored = cell.value
        if type(stored) in (int, float) and cell.has_style:
            return _as_shown(stored, cell.number_format)
        if isinstance(stored, datetime) and stored.year <= 1904 and _shows(cell.number_format) == "duration":
            return to_cell(stored - max(book.epoch, DAY_ZERO))  # 24 hours or more
        return to_cell(stored)

    def cells(sheet: Any, formulas: Mapping[int, Mapping[int, Formula]]) -> Iterator[list[Cell]]:
        sheet.reset_dimensions()  # some programs record a wrong size
        for number, stored in enumerate(sheet.iter_rows(), 1):
            row = [value(cell) for cell in stored]
            for column, formula in formulas.get(number, {}).items():
                row[column - 1] = formula
            yield row

    def opened(sheet: Any) -> Worksheet:
        with sheet._get_source() as source:  # a read-only sheet has no public way to its merged cells
            xml = source.read()
        blocks: Iterable[Any] = (range_boundaries(each.decode()) for each in MERGED.findall(xml))
        merged = [(top - 1, bottom - 1, left - 1) for left, top, _, bottom in blocks if bottom > top]
        has_formulas = bool(re.search(FORMULA_END, xml))
        stand_ins = has_formulas and never_calculated and not NOT_ZERO.search(xml)  # some programs store 0 for each
        formulas = _uncomputed(xml, stand_ins) if stand_ins or (has_formulas and NO_RESULT.search(xml)) else {}
        return Worksheet(partial(cells, sheet, formulas), merged)

    return {sheet.title: opened(sheet) for sheet in book.worksheets}


def _uncomputed(xml: bytes, every: bool) -> dict[int, dict[int, Formula]]:
    """The formulas that have no stored result, or `every` one, by row and column from 1."""
    from lxml import etree
    from openpyxl.utils import coordinate_to_tuple

    found, number = defaultdict[int, dict[int, Formula]](dict), 0
    for _, row in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
        number, column = int(row.get("r", number + 1)), 0
        for cell in row.iterfind("{*}c"):
            column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
            formula, result = cell.findtext("{*}f"), cell.findtext("{*}v")
            if formula is not None and (every or result is None or (not result and cell.get("t") != "str")):
                found[number][column] = Formula(f"={formula}")
        row.clear()
    return found


def _old_sheets(content: bytes) -> dict[str, Worksheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), formatting_info=True)
    formats = [getattr(book.format_map.get(style.format_key), "format_str", None) or "" for style in book.xf_list]

    def value(cell: Any) -> Cell:
        if cell.ctype == xlrd.XL_CELL_DATE and (cell.value > 2000 or not _shows(formats[cell.xf_index])):
            return to_cell(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return _as_shown(cell.value, formats[cell.xf_index])
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        return to_cell(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)

    def cells(sheet: Any) -> Iterator[list[Cell]]:
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    return {
        sheet.name: Worksheet(partial(cells, sheet), [(top, end - 1, left) for top, end, left, _ in sheet.merged_cells])
        for sheet in book.sheets()
    }
