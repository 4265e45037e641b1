"""Numbers as the house style prints them."""

import calendar
import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from inspect import isfunction

from markupsafe import Markup

from reporter.base import precision
from reporter.base.measures import MEASURES
from reporter.results.estimates import EVEN
from reporter.results.priors import PriorTerm
from reporter.results.record import Chance, Pair, Printed
from reporter.results.rounding import LARGE, rounded_percent


def fixed(value: float, decimals: int = 0) -> str:
    """A number to fixed decimals, with a true minus and no negative zero. Negative `decimals` round to tens and up."""
    number = precision.rounded(value, decimals)
    return f"{'−' if number < 0 else ''}{abs(number):,f}"


def significant(value: float, digits: int = 3) -> str:
    """A number to `digits` significant digits, or to a whole number if it has more."""
    return fixed(value, max(0, precision.for_digits(value, digits)))


def plain(value: float, digits: int = 10) -> str:
    """A number that a person chose, with no trailing zeros."""
    text = significant(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text else text


def plain_percent(value: float) -> str:
    return f"{plain(100 * value)}%"


def percent(probability: float, marks: Iterable[float] = (), decimals: int = 1) -> str:
    """A probability: never 0% or 100%, and with the digits that show its side of each of `marks`."""
    number, decimals = rounded_percent(probability, marks, decimals)
    least = 10.0**-decimals
    if number >= 100:
        return f">{fixed(100 - least, decimals)}%"
    return f"<{fixed(least, decimals)}%" if number <= 0 else f"{number:f}%"


def share(proportion: float) -> str:
    """An observed proportion, which can truly be 0% or 100%."""
    return f"{proportion:.0%}" if proportion in (0, 1) else percent(proportion)


def p_value(p: float, marks: Iterable[float] = (), decimals: int = 2, below: str = "<", exact: str = "") -> str:
    """A P value. `below` stands before the bound of one too small to print, and `exact` before any that is printed."""
    least = 10.0**-decimals
    if p < least or p > 1 - least / 2:
        return below + fixed(least, decimals) if p < least else f">{fixed(1 - least, decimals)}"
    return exact + fixed(p, precision.revealing(decimals, [p], marks))


def as_fraction(chance: Chance, marks: Iterable[float]) -> str:
    """A probability out of 1, with the digits that it has as a percentage."""
    return p_value(chance.p, marks, chance.decimals + 2)


def in_points(proportion: float) -> float:
    """A proportion in percentage points, for another filter to print."""
    return 100 * proportion


def sample_size(size: float, digits: int) -> str:
    """A prior's effective sample size."""
    return "<0.1" if size < 0.1 else significant(size, digits)


def prior_value(term: PriorTerm, key: str) -> str:
    """A parameter of a prior: in full if the plan gave it."""
    value = term.values[key]
    return plain(value) if term.source == "plan" else plain(value, 4 if key == "mean" and abs(value) > 1 else 3)


def power_of_ten(log10: float, digits: int = 3) -> Markup:
    exponent = math.floor(log10)
    mantissa = precision.rounded(10 ** (log10 - exponent), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = precision.rounded(1, digits - 1), exponent + 1
    return Markup("{}\u00a0×\u00a010<sup>{}</sup>").format(mantissa, fixed(exponent))


def bayes_factor(log10: float, bounds: Iterable[float] = (), digits: int = 3) -> str:
    """A Bayes factor to `digits` significant digits, or more where those would hide the side of a grade's bound."""
    if not -3 <= log10 < 4:
        return power_of_ten(log10, digits)
    marks = [mark for bound in bounds for mark in (bound, 1 / bound)] + [1.0] * (abs(log10) > EVEN)
    return fixed(10**log10, precision.revealing(precision.for_digits(10**log10, digits), [10**log10], marks))


def on_scale(value: float, measure: str, decimals: int) -> str:
    """A value of a measure. A ratio is never printed as zero."""
    if MEASURES[measure].is_ratio and value >= LARGE:
        return power_of_ten(math.log10(value), digits=2)
    if MEASURES[measure].is_ratio and precision.rounded(value, decimals) == 0:
        return f"<{fixed(10.0**-decimals, decimals)}"
    return fixed(value * MEASURES[measure].factor, decimals) + "%" * MEASURES[measure].is_proportion


def roughly(value: float, measure: str = "", digits: int = 3) -> str:
    """A value that has no interval to set its decimals, such as the end of a prior's range."""
    if abs(value) >= LARGE and (MEASURES[measure].is_ratio or abs(value) >= LARGE**2):
        return Markup("−" * (value < 0)) + power_of_ten(math.log10(abs(value)), digits=2)
    if MEASURES[measure].is_ratio and value < 1e-4:
        return power_of_ten(math.log10(value), digits=2)
    small = value < 1 if MEASURES[measure].is_ratio else MEASURES[measure].is_proportion and value < 0.1
    decimals = precision.for_digits(value * MEASURES[measure].factor, digits - small)
    if MEASURES[measure].is_proportion and 0 < value < 1:
        return percent(value, decimals=max(1, decimals))
    return on_scale(value, measure, decimals if abs(value) >= 1000 else max(0, decimals))


def rough_ends(ends: Pair, measure: str) -> list[str]:
    """The ends of an induced prior's range."""
    return [roughly(end, measure, 3 if MEASURES[measure].is_ratio and ends[1] < 10 else 2) for end in ends]


def shift_size(shift: float, measure: str) -> str:
    """A shift of unseen outcomes, to two digits. A difference loses its sign, which the words give."""
    return roughly(shift, measure, 2 if shift > 1 else 3) if MEASURES[measure].is_ratio else significant(abs(shift), 2)


def with_error(pair: Pair, size: float, measure: str = "") -> str:
    """A simulated mean and its Monte Carlo error, with the decimals that show `size` to three digits."""
    factor = MEASURES[measure].factor
    decimals = max(0, precision.for_digits(size * factor, 3))
    return f"{fixed(pair[0] * factor, decimals)} ({significant(pair[1] * factor, 1)})"


def within(value: float, ends: tuple[float, float], measure: str) -> str:
    """A prior's median, with no more digits than the width of its range supports."""
    if MEASURES[measure].is_ratio:
        return roughly(value, measure)
    return on_scale(value, measure, max(0, precision.for_digits((ends[1] - ends[0]) / 2 * MEASURES[measure].factor, 2)))


def as_stated(value: float, measure: str) -> str:
    """A value that the plan gives, in full."""
    return plain(value * MEASURES[measure].factor) + "%" * MEASURES[measure].is_proportion


@dataclass(frozen=True)
class Shown:
    """An estimate and its limits as printed text."""

    point: str
    lower: str
    upper: str
    size: str  # the estimate without its sign


def shown(estimate: Printed) -> Shown:
    """An estimate and its limits, each printed with the estimate's decimals."""
    values = estimate.point, *estimate.interval, abs(estimate.point)
    return Shown(*(on_scale(value, estimate.measure, estimate.decimals) for value in values))


def threshold(value: float, measure: str, signed: bool = False) -> str:
    """A threshold in full, by default unsigned. A ratio that runs on is a stated one's reciprocal: it gets 3 digits."""
    runs_on = MEASURES[measure].is_ratio and round(value, 4) != round(value, 9)
    return plain((value if signed else abs(value)) * MEASURES[measure].factor, 3 if runs_on else 10)


def day(when: date) -> str:
    """A date, as in June 28, 2013."""
    return f"{calendar.month_name[when.month]} {when.day}, {when.year}"


# Each function here is a filter of the same name.
FILTERS = {name: each for name, each in globals().items() if isfunction(each) and each.__module__ == __name__}
