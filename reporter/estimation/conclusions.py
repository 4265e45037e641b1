"""What is concluded from a contrast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from analyses.core.density import Density
from reporter.estimation.posteriors import FittedContrast
from reporter.estimation.thresholds import GRADES, HIGH, LITTLE_CHANGE, OTHER_WIDTH, ROBUST_RANGE, TOO_CLOSE
from reporter.results.estimates import Conclusion, Finding, Verdict
from reporter.results.record import ClaimKind


@dataclass(frozen=True)
class Claim:
    """The conclusion at stake: a high probability of harm, or else the plan's criterion, or else benefit."""

    event: ClaimKind
    measure: str  # on the model's scale
    region: tuple[float, float]
    threshold: float

    @classmethod
    def of(cls, contrast: FittedContrast) -> Self:
        outcome, null, harm = contrast.outcome, contrast.outcome.null or 0, verdict(contrast) == "harm"
        if outcome.success and (outcome.success.margin or not harm):
            return cls("criterion", *outcome.success_region, outcome.success.probability)
        region = (null, math.inf) if (outcome.sign > 0) != harm else (-math.inf, null)
        return cls("harm" if harm else "benefit", outcome.measure, region, HIGH)

    def probability(self, posterior: Density) -> float:
        """From the posterior of its own measure."""
        return posterior.below(self.region[1]) - posterior.below(self.region[0])


def verdict(contrast: FittedContrast) -> Verdict:
    return "benefit" if contrast.p_benefit >= HIGH else "harm" if 1 - contrast.p_benefit >= HIGH else "uncertain"


def conclude(
    key: str, lead: FittedContrast, contrasts: Sequence[FittedContrast], findings: Sequence[Finding]
) -> Conclusion:
    """`contrasts` are those of one arm under every model and prior, and `lead` is the primary one."""
    outcome, null, important = lead.outcome, lead.outcome.null or 0, lead.importance()
    by_prior = {each.prior.key: each for each in contrasts if each.model == lead.model}
    other = next((each for each in contrasts if each.prior is lead.prior and each is not lead), None)
    doubtful, *_, hopeful = sorted([*by_prior.values()] * 2, key=lambda each: each.success().p)
    least, most = doubtful.success(), hopeful.success()
    agree = bool(outcome.success and outcome.success.margin) or verdict(doubtful) == verdict(hopeful)
    if outcome.success:
        agree &= bool(outcome.success.is_met(least.p) == outcome.success.is_met(most.p))
    weighed = _weighed(list(by_prior.values()), findings)
    chance = by_prior[outcome.success.prior or lead.prior.key].success() if outcome.success else None
    gap = chance.p - outcome.success.probability if chance and outcome.success else 0
    main = lead.effect.posterior
    moved = abs(other.effect.posterior.median - main.median) / main.spread if other else None
    widths = other.effect.posterior.spread / main.spread if other else 1
    return Conclusion(
        outcome=key,
        arm=lead.arm,
        verdict=verdict(lead),
        important_benefit_unlikely=bool(important and important.benefit <= 1 - HIGH),
        equivalent=bool(important and important.neither >= HIGH),
        evidence_prior=weighed.prior.key if weighed else None,
        evidence_lags=verdict(lead) != "uncertain"
        and weighed is not None
        and weighed.effect.log_evidence - weighed.effect.curve.at(null) < math.log(GRADES["anecdotal"]),
        adjustment=None if moved is None else "little" if moved < LITTLE_CHANGE else "changed",
        other_interval="narrower" if widths < 1 / OTHER_WIDTH else "wider" if widths > OTHER_WIDTH else None,
        robust=agree and most.p - least.p <= ROBUST_RANGE,
        p_doubtful=least,
        p_hopeful=most,
        doubtful_prior=doubtful.prior.key,
        hopeful_prior=hopeful.prior.key,
        p_success=chance,
        success=gap > 0 if chance and abs(gap) >= TOO_CLOSE * chance.mcse else None,
    )


def _weighed(contrasts: Sequence[FittedContrast], findings: Sequence[Finding]) -> FittedContrast | None:
    """Whose Bayes factor the prose quotes: the primary prior's, or else that of the soundest which is not diffuse."""
    if not contrasts[0].prior.diffuse:
        return contrasts[0]
    doubted = {finding.prior for finding in findings if finding.arm in (None, contrasts[0].arm)}
    graded = [each for each in contrasts if not each.prior.diffuse]
    return min(
        graded, key=lambda each: (abs(each.effect.prior.median) > 1e-12, each.prior.key in doubted), default=None
    )
