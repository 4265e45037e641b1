"""Rows from delimited text. The right separator is the one under which the plan's columns appear."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from reporter.data.grid import HEADER_WITHIN, from_rows, header_fit
from reporter.data.table import Table
from reporter.errors import InputError

SEPARATORS = ",;\t|"


def read_delimited(text: str, file: str, wanted: Collection[str]) -> Table:
    text = text.rstrip("\x1a")  # the end-of-file mark of old Windows programs

    def fit(separator: str) -> tuple[int, int]:
        try:
            return max(header_fit(row, wanted) for row in islice(_rows(text[:1_000_000], separator), HEADER_WITHIN))
        except (csv.Error, ValueError):
            return 0, 0

    separator = max(SEPARATORS, key=fit)
    return from_rows(_whole_rows(text, separator, file), file, wanted, usual_decimal=None if separator == ";" else ".")


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _whole_rows(text: str, separator: str, file: str) -> Iterator[list[str]]:
    """Refuses a stray quotation mark, which would silently merge rows into one cell."""
    number, quoting = 1, '"' in text
    try:
        for row in _rows(text, separator):
            if quoting and any(_holds_rows(cell, row, separator) for cell in row if "\n" in cell or "\r" in cell):
                raise csv.Error
            yield row
            number += 1
    except csv.Error:
        mend = "a quotation mark opens here and swallows later rows. Close or remove it."
        raise InputError.at(f"{file}, row {number}", mend) from None


def _holds_rows(cell: str, row: list[str], separator: str) -> bool:
    """Two rows that were joined between the same columns leave a whole row's separators inside the cell."""
    return cell.count(separator) >= max(len(row) - 1, 1)
