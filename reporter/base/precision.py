"""How many decimals a number deserves."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

from analyses.core.arrays import Interval
from reporter.base.measures import Measure

MOST_RATIO_DECIMALS = 4


def rounded(value: float, decimals: int) -> Decimal:
    """The value rounded with halves away from zero, as in SAS. The 12 digits absorb representation error."""
    return Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, Context(prec=400))


def for_digits(value: float, digits: int) -> int:
    """The decimals that show `digits` significant digits."""
    return digits - 1 - Decimal(f"{value:.{digits - 1}e}").adjusted() if value else 0


def for_spread(spread: float) -> int:
    """The decimals that show two significant digits of an SD; at least 0."""
    return max(0, for_digits(spread, 2))


def for_error(error: float) -> int:
    """The last decimal whose unit is no smaller than a Monte Carlo error."""
    return math.floor(-math.log10(max(error, 1e-15)))


def for_ratio(point: float, lower: float, upper: float) -> int:
    """The decimals of a ratio: two, unless it is very small, large or precise."""
    usual = 1 if lower >= 2 and point >= 10 else 2
    needed = max(usual, for_digits(point, 2), for_digits(lower, 1), for_digits((upper - lower) / 4, 1))
    return min(needed, MOST_RATIO_DECIMALS)


def revealing(decimals: int, values: Iterable[float], marks: Iterable[float], error: float = 0.0) -> int:
    """The decimals that show on which side of each mark each value lies: `decimals`, or up to three more.

    A value within two `error`s of a mark asks for no more.
    """
    pairs = [(value, mark) for mark in marks for value in values]

    def hides(places: int, value: float, mark: float) -> bool:
        return (rounded(value, places) - Decimal(f"{mark:.12g}")) * Decimal(value - mark) <= 0

    pairs = [(value, mark) for value, mark in pairs if abs(value - mark) > max(2 * error, 1e-12 * abs(mark))]
    pairs = [pair for pair in pairs if not hides(decimals + 3, *pair)]
    return next(places for places in range(decimals, decimals + 4) if not any(hides(places, *pair) for pair in pairs))


def for_estimate(
    measure: Measure, point: float, interval: Interval, spread: float, error: float, marks: Iterable[float] = ()
) -> int:
    """One number of decimals for an estimate and its limits.

    `spread` is the SD that sets the decimals of a difference, and `error` the numerical error of a limit. For a ratio
    both are on the log scale.
    """
    scale = measure.factor
    if measure.is_ratio:
        error *= min(point, 1.0) if interval[1] < 1 else point
        decimals = min(for_ratio(point, *interval), max(for_error(error), for_digits(point, 1), 0))
    else:
        error *= scale
        wanted = max(for_spread(spread * scale), for_digits((interval[1] - interval[0]) * scale / 4, 1))
        decimals = min(wanted, for_error(error))
    marks = [mark * scale for mark in (measure.null, *marks)]
    limits = revealing(decimals, [limit * scale for limit in interval], marks, error)
    return max(limits, min(decimals + 1, revealing(decimals, [point * scale], marks, error)))
