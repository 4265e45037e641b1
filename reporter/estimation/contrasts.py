"""One contrast under one model and prior: its estimates, and the probability of any claim about it."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.fit import Effect, Fit
from reporter.base.measures import Measure
from reporter.estimation import thresholds
from reporter.estimation.posteriors import Fields, PointEstimate, Posterior, posteriors_by_measure
from reporter.plan.claims import HIGH, SIDES, Claim, Margin, Region
from reporter.plan.outcomes.base import Outcome
from reporter.plan.schema import Report
from reporter.results.estimates import Estimate, Importance, Verdict
from reporter.results.outcomes import Threshold
from reporter.results.priors import PriorRecord
from reporter.results.record import Chance
from reporter.trial.analysis_sets import AnalysisSet, Contrast
from reporter.trial.endpoint import Endpoint


@dataclass(frozen=True)
class AnalysisKey:
    """Which analysis is meant. Each record of a fit has these fields."""

    outcome: str
    model: str
    prior: str

    @property
    def fields(self) -> Fields:
        return asdict(self)


@dataclass(frozen=True)
class FittedContrast:
    key: AnalysisKey
    contrast: Contrast
    outcome: Outcome
    prior: PriorRecord
    n: int | None
    effect: Effect
    posteriors: dict[Measure, Posterior]

    @classmethod
    def all_of(cls, endpoint: Endpoint, rows: AnalysisSet, prior: PriorRecord, fit: Fit) -> list[Self]:
        """Each contrast that a fit to these rows estimates."""
        key, outcome = AnalysisKey(endpoint.key, rows.name, prior.key), endpoint.outcome
        return [
            cls(key, contrast, outcome, prior, rows.n, fit.effects[index], posteriors_by_measure(outcome, fit, index))
            for contrast, index in rows.contrasts.items()
        ]

    @property
    def arm(self) -> str | None:
        return self.contrast.arm

    @property
    def is_at_primary_visit(self) -> bool:
        return self.contrast.visit == self.outcome.primary_visit_label

    def chance(self, claim: Claim) -> Chance:
        """The posterior probability of a claim, with its Monte Carlo error."""
        lower, upper = (self._below(claim.measure, end) for end in claim.region)
        return self._with_error(max(0.0, upper - lower), claim.measure)

    def _below(self, measure: Measure, value: float) -> float:
        """The probability below a value. Draws of a measure that shares the effect's sign may not contradict it."""
        if math.isinf(value):
            return float(value > 0)
        p, null = self.posteriors[measure].density.below(value), self.outcome.null or 0
        if not measure.shares_sign:
            return p
        return (min if value <= null else max)(p, self.effect.posterior.below(null))

    def _with_error(self, p: float, measure: Measure) -> Chance:
        error = math.sqrt(max(p * (1 - p), 0) / self.posteriors[measure].ess)
        return Chance(p=p, mcse=error, decimals=int(error < 0.001))

    @cached_property
    def p_benefit(self) -> float:
        return self.chance(self.outcome.claim("benefit")).p

    @cached_property
    def p_conflict(self) -> float:
        """The prior predictive probability of so extreme an estimate."""
        return self.effect.curve.conflict(self.effect.prior)

    @property
    def verdict(self) -> Verdict:
        """Benefit or harm where either is highly probable, and otherwise uncertain."""
        return "benefit" if self.p_benefit >= HIGH else "harm" if 1 - self.p_benefit >= HIGH else "uncertain"

    @property
    def claim_at_stake(self) -> Claim:
        """The plan's criterion, or else benefit. Probable harm displaces either, unless there is a margin."""
        criterion, is_harm = self.outcome.criterion, self.verdict == "harm"
        if criterion and (criterion.has_margin or not is_harm):
            return criterion
        return self.outcome.claim("harm" if is_harm else "benefit")

    @property
    def chance_of_success(self) -> Chance:
        """The probability that the plan's criterion asks about; with none, that of benefit."""
        return self.chance(self.outcome.criterion or self.outcome.claim("benefit"))

    def importance(self) -> Importance | None:
        """The probabilities of an important benefit, of an important harm, and of neither."""
        margin = self.outcome.margin(self.outcome.important)
        if margin is None or margin.measure not in self.posteriors:
            return None
        benefit, harm = (self.chance(self.outcome.claim(side, margin)).p for side in SIDES)
        decimals = min(self._with_error(p, margin.measure).decimals for p in (benefit, harm, benefit + harm))
        return Importance(benefit=benefit, neither=max(0, 1 - benefit - harm), harm=harm, decimals=decimals)

    def matching_quantiles(self, measure: Measure, levels: Array) -> Array:
        """The quantiles of a measure that go with these levels of the effect."""
        return self.posteriors[measure].density.quantile(levels if measure.orientation > 0 else 1 - levels)

    def effect_region(self, claim: Claim) -> Region:
        """A claim's region as values of the effect. An end on a derived measure keeps its posterior probability."""
        if claim.measure == self.outcome.measure:
            return claim.region
        below = np.array([self.posteriors[claim.measure].density.below(edge) for edge in claim.region])
        below = below if claim.measure.orientation > 0 else 1 - below[::-1]
        ends = np.where(below % 1 > 0, self.effect.posterior.quantile(below), np.where(below > 0, np.inf, -np.inf))
        return ends[0], ends[1]

    def estimates(self, report: Report, point: PointEstimate, lead: "FittedContrast") -> Iterator[Estimate]:
        """A record for each measure. The spread of `lead`, the primary contrast, sets the decimals of all."""
        outcome = self.outcome
        shared = self.key.fields | {"arm": self.arm, "visit": self.contrast.visit, "n": self.n} | self._evidence()
        margins = outcome.margin(outcome.important), outcome.success_margin
        for measure, posterior in self.posteriors.items():
            stated = [Threshold.of(outcome, each) for each in margins if each and each.measure == measure]
            marks = [*(mark for each in stated for mark in (each.benefit, each.harm)), *filter(None, [outcome.null])]
            sides = () if measure.shares_sign else SIDES
            own = {f"p_{side}": self.chance(outcome.claim(side, Margin(measure, 0))).p for side in sides}
            for values in posterior.summaries(report, point, lead.posteriors[measure].density.spread, marks):
                yield Estimate(method=posterior.method, p_conflict=self.p_conflict, **values | shared | own)

    def _evidence(self) -> Fields:
        if self.outcome.null is None:
            return {}
        log10_bf10 = self.log_bayes_factor / math.log(10)
        return {
            "p_benefit": self.p_benefit,
            "p_harm": 1 - self.p_benefit,
            "p_important": self.importance(),
            "bf10": 10**log10_bf10 if abs(log10_bf10) < 300 else None,
            "log10_bf10": log10_bf10,
            "bf_grade": thresholds.grade(log10_bf10) if self.is_at_primary_visit and not self.prior.diffuse else None,
        }

    @property
    def log_bayes_factor(self) -> float:
        """The log Bayes factor for an effect against none."""
        return self.effect.log_evidence - self.effect.curve.at(self.outcome.null or 0)
