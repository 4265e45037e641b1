"""Excel workbooks. An error cell such as #DIV/0! stays text, so that it is refused and not taken for a blank."""

import io
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from reporter import limits
from reporter.data.cells import Cell, folded, to_cell
from reporter.data.grid import HEADER_WITHIN, from_rows, header_fit
from reporter.data.table import Table
from reporter.errors import InputError, listed, quoted, suggest

Sheets = Mapping[str, Callable[[], Iterator[list[Cell]]]]


def read_workbook(content: bytes, file: str, wanted: Collection[str], sheet: str | None) -> Table:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        sheets = _old_sheets(content) if file.lower().endswith(".xls") else _sheets(content, file)
        name = _choose(sheets, file, wanted, sheet)
        place = f"{file} (sheet {name})" if len(sheets) > 1 else file
        return from_rows(sheets[name](), place, wanted, usual_decimal=None, pad=True)


def _choose(sheets: Sheets, file: str, wanted: Collection[str], sheet: str | None) -> str:
    """The sheet that the plan names, or else the only one with the plan's columns."""
    if sheet is not None:
        for name in sheets:
            if folded(name) == folded(sheet):
                return name
        raise InputError.at(file, f"has no sheet {quoted(sheet)}. {suggest(sheet, sheets)}")
    fits = {
        name: max((header_fit(row, wanted) for row in islice(rows(), HEADER_WITHIN)), default=(0, 0))
        for name, rows in sheets.items()
    }
    best = max(fits.values())
    alike = [name for name, fit in fits.items() if (fit[0] == best[0] if wanted else fit[1] > 1)]
    if len(alike) > 1 and (best[0] or not wanted):
        mend = 'Name one beside `file`, as in sheet = "..."' if wanted else "Name one with --sheet"
        raise InputError.at(
            file, f"has several sheets that could hold the data: {listed([*map(quoted, alike)])}. {mend}."
        )
    return max(fits, key=fits.__getitem__)


def _sheets(content: bytes, file: str) -> Sheets:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
            raise InputError.at(file, f"unpacks to over {limits.FILE_BYTES // 10**6} MB. Save the data as CSV.")
        parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        uncomputed = any(b"</f><v></v>" in part or b"</f><v/>" in part or b"</f><v />" in part for part in parts)
    values = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)

    def rows(sheet: Any) -> Iterator[list[Cell]]:
        sheet.reset_dimensions()  # some programs record a wrong size
        if not uncomputed:
            return ([to_cell(value) for value in row] for row in sheet.iter_rows(values_only=True))
        # A formula with no stored result would pass for a blank, so it stands as its own text.
        formulas: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[sheet.title]
        formulas.reset_dimensions()
        return (
            [
                to_cell(formula if cell.value is None and cell.data_type == "n" else cell.value)
                for cell, formula in zip(*pair, strict=True)
            ]
            for pair in zip(sheet.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
        )

    return {sheet.title: partial(rows, sheet) for sheet in values.worksheets}


def _old_sheets(content: bytes) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO())

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(sheet: Any) -> Iterator[list[Cell]]:
        return ([to_cell(value(cell)) for cell in row] for row in sheet.get_rows())

    return {sheet.name: partial(rows, sheet) for sheet in book.sheets()}
