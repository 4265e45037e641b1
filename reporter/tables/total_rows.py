"""Rows of totals or means under a table, which would otherwise count as participants."""

import re
from collections.abc import Sequence

from reporter.base.spelling import Cell, tidy
from reporter.tables.column import Column
from reporter.tables.measurements import is_number
from reporter.tables.table import Table

TOTALS = {"total", "totals", "total:", "grand total", "sum", "mean", "average"}
STATISTIC = r"(?:(?:grand |sub)?totals?|sum|mean|average|avg|median|s\.?d\.?|st(?:d|andard)?\.? ?dev\w*\.?|sem)"
SUMMARY = re.compile(rf"\s*{STATISTIC}(?:[ :(±/]+(?!\d).*)?|.+ {STATISTIC}:?\s*", re.IGNORECASE)
MOST_ROWS = 5  # of totals at the end of a table
MOST_BLANK = 3  # identifiers, for a blank last one to mark a total
LABEL_COLUMNS = 3  # among the first so many stands the label of a total


class TotalRows:
    """A finder of rows of totals, which is shown a file's rows in turn.

    `sample` holds the first of them, under a header of this `width`.
    """

    def __init__(self, sample: Sequence[Sequence[Cell]], width: int) -> None:
        self._label_columns = _label_columns(sample, width)
        self._starts_filled = 2 * sum(bool(record and tidy(record[0])) for record in sample) > len(sample)
        self._labelled: list[int] = []  # with a word such as "Mean" where no value is one
        self._worded: list[int] = []  # starting with such a word, which counts only at the end
        self._bare: list[int] = []  # the last rows, if set apart and with only numbers, and none where others start

    def see(self, number: int, record: Sequence[Cell], first: Cell, set_apart: bool) -> None:
        """Note a row. `first` is its first filled cell, and `set_apart` says that the row above is no record."""
        if isinstance(first, str) and first.strip().lower() in TOTALS:
            self._worded.append(number)
        if any(_is_summary(record[at]) for at in self._label_columns):
            self._labelled.append(number)
        is_inset = (self._bare or set_apart) and record[0] == "" and self._starts_filled
        is_bare = is_inset and all(is_number(cell) for cell in record if tidy(cell))
        self._bare = [*self._bare[-MOST_ROWS:], number] if is_bare else []

    def among(self, numbers: list[int]) -> list[int]:
        """The rows that look like totals, given the numbers of all that were seen."""
        last = self._worded if self._worded == numbers[-len(self._worded) :] else self._bare
        return self._labelled or last * (len(last) <= MOST_ROWS)


def refuse_total_without_identifier(table: Table, identifiers: Column) -> None:
    """Stop at a last row that holds only numbers, and no identifier."""
    last, blank = [column[-1] for column in table.cells.values() if column[-1] != ""], identifiers.cells == ""
    if last and all(map(is_number, last)) and len(blank) > MOST_ROWS and blank[-1] and blank.sum() <= MOST_BLANK:
        identifiers.refuse(blank, "is blank, as under a total. Remove a total, or give the identifier.")


def _is_summary(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.isdigit() and bool(SUMMARY.fullmatch(cell))


def _label_columns(sample: Sequence[Sequence[Cell]], width: int) -> list[int]:
    """Where a word such as "Mean" is no value: the first columns, if they are blank or hold identifiers or numbers."""
    places = []
    for at in range(min(LABEL_COLUMNS, width)):
        texts = [text for record in sample if at < len(record) and (text := tidy(record[at]))]
        others = {text for text in texts if not _is_summary(text)}
        is_blank = not others and 2 * len(texts) < len(sample)
        if is_blank or 2 * sum(bool(re.search(r"\d", text)) for text in others) > len(texts) > 0:
            places.append(at)
    return places
