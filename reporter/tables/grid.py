"""The table within rows of cells: under its header, without titles, units, footnotes or empty rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from reporter.base import limits
from reporter.base.errors import InputError, rows_of_file
from reporter.base.spelling import Cell, folded, tidy
from reporter.tables.cells import NOT_A_NUMBER
from reporter.tables.headers import find_header, is_units_row
from reporter.tables.measurements import is_number
from reporter.tables.notes import Notes
from reporter.tables.table import Table, chosen_columns, refuse_size
from reporter.tables.total_rows import TotalRows

SAMPLE_ROWS = 200
NOTE_MARK = re.compile(
    r"[*†‡§#]+ ?[^\W\d]\D|(?:(?:foot)?notes?|source|abbreviations?|key|legend|nb)(?::|$)|https?://|www\.|\w+ ?= ?[a-z]"
)

Cells = Sequence[Cell]


def from_rows(
    records: Iterable[Cells], file: str, wanted: Collection[str], usual_decimal: str | None, pad: bool = False
) -> Table:
    """A table of the `wanted` columns, or of all if none is named. With `pad`, a short row ends in blank cells."""
    records, notes = iter(records), Notes()
    head = list(islice(records, SAMPLE_ROWS)) or [[]]
    names, heading, start = _header(head, wanted, file, notes)
    width, chosen, sample = len(names), chosen_columns(names, wanted), head[start:]
    footnotes, totals = _Footnotes(names, sample), TotalRows(sample, width)
    numbers, body, ragged = list[int](), [], []
    for number, record in enumerate(chain(sample, records), start + 1):
        if (first := next((cell for cell in record if cell != "" and tidy(cell)), None)) is None:
            continue
        set_apart = bool(numbers) and numbers[-1] < number - 1
        if record == heading:
            notes.add("header_again", file, [number])
        elif len(record) - record.count("") <= footnotes.widest and footnotes.include(record, set_apart):
            notes.add("footnotes", file, [number])
        elif not pad and (len(record) < width or any(map(tidy, record[len(heading) :]))):
            ragged.append(number)
        else:
            record = [*record, *[""] * (width - len(record))] if pad else record
            totals.see(number, record, first, set_apart)
            numbers.append(number)
            body.append([record[place] for place in chosen])
            if len(body) > limits.ROWS or len(body) * len(chosen) > limits.CELLS:
                break
    if ragged[1:] and not body and {len(record) for record in sample if record} == {width + 1}:
        fault = f"has one heading too few for its {width + 1} columns."
        mend = "If the rows start with their names, as from R's write.table, add a heading at the start"
        raise InputError.at(file, f"{fault} {mend}; else at the end.")
    if ragged:
        fault = f"should have {width} cells like the header."
        mend = "Give a record all its cells, with quotation marks around one that holds the separator"
        raise InputError.at(rows_of_file(file, ragged), f"{fault} {mend}; and remove a row that is no record.")
    if summaries := totals.among(numbers):
        raise InputError.at(rows_of_file(file, summaries), "looks like a total or a mean, not a record. Remove it.")
    refuse_size(file, len(body), len(chosen))
    cells, seen = dict(zip(chosen, np.array(body, dtype=object).T, strict=True)), list(chain(*sample))
    return Table(file, names, cells, np.array(numbers), usual_decimal=usual_decimal, sample=seen, notes=notes)


def _header(head: list[Cells], wanted: Collection[str], file: str, notes: Notes) -> tuple[list[str], Cells, int]:
    """The columns' names, the row that holds them, and how many rows come before the first record."""
    header = find_header(head, wanted)
    start, names = header.place + 1, header.names
    while names and not names[-1]:
        names.pop()
    if titles := [at + 1 for at in range(header.place - header.joined) if any(map(tidy, head[at]))]:
        notes.add("titles", file, titles)
    if header.joined:
        notes.add("headings", file, [start - 1, start])
    if head[start:] and is_units_row(head[start], head[start + 1 :]):
        start += 1
        notes.add("units", file, [start])
    return names, head[header.place], start


class _Footnotes:
    """Tells a remark from a record that is nearly blank, by what the fuller rows hold in the same column."""

    def __init__(self, names: Sequence[str], sample: Sequence[Cells]) -> None:
        self.widest = max(min(2, len(names) - 1), 1)  # cells that a remark may fill
        self._names = names
        full = [record for record in sample if sum(cell != "" for cell in record) > 1]
        columns = ([folded(record[at]) for record in full if at < len(record)] for at in range(len(names)))
        usual = [[text for text in column if text not in NOT_A_NUMBER] for column in columns]
        self._words = [max((len(text.split()) for text in column), default=np.inf) for column in usual]
        self._numbered = [bool(column) and all(re.search(r"\d", text) for text in column) for column in usual]

    def include(self, record: Cells, set_apart: bool) -> bool:
        """`set_apart` says that the row above is no record."""
        filled = [(at, cell) for at, cell in enumerate(record) if cell != "" and tidy(cell)]
        at, text = filled[0][0], folded(filled[0][1])
        if at >= len(self._names):
            return True
        if any(is_number(cell) for _, cell in filled):
            return False
        if NOTE_MARK.match(text) or len(filled) > 1:
            return bool(NOTE_MARK.match(text))
        further_words = len(text.split()) - self._words[at]
        if self._numbered[at]:  # identifiers or numbers
            return further_words > bool(re.search(r"\d", text))
        return set_apart and (further_words > 1 or not self._names[at])
