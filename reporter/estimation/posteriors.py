"""Summarise an arm's posterior, on each of its measures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.engine.convergence import Diagnostics
from analyses.engine.fit import Effect, Fit
from analyses.engine.model import ClassicalEstimate
from reporter.base import measures, precision
from reporter.estimation import thresholds
from reporter.outcomes.base import Outcome, Size
from reporter.plan.schema import Report
from reporter.results.estimates import Estimate, Importance, Method
from reporter.results.outcomes import Threshold
from reporter.results.priors import PriorRecord
from reporter.results.record import Chance

INTEGRATION_ERROR = 0.001  # of a limit, in posterior SDs
LIMIT_ERROR = 3.2  # the Monte Carlo error of a 95% limit, in standard errors of the mean
IMPUTED_LIMIT_ERROR = 1.5  # the same under imputation, which shifts a posterior more than it stretches it

PointEstimate = Literal["mean", "median"]


@dataclass(frozen=True)
class Posterior:
    """One measure's posterior, on the model's scale."""

    measure: str
    density: Density
    method: Method
    ess: float = math.inf

    @property
    def error(self) -> float:
        return self.density.spread * max(INTEGRATION_ERROR, LIMIT_ERROR / math.sqrt(self.ess))

    def has_usable_mean(self, report: Report) -> bool:
        if not measures.is_log(self.measure):
            return self.density.mean is not None
        ratio = self.density.exp()
        return report.ratios == "natural" and (ratio.mean or math.inf) < thresholds.TAIL_DOMINATES * ratio.median

    def summaries(self, report: Report) -> Iterator[dict[str, Any]]:
        """On the model's scale; then, for a logarithm, as a ratio."""
        own = _summarize(self.density, report.level)
        yield own | {"measure": self.measure}
        if measures.is_log(self.measure):
            if report.ratios == "natural":
                ratio = _summarize(self.density.exp(), report.level)
            else:
                ratio = {key: np.exp(np.clip(own[key], -690, 690)).tolist() for key in ("median", "mode", "hpd", "eti")}
            yield {"mean": None, "sd": None} | ratio | {"measure": measures.shown(self.measure)}

    def printed(self, report: Report, summary: PointEstimate, spread: float | None = None) -> dict[str, Any]:
        """The fields of a `Printed` record, on the measure that readers see."""
        return self.rounded(list(self.summaries(report))[-1], report, summary, spread or self.density.spread, ())

    def rounded(
        self, values: dict[str, Any], report: Report, summary: PointEstimate, spread: float, marks: tuple[float, ...]
    ) -> dict[str, Any]:
        point, interval = values["median"] if values[summary] is None else values[summary], values[report.interval]
        decimals = precision.for_estimate(
            values["measure"], point, interval, spread=spread, error=self.error, marks=marks
        )
        return {"measure": values["measure"], "point": point, "interval": interval, "decimals": decimals}


def _summarize(density: Density, level: float) -> dict[str, Any]:
    return {
        "mean": density.mean,
        "median": density.median,
        "mode": density.mode,
        "sd": density.sd,
        "hpd": density.hpd(level),
        "eti": density.eti(level),
    }


def printed_classical(estimate: ClassicalEstimate, measure: str, spread: float) -> dict[str, Any]:
    """The fields of a `Printed` record, with the standard error."""
    point, lower, upper = (measures.to_shown(value, measure) for value in (estimate.estimate, *estimate.interval))
    shown = measures.shown(measure)
    decimals = precision.for_estimate(shown, point, (lower, upper), spread=spread, error=spread * 1e-5)
    return {"measure": shown, "point": point, "interval": (lower, upper), "decimals": decimals, "se": estimate.se}


def shown_threshold(outcome: Outcome, size: Size | None) -> Threshold | None:
    if size is None:
        return None
    benefit, harm = (
        measures.to_shown(side * outcome.sign * measures.orientation(size[0]) * size[1], size[0]) for side in (1, -1)
    )
    return Threshold(measure=measures.shown(size[0]), benefit=benefit, harm=harm)


def sampled(measure: str, draws: Array, diagnostics: Diagnostics) -> Posterior:
    """Under imputation the error of the mean, not the chains' effective size, limits the digits."""
    density = Density.from_draws(draws)
    by_mean = (
        (LIMIT_ERROR / IMPUTED_LIMIT_ERROR * density.spread / diagnostics.mcse) ** 2
        if diagnostics.imputed
        else math.inf
    )
    return Posterior(measure, density, "mcmc", min(diagnostics.ess, by_mean))


def posteriors_of(outcome: Outcome, fit: Fit, index: int) -> dict[str, Posterior]:
    """By measure, the model's own first."""
    chains, arm, density = fit.chains, fit.joint.model.parameters[index].arm, fit.effects[index].posterior
    if chains is None:
        return {outcome.measure: Posterior(outcome.measure, density, "exact")}
    own = Posterior(outcome.measure, density, "integration")
    if chains.diagnostics[index].imputed:
        own = replace(sampled(outcome.measure, chains.written[:, :, index], chains.diagnostics[index]), density=density)
    keys = [key for key in chains.derived if key.arm == arm and measures.shown(key.measure) in outcome.derived]
    return {outcome.measure: own} | {
        key.measure: sampled(key.measure, chains.derived[key], chains.derived_diagnostics[key]) for key in keys
    }


