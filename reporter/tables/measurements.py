"""A column read as numbers: under its decimal mark, in its unit, and with no code taken for a measurement."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base.spelling import Cell, folded, identity, tidy
from reporter.base.time_units import seconds_in
from reporter.tables.cells import NOT_A_NUMBER, USUAL_CODE, Percent, means_missing, parse_number
from reporter.tables.dates import is_date

if TYPE_CHECKING:
    from reporter.tables.column import Column

CLOCK = re.compile(r"(-?)(\d{1,7}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?", re.ASCII)
NO_NUMBER = "is not a number. Write the number that the analysis is to use."
SCALE_ENDS = (0, 1, 10, 100)
# Labels of no measurement: whatever the scale; where the scale has no labels of its own; and in its middle.
EXIT = re.compile(r"\b(?:lost to|ltfu|withdr[ae]w|drop(?:ped)?[ -]?out|discontinu|missing|n/?a$)")
DEATH = re.compile(r"\b(?:died|dead|death|deceased)")
DENIAL = re.compile(r"not |un")
FEWEST_OTHERS = 5  # values, beside which a code can stand out


def read_numbers(column: "Column", otherwise: str) -> Array:
    """Each row's number; NaN where missing. `otherwise` is a further mend for text."""
    values = _parsed(column, otherwise) if column.plain_numbers is None else column.plain_numbers
    column.note("missing", np.isnan(values) & (column.cells == "NA"))
    values = _without_labelled_codes(column, values)
    refuse_usual_codes(column, values)
    present = values[~np.isnan(values)]
    compact = present.size and present.min() >= 19_000_101 and all(is_date(each) for each in np.unique(present))
    if compact and column.declared.type != "numeric":
        column.refuse_dates(f'If they are no dates, set {column.setting("type")} = "numeric".')
    return values


def to_number(cell: Cell, decimal: str) -> float:
    """NaN for a missing value, and infinity for what is no number."""
    if isinstance(cell, float):
        return cell if abs(cell) < 1e100 else np.inf
    text = folded(cell)
    value = np.nan if text in NOT_A_NUMBER else parse_number(text, decimal)
    return np.inf if value is None else value


def is_number(cell: Cell) -> bool:
    return any(np.isfinite(to_number(cell, mark)) for mark in ".,")


def _parsed(column: "Column", otherwise: str) -> Array:
    cells, inverse = column.distinct
    cells = _durations(column, _percentages(column, cells))
    by_point, by_comma = (np.array([to_number(cell, mark) for cell in cells]) for mark in ".,")
    text = np.isinf(by_point) & np.isinf(by_comma)
    if text.any() and 2 * sum(is_date(cells[at]) for at in np.flatnonzero(text)) > (~np.isnan(by_point)).sum():
        column.refuse_dates(otherwise)
    column.refuse(text[inverse], f"{NO_NUMBER} {otherwise}".strip(), or_missing=True)
    column.note("missing", np.isnan(by_point)[inverse] & column.is_filled)
    mark = column.decimal()
    if mark is None:  # the rest of the file does not settle it, but this column may
        unreadable = {".": np.isinf(by_point).any(), ",": np.isinf(by_comma).any()}
        if len(set(unreadable.values())) == 1:
            differs = (by_point != by_comma) & ~np.isnan(by_point)
            column.refuse(differs[inverse], 'has an unclear decimal mark. Set decimal = "." or "," beside `file`.')
        mark = "," if unreadable["."] else "."
    values = (by_point if mark == "." else by_comma)[inverse]
    column.refuse(np.isinf(values), f'is not a number with the decimal mark "{mark}". Correct it, or set `decimal`.')
    return np.asarray(values)


def _percentages(column: "Column", cells: list[Cell]) -> list[Cell]:
    """`cells` with 43% as 43 where the unit is a percentage. Otherwise a spreadsheet's 43% is 0.43."""
    marked = np.array([isinstance(cell, str) and cell.rstrip().endswith("%") for cell in cells])
    if not marked.any():
        return cells
    inverse, bare = column.distinct[1], [_without_sign(cell) for cell in cells]
    marked &= [is_number(cell) for cell in bare]
    sizes = np.abs([min(to_number(cell, mark) for mark in ".,") for cell in bare])
    plain = ~marked & np.isfinite(sizes) & (sizes > 0)
    if re.search(r"%|per ?cent", folded(column.declared.unit or "")):
        if plain.any() and sizes[plain].max() <= 1 < np.median(sizes[marked] if marked.any() else 0):
            column.refuse(plain[inverse], "may be a fraction, since others are percentages. Write it with its % sign.")
        column.note("percent", marked[inverse], values=())
        return bare
    mend = f'To read 43% as 43, set unit = "%" for the outcome or under {column.setting()}.'
    if plain.any() or not all(isinstance(cells[at], Percent) for at in np.flatnonzero(marked)):
        column.refuse(marked[inverse], f"is not a number but a percentage. {mend}")
    column.note("fraction", marked[inverse], values=())
    return [cell.stored if isinstance(cell, Percent) else cell for cell in cells]


