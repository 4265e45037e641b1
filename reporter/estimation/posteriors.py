"""Summarize the posterior of one measure, with the digits that it supports."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.engine.convergence import Diagnostics
from analyses.engine.fit import Fit
from analyses.engine.model import ClassicalEstimate
from reporter.base import precision
from reporter.base.measures import BY_MODEL_NAME, MEASURES, Measure
from reporter.estimation import thresholds
from reporter.plan.outcomes.base import Outcome
from reporter.plan.schema import Report
from reporter.results.estimates import Method
from reporter.results.record import Printed

INTEGRATION_ERROR = 0.001  # of a limit, in posterior SDs
LIMIT_ERROR = 3.2  # the Monte Carlo error of a 95% limit, in standard errors of the mean
IMPUTED_LIMIT_ERROR = 1.5  # the same under imputation, which shifts a posterior more than it stretches it
PointEstimate = Literal["mean", "median"]
Fields = dict[str, Any]  # of a record


@dataclass(frozen=True)
class Posterior:
    """One measure's posterior, on the model's scale."""

    measure: Measure
    density: Density
    method: Method
    ess: float = math.inf

    @classmethod
    def from_draws(cls, measure: Measure, draws: Array, diagnostics: Diagnostics) -> Self:
        """The posterior that MCMC draws give. Under imputation, the error of the mean limits its digits."""
        density, ess = Density.from_draws(draws), diagnostics.ess
        if diagnostics.imputed:
            ess = min(ess, (LIMIT_ERROR / IMPUTED_LIMIT_ERROR * density.spread / diagnostics.mcse) ** 2)
        return cls(measure, density, "mcmc", ess)

    @property
    def error(self) -> float:
        """The numerical error of an interval's limit."""
        return self.density.spread * max(INTEGRATION_ERROR, LIMIT_ERROR / math.sqrt(self.ess))

    def has_usable_mean(self, report: Report) -> bool:
        """Whether the mean exists, is wanted, and is not ruled by a tail."""
        if not self.measure.is_ratio:
            return self.density.mean is not None
        ratio = self.density.exp()
        return report.ratios == "natural" and (ratio.mean or math.inf) < thresholds.TAIL_DOMINATES * ratio.median

    def summaries(
        self, report: Report, point: PointEstimate, spread: float, marks: Iterable[float] = ()
    ) -> Iterator[Fields]:
        """The summaries in an `Estimate`: on the model's scale; then, for a ratio, as readers see it.

        `spread` is the SD that sets the decimals, and rounding hides no side of the `marks` on the readers' scale.
        """
        by_name = {self.measure.model_name: (own := _summarize(self.density, report.level))}
        if self.measure.is_ratio and report.ratios == "natural":
            by_name[self.measure.name] = _summarize(self.density.exp(), report.level)
        elif self.measure.is_ratio:
            ratio = {key: np.exp(np.clip(own[key], -690, 690)).tolist() for key in ("median", "mode", "hpd", "eti")}
            by_name[self.measure.name] = {"mean": None, "sd": None} | ratio
        for name, values in by_name.items():
            center, interval = values["median"] if values[point] is None else values[point], values[report.interval]
            own_marks = marks if name == self.measure.name else ()
            decimals = precision.for_estimate(MEASURES[name], center, interval, spread, self.error, own_marks)
            yield values | {"measure": name, "point": center, "interval": interval, "decimals": decimals}

    def printed(self, report: Report, point: PointEstimate, spread: float | None = None) -> Printed:
        """The estimate and its interval, as readers see them."""
        *_, values = self.summaries(report, point, spread or self.density.spread)
        return Printed(**{name: values[name] for name in Printed.model_fields})


def _summarize(density: Density, level: float) -> Fields:
    points = {"mean": density.mean, "median": density.median, "mode": density.mode}
    return points | {"sd": density.sd, "hpd": density.hpd(level), "eti": density.eti(level)}


def printed_classical(estimate: ClassicalEstimate, measure: Measure, spread: float) -> Printed:
    """A classical estimate as readers see it, with the decimals that the SD `spread` calls for."""
    point, lower, upper = map(measure.to_reader_scale, (estimate.estimate, *estimate.interval))
    decimals = precision.for_estimate(measure, point, (lower, upper), spread, error=spread * 1e-5)
    return Printed(measure=measure.name, point=point, interval=(lower, upper), decimals=decimals)


def posteriors_by_measure(outcome: Outcome, fit: Fit, index: int) -> dict[Measure, Posterior]:
    """The posteriors of the effect at `index`: in the model's own measure, and then in each derived one."""
    chains, arm, density = fit.chains, fit.joint.model.parameters[index].arm, fit.effects[index].posterior
    own = Posterior(outcome.measure, density, "exact" if chains is None else "integration")
    if chains is None:
        return {outcome.measure: own}
    if chains.diagnostics[index].imputed:
        sampled = Posterior.from_draws(outcome.measure, chains.written[:, :, index], chains.diagnostics[index])
        own = replace(sampled, density=density)
    return {outcome.measure: own} | {
        measure: Posterior.from_draws(measure, draws, chains.derived_diagnostics[key])
        for key, draws in chains.derived.items()
        if key.arm == arm and (measure := BY_MODEL_NAME[key.measure]) in outcome.derived_measures
    }
