"""The figures of a monitoring report, drawn from its stored results."""

from collections.abc import Sequence
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from reporter.render.figures.axes import Axis, linear_ticks, padded
from reporter.render.figures.canvas import FULL_WIDTH, LINE, TEXT_WIDTH, Canvas, Labels, Panel, Range, text_height
from reporter.render.figures.catalog import Catalog, offered
from reporter.render.figures.style import BLUE, GREY, INK, PALE_BLUE, SERIES, series_style
from reporter.results.monitoring import Enrollment

MARKERS = "os^Dv<>"
Bars = tuple[str, Sequence[float | None], Labels]  # a label, with a value and its text for each group
Series = tuple[str, Sequence[tuple[date, float]], Sequence[tuple[date, float]]]  # a label, its reports and its looks


def _date_ticks(limits: Range, most: int) -> list[tuple[float, str]]:
    first, last = (date.fromordinal(int(each)) for each in limits)
    if limits[1] - limits[0] < 100:
        days = range(int(limits[0]) + 1, int(limits[1]) + 1, int((limits[1] - limits[0]) / most) + 1)
        return [(day, f"{date.fromordinal(day):%b} {date.fromordinal(day).day}") for day in days]
    months = range(12 * first.year + first.month, 12 * last.year + last.month)
    step = next((each for each in (1, 2, 3, 6, 12, 24, 60, 120) if len(months) <= each * most), 600)
    starts = [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
    return [(start.toordinal(), f"{start:%b %Y}" if step < 12 else str(start.year)) for start in starts]


def _enrollment(record: Enrollment, cutoff: date, label: str, legend: Labels) -> Figure:
    canvas, today, n = Canvas(TEXT_WIDTH), cutoff.toordinal(), record.totals[-1]
    days = [day.toordinal() for day in record.days]
    forecast = [[total, *map(date.toordinal, ends)] for total, *ends in record.forecast]
    ahead = np.array([[n, today, today, today], *forecast])
    deadline = record.by.toordinal() if record.by else today
    styles: list[dict[str, Any]] = [
        {"color": BLUE, "linewidth": 1.5},
        {"color": GREY, "linewidth": 0.8, "linestyle": (0, (1, 1.6))},
        {"color": BLUE, "linewidth": 0.9, "linestyle": (0, (4, 2))},
    ]
    shown = [True, bool(record.target), bool(record.forecast)]
    top = canvas.legend(0.55, 0, list(compress(zip(legend, styles, strict=True), shown)))
    end = max(deadline, min(ahead[-1, 3], 1.5 * ahead[-1, 2] - 0.5 * days[0]), days[0] + 7)
    ys = (0, 1.05 * max(n, record.target or 0))
    panel = Panel(canvas, 0.55, top + 0.08, 4.7, 1.35, padded([days[0], end], 0.02), ys)
    if record.forecast:
        canvas.fill_polygon(
            panel.x(np.r_[ahead[:, 1], ahead[::-1, 3]]), panel.y(np.r_[ahead[:, 0], ahead[::-1, 0]]), PALE_BLUE
        )
        panel.curve(ahead[:, 2], ahead[:, 0], **styles[2])
    if record.target:
        pace = [0 if record.by else record.target, record.target, record.target]
        panel.curve([days[0], deadline, end], pace, **styles[1])
    panel.curve(np.repeat([*days, today], 2)[:-1], np.repeat([0, *record.totals], 2)[1:], **styles[0])
    panel.y_axis(linear_ticks(panel.ys, 4, whole=True))
    canvas.upright_text(0, panel.top + panel.height / 2, label, panel.height)
    panel.x_axis(_date_ticks(panel.xs, 7))
    return canvas.finish()


def _bars(rows: Sequence[Bars], groups: Labels, axis: Axis) -> Figure:
    canvas, colors = Canvas(TEXT_WIDTH), SERIES * 2
    keys = [(group, {"color": color, "linewidth": 5}) for group, color in zip(groups, colors, strict=False)]
    top = canvas.legend(0, 0, keys) + 0.1 if groups else 0.0
    labels = min(2.0, 0.15 + 0.068 * max(len(label) for label, _, _ in rows))
    heights = [max(text_height(label, labels), LINE * len(values)) + 0.05 for label, values, _ in rows]
    largest = max(value or 0 for _, values, _ in rows for value in values) or 1
    panel = Panel(canvas, labels + 0.05, top, TEXT_WIDTH - labels - 0.75, sum(heights), (0, largest))
    tops = top + np.cumsum([0, *heights[:-1]])
    for (label, values, texts), y in zip(rows, tops, strict=True):
        canvas.text(0, y, label, labels)
        for place, (value, text) in enumerate(zip(values, texts, strict=True)):
            canvas.text(float(panel.x(value or 0)) + 0.05, y + place * LINE, text)
    for place in range(len(rows[0][1])):
        ends = panel.x([[0, values[place] or 0] for _, values, _ in rows])
        canvas.segments(ends, tops[:, None] + (place + 0.55) * LINE, color=colors[place], linewidth=6.5)
    ticks = linear_ticks(panel.xs, 5, axis.percent, not axis.percent)
    axis.caption(canvas, panel.left, panel.right, panel.x_axis(ticks))
    return canvas.finish()


def _paths(panels: Sequence[tuple[str, Sequence[Series], Sequence[float]]], legend: Labels) -> Figure:
    """Guidelines' values over time. Each panel is a title, a path for each arm, and thresholds."""
    canvas, columns = Canvas(FULL_WIDTH), min(len(panels), 3)
    limit: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (1, 1.6))}
    ring: dict[str, Any] = {"marker": "o", "markersize": 6, "markerfacecolor": "none", "linestyle": ""}
    keys = [(path[0], series_style(number)) for number, path in enumerate(panels[0][1]) if path[0]]
    bottom = top = canvas.legend(0.4, 0, [*keys, (legend[0], limit), (legend[1], ring | {"color": INK})])
    days = [day.toordinal() for _, paths, _ in panels for path in paths for day, _ in (*path[1], *path[2])]
    xs, width = padded([min(days) - 2, max(days) + 2]), FULL_WIDTH / columns
    for place, (title, paths, thresholds) in enumerate(panels):
        top, left = top if place % columns else bottom + 0.1, place % columns * width + 0.4
        canvas.text(left, top, title, width - 0.5, weight=600)
        titles = max(text_height(each[0], width - 0.5) for each in panels)
        panel = Panel(canvas, left, top + titles + 0.08, width - 0.55, 1.1, xs, (-0.04, 1.04))
        for threshold in thresholds:
            panel.curve(xs, [threshold] * 2, **limit)
        for number, (_, reports, looks) in enumerate(paths):
            style = series_style(number)
            dots = style | {"marker": MARKERS[number % len(MARKERS)], "markersize": 2.2, "linewidth": 0.9}
            for points, look in ((reports, dots), (looks, ring | {"color": style["color"]})):
                if points:
                    panel.curve([day.toordinal() for day, _ in points], [value for _, value in points], **look)
        panel.y_axis([(0, "0%"), (0.5, "50%"), (1, "100%")])
        bottom = panel.x_axis(_date_ticks(xs, max(2, int(panel.width / 0.55))))
    return canvas.finish()


class MonitoringCatalog(Catalog):
    bars = offered(_bars)
    enrollment = offered(_enrollment)
    paths = offered(_paths)