def _without_sign(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return cell
    return cell.shown if isinstance(cell, Percent) else re.sub(r"(?<=\d)\s*%\s*$", "", cell)


def _durations(column: "Column", cells: list[Cell]) -> list[Cell]:
    """`cells` with each time such as 1:28:00 as a number in the column's unit."""
    clocks = [CLOCK.fullmatch(tidy(cell)) if isinstance(cell, str) and ":" in cell else None for cell in cells]
    if not any(clocks):
        return cells
    inverse, unit = column.distinct[1], seconds_in(column.declared.unit)
    timed = np.array([bool(clock) for clock in clocks])
    if unit is None:
        mend = f'Set its unit, such as "minutes", for the outcome or under {column.setting()}.'
        raise column.error(timed[inverse], f"holds durations. {mend}")
    plain = np.array([is_number(cell) and identity(cell) != "0" for cell in cells])
    column.refuse(plain[inverse], "stands among durations such as 1:28:00. Write them all in one way.")
    form = column.declared.duration or {1: "m:ss", 60: None}.get(unit, "h:mm")
    if form is None and (short := np.array([bool(clock and not clock[4]) for clock in clocks])).any():
        mend = f'Set {column.setting("duration")} = "h:mm" or "m:ss".'
        raise column.error(short[inverse], f"may hold hours and minutes, or minutes and seconds. {mend}")

    # A spreadsheet stores a typed 1:21 as 1:21:00.
    padded = form == "m:ss" and all(clock[4] == "00" and not clock[5] for clock in clocks if clock)
    if padded and column.declared.duration is None:
        mend = f'Set {column.setting("duration")} = "m:ss" if 1:21:00 is 81 seconds, or else "h:mm".'
        raise column.error(timed[inverse], f"has no seconds, as when a spreadsheet takes m:ss for h:mm. {mend}")

    def seconds(clock: re.Match[str]) -> float:
        sign, *parts, fraction = clock.groups()
        whole = sum(int(part) * 60**power for power, part in enumerate(filter(None, reversed(parts))))
        total = (whole + float(f"0.{(fraction or '')[1:]}")) * (60 if not parts[2] and form == "h:mm" else 1)
        return float(-total if sign else total) / (60 if padded else 1)

    column.note("duration", timed[inverse], values=[str(column.declared.unit)])
    return [seconds(clock) / unit if clock else cell for cell, clock in zip(cells, clocks, strict=True)]


def _without_labelled_codes(column: "Column", values: Array) -> Array:
    """`values` less those that the file labels as missing. Any other labelled value must belong to the scale."""
    labels = {to_number(code, "."): label for code, label in column.value_labels.items() if not column.is_real(code)}
    if not labels:
        return values
    absent = np.isin(values, [code for code, label in labels.items() if means_missing(label)])
    column.note("missing", absent)
    values = np.where(absent, np.nan, values)
    distinct = np.unique(values[~np.isnan(values)])
    labelled = np.array([each in labels and not labels[each].startswith(f"{each:g} ") for each in distinct], dtype=bool)
    if labelled.any() and column.declared.type != "numeric":
        scale = distinct[~labelled] if not labelled.all() else np.nanquantile(values, [0.5], method="lower")
        low, high = scale.min(), scale.max()
        reach = np.inf if labelled.all() else max(high - low, 10)  # how far off the scale's own end may lie
        odd = []
        for code in distinct[labelled]:
            label = folded(labels[code])
            is_off_scale = DEATH.search(label) or (low < code < high and DENIAL.match(label))
            if EXIT.search(label) or (is_off_scale and not labelled.all()):
                odd.append(code)
        _refuse_codes(column, np.isin(values, odd), "has a label that describes no measurement")
        for each in distinct[distinct > high]:
            high = each if each <= high + 1 or (each in SCALE_ENDS and each - high <= reach) else high
        for each in distinct[distinct < low][::-1]:
            adjoins = each >= low - 1 and (labelled.all() or low < 0 or each > 0)
            low = each if adjoins or (each in SCALE_ENDS[:2] and low - each <= reach) else low
        _refuse_codes(column, (values < low) | (values > high), "has a label, and lies apart from the other values")
    return values


def refuse_usual_codes(column: "Column", values: Array, named: Sequence[str] = ()) -> None:
    """Stop at a value such as 999 or -99 that is far outside all others, unless the plan has `named` it."""
    distinct = np.unique(values[~np.isnan(values)])
    rounded = distinct[np.isin(distinct, distinct.round(4))].tolist()
    codes = [each for each in rounded if USUAL_CODE.fullmatch(f"{each:.15g}") and not column.is_real(each)]
    codes = [each for each in codes if identity(each) not in map(identity, named)]
    others = values[~np.isnan(values) & ~np.isin(values, codes)]
    if len(others) < FEWEST_OTHERS:
        return
    low, high, far = others.min(), others.max(), []
    for code in sorted(codes, key=abs):
        if abs(code) < 10:  # too common as a measurement, except beside an indicator or for its sign
            stands_out = (code == 9 and np.isin(others, (0, 1)).all()) or code < 0 < 2 * low - high
        else:
            stands_out = abs(code) > (2 if set(f"{code:.15g}") <= set("-9.") else 4) * max(high, -low)
        if stands_out or (code <= -9 and low >= 0):
            far.append(code)
        else:
            low, high = min(low, code), max(high, code)
    _refuse_codes(column, np.isin(values, far), "is a usual code for a missing value, and far from all other values")


def _refuse_codes(column: "Column", faulty: Index, fault: str) -> None:
    mend = f"If it is a code, list it under {column.setting('missing')}; if it is a real value, under"
    column.refuse(faulty, f"{fault}. {mend} {column.setting('real')}.")
