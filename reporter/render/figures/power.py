"""A design's power curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from reporter.render.figures.axes import Axis, linear_ticks
from reporter.render.figures.canvas import TEXT_WIDTH, Canvas, Labels, Panel
from reporter.render.figures.style import series_style
from reporter.results.simulation import PowerCurve

ERROR_BARS = 2  # Monte Carlo errors to each side


def power(curves: Sequence[PowerCurve], names: Labels, axis: Axis, label: str) -> Figure:
    """The probability of success against the true effect. Bars reach two Monte Carlo errors to each side."""
    canvas = Canvas(TEXT_WIDTH)
    places = [np.log(curve.effects) if axis.log else np.array(curve.effects) for curve in curves]
    top = canvas.legend(0.6, 0, [(name, series_style(at)) for at, name in enumerate(names)]) if names[1:] else 0
    panel = Panel(canvas, 0.6, top + 0.1, 4.6, 1.7, axis.spanning(np.concatenate(places).tolist(), 0.04))
    panel.vertical(axis.null)
    for at, (curve, x) in enumerate(zip(curves, places, strict=True)):
        (p, error), style = np.transpose(curve.p_success), series_style(at)
        panel.curve(x, p, marker="o", markersize=2.5, **style)
        bars = panel.y(p[:, None] + error[:, None] * [-ERROR_BARS, ERROR_BARS])
        canvas.segments(panel.x(x)[:, None], bars, color=style["color"], linewidth=0.7)
    panel.y_axis(linear_ticks(panel.ys, 5, percent=True))
    canvas.upright_text(0, panel.top + panel.height / 2, label, panel.height)
    axis.caption(canvas, panel.left, panel.right, panel.x_axis(axis.ticks_across(panel)))
    return canvas.finish()
