"""Rows from delimited text. The right separator is the one under which the plan's columns appear."""

import csv
import io
import re
from collections.abc import Collection, Iterator

from reporter.base.errors import InputError
from reporter.tables.grid import from_rows
from reporter.tables.headers import find_header
from reporter.tables.table import Table

SEPARATORS = ",;\t|"


def read_delimited(text: str, file: str, wanted: Collection[str]) -> Table:
    """A table of the `wanted` columns, from text whose cells are separated by commas, semicolons, tabs or bars."""
    text = text.rstrip("\x1a")  # the end-of-file mark of old Windows programs

    def fit(separator: str) -> tuple[int, int]:
        try:
            return find_header(_rows(text[:1_000_000], separator), wanted).fit
        except (csv.Error, ValueError):
            return 0, 0

    separator = max(SEPARATORS, key=fit)
    return from_rows(_whole_rows(text, separator, file), file, wanted, usual_decimal=None if separator == ";" else ".")


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _whole_rows(text: str, separator: str, file: str) -> Iterator[list[str]]:
    """Refuses a stray quotation mark, which would silently merge rows into one cell."""
    number, quoting = 1, '"' in text
    spaced = quoting and 4 * text.count(f"{separator} ") > 3 * text.count(separator)
    between_cells = re.compile(re.escape(separator) + ("" if spaced else "(?! )"))  # in prose, a space follows
    try:
        for row in _rows(text, separator):
            if quoting and any(
                _holds_rows(row, at, between_cells) for at, cell in enumerate(row) if "\n" in cell or "\r" in cell
            ):
                raise csv.Error
            yield row
            number += 1
    except csv.Error:
        mend = "a quotation mark opens here and swallows later rows. Close or remove it."
        raise InputError.at(f"{file}, row {number}", mend) from None


def _holds_rows(row: list[str], place: int, separator: re.Pattern[str]) -> bool:
    """Whether a cell of several lines holds the end of its own row and the start of another."""
    first, *later = (len(separator.findall(line)) for line in re.split(r"[\r\n]", row[place]))
    return first >= len(row) - 1 - place and max(later) >= place and first + sum(later) > 0
