"""The table within rows of cells: under its header, without titles, units, footnotes or empty rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from reporter.base import limits
from reporter.base.errors import InputError, listed
from reporter.tables.cells import NOT_A_NUMBER, Cell, folded, tidy
from reporter.tables.headers import find_header, is_units_row
from reporter.tables.measurements import is_number
from reporter.tables.notes import Notes
from reporter.tables.table import Table, chosen_columns, refuse_size

SAMPLE_ROWS = 200
TOTALS = {"total", "totals", "total:", "grand total", "sum", "mean", "average"}
STATISTIC = r"(?:(?:grand |sub)?totals?|sum|mean|average|avg|median|s\.?d\.?|st(?:d|andard)?\.? ?dev\w*\.?|sem)"
SUMMARY = re.compile(rf"\s*{STATISTIC}(?:[ :(±/]+(?!\d).*)?|.+ {STATISTIC}:?\s*", re.IGNORECASE)
MOST_SUMMARIES = 5
LABEL_COLUMNS = 3  # among the first so many stands the label of a summary
NOTE_MARK = re.compile(
    r"[*†‡§#]+ ?[^\W\d]\D|(?:(?:foot)?notes?|source|abbreviations?|key|legend|nb)(?::|$)|https?://|www\.|\w+ ?= ?[a-z]"
)

Cells = Sequence[Cell]


def from_rows(
    records: Iterable[Cells], file: str, wanted: Collection[str], usual_decimal: str | None, pad: bool = False
) -> Table:
    """Only the `wanted` columns are kept, or all if none is named. With `pad`, a short row ends in blank cells."""
    records, notes = iter(records), Notes()
    head = list(islice(records, SAMPLE_ROWS)) or [[]]
    header = find_header(head, wanted)
    start, names = header.place + 1, header.names
    while names and not names[-1]:
        names.pop()
    width, heading, chosen = len(names), head[header.place], chosen_columns(names, wanted)
    if titles := [at + 1 for at in range(header.place - header.joined) if any(map(tidy, head[at]))]:
        notes.add("titles", file, titles)
    if header.joined:
        notes.add("headings", file, [start - 1, start])
    if head[start:] and is_units_row(head[start], head[start + 1 :]):
        start += 1
        notes.add("units", file, [start])
    footnotes, labelling = _Footnotes(names, head[start:]), _label_columns(head[start:], width)

    starts_filled = 2 * sum(bool(record and tidy(record[0])) for record in head[start:]) > len(head[start:])
    numbers, body, ragged, totals, summaries = list[int](), [], [], [], []
    unlabelled = list[int]()  # the last rows, if they are set apart and hold only numbers, and none where others start
    for number, record in enumerate(chain(head[start:], records), start + 1):
        first = next((cell for cell in record if cell != "" and tidy(cell)), None)
        if first is None:
            continue
        if record == heading:
            notes.add("header_again", file, [number])
            continue
        is_sparse = len(record) - record.count("") <= footnotes.widest
        if is_sparse and footnotes.include(record, set_apart=bool(numbers) and numbers[-1] < number - 1):
            notes.add("footnotes", file, [number])
            continue
        if pad:
            record = [*record, *[""] * (width - len(record))]
        elif len(record) < width or any(map(tidy, record[len(heading) :])):
            ragged.append(number)
            continue
        if isinstance(first, str) and first.strip().lower() in TOTALS:
            totals.append(number)
        if any(_is_summary(record[at]) for at in labelling):
            summaries.append(number)
        is_apart = unlabelled or (numbers and numbers[-1] < number - 1)
        is_bare = is_apart and record[0] == "" and starts_filled and all(is_number(c) for c in record if tidy(c))
        unlabelled = [*unlabelled[-MOST_SUMMARIES:], number] if is_bare else []
        numbers.append(number)
        body.append([record[place] for place in chosen])
        if len(body) > limits.ROWS or len(body) * len(chosen) > limits.CELLS:
            break
    if ragged[1:] and not body and {len(record) for record in head[start:] if record} == {width + 1}:
        mend = (
            "If the rows start with their names, as from R's write.table, add a heading at the start; else at the end."
        )
        raise InputError.at(file, f"has one heading too few for its {width + 1} columns. {mend}")
    if ragged:
        raise InputError.at(
            f"{file}, row{'s' * (len(ragged) > 1)} {listed(ragged)}",
            f"should have {width} cells like the header. Give a record all its cells, with quotation marks around one "
            "that holds the separator; and remove a row that is no record.",
        )
    last = totals if totals == numbers[-len(totals) :] else unlabelled
    if summaries := summaries or last * (len(last) <= MOST_SUMMARIES):
        place = f"{file}, row{'s' * (len(summaries) > 1)} {listed(summaries)}"
        raise InputError.at(place, "looks like a total or a mean, not a record. Remove it.")
    refuse_size(file, len(body), len(chosen))
    cells = dict(zip(chosen, np.array(body, dtype=object).T, strict=True))
    sample = [cell for record in head[start:] for cell in record]
    return Table(file, names, cells, np.array(numbers), usual_decimal=usual_decimal, sample=sample, notes=notes)


def _is_summary(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.isdigit() and bool(SUMMARY.fullmatch(cell))


def _label_columns(sample: Sequence[Cells], width: int) -> list[int]:
    """Where a word such as "Mean" is no value: the first columns, if they are blank or hold identifiers or numbers."""
    places = []
    for at in range(min(LABEL_COLUMNS, width)):
        texts = [text for record in sample if at < len(record) and (text := tidy(record[at]))]
        others = {text for text in texts if not _is_summary(text)}
        is_blank = not others and 2 * len(texts) < len(sample)
        if is_blank or 2 * sum(bool(re.search(r"\d", text)) for text in others) > len(texts) > 0:
            places.append(at)
    return places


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
