"""The figure that each type of outcome has of its own."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from analyses.classical.kaplan_meier import kaplan_meier
from analyses.core.arrays import Array, Index
from reporter.outcomes.modeler import TimeCourse
from reporter.render.figures.axes import Axis, linear_ticks, padded
from reporter.render.figures.canvas import FULL_WIDTH, LINE, TEXT_WIDTH, Canvas, Labels, Panel, text_height
from reporter.render.figures.style import BLUE, INK, SERIES, series_style
from reporter.render.numbers import fixed

MARKERS = "osD^vP"


def _tint(color: str, share: float) -> str:
    red, green, blue = (1 - share * (1 - part) for part in to_rgb(color))
    return to_hex((red, green, blue))


def _keys(canvas: Canvas, left: float, arms: Labels) -> float:
    return canvas.legend(left, 0, [(arm, series_style(number)) for number, arm in enumerate(arms)]) + 0.1


def survival(y: Array, arm: Index, course: TimeCourse, arms: Labels, labels: Labels) -> Figure:
    """Kaplan-Meier steps over the posterior's bands, and the numbers at risk, whose label comes last."""
    canvas, left = Canvas(FULL_WIDTH), 1.65
    panel = Panel(canvas, left, _keys(canvas, left, arms), FULL_WIDTH - left - 0.2, 2.0, (0, float(y[:, 0].max())))
    stairs = []
    for bands in course.bands.transpose(2, 0, 1):
        followed = ~np.isnan(bands[0])
        stairs.append((np.repeat(course.times[followed], 2)[1:], np.repeat(bands[:, followed], 2, axis=1)[:, :-1]))
    for number, (corners, (lower, _, upper)) in enumerate(stairs):
        panel.fill(corners, upper, _tint(SERIES[number % len(SERIES)], 0.16), floor=lower)
    for number in range(len(arms)):
        own = y[arm == number]
        times, estimate = kaplan_meier(own[:, 0], own[:, 1])
        steps = np.unique(np.r_[0, np.flatnonzero(np.diff(np.round(estimate, 3))) + 1, len(times) - 1])
        panel.curve(stairs[number][0], stairs[number][1][1], color=SERIES[number % len(SERIES)], linewidth=0.45)
        panel.curve(times[steps], estimate[steps], drawstyle="steps-post", **series_style(number))
    panel.y_axis(linear_ticks((0, 1), 5, percent=True))
    canvas.upright_text(left - 0.62, panel.top + panel.height / 2, labels[1], panel.height)
    ticks = linear_ticks(panel.xs, 8)
    top = canvas.text(0, Axis(labels[0]).caption(canvas, left, panel.right, panel.x_axis(ticks)), labels[2], weight=600)
    for number, name in enumerate(arms):
        for time, _ in ticks:
            canvas.text(float(panel.x(time)), top + 0.02, fixed(int((y[arm == number, 0] >= time).sum())), ha="center")
        top = canvas.text(0, top + 0.02, name, left - 0.25)
    return canvas.finish()


def trajectories(y: Array, arm: Index, course: TimeCourse, arms: Labels, visits: Labels, labels: Labels) -> Figure:
    """Posterior means with their intervals at each visit, beside the observed means as open marks."""
    canvas, times = Canvas(TEXT_WIDTH), course.times
    seen = np.array([np.nanmean(y[arm == number], axis=0) for number in range(len(arms))])
    xs, ys = padded(times, 0.08), padded(np.r_[course.bands.ravel(), seen.ravel()])
    panel = Panel(canvas, 0.7, _keys(canvas, 0.7, arms), TEXT_WIDTH - 0.85, 1.8, xs, ys)
    for number in range(len(arms)):
        x, style = panel.x(times) + 0.07 * (number - (len(arms) - 1) / 2), series_style(number)
        lower, middle, upper = panel.y(course.bands[:, :, number])
        mark = {"marker": MARKERS[number % len(MARKERS)], "markersize": 3.6, "color": style["color"]}
        canvas.segments(x[:, None], np.column_stack([lower, upper]), color=style["color"], linewidth=0.7)
        canvas.line(x, middle, **(style | mark))
        canvas.line(x, panel.y(seen[number]), linestyle="", markerfacecolor="white", markeredgewidth=0.7, **mark)
    panel.y_axis(linear_ticks(panel.ys, 5))
    canvas.upright_text(0, panel.top + panel.height / 2, labels[1], panel.height)
    room = float(np.diff(panel.x(times)).min(initial=1))
    top = panel.x_axis([(time, "") for time in times]) - LINE - 0.03
    places = panel.x(times).tolist()
    bottom = max(canvas.text(x, top, name, room, ha="center") for x, name in zip(places, visits, strict=True))
    Axis(labels[0]).caption(canvas, panel.left, panel.right, bottom + 0.03)
    return canvas.finish()


def stacked(shares: Sequence[Sequence[float]], arms: Labels, levels: Labels, label: str) -> Figure:
    """One bar for each arm, its levels from pale to dark."""
    canvas, left = Canvas(FULL_WIDTH), 1.45
    depths = np.linspace(0.1, 1, len(levels))
    keys = [(level, {"color": _tint(BLUE, depth), "linewidth": 7}) for level, depth in zip(levels, depths, strict=True)]
    top, previous = canvas.legend(left, 0, keys) + 0.12, None
    for name, own in zip(arms, shares, strict=True):
        height = max(0.3, text_height(name, left - 0.1))
        panel = Panel(canvas, left, top, FULL_WIDTH - left - 0.2, height, (0, 1))
        canvas.text(0, top + (height - text_height(name, left - 0.1)) / 2, name, left - 0.1)
        edges = np.r_[0, np.cumsum(own)]
        for start, end, depth in zip(edges, edges[1:], depths, strict=False):
            panel.fill(np.array([start, end]), [1, 1], _tint(BLUE, depth))
            if end - start > 0.055:
                color = "white" if depth > 0.6 else INK
                x, y = float(panel.x((start + end) / 2)), top + (height - LINE) / 2
                canvas.text(x, y, f"{fixed(100 * (end - start))}%", ha="center", color=color)
        canvas.segments(panel.x(edges[1:-1])[:, None], [top, panel.bottom], color="white", linewidth=0.6)
        if previous is not None:
            canvas.segments(np.column_stack([previous, panel.x(edges[1:-1])]), [top - 0.14, top], linewidth=0.3)
        top, previous = panel.bottom + 0.14, panel.x(edges[1:-1])
    foot = Panel(canvas, left, top - 0.09, panel.width, 0, (0, 1))
    Axis(label).caption(canvas, left, foot.right, foot.x_axis(linear_ticks((0, 1), 5, percent=True)))
    return canvas.finish()
