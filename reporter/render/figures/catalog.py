"""The figures that templates can ask for, as `draw.<name>(...)`. Templates supply every word."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure

from reporter.base.measures import MEASURES
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.render.figures import checks, densities, diagrams, forest, outcomes, power, sensitivity
from reporter.render.figures.axes import RAISED, Axis
from reporter.render.figures.forest import Row
from reporter.render.views import OutcomeView, View
from reporter.results.record import ParameterName, Printed
from reporter.results.simulation import PowerCurve

Drawing = Callable[[], Figure]


def _plain(words: Any) -> Any:
    """Text without its HTML, also within a list."""
    if isinstance(words, Markup):
        return Markup(re.sub(r"<sup>(.*?)</sup>", lambda match: match[1].translate(RAISED), words)).striptags()
    return [_plain(each) for each in words] if isinstance(words, list | tuple) else words


def later(figure: Callable[..., Figure], *arguments: Any) -> Drawing:
    return partial(figure, *map(_plain, arguments))


class Catalog(View):
    error_bars = power.ERROR_BARS

    def __init__(self, analyses: Mapping[str, OutcomeAnalysis]) -> None:
        self._outcomes = analyses

    def _contrast(self, outcome: OutcomeView, arm: str | None, prior: str) -> FittedContrast:
        return next(each for each in self._outcomes[outcome.key].contrasts(prior) if each.arm == arm)

    def axis(self, label: str, measure: str = "", left: str = "", right: str = "", null: float | None = None) -> Axis:
        known = MEASURES[measure]
        bounds = (0.0, 1.0) if known.is_proportion else (-math.inf, math.inf)
        return Axis(_plain(label), known.is_ratio, known.is_percentage, _plain(left), _plain(right), null, bounds)

    def row(self, label: str, kind: str = "heading", text: str = "", estimate: Printed | None = None) -> Row:
        if estimate is None:
            return Row(_plain(label), kind, _plain(text))
        lower, point, upper = (
            math.log(max(value, 1e-300)) if MEASURES[estimate.measure].is_ratio else value
            for value in (estimate.interval[0], estimate.point, estimate.interval[1])
        )
        return Row(_plain(label), kind, _plain(text), (lower, point, upper))

    def forest(self, rows: Sequence[Row], axis: Axis, heads: Sequence[str]) -> Drawing:
        return later(forest.forest, rows, axis, heads)

    def priors(self, outcome: OutcomeView, labels: Sequence[str], axis: Axis, density: str) -> Drawing:
        distributions = [prior.effect for prior in self._outcomes[outcome.key].priors.values()]
        return later(densities.priors, distributions, labels, axis, density)

    def updates(
        self, outcome: OutcomeView, panels: Sequence[tuple[str, str, str]], axis: Axis, legend: Sequence[str]
    ) -> Drawing:
        """Each panel is an arm, a prior's key and a title."""
        effects = [self._contrast(outcome, arm, prior).effect for arm, prior, _ in panels]
        return later(densities.updates, effects, [title for *_, title in panels], axis, legend)

    def benefit(
        self,
        outcome: OutcomeView,
        panels: Sequence[tuple[str, str, str]],
        axis: Axis,
        labels: Sequence[str],
        legend: Sequence[str],
    ) -> Drawing:
        """Each panel is an arm, a title and the probability of benefit in words."""
        plan = self._outcomes[outcome.key].outcome
        drawn = [
            densities.Benefit(self._contrast(outcome, arm, outcome.primary.key).effect.posterior, *_plain(words))
            for arm, *words in panels
        ]
        margin = plan.margin(plan.important)
        important = margin.size if margin and margin.measure == plan.measure else None
        return later(densities.benefit, drawn, plan.benefit_sign, important, axis, labels, legend)

    def traced(self, outcome: OutcomeView, model: str) -> list[ParameterName]:
        return [trace.parameter for trace in self._outcomes[outcome.key].traces[model]]

    def convergence(
        self, outcome: OutcomeView, model: str, names: Sequence[str], heads: Sequence[str], axes: Sequence[str]
    ) -> Drawing:
        return later(checks.convergence, self._outcomes[outcome.key].traces[model], names, heads, axes)

    def replication(
        self,
        outcome: OutcomeView,
        arms: Sequence[str],
        categories: Sequence[str],
        labels: Sequence[str],
        legend: Sequence[str],
    ) -> Drawing:
        check = self._outcomes[outcome.key].posterior_checks[outcome.primary_model]
        return later(checks.replication, check, arms, categories, labels, legend)

    def sweeps(self, outcome: OutcomeView, arm: str, across: Sequence[Axis], down: Sequence[Axis]) -> Drawing:
        analysis = self._outcomes[outcome.key]
        swept = analysis.sensitivity[arm]
        return later(sensitivity.sweeps, [swept.by_sd, swept.by_mean], swept.record.threshold, across, down)

    def forecasts(
        self,
        outcome: OutcomeView,
        priors: Sequence[str],
        titles: Sequence[str],
        arms: Sequence[str],
        axis: Axis,
        labels: Sequence[str],
    ) -> Drawing:
        drawn = [self._outcomes[outcome.key].prior_checks[prior] for prior in priors]
        return later(sensitivity.forecasts, drawn, titles, arms, axis, labels)

    def power(self, curves: Sequence[PowerCurve], names: Sequence[str], axis: Axis, label: str) -> Drawing:
        return later(power.power, curves, names, axis, label)

    def tree(self, levels: Sequence[Sequence[tuple[int | None, str, bool]]]) -> Drawing:
        """Rows of boxes. Each is the place of its parent in the row above, its text, and whether it stands out."""
        return later(diagrams.tree, levels)

    def across(self, panels: Sequence[tuple[Sequence[Row], Axis, bool]], sides: Axis, heads: Sequence[str]) -> Drawing:
        """Each panel is an outcome's rows, its axis, and whether that runs from right to left."""
        return later(forest.across, panels, sides, heads)

    def _observed_and_fitted(self, outcome: OutcomeView) -> tuple[object, ...]:
        analysis = self._outcomes[outcome.key]
        return analysis.endpoint.primary_set.y, analysis.endpoint.primary_set.design.arm, analysis.time_course

    def survival(self, outcome: OutcomeView, arms: Sequence[str], labels: Sequence[str]) -> Drawing:
        return later(outcomes.survival, *self._observed_and_fitted(outcome), arms, labels)

    def trajectories(
        self, outcome: OutcomeView, arms: Sequence[str], visits: Sequence[str], labels: Sequence[str]
    ) -> Drawing:
        return later(outcomes.trajectories, *self._observed_and_fitted(outcome), arms, visits, labels)

    def stacked(
        self, shares: Sequence[Sequence[float]], arms: Sequence[str], levels: Sequence[str], label: str
    ) -> Drawing:
        return later(outcomes.stacked, shares, arms, levels, label)