@dataclass(frozen=True)
class FittedContrast:
    """One arm against control, or a single group, under one model and prior."""

    outcome: Outcome
    model: str
    prior: PriorRecord
    arm: str | None
    n: int | None
    effect: Effect
    posteriors: dict[str, Posterior]
    visit: str | None = None

    @cached_property
    def p_benefit(self) -> float:
        """By the effect, whose sign most derived measures share."""
        below = self.effect.posterior.below(self.outcome.null or 0)
        return self.outcome.p_benefit(below)

    @cached_property
    def p_conflict(self) -> float:
        return self.effect.curve.conflict(self.effect.prior)

    def _beyond(self, size: Size) -> tuple[float, float]:
        """The probabilities of a benefit and of a harm of at least this size."""
        density = self.posteriors[size[0]].density
        tails = density.below(-size[1]), 1 - density.below(size[1])
        benefit, harm = tails if self.outcome.sign * measures.orientation(size[0]) < 0 else tails[::-1]
        if size[0] in measures.OF_CURVES:
            return benefit, harm
        return min(benefit, self.p_benefit), min(harm, 1 - self.p_benefit)

    def _chance(self, p: float, measure: str) -> Chance:
        error = math.sqrt(max(p * (1 - p), 0) / self.posteriors[measure].ess)
        return Chance(p=p, mcse=error, decimals=int(error < 0.001))

    def importance(self) -> Importance | None:
        size = self.outcome.size(self.outcome.important)
        if size is None or size[0] not in self.posteriors:
            return None
        benefit, harm = self._beyond(size)
        decimals = min(self._chance(p, size[0]).decimals for p in (benefit, harm, benefit + harm))
        return Importance(benefit=benefit, neither=max(0, 1 - benefit - harm), harm=harm, decimals=decimals)

    def success(self) -> Chance:
        """The probability that the plan's criterion asks about."""
        criterion = self.outcome.success
        margin = self.outcome.size(criterion.margin) if criterion else None
        if criterion is None or margin is None:
            return self._chance(self.p_benefit, self.outcome.measure)
        benefit, harm = self._beyond(margin)
        p = {"superiority": benefit, "non_inferiority": 1 - harm, "equivalence": max(0, 1 - benefit - harm)}[
            criterion.aim
        ]
        return self._chance(p, margin[0])

    def quantiles(self, measure: str, levels: Array) -> Array:
        """Of a measure, in the order that goes with these levels of the effect."""
        return self.posteriors[measure].density.quantile(levels if measures.orientation(measure) > 0 else 1 - levels)

    def success_region(self) -> tuple[float, float]:
        """On the effect's own scale. A margin on a derived measure becomes the value with the same probability."""
        measure, region = self.outcome.success_region
        if measure == self.outcome.measure:
            return region
        below = np.array([self.posteriors[measure].density.below(edge) for edge in region])
        below = below if measures.orientation(measure) > 0 else 1 - below[::-1]
        ends = np.where(below % 1 > 0, self.effect.posterior.quantile(below), np.where(below > 0, np.inf, -np.inf))
        return ends[0], ends[1]

    def estimates(self, key: str, report: Report, summary: PointEstimate, lead: "FittedContrast") -> Iterator[Estimate]:
        """`lead` is the outcome's main contrast, whose spread sets the decimals of all."""
        outcome, shared = self.outcome, dict[str, Any]()
        if outcome.null is not None:
            log10_bf10 = (self.effect.log_evidence - self.effect.curve.at(outcome.null)) / math.log(10)
            shared = {
                "p_benefit": self.p_benefit,
                "p_harm": 1 - self.p_benefit,
                "p_important": self.importance(),
                "bf10": 10**log10_bf10 if abs(log10_bf10) < 300 else None,
                "log10_bf10": log10_bf10,
                "bf_grade": None
                if self.prior.diffuse or self.visit != outcome.main_visit
                else thresholds.grade(log10_bf10),
            }
        sizes = outcome.size(outcome.important), outcome.size(outcome.success.margin if outcome.success else None)
        stated = [each for size in sizes if (each := shown_threshold(outcome, size))]
        for posterior in self.posteriors.values():
            own = {}
            if posterior.measure in measures.OF_CURVES:
                own = dict(zip(("p_benefit", "p_harm"), self._beyond((posterior.measure, 0)), strict=True))
            for values in posterior.summaries(report):
                marks = [mark for t in stated if t.measure == values["measure"] for mark in (t.benefit, t.harm)]
                spread = lead.posteriors[posterior.measure].density.spread
                printed = posterior.rounded(values, report, summary, spread, (*marks, *filter(None, [outcome.null])))
                yield Estimate(
                    outcome=key,
                    model=self.model,
                    prior=self.prior.key,
                    arm=self.arm,
                    visit=self.visit,
                    n=self.n,
                    method=posterior.method,
                    p_conflict=self.p_conflict,
                    **(values | printed | shared | own),
                )
