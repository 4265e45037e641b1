"""Which of a sheet's first rows is its header, and what it calls each column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, islice, zip_longest
from typing import NamedTuple

from reporter.base.spelling import Cell, folded, tidy
from reporter.tables.measurements import is_number

HEADER_WITHIN = 50  # rows
UNIT = re.compile(
    r"[(\[].*[)\]]|[%–-]|(?:in )?(?:years?|yrs?|months?|weeks?|days?|hours?|h|min|minutes?|s|sec|seconds?|points?"
    r"|pts|score|[kmµμn]?g|[cm]?m|m?l|mm ?hg|bpm|lbs?|°[cf]|[a-zµμ]{1,5}/[a-zµμ]{1,4}[2²3³]?)"
)


class Header(NamedTuple):
    """The row that names a sheet's columns: its place from 0, the names, and how well it fits the plan."""

    fit: tuple[int, int]  # the most wanted names that a row holds; then the most cells that such a row fills
    place: int
    names: list[str]
    joined: bool  # some names come from the row above as well


def find_header(records: Iterable[Sequence[Cell]], wanted: Collection[str]) -> Header:
    """The first row with the most `wanted` names; with none of them, the first that is nearly as wide as any."""
    rows = [[tidy(cell) for cell in record] for record in islice(records, HEADER_WITHIN)] or [[]]
    keys = set(map(folded, wanted))
    named = [_with_headings(above, row, keys) for above, row in zip([[], *rows], rows, strict=False)]
    found = [len(keys & set(map(folded, row + names))) for names, row in zip(named, rows, strict=True)]
    widths = [sum(map(bool, row)) for row in rows]
    fits, most, widest = list(zip(found, widths, strict=True)), max(found), max(widths)
    place = next(at for at, (count, width) in enumerate(fits) if count == most and (most or width >= 0.75 * widest))
    return Header(max(fits), place, named[place], named[place][: len(rows[place])] != rows[place])


def _with_headings(above: list[str], row: list[str], keys: set[str]) -> list[str]:
    """The names in `row`, each after the heading that spans it where the plan names both or it occurs twice."""
    pairs = list(zip_longest(above, row, fillvalue=""))
    spanning: Iterable[str] = accumulate([upper for upper, _ in pairs], lambda left, upper: upper or left)
    full = [f"{heading} {lower}".strip() for heading, (_, lower) in zip(spanning, pairs, strict=True)]
    lowers, fulls = Counter(map(folded, row)), Counter(map(folded, full))
    names = []
    for (upper, lower), both in zip(pairs, full, strict=True):
        if not lower:
            names.append(upper if folded(upper) in keys else "")
        else:
            told_apart = lowers[folded(lower)] > 1 and fulls[folded(both)] == 1
            names.append(both if folded(both) in keys or told_apart else lower)
    return names


def is_units_row(record: Sequence[Cell], below: Sequence[Sequence[Cell]]) -> bool:
    """Whether the row under the header gives units: one stands over numbers, and no cell is like those `below` it."""
    over_numbers = False
    for place, cell in enumerate(record):
        if not (text := folded(cell)):
            continue
        column = [row[place] for row in below if place < len(row) and tidy(row[place])]
        if is_number(cell) or _shape(cell) in map(_shape, column):
            return False
        over_numbers |= text != "n/a" and bool(UNIT.fullmatch(text)) and 2 * sum(map(is_number, column)) > len(column)
    return over_numbers


def _shape(cell: Cell) -> str:
    return re.sub(r"\d+", "0", folded(cell))
