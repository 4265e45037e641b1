"""The table within rows of cells: under its header, without title rows or empty rows."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from reporter import limits
from reporter.data.cells import Cell, folded, tidy
from reporter.data.table import Table, chosen_columns, refuse_size
from reporter.errors import InputError, listed

HEADER_WITHIN = 50  # rows
SAMPLE_ROWS = 200
TOTALS = {"total", "totals", "total:", "grand total", "sum", "mean", "average"}


def header_fit(row: Sequence[Cell], wanted: Collection[str]) -> tuple[int, int]:
    """How many of the wanted names a row holds; then how many cells it fills."""
    names = [folded(cell) for cell in row]
    return len(set(names) & set(map(folded, wanted))), sum(map(bool, names))


def from_rows(
    records: Iterable[Sequence[Cell]], file: str, wanted: Collection[str], usual_decimal: str | None, pad: bool = False
) -> Table:
    """Only the `wanted` columns are kept, or all if none is named. With `pad`, a short row ends in blank cells."""
    records = iter(records)
    head = list(islice(records, SAMPLE_ROWS)) or [[]]
    fits = [header_fit(record, wanted) for record in head[:HEADER_WITHIN]]
    named, widest = max(fit[0] for fit in fits), max(fit[1] for fit in fits)
    start = next(at for at, fit in enumerate(fits) if fit[0] == named and (named or fit[1] >= 0.75 * widest))
    names = [tidy(cell) for cell in head[start]]
    while names and not names[-1]:
        names.pop()
    width, saved, chosen = len(names), len(head[start]), chosen_columns(names, wanted)

    numbers, body, ragged, totals = [], [], [], []
    for number, record in enumerate(chain(head[start + 1 :], records), start + 2):
        if not any(cell != "" and tidy(cell) for cell in record):
            continue
        if pad:
            record = [*record, *[""] * (width - len(record))]
        elif len(record) < width or any(map(tidy, record[saved:])):
            ragged.append(number)
            continue
        if isinstance(first := next(cell for cell in record if cell != ""), str) and first.strip().lower() in TOTALS:
            totals.append(number)
        numbers.append(number)
        body.append([record[place] for place in chosen])
        if len(body) > limits.ROWS or len(body) * len(chosen) > limits.CELLS:
            break
    if ragged:
        raise InputError.at(
            f"{file}, row{'s' * (len(ragged) > 1)} {listed(ragged)}",
            f"should have {width} cells like the header. Remove any note or total, and put quotation marks around a "
            "cell that holds the separator.",
        )
    if 0 < len(totals) <= 3 and totals == numbers[-len(totals) :]:
        raise InputError.at(f"{file}, row {totals[0]}", "looks like a total, not a record. Remove it.")
    refuse_size(file, len(body), len(chosen))
    cells = dict(zip(chosen, np.array(body, dtype=object).T, strict=True))
    sample = [cell for record in head[start + 1 :] for cell in record]
    return Table(file, names, cells, np.array(numbers), usual_decimal=usual_decimal, sample=sample)
