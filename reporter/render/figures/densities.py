"""Priors, likelihoods and posteriors of an effect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.core.distributions import Distribution
from analyses.engine.fit import Effect
from reporter.render.figures.axes import Axis, linear_ticks
from reporter.render.figures.canvas import FULL_WIDTH, LINE, TEXT_WIDTH, Canvas, Labels, Panel, Range, text_height
from reporter.render.figures.style import BLUE, DASHES, MID_BLUE, PALE, PALE_BLUE, VERMILION, series_style

POINTS = 240


def _grid(xs: Range, *details: Range) -> Array:
    """Points across a range, and as many again across each narrow stretch that matters."""
    hair = (xs[1] - xs[0]) / 1000  # a density may be infinite at a bound
    x = np.concatenate([np.linspace(*each, POINTS) for each in (xs, *details)])
    return np.unique(np.clip(x, xs[0] + hair, xs[1] - hair))


def _heights(density: Density, x: Array) -> Array:
    return np.asarray(np.interp(x, density.x, density.pdf, left=0, right=0))


def _top(x: Array, density: Array) -> float:
    """The height to show, which a spike at a bound does not set."""
    inner = np.abs(x - (x[0] + x[-1]) / 2) < 0.495 * (x[-1] - x[0])
    return float(density[inner].max())


def priors(distributions: Sequence[Distribution], labels: Labels, axis: Axis, density_label: str) -> Figure:
    """The priors overlaid, on a range that shows the widest as flat without squeezing the narrowest to a line."""
    reach = 9 * min(prior.spread for prior in distributions)
    ends = [np.clip(prior.central(0.995), prior.median - reach, prior.median + reach) for prior in distributions]
    if max(prior.spread for prior in distributions) > 3 * reach:
        ends += [np.array(prior.central(0.95)) for prior in distributions if prior.spread < 3 * reach]
    xs = axis.spanning(np.ravel(ends).tolist(), 0.02)
    canvas = Canvas(TEXT_WIDTH)
    top = canvas.legend(0.3, 0, [(label, series_style(number)) for number, label in enumerate(labels)])
    curves = [(x := _grid(xs, prior.central(0.9999)), np.exp(prior.logpdf(x))) for prior in distributions]
    panel = Panel(canvas, 0.3, top + 0.1, TEXT_WIDTH - 0.4, 1.15, xs, (0, 1.04 * max(_top(x, y) for x, y in curves)))
    panel.vertical(axis.null)
    for number, (x, y) in enumerate(curves):
        panel.curve(x, y, **series_style(number))
    panel.y_axis([])
    canvas.upright_text(0.08, panel.top + panel.height / 2, density_label, panel.height)
    axis.caption(canvas, panel.left, panel.right, panel.x_axis(axis.ticks_across(panel)))
    return canvas.finish()


def updates(effects: Sequence[Effect], titles: Labels, axis: Axis, legend: Labels) -> Figure:
    """Prior, likelihood and posterior, one panel for each effect. The likelihood is scaled to unit area."""
    columns = len(effects) if len(effects) <= 4 else 3 if len(effects) in (5, 6, 9) else 4
    canvas = Canvas(FULL_WIDTH if columns > 2 else TEXT_WIDTH)
    ranges = [effect.posterior.eti(0.998) for effect in effects]
    widest = max(np.ptp(effect.posterior.eti(0.9)) for effect in effects)
    peaks = [effect.curve.grid[effect.curve(effect.curve.grid).argmax()] for effect in effects]
    centers = [*(effect.prior.median for effect in effects if not effect.prior.bounded), *peaks]
    middle = effects[0].posterior.median
    near = np.clip([*np.ravel(ranges), *centers], middle - 3 * widest, middle + 3 * widest)
    xs = axis.spanning([*near, *(effect.posterior.median for effect in effects)], 0.08)
    styles = [{"color": VERMILION, "linestyle": DASHES[1]}, {"color": PALE, "linewidth": 6}, {"color": BLUE}]
    top = canvas.legend(0.05, 0, list(zip(legend, styles, strict=True))) + 0.1
    width = canvas.width / columns
    for start in range(0, len(effects), columns):
        row = list(zip(effects[start : start + columns], titles[start : start + columns], strict=True))
        head = max(text_height(title, width - 0.3) for _, title in row) + 0.04
        for place, (effect, title) in enumerate(row):
            x = _grid(xs, effect.posterior.eti(0.999))
            likelihood = np.exp(effect.curve(x) - effect.curve(x).max())
            likelihood /= np.trapezoid(likelihood, x)
            prior, posterior = np.exp(effect.prior.logpdf(x)), _heights(effect.posterior, x)
            highest = max(_top(x, y) for y in (prior, posterior, likelihood))
            panel = Panel(canvas, place * width + 0.05, top + head, width - 0.25, 0.95, xs, (0, 1.04 * highest))
            canvas.text(panel.left, top, title, width - 0.3, weight=600)
            panel.fill(x, likelihood, PALE)
            panel.vertical(axis.null)
            panel.curve(x, prior, **styles[0])
            panel.curve(x, posterior, **styles[2])
            bottom = panel.x_axis(axis.ticks_across(panel))
        top = bottom + 0.06
    axis.caption(canvas, 0.05, canvas.width - 0.2, bottom)
    return canvas.finish()


@dataclass(frozen=True)
class Benefit:
    """A posterior, with what to write on it."""

    posterior: Density
    title: str
    probability: str


def benefit(
    panels: Sequence[Benefit], sign: int, important: float | None, axis: Axis, labels: Labels, legend: Labels
) -> Figure:
    """Each posterior with benefit shaded, under the probability of an effect at least as favourable as each value."""
    columns = min(len(panels), 3)
    canvas = Canvas(FULL_WIDTH if columns > 1 else TEXT_WIDTH)
    posteriors = [each.posterior for each in panels]
    ends = [np.clip(each.eti(0.9995), *(each.median + np.array([-8, 8]) * each.spread)) for each in posteriors]
    xs = axis.spanning(np.ravel(ends).tolist(), 0.04)
    null = axis.null or 0
    shades = [{"color": PALE_BLUE, "linewidth": 6}, {"color": MID_BLUE, "linewidth": 6}]
    top = canvas.legend(0.7, 0, list(zip(legend, shades, strict=False))) + 0.12
    width = (canvas.width - 0.6) / columns
    for start in range(0, len(panels), columns):
        row = panels[start : start + columns]
        head = max(text_height(each.title, width - 0.25) + 0.06 for each in row) if row[0].title else 0
        for place, each in enumerate(row):
            density, left = each.posterior, 0.7 + place * width
            x = np.union1d(_grid(xs, density.eti(0.99)), np.clip([null, sign * (important or 0)], *xs))
            cumulative = np.interp(x, density.x, density.cdf if sign < 0 else 1 - density.cdf)
            pdf = _heights(density, x)
            upper = Panel(canvas, left, top + head, width - 0.22, 0.95, xs)
            lower = Panel(canvas, left, upper.bottom + 0.16, upper.width, 0.85, xs, (0, 1.04 * _top(x, pdf)))
            canvas.text(left, top, each.title, upper.width, weight=600)
            for edge, color in [(0, PALE_BLUE), *([(important, MID_BLUE)] if important else [])]:
                lower.fill(x[sign * (x - null) >= edge], pdf[sign * (x - null) >= edge], color)
            for panel, y in ((upper, cumulative), (lower, pdf)):
                panel.vertical(axis.null)
                panel.curve(x, y, color=BLUE)
            _mark_null(upper, null, float(np.interp(null, x, cumulative)), sign, each.probability)
            upper.y_axis([(p, label if place == 0 else "") for p, label in linear_ticks((0, 1), 2, percent=True)])
            upper.x_axis([(value, "") for value, _ in axis.ticks_across(upper)])
            lower.y_axis([])
            bottom = lower.x_axis(axis.ticks_across(lower))
        for panel, label in zip((upper, lower), labels, strict=True):
            canvas.upright_text(0.02, panel.top + panel.height / 2, label, panel.height + 0.1)
        top = bottom + 0.06
    axis.caption(canvas, 0.7, canvas.width - 0.12, bottom)
    return canvas.finish()


def _mark_null(panel: Panel, null: float, probability: float, sign: int, label: str) -> None:
    """A dot where the curve crosses the null, labelled in a corner that the curve leaves free."""
    x, y = float(panel.x(null)), float(panel.y(probability))
    panel.canvas.line([x], [y], marker="o", markersize=3.6, color=BLUE)
    below = probability > 0.5
    to_right = (sign < 0) == below
    if not (panel.left + 0.45 < x if not to_right else x < panel.right - 0.45):
        to_right = not to_right
    top = y + 0.04 if below else y - LINE - 0.03
    panel.canvas.text(x + (0.06 if to_right else -0.06), top, label, ha="left" if to_right else "right", weight=600)
