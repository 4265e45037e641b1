"""The figures that templates can ask for, as `draw.<name>(...)`. Templates supply every word."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure

from reporter.base.measures import MEASURES
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.render.figures import checks, densities, diagrams, outcomes, sensitivity
from reporter.render.figures.axes import RAISED, Axis
from reporter.render.figures.canvas import Labels
from reporter.render.figures.forest import Row, across, forest
from reporter.render.figures.power import ERROR_BARS, power
from reporter.render.views.base import View
from reporter.render.views.outcomes import OutcomeView
from reporter.results.record import ParameterName, Printed, matching

Drawing = Callable[[], Figure]
Panels = Sequence[tuple[str, str, str]]  # each one's arm, and two texts


def _plain(words: Any) -> Any:
    """Text without its HTML, also within a list."""
    if isinstance(words, Markup):
        return Markup(re.sub(r"<sup>(.*?)</sup>", lambda match: match[1].translate(RAISED), words)).striptags()
    return [_plain(each) for each in words] if isinstance(words, list | tuple) else words


def later(figure: Callable[..., Figure], *arguments: Any, **named: Any) -> Drawing:
    """The drawing of a figure from these arguments, which runs when a file needs it."""
    return partial(figure, *map(_plain, arguments), **{name: _plain(each) for name, each in named.items()})


def offered(figure: Callable[..., Figure]) -> Callable[..., Drawing]:
    """A catalog's entry for a figure whose arguments all come from the template."""
    return staticmethod(partial(later, figure))


class Catalog(View):
    error_bars = ERROR_BARS
    across = offered(across)
    forest = offered(forest)
    power = offered(power)
    stacked = offered(outcomes.stacked)
    tree = offered(diagrams.tree)

    def __init__(self, analyses: Mapping[str, OutcomeAnalysis]) -> None:
        self._outcomes = analyses

    def axis(self, label: str, measure: str = "", left: str = "", right: str = "", null: float | None = None) -> Axis:
        known = MEASURES[measure]
        bounds = (0.0, 1.0) if known.is_proportion else (-math.inf, math.inf)
        return Axis(_plain(label), known.is_ratio, known.is_percentage, _plain(left), _plain(right), null, bounds)

    def row(self, label: str, kind: str = "heading", text: str = "", estimate: Printed | None = None) -> Row:
        """A row of a forest plot."""
        if estimate is None:
            return Row(_plain(label), kind, _plain(text))
        values = estimate.interval[0], estimate.point, estimate.interval[1]
        is_ratio = MEASURES[estimate.measure].is_ratio
        lower, point, upper = (math.log(max(value, 1e-300)) if is_ratio else value for value in values)
        return Row(_plain(label), kind, _plain(text), (lower, point, upper))

    def priors(self, outcome: OutcomeView, labels: Labels, axis: Axis, density: str) -> Drawing:
        distributions = [prior.effect for prior in self._outcomes[outcome.key].priors.values()]
        return later(densities.priors, distributions, labels, axis, density)

    def updates(self, outcome: OutcomeView, panels: Panels, axis: Axis, legend: Labels) -> Drawing:
        """Prior, likelihood and posterior. Each panel is an arm, a prior's key and a title."""
        analysis = self._outcomes[outcome.key]
        effects = [matching(analysis.contrasts(prior), arm=arm)[0].effect for arm, prior, _ in panels]
        return later(densities.updates, effects, [title for *_, title in panels], axis, legend)

    def benefit(self, outcome: OutcomeView, panels: Panels, axis: Axis, labels: Labels, legend: Labels) -> Drawing:
        """Posteriors with benefit shaded. Each panel is an arm, a title and the probability of benefit in words."""
        plan = self._outcomes[outcome.key].outcome
        posteriors = {each.arm: each.effect.posterior for each in self._outcomes[outcome.key].contrasts()}
        drawn = [densities.Benefit(posteriors[arm], *_plain(words)) for arm, *words in panels]
        margin = plan.margin(plan.important)
        important = margin.size if margin and margin.measure == plan.measure else None
        return later(densities.benefit, drawn, plan.benefit_sign, important, axis, labels, legend)

    def traced(self, outcome: OutcomeView, model: str) -> list[ParameterName]:
        """The parameters that the figure of a model's convergence shows."""
        return [trace.parameter for trace in self._outcomes[outcome.key].traces[model]]

    def convergence(self, outcome: OutcomeView, model: str, names: Labels, heads: Labels, axes: Labels) -> Drawing:
        return later(checks.convergence, self._outcomes[outcome.key].traces[model], names, heads, axes)

    def replication(
        self, outcome: OutcomeView, arms: Labels, categories: Labels, labels: Labels, legend: Labels
    ) -> Drawing:
        """The posterior predictive check of the primary model."""
        check = self._outcomes[outcome.key].posterior_checks[outcome.primary_model]
        return later(checks.replication, check, arms, categories, labels, legend)

    def sweeps(self, outcome: OutcomeView, arm: str, across: Sequence[Axis], down: Sequence[Axis]) -> Drawing:
        """An arm's result as the prior's SD and mean vary."""
        swept = self._outcomes[outcome.key].sensitivity[arm]
        return later(sensitivity.sweeps, [swept.by_sd, swept.by_mean], swept.record.threshold, across, down)

    def forecasts(
        self, outcome: OutcomeView, priors: Labels, titles: Labels, arms: Labels, axis: Axis, labels: Labels
    ) -> Drawing:
        """The prior predictive checks of these priors."""
        drawn = [self._outcomes[outcome.key].prior_checks[prior] for prior in priors]
        return later(sensitivity.forecasts, drawn, titles, arms, axis, labels)

    def _observed_and_fitted(self, outcome: OutcomeView) -> tuple[object, ...]:
        analysis = self._outcomes[outcome.key]
        return analysis.endpoint.primary_set.y, analysis.endpoint.primary_set.design.arm, analysis.time_course

    def survival(self, outcome: OutcomeView, arms: Labels, labels: Labels) -> Drawing:
        return later(outcomes.survival, *self._observed_and_fitted(outcome), arms, labels)

    def trajectories(self, outcome: OutcomeView, arms: Labels, visits: Labels, labels: Labels) -> Drawing:
        return later(outcomes.trajectories, *self._observed_and_fitted(outcome), arms, visits, labels)
