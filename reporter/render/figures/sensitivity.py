"""What priors imply before the data, and how the result moves with them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from analyses.checks.predictive_checks import PriorCheck
from analyses.methods.prior_sensitivity import Sweep
from reporter.render.figures.axes import Axis, linear_ticks, padded
from reporter.render.figures.canvas import FULL_WIDTH, TEXT_WIDTH, Canvas, Labels, Panel, text_height
from reporter.render.figures.style import BLUE, DASHES, MID_BLUE, PALE_BLUE, RULE, VERMILION


def sweeps(both: Sequence[Sweep], threshold: float, across: Sequence[Axis], down: Sequence[Axis]) -> Figure:
    """Columns for the prior's SD and its mean; rows for the estimate, the probability and the Bayes factor."""
    canvas = Canvas(FULL_WIDTH)
    factors = np.concatenate([each.log_bayes_factors for each in both])
    effects = padded([0, *np.concatenate([each.quantiles.ravel() for each in both])])
    ranges = effects, (0.0, 1.0), padded([-1.2, 1.2, *np.clip(factors, factors.max() - 25, None)])
    for column, (sweep, axis) in enumerate(zip(both, across, strict=True)):
        x = sweep.values
        rows = sweep.quantiles[:, 1], sweep.probabilities, sweep.log_bayes_factors
        for row, (y, ys, mark) in enumerate(zip(rows, ranges, (0, threshold, 0), strict=True)):
            panel = Panel(canvas, 0.85 + 2.98 * column, 0.07 + 0.92 * row, 2.72, 0.76, (x[0], x[-1]), ys)
            if row == 0:
                panel.fill(x, sweep.quantiles[:, 2], PALE_BLUE, floor=sweep.quantiles[:, 0])
            panel.curve(panel.xs, [mark, mark], color=RULE, linewidth=0.6)
            for tipping_point in sweep.tipping_points:
                panel.vertical(tipping_point, color=VERMILION, linestyle=DASHES[1], linewidth=0.9)
            panel.curve(x[y >= ys[0]], y[y >= ys[0]], color=BLUE)
            panel.y_axis([(value, "" if column else label) for value, label in down[row].ticks(ys, 3)])
            bottom = panel.x_axis([(value, label if row == 2 else "") for value, label in axis.ticks_across(panel)])
            if not column:
                canvas.upright_text(0, panel.top + panel.height / 2, down[row].label, 0.95)
        axis.caption(canvas, panel.left, panel.right, bottom)
    return canvas.finish()


def forecasts(checks: Sequence[PriorCheck], titles: Labels, arms: Labels, axis: Axis, labels: Labels) -> Figure:
    """For each prior, the histogram of simulated studies and, where there are arms, lines from control to treatment."""
    lined = checks[0].lines is not None
    canvas, top = Canvas(FULL_WIDTH if lined else TEXT_WIDTH), 0.0
    for check, title in zip(checks, titles, strict=True):
        top = canvas.text(0.55, top, title, canvas.width - 0.6, weight=600) + 0.06 if title else top + 0.06
        xs, ys = (check.edges[0], check.edges[-1]), (0.0, 1.05 * check.counts.max() or 1)
        panel = Panel(canvas, 0.55, top, 2.6 if lined else 4.65, 0.9, xs, ys)
        panel.fill(np.repeat(check.edges, 2)[1:-1], np.repeat(check.counts, 2), MID_BLUE)
        panel.y_axis(linear_ticks(panel.ys, 3, whole=True))
        canvas.upright_text(0, top + 0.45, labels[0], 1.1)
        bottom = axis.caption(canvas, panel.left, panel.right, panel.x_axis(axis.ticks_across(panel)), sides=False)
        if check.lines is not None:
            lines = check.lines[:, :2]
            ys = padded(np.quantile(lines, [0.01, 0.99]), 0.02)
            ys = (max(ys[0], 0), min(ys[1], 1)) if axis.percent else ys
            panel = Panel(canvas, 4.1, top, 2.5, 0.9, (-0.3, 1.3), ys)
            canvas.segments(panel.x([0, 1]), panel.y(lines), color=BLUE, linewidth=0.35, alpha=0.55)
            panel.y_axis(axis.ticks(panel.ys, 3))
            canvas.upright_text(3.38, top + 0.45, labels[1], 1.1)
            panel.x_axis([(0, ""), (1, "")])
            for place, arm in enumerate(arms[:2]):
                canvas.text(float(panel.x(place)), panel.bottom + 0.055, arm, 1.15, ha="center")
                bottom = max(bottom, panel.bottom + 0.055 + text_height(arm, 1.15))
        top = bottom + 0.1
    return canvas.finish()
