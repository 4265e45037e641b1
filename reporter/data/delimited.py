"""Rows from delimited text. The right separator and header row are those under which the plan's columns appear."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from reporter import limits
from reporter.data.cells import Cell, folded, tidy
from reporter.data.table import Table
from reporter.errors import InputError, listed

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows


def read_delimited(text: str, file: str, wanted: Collection[str]) -> Table:
    def rows(separator: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)

    def fit(separator: str) -> tuple[int, int]:
        try:
            return max(header_fit(row, wanted) for row in islice(rows(separator, strict=False), HEADER_WITHIN))
        except (csv.Error, ValueError):
            return 0, 0

    text = text.rstrip("\x1a")
    separator = max(SEPARATORS, key=fit)
    records: list[list[str]] = []
    try:
        records.extend(islice(rows(separator, strict=False), limits.ROWS + HEADER_WITHIN + 1))
    except csv.Error:
        _refuse_open_quotation(file, len(records) + 1)
    if '"' in text:
        for number, record in enumerate(records, 1):
            if any(_swallows_rows(cell, separator, len(record), record[-1] is cell) for cell in record if "\n" in cell):
                _refuse_open_quotation(file, number)
    return from_rows(records, file, wanted, usual_decimal=None if separator == ";" else ".")


def _swallows_rows(cell: str, separator: str, width: int, last: bool) -> bool:
    """Whether a cell of several lines holds what look like whole rows, as after a stray quotation mark."""
    lines = cell.splitlines()[1:]
    return any(line.count(separator) >= max(width - 1, 2) for line in lines) or (
        last and separator in cell and cell[-1] == "\n"
    )


def _refuse_open_quotation(file: str, row: int) -> None:
    raise InputError.at(
        f"{file}, row {row}", "a quotation mark opens here and swallows later rows. Close or remove it."
    )


def header_fit(row: Sequence[Cell], wanted: Collection[str]) -> tuple[int, int]:
    """How many of the wanted names a row holds; then how many cells it fills."""
    names = [folded(cell) for cell in row]
    return len(set(names) & set(map(folded, wanted))), sum(map(bool, names))


def from_rows(
    records: Sequence[Sequence[Cell]], file: str, wanted: Collection[str], usual_decimal: str | None
) -> Table:
    """The table under the header, without title rows or empty rows."""
    fits = [header_fit(record, wanted) for record in records[:HEADER_WITHIN]] or [(0, 0)]
    named, widest = max(fit[0] for fit in fits), max(fit[1] for fit in fits)
    start = next(at for at, fit in enumerate(fits) if fit[0] == named and (named or fit[1] >= 0.75 * widest))
    names = [tidy(cell) for cell in records[start]] if records else []
    while names and not names[-1]:
        names.pop()
    body = [
        (number, record)
        for number, record in enumerate(records[start + 1 :], start + 2)
        if any(cell != "" and tidy(cell) for cell in record)
    ]
    if not body or not names:
        raise InputError.at(file, "has no rows under its header. Save it again with the data.")
    if len(body) > limits.ROWS:
        raise InputError.at(file, f"has more than the limit of {limits.ROWS:,} rows. Keep only the rows needed.")
    width, saved = len(names), len(records[start])
    if ragged := [at for at, record in body if len(record) < width or any(map(tidy, record[saved:]))]:
        raise InputError.at(
            f"{file}, row{'s' * (len(ragged) > 1)} {listed(ragged)}",
            f"should have {width} cells like the header. Remove any note or total, and put quotation marks around a "
            "cell that holds the separator.",
        )
    grid = np.array([record[:width] for _, record in body], dtype=object)
    return Table(file, names, list(grid.T), np.array([number for number, _ in body]), usual_decimal=usual_decimal)
