"""Dates in their usual spellings."""

import calendar
import re
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Literal

import numpy as np

from analyses.core.arrays import Array
from reporter.base.errors import quoted
from reporter.base.spelling import Cell, folded
from reporter.tables.cells import NOT_A_NUMBER

if TYPE_CHECKING:
    from reporter.tables.column import Column

Order = Literal["dmy", "mdy"]

MONTHS = [name.lower() for name in calendar.month_name[1:]]
TIME = re.compile(r"(?:t|,? |:)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d\d)?$")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
DAY_NUMBER = re.compile(r"[1-5]\d{4}(?:[.,]\d+)?")
CENTURY_TURNS = 69  # a two-digit year from here on is in the 1900s, as in POSIX


def read_dates(column: "Column", order: Order | None) -> Array:
    """Each cell's day as `date.toordinal` counts it; NaN where missing. Day and month are never guessed."""
    cells, inverse = column.distinct
    day_first, month_first = (np.array([_day(cell, each) for cell in cells]) for each in ("dmy", "mdy"))
    unreadable = np.isinf(day_first) & np.isinf(month_first)
    serial = unreadable & np.array([bool(DAY_NUMBER.fullmatch(folded(cell))) for cell in cells])
    if serial.any():
        mend = "Give the column a date format in the program that made the file, and save it again."
        raise column.error(serial[inverse], f"is not a date but a day number, which programs count differently. {mend}")
    column.refuse(unreadable[inverse], "is not a date. Write it as 2013-04-03.", or_missing=True)
    column.note("missing", np.isnan(day_first)[inverse] & column.is_filled)
    _refuse_swapped(column, day_first, month_first)
    if order is None:
        if np.isinf(day_first).any() == np.isinf(month_first).any():
            unclear = (day_first != month_first) & ~np.isnan(day_first)
            mend = 'Set dates = "dmy" or "mdy" beside `file`.'
            column.refuse(unclear[inverse], f"may have the day or the month first. {mend}")
        order = "mdy" if np.isinf(day_first).any() else "dmy"
    days: Array = (day_first if order == "dmy" else month_first)[inverse]
    column.refuse(np.isinf(days), f'is not a date in the order "{order}". Correct it, or the `dates` setting.')
    return days


def _refuse_swapped(column: "Column", day_first: Array, month_first: Array) -> None:
    """A spreadsheet that expects the other order makes 03/01/2024 a wrong date, and leaves 13/01/2024 as text."""
    one_way = np.isinf(day_first) != np.isinf(month_first)
    settled = np.isfinite(day_first) & (day_first == month_first)
    if not one_way.any():
        return
    days = [date.fromordinal(int(day)) for day in day_first[settled]]
    swappable = settled.copy()
    swappable[settled] = [day.day != day.month for day in days]
    either_way = np.isfinite(day_first) & np.isfinite(month_first) & ~settled
    if swappable.sum() > either_way.sum() and all(day.day <= 12 for day in days):
        text = quoted(column.distinct[0][int(one_way.argmax())])
        fault = f"has date cells mixed with text such as {text}, so a spreadsheet may have swapped their day and month."
        mend = "Enter every date of the column again from its source, as 2013-04-03."
        raise column.error(swappable[column.distinct[1]], f"{fault} {mend}")


def is_date(cell: Cell) -> bool:
    return any(np.isfinite(_day(cell, order)) for order in ("dmy", "mdy"))


def read_periods(column: "Column", order: Order | None) -> Array:
    """Each cell's earliest and latest possible day, 2 by rows. They differ for a partial date, such as 2013-04."""
    cells, inverse = column.distinct
    partial = np.array([_period(cell) for cell in cells]).T[:, inverse]
    whole = read_dates(replace(column, cells=np.where(np.isnan(partial[0]), column.cells, "")), order)
    return np.where(np.isnan(partial), whole, partial)


def _period(cell: Cell) -> tuple[float, float]:
    """A year, or a year and a month, with any other part left out or marked as unknown."""
    text = re.sub(r"(?<![a-z])(?:unkn?|un|uk|nk|xx+)(?=[^a-z]|$|[a-z]{3}\d)|(?<=un)unk", " ? ", folded(cell))
    tokens = re.findall(r"[0-9]+|[a-z]+|\?", text.replace("---", " ? "))
    if len(tokens) == 3 and tokens[1] == "?":  # with no month, a day is no help
        tokens = [token for token in tokens if len(token) == 4]
    parts = [token for token in tokens if token != "?"]
    years = [part for part in parts if re.fullmatch(r"(?:19|20)\d\d", part)]
    if len(years) != 1 or len(parts) > 2:
        return np.nan, np.nan
    if len(parts) == 1:
        return _day(f"{years[0]}-01-01", "dmy"), _day(f"{years[0]}-12-31", "dmy")
    first = _day(f"{years[0]}-{parts[parts[0] == years[0]]}-01", "dmy")
    if np.isinf(first):
        return np.nan, np.nan
    start = date.fromordinal(int(first))
    return first, first + calendar.monthrange(start.year, start.month)[1] - 1


def _day(cell: Cell, order: str) -> float:
    """NaN for a missing value, and infinity for what is no date."""
    text = WEEKDAY.sub("", TIME.sub("", folded(cell)))
    if text in NOT_A_NUMBER:
        return np.nan
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b| of ", " ", text))
    parts = re.findall(r"[0-9]+|[a-z]+", text)
    if len(parts) != 3 or not re.fullmatch(r"[0-9a-z ,./-]{5,30}", text):
        return np.inf
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, day = parts
    elif parts[0].isalpha() or (order == "mdy" and parts[1].isdigit()):
        month, day, year = parts
    elif parts[1].isdigit() and len(parts[2]) == 2 and "-" in text:
        return np.inf  # 13-04-03 may also have the year first
    else:
        day, month, year = parts
    named = [number for number, name in enumerate(MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= CENTURY_TURNS else 2000
        day_number = date(century + int(year), named[0] if named else int(month), int(day)).toordinal()
        return day_number if len(year) in (2, 4) else np.inf
    except (ValueError, OverflowError):
        return np.inf
