"""Forest plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from reporter.render.figures.axes import Axis
from reporter.render.figures.canvas import FULL_WIDTH, LINE, Canvas, Labels, Panel, Range, letters, text_height
from reporter.render.figures.style import BLUE, GREY, INK, VERMILION

MARKERS: dict[str, dict[str, Any]] = {
    "posterior": {"marker": "s", "markersize": 4, "color": BLUE},
    "external": {"marker": "^", "markersize": 4.4, "color": VERMILION},
    "classical": {"marker": "o", "markersize": 4.2, "color": INK, "markerfacecolor": "white", "markeredgewidth": 0.9},
}


@dataclass(frozen=True)
class Row:
    label: str
    kind: str = "heading"  # or one of MARKERS
    text: str = ""
    values: tuple[float, float, float] | None = None  # the lower limit, estimate and upper limit, on the axis's scale


def forest(rows: Sequence[Row], axis: Axis, heads: Labels) -> Figure:
    """A forest plot. An interval far wider than the rest runs to the edge and ends in an arrow."""
    values = np.array([row.values for row in rows if row.values])
    reach = 2 * np.median(values[:, 2] - values[:, 0])
    limits = np.clip(values, values[:, 1].min() - reach, values[:, 1].max() + reach)
    canvas, columns, top = _headed(rows, heads)
    panel = _plot(canvas, rows, axis, axis.spanning(limits.ravel().tolist(), 0.05), columns, top)
    axis.caption(canvas, panel.left - 0.3, panel.right + 0.3, panel.x_axis(axis.ticks_across(panel)))
    return canvas.finish()


def across(panels: Sequence[tuple[Sequence[Row], Axis, bool]], sides: Axis, heads: Labels) -> Figure:
    """A forest plot across outcomes, whose nulls line up. Each panel is rows, an axis, and whether that is reversed."""
    canvas, columns, top = _headed([row for rows, _, _ in panels for row in rows], heads)
    for rows, axis, turned in panels:
        reach = 1.1 * float(np.abs([row.values for row in rows if row.values]).max())
        panel = _plot(canvas, rows, axis, (reach, -reach) if turned else (-reach, reach), columns, top)
        top = panel.x_axis(axis.ticks((-reach, reach), 5))
    sides.caption(canvas, panel.left - 0.3, panel.right + 0.3, top - LINE)
    return canvas.finish()


def _headed(rows: Sequence[Row], heads: Labels) -> tuple[Canvas, Range, float]:
    """A canvas with the columns' heads; the widths of the labels and of the numbers; and where the rows start."""
    canvas = Canvas(FULL_WIDTH)
    labels = float(np.clip(0.058 * max(letters(row.label) for row in rows) + 0.3, 1.4, 2.3))
    numbers = float(np.clip(0.06 * max(letters(row.text) for row in rows) + 0.1, 1.5, 2.3))
    top = canvas.text(0, 0, heads[0], labels, weight=600)
    top = max(top, canvas.text(FULL_WIDTH, 0, heads[1], numbers, ha="right", weight=600))
    canvas.line([0, FULL_WIDTH], [top + 0.04] * 2, linewidth=0.6)
    return canvas, (labels, numbers), top + 0.08


def _plot(canvas: Canvas, rows: Sequence[Row], axis: Axis, xs: Range, columns: Range, top: float) -> Panel:
    labels, numbers = columns
    widths = [labels - 0.15 if row.kind != "heading" else labels for row in rows]
    heights = [text_height(row.label, width) + 0.045 for row, width in zip(rows, widths, strict=True)]
    panel = Panel(canvas, labels + 0.1, top, FULL_WIDTH - labels - numbers - 0.2, sum(heights) + 0.02, xs)
    panel.vertical(axis.null)
    tops = panel.top + np.cumsum([0.02, *heights[:-1]])
    for row, width, y in zip(rows, widths, tops, strict=True):
        heading = row.kind == "heading"
        canvas.text(0 if heading else 0.12, y, row.label, width, weight=600 if heading else 400)
        canvas.text(FULL_WIDTH, y, row.text, ha="right", color=GREY if heading else INK)
    middles = list(zip(rows, tops + LINE / 2, strict=True))
    for kind, marker in MARKERS.items():
        if drawn := [(*row.values, y) for row, y in middles if row.kind == kind and row.values]:
            lower, point, upper, y = np.array(drawn).T
            ends = np.column_stack([panel.x(lower), panel.x(upper)])
            canvas.segments(ends, y[:, None], color=marker["color"], linewidth=1)
            canvas.line(panel.x(point), y, linestyle="", **marker)
            for beyond, edge, arrow in ((lower < min(xs), panel.left, "<"), (upper > max(xs), panel.right, ">")):
                if beyond.any():
                    style = {"linestyle": "", "marker": arrow, "markersize": 3, "color": marker["color"]}
                    canvas.line([edge] * beyond.sum(), y[beyond], **style)
    return panel
