"""What a single cell means, however it was typed or stored."""

import math
import numbers
import re
from datetime import date, timedelta
from decimal import Decimal

from reporter.base.spelling import Cell, folded, identity

NOT_A_NUMBER = {"", "na", "n/a", "nan", "."}  # missing, in a numeric column
USUAL_CODE = re.compile(r"-[1789]|9|-?(?:9+[789]|77+|88+|666+|555+|9+\.9+)")  # for a missing value
ERROR = re.compile(r"#(?:N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|#+)")  # as a spreadsheet shows one
_MISSING = re.compile(
    r"(?:missing(?: values?| data)?|unknown|refused|declined|skipped|no (?:answer|data)|(?:don'?t|do not|does not) know"
    r"|not (?:done|known|available|applicable|assessed|answered|asked|measured|recorded|reported|collected|stated))"
)
_PERHAPS_MISSING = {"nd", "n/d", "n.d", "n.a", "nk", "nr", "ne", "u", "unk", "dk", "m", "null", "<na>", "#n/a"}
_SPELLINGS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)"
        r"(?:e[+-]?\d{1,3})?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


class Percent(str):
    """A number that a spreadsheet shows as a percentage, such as 43% for 0.43."""

    @property
    def shown(self) -> float:
        return float(self[:-1])

    @property
    def stored(self) -> float:
        return float(f"{self.shown / 100:.15g}")


class Formula(str):
    """A formula whose result the workbook does not hold."""


def to_cell(value: object) -> Cell:
    """A value from a typed source. A date becomes ISO text, a duration h:mm:ss, and a very long integer text."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else float(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 6), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return f"-{clock}" if value < timedelta(0) else clock
    if isinstance(value, bool) or (isinstance(value, numbers.Integral) and abs(int(value)) >= 10**15):
        return str(value).upper()
    if isinstance(value, numbers.Real | Decimal):
        return "" if math.isnan(value) else float(value)
    return "" if value is None else value.isoformat()[:10] if isinstance(value, date) else str(value)


def parse_number(text: str, decimal: str) -> float | None:
    """The value of folded text under one decimal mark, or None if it is no number."""
    if not _SPELLINGS[decimal].fullmatch(text):
        return None
    value = float(re.sub(rf"[^\de+\-{decimal}]", "", text).replace(",", "."))
    return value if abs(value) < 1e100 else None


def means_missing(cell: Cell) -> bool:
    """Whether it says in words that there is no value, as "Not done" and "Refused / unknown" do."""
    parts = re.split(r" ?[/,;] ?| or ", folded(cell).strip(".() "))
    return all(_MISSING.fullmatch(part) for part in parts)


def may_mean_missing(cell: Cell) -> bool:
    """Whether it is a word, abbreviation, sign or code that often stands for a missing value."""
    text = identity(cell)
    is_sign = not text.strip("-–—?*._/")
    return is_sign or text in NOT_A_NUMBER | _PERHAPS_MISSING or means_missing(cell) or bool(USUAL_CODE.fullmatch(text))
