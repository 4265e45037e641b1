"""A figure laid out in inches from its top left corner. Under a larger font it is stretched, as far as a page allows.

Panels draw straight onto the `Figure`. Matplotlib's `Axes` and layout engines would take several times as long.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from reporter.render.figures.style import FONT_SIZE, INK, RULE

FULL_WIDTH, TEXT_WIDTH, WIDEST = 6.7, 5.35, 7.2
LINE = 0.125  # the height of a line of text
TICK = 0.04

Range = tuple[float, float]
Labels = Sequence[str]


def _stretch() -> tuple[float, float]:
    """Across and down."""
    scale = matplotlib.rcParams["font.size"] / FONT_SIZE
    return min(scale, WIDEST / FULL_WIDTH), scale


def letters(text: str) -> float:
    """The length of a text, in letters of the usual font."""
    across, down = _stretch()
    return len(text) * down / across


def wrapped(text: str, width: float) -> list[str]:
    """The lines of `text` in a column `width` inches wide. Capitals are the wider letters."""
    letter = FONT_SIZE / 72 * (0.52 + 0.16 * sum(map(str.isupper, text)) / max(len(text), 1))
    return textwrap.wrap(text, max(4, int(width / letter / letters("x")))) or [""]


def text_height(text: str, width: float) -> float:
    return LINE * len(wrapped(text, width))


class Canvas:
    def __init__(self, width: float) -> None:
        self.figure, self.width, self.height = Figure(), width, 0.0
        self._flip = Affine2D()
        self._inches = self._flip + self.figure.dpi_scale_trans

    def finish(self) -> Figure:
        """The figure, just tall enough for what was drawn."""
        height, (across, down) = self.height + 0.06, _stretch()
        self.figure.set_size_inches(self.width * across, height * down)
        self._flip.scale(1, -1).translate(0, height).scale(across, down)
        return self.figure

    def text(self, x: float, top: float, text: str, width: float | None = None, **style: Any) -> float:
        """Write `text`, wrapped to `width` if given. Returns where the next line would start."""
        lines = wrapped(text, width) if width else [text]
        for number, line in enumerate(lines if text else ()):
            self.figure.add_artist(Text(x, top + (number + 0.76) * LINE, line, transform=self._inches, **style))
        self.height = max(self.height, top + LINE * len(lines))
        return top + LINE * len(lines)

    def upright_text(self, left: float, middle: float, text: str, length: float) -> None:
        for number, line in enumerate(wrapped(text, length)):
            x = left + (number + 0.8) * LINE
            turned = Text(x, middle, line, transform=self._inches, rotation=90, rotation_mode="anchor", ha="center")
            self.figure.add_artist(turned)

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        style.setdefault("color", INK)
        self.figure.add_artist(Line2D(np.asarray(x), np.asarray(y), transform=self._inches, **style))

    def segments(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        """Many separate lines, one for each row of `x` and `y`, as a single element."""
        parts = np.broadcast_arrays(np.atleast_2d(x) * 1.0, np.atleast_2d(y) * 1.0)
        rows = (np.pad(part, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for part in parts)
        self.line(*rows, **({"solid_capstyle": "butt"} | style))

    def fill_polygon(self, x: ArrayLike, y: ArrayLike, color: str) -> None:
        self.figure.add_artist(Polygon(np.column_stack([x, y]), transform=self._inches, facecolor=color, linewidth=0))

    def legend(self, left: float, top: float, entries: Sequence[tuple[str, dict[str, Any]]]) -> float:
        """Keys in a row, or in several. Returns where the next line would start."""
        x, bottom = left, top
        for label, style in entries:
            room = self.width - left - 0.42
            width = 0.55 + min(room, letters(label) * 0.057)
            if x + width > self.width and x > left:
                x, top = left, bottom + 0.03
            if "marker" in style:
                self.line([x + 0.17], [top + LINE / 2], **style)
            else:
                self.line([x, x + 0.32], [top + LINE / 2] * 2, **({"solid_capstyle": "butt"} | style))
            bottom = max(bottom, self.text(x + 0.38, top, label, room))
            x += width
        return bottom


@dataclass(frozen=True)
class Panel:
    """A rectangle of a canvas, with the ranges of data that span it. A ratio's range is that of its logarithm."""

    canvas: Canvas
    left: float
    top: float
    width: float
    height: float
    xs: Range
    ys: Range = (0, 1)

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def right(self) -> float:
        return self.left + self.width

    def x(self, values: ArrayLike) -> Any:
        """The places of data values across the canvas, in inches."""
        return self.left + self.width * np.clip((np.asarray(values) - self.xs[0]) / (self.xs[1] - self.xs[0]), 0, 1)

    def y(self, values: ArrayLike) -> Any:
        """The places of data values down the canvas, in inches."""
        return self.bottom - self.height * np.clip((np.asarray(values) - self.ys[0]) / (self.ys[1] - self.ys[0]), 0, 1)

    def curve(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self.canvas.line(self.x(x), self.y(y), **style)

    def fill(self, x: Any, y: Any, color: str, floor: ArrayLike | None = None) -> None:
        if len(x):
            lower = np.broadcast_to(self.ys[0] if floor is None else floor, np.shape(x))
            self.canvas.fill_polygon(self.x(np.r_[x, x[::-1]]), self.y(np.r_[y, lower[::-1]]), color)

    def vertical(self, x: float | None, **style: Any) -> None:
        if x is not None and min(self.xs) <= x <= max(self.xs):
            self.curve([x, x], self.ys, **({"color": RULE, "linewidth": 0.6} | style))

    def x_axis(self, ticks: Sequence[tuple[float, str]]) -> float:
        """Draw the horizontal axis. Returns where the next line of text would start."""
        places = self.x([value for value, _ in ticks])
        self.canvas.line([self.left, self.right], [self.bottom] * 2, linewidth=0.6)
        self.canvas.segments(places[:, None], [self.bottom, self.bottom + TICK], linewidth=0.6)
        for place, (_, label) in zip(places, ticks, strict=True):
            half = 0.031 * letters(label)
            if label:
                center = min(max(place, half), self.canvas.width - half)
                self.canvas.text(center, self.bottom + TICK + 0.015, label, ha="center")
        return self.bottom + TICK + LINE + 0.05

    def y_axis(self, ticks: Sequence[tuple[float, str]]) -> None:
        places = self.y([value for value, _ in ticks])
        self.canvas.line([self.left] * 2, [self.top, self.bottom], linewidth=0.6)
        self.canvas.segments([self.left - TICK, self.left], places[:, None], linewidth=0.6)
        for place, (_, label) in zip(places, ticks, strict=True):
            self.canvas.text(self.left - TICK - 0.03, place - LINE / 2, label, ha="right")
