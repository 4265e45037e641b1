"""Axes: their ranges, ticks and labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from reporter.render.figures.canvas import Canvas, Panel, Range, letters
from reporter.render.figures.style import GREY
from reporter.render.numbers import plain

RAISED = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", ",")


@dataclass(frozen=True)
class Axis:
    """How an effect is laid along the page."""

    label: str
    log: bool = False
    percent: bool = False
    left: str = ""  # what each side favours
    right: str = ""
    null: float | None = 0.0  # the value that divides the sides
    bounds: Range = (-math.inf, math.inf)

    def ticks(self, limits: Range, most: int) -> list[tuple[float, str]]:
        return ratio_ticks(limits, most) if self.log else linear_ticks(limits, most, self.percent)

    def ticks_across(self, panel: Panel) -> list[tuple[float, str]]:
        return self.ticks(panel.xs, max(2, int(panel.width / 0.45 / letters("x"))))

    def spanning(self, values: Sequence[float], margin: float) -> Range:
        """A range that shows the values and the null, and nothing impossible."""
        lower, upper = padded([*values, *([] if self.null is None else [self.null])], margin)
        return max(lower, self.bounds[0]), min(upper, self.bounds[1])

    def caption(self, canvas: Canvas, left: float, right: float, top: float, sides: bool = True) -> float:
        """The label, and under it the sides. Returns where the next line would start."""
        top = canvas.text((left + right) / 2, top, self.label, right - left, ha="center")
        if not (self.left and sides):
            return top
        width = (right - left) / 2 - 0.05
        bottom = canvas.text(left, top + 0.02, f"← {self.left}", width, color=GREY)
        return max(bottom, canvas.text(right, top + 0.02, f"{self.right}\u00a0→", width, color=GREY, ha="right"))


def _short(value: float) -> str:
    if not value or 1e-5 <= abs(value) < 1e7:
        return plain(value)
    power = math.floor(math.log10(abs(value)) + 1e-9)
    return f"{plain(value / 10**power)}×10{plain(power).translate(RAISED)}"


def linear_ticks(limits: Range, most: int, percent: bool = False, whole: bool = False) -> list[tuple[float, str]]:
    def ticks(count: int) -> list[tuple[float, str]]:
        values = np.asarray(MaxNLocator(count, steps=[1, 2, 5, 10], integer=whole).tick_values(*limits), dtype=float)
        slack = 1e-9 * (limits[1] - limits[0])
        values = values[(values >= limits[0] - slack) & (values <= limits[1] + slack)]
        values[np.abs(values) < slack] = 0
        return [(value, f"{plain(100 * value)}%" if percent else _short(value)) for value in values]

    longest = max(len(label) for _, label in ticks(most))
    return ticks(most if longest < 6 else max(2, most * 5 // longest))


def ratio_ticks(limits: Range, most: int) -> list[tuple[float, str]]:
    """Round ratios, 1 among them, as dense as leaves room for their labels."""
    room = (limits[1] - limits[0]) / (most + 1)
    decades = [10.0**power for power in range(-4, 5)]
    ladders = [
        *([step * count for count in range(1, 400)] for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5)),
        [0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 4] if limits[0] > -1.6 and limits[1] < 1.6 else [],
        [decade * digit for decade in decades for digit in (1, 2, 5)],
        [decade * digit for decade in decades for digit in (1, 3)],
        decades,
    ]
    for ladder in ladders if max(map(abs, limits)) < 10 else []:
        within = [ratio for ratio in ladder if limits[0] <= math.log(ratio) <= limits[1]]
        ticks = [(math.log(ratio), plain(ratio)) for ratio in within] if len(within) <= 2 * most + 2 else []
        spans = len(ticks) > 1 and ticks[-1][0] - ticks[0][0] > 0.45 * (limits[1] - limits[0])
        if spans and all(b[0] - a[0] > room * max(0.75, (len(a[1]) + len(b[1])) / 10) for a, b in pairwise(ticks)):
            return ticks
    if limits[1] - limits[0] < 0.1:
        ratios = linear_ticks((math.exp(limits[0]), math.exp(limits[1])), most)
        return [(math.log(ratio), label) for ratio, label in ratios]
    powers = linear_ticks((limits[0] / math.log(10), limits[1] / math.log(10)), most, whole=True)
    return [
        (power * math.log(10), plain(10**power, 2) if abs(power) < 3 else f"10{label.translate(RAISED)}")
        for power, label in powers
    ]


def padded(values: ArrayLike, margin: float = 0.05) -> Range:
    """The range of the values, widened at each end by the share `margin`."""
    lower, upper = float(np.min(values)), float(np.max(values))
    pad = margin * (upper - lower) or 1.0
    return lower - pad, upper + pad
