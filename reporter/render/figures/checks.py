"""Figures that check the computation and the model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from analyses.checks.predictive_checks import PosteriorCheck
from reporter.estimation.computation import Trace
from reporter.render.figures.axes import Axis, linear_ticks, padded
from reporter.render.figures.canvas import FULL_WIDTH, LINE, TEXT_WIDTH, Canvas, Labels, Panel, text_height
from reporter.render.figures.style import BLUE, GREY, INK, MID_BLUE, PALE_BLUE, VERMILION

CHAIN_COLORS = (PALE_BLUE, VERMILION, MID_BLUE, BLUE)
ROW = 0.42


def convergence(traces: Sequence[Trace], names: Labels, heads: Labels, axes: Labels) -> Figure:
    """A row for each parameter: its chains, its density on the same scale, and its autocorrelation."""
    canvas = Canvas(FULL_WIDTH)
    lefts, widths = (1.85, 4.62, 5.62), (2.68, 0.6, 1.0)
    for left, head in zip(lefts, heads, strict=True):
        canvas.text(left, 0, head, weight=600)
    top = LINE + 0.08
    for trace, name in zip(traces, names, strict=True):
        middle, reach = trace.density.median, 6 * trace.density.spread
        ys = padded(np.clip([trace.draws.min(), trace.draws.max()], middle - reach, middle + reach), 0.02)
        lags = np.arange(len(trace.autocorrelation))
        chains = Panel(canvas, lefts[0], top, widths[0], ROW, (trace.iterations[0], trace.iterations[-1]), ys)
        density = Panel(canvas, lefts[1], top, widths[1], ROW, (0, trace.density.pdf.max()), ys)
        memory = Panel(canvas, lefts[2], top, widths[2], ROW, (-0.6, lags[-1] + 0.6), (-0.1, 1))
        height = text_height(name, 1.3)
        canvas.text(0, top + max(0, ROW - height) / 2, name, 1.3)
        for number, draws in enumerate(trace.draws):
            chains.curve(trace.iterations, draws, color=CHAIN_COLORS[number % 4], linewidth=0.3)
        ticks = linear_ticks(ys, 3)
        chains.y_axis(ticks[:: 1 + (len(ticks) > 3)])
        x, pdf = trace.density.x[::6], trace.density.pdf[::6]
        canvas.fill_polygon(density.x(np.r_[0, pdf, 0]), density.y(np.r_[x[0], x, x[-1]]), MID_BLUE)
        ends = np.column_stack([np.zeros(len(lags)), trace.autocorrelation])
        canvas.segments(memory.x(lags)[:, None], memory.y(ends), color=BLUE, linewidth=1.6)
        memory.curve(memory.xs, [0, 0], color=GREY, linewidth=0.4)
        memory.y_axis([(0, "0"), (1, "1")])
        top += max(ROW, height) + 0.12
    for panel, label in zip((chains, memory), axes, strict=True):
        shifted = Panel(canvas, panel.left, top - 0.08, panel.width, 0, panel.xs)
        bottom = shifted.x_axis(linear_ticks(panel.xs, 5 if panel is chains else 3))
        Axis(label).caption(canvas, panel.left, panel.right, bottom)
    return canvas.finish()


def replication(check: PosteriorCheck, arms: Labels, categories: Labels, labels: Labels, legend: Labels) -> Figure:
    """For each arm, the observed counts as bars and the replicated ones as medians with 95% ranges."""
    columns = min(len(arms), 3)
    canvas = Canvas(FULL_WIDTH if columns > 2 else TEXT_WIDTH)
    marker = {"marker": "o", "markersize": 2.8, "color": INK, "linestyle": ""}
    top = canvas.legend(0.55, 0, [(legend[0], {"color": PALE_BLUE, "linewidth": 6}), (legend[1], marker)]) + 0.1
    width, edges = (canvas.width - 0.5) / columns, check.bins
    centers, half = (edges[1:] + edges[:-1]) / 2, 0.44 * np.diff(edges)
    xs, ys = (edges[0], edges[-1]), (0, 1.05 * max(check.observed.max(), check.predicted.max(), 1))
    for start in range(0, len(arms), columns):
        head = max(text_height(arm, width - 0.2) for arm in arms[start : start + columns]) + 0.06
        for arm in range(start, min(start + columns, len(arms))):
            panel = Panel(canvas, 0.55 + (arm - start) * width, top + head, width - 0.2, 0.95, xs, ys)
            canvas.text(panel.left, top, arms[arm], panel.width, weight=600)
            outline = np.column_stack([centers - half, centers - half, centers + half, centers + half]).ravel()
            panel.fill(outline, np.outer(check.observed[arm], [0, 1, 1, 0]).ravel(), PALE_BLUE)
            lower, middle, upper = check.predicted[:, arm]
            canvas.segments(panel.x(centers)[:, None], panel.y(np.column_stack([lower, upper])), linewidth=0.7)
            panel.curve(centers, middle, **marker)
            panel.y_axis([(y, label if arm == start else "") for y, label in linear_ticks(ys, 4, whole=True)])
            ticks = list(zip(centers, categories, strict=True)) if categories else Axis("").ticks_across(panel)
            bottom = panel.x_axis(ticks)
        canvas.upright_text(0, panel.top + panel.height / 2, labels[1], panel.height + 0.2)
        top = bottom + 0.06
    Axis(labels[0]).caption(canvas, 0.55, canvas.width - 0.15, bottom)
    return canvas.finish()
