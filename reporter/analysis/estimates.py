"""Summarise an arm's posterior, on each of its measures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from analyses.density import Density
from analyses.fit import Effect, Fit
from reporter import measures, precision
from reporter.analysis import wording
from reporter.outcomes.base import Outcome
from reporter.plan.schema import Report
from reporter.results import Estimate, Importance, Method, Prior, Threshold

INTEGRATION_ERROR = 0.001  # of a limit, in posterior SDs
LIMIT_ERROR = 2.7  # the Monte Carlo error of a 95% limit, in standard errors of the mean

Summary = Literal["mean", "median"]


@dataclass(frozen=True)
class Posterior:
    """One measure's posterior, on the model's scale."""

    measure: str
    density: Density
    ess: float | None = None  # where it comes from draws

    @property
    def method(self) -> Method:
        return "integration" if self.ess is None else "mcmc"

    @property
    def error(self) -> float:
        return self.density.spread * (INTEGRATION_ERROR if self.ess is None else LIMIT_ERROR / math.sqrt(self.ess))

    def has_usable_mean(self, report: Report) -> bool:
        if not measures.is_log(self.measure):
            return self.density.mean is not None
        ratio = self.density.exp()
        return report.ratios == "natural" and (ratio.mean or math.inf) < wording.TAIL_DOMINATES * ratio.median

    def summaries(self, report: Report) -> Iterator[dict[str, Any]]:
        """On the model's scale; then, for a logarithm, as a ratio."""
        own = _summarize(self.density, report.level)
        yield own | {"measure": self.measure}
        if measures.is_log(self.measure):
            if report.ratios == "natural":
                ratio = _summarize(self.density.exp(), report.level)
            else:
                ratio = {
                    name: np.exp(np.clip(own[name], -690, 690)).tolist() for name in ("median", "mode", "hpd", "eti")
                }
            yield {"mean": None, "sd": None} | ratio | {"measure": measures.shown(self.measure)}


def _summarize(density: Density, level: float) -> dict[str, Any]:
    return {
        "mean": density.mean,
        "median": density.median,
        "mode": density.mode,
        "sd": density.sd,
        "hpd": density.hpd(level),
        "eti": density.eti(level),
    }


def shown_threshold(outcome: Outcome) -> Threshold | None:
    if outcome.threshold is None:
        return None
    measure, size = outcome.threshold
    benefit, harm = (measures.to_shown(side * outcome.sign * size, measure) for side in (1, -1))
    return Threshold(measure=measures.shown(measure), benefit=benefit, harm=harm)


@dataclass(frozen=True)
class Contrast:
    """One arm against control, under one model and prior."""

    outcome: Outcome
    model: str
    prior: Prior
    arm: str | None
    n: int
    effect: Effect
    posteriors: dict[str, Posterior]  # by measure, the integrated one first

    @staticmethod
    def posteriors_of(outcome: Outcome, fit: Fit, index: int) -> dict[str, Posterior]:
        chains, arm = fit.chains, fit.joint.model.parameters[index].arm
        derived = {
            key.measure: Posterior(key.measure, Density.from_draws(draws), chains.derived_diagnostics[key].ess)
            for key, draws in chains.derived.items()
            if key.arm == arm
        }
        return {outcome.measure: Posterior(outcome.measure, fit.effects[index].posterior), **derived}

    @cached_property
    def p_benefit(self) -> float:
        """Every derived measure has the sign of the effect, so all share the integrated probability."""
        below = self.effect.posterior.below(0)
        return below if self.outcome.sign < 0 else 1 - below

    @cached_property
    def p_conflict(self) -> float:
        return self.effect.curve.conflict(self.effect.prior)

    def importance(self) -> Importance | None:
        if self.outcome.threshold is None:
            return None
        measure, size = self.outcome.threshold
        posterior = self.posteriors[measure]
        tails = posterior.density.below(-size), 1 - posterior.density.below(size)
        benefit, harm = tails if self.outcome.sign < 0 else tails[::-1]
        benefit, harm = min(benefit, self.p_benefit), min(harm, 1 - self.p_benefit)
        variance = max(p * (1 - p) for p in (benefit, harm, benefit + harm))
        decimals = 1 if posterior.ess is None or variance / posterior.ess < 0.001**2 else 0
        return Importance(benefit=benefit, neither=max(0, 1 - benefit - harm), harm=harm, decimals=decimals)

    def estimates(self, key: str, report: Report, summary: Summary, lead: "Contrast") -> Iterator[Estimate]:
        """`lead` is the outcome's main contrast, whose spread sets the decimals of all."""
        log10_bf10 = self.effect.log_bayes_factor / math.log(10)
        important = shown_threshold(self.outcome)
        for posterior in self.posteriors.values():
            for values in posterior.summaries(report):
                point, interval = (
                    values[summary] if values[summary] is not None else values["median"],
                    values[report.interval],
                )
                marks = (
                    (important.benefit, important.harm) if important and important.measure == values["measure"] else ()
                )
                spread = lead.posteriors[posterior.measure].density.spread
                yield Estimate(
                    outcome=key,
                    model=self.model,
                    prior=self.prior.key,
                    arm=self.arm,
                    n=self.n,
                    method=posterior.method,
                    point=point,
                    interval=interval,
                    decimals=precision.for_estimate(
                        values["measure"], point, interval, spread=spread, error=posterior.error, marks=marks
                    ),
                    p_benefit=self.p_benefit,
                    p_harm=1 - self.p_benefit,
                    p_important=self.importance(),
                    bf10=10**log10_bf10 if abs(log10_bf10) < 300 else None,
                    log10_bf10=log10_bf10,
                    bf_grade=None if self.prior.diffuse else wording.grade(log10_bf10),
                    p_conflict=self.p_conflict,
                    **values,
                )
