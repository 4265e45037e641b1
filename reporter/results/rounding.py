"""Numbers rounded as a report prints them, so that no sentence tells apart two that its reader cannot."""

from collections.abc import Iterable
from decimal import Decimal

from reporter.base import precision
from reporter.base.measures import MEASURES

LARGE = 1e6  # from here, a ratio is given to two digits and a power of ten
Rounded = tuple[Decimal, int]  # a number, and its decimals


def rounded_percent(probability: float, marks: Iterable[float], decimals: int) -> Rounded:
    """A percentage, with the digits that show its side of each of `marks`."""
    decimals = precision.revealing(decimals, [100 * probability], [100 * mark for mark in marks])
    return precision.rounded(100 * probability, decimals), decimals


def rounded_value(value: float, measure: str, decimals: int) -> Rounded:
    """The value in the measure's printed unit, and its decimals. A large ratio keeps two significant digits."""
    if MEASURES[measure].is_ratio and value >= LARGE:
        decimals = precision.for_digits(value, 2)
    return precision.rounded(value * MEASURES[measure].factor, decimals), max(decimals, 0)
