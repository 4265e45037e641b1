"""How far a prior must move to change the conclusion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analyses.core.distributions import Normal
from analyses.methods import prior_sensitivity
from reporter.base import measures
from reporter.estimation import thresholds
from reporter.estimation.posteriors import FittedContrast
from reporter.estimation.priors import ResolvedPrior, skeptical
from reporter.results.sensitivity import PriorTipping, TippingPoint
from reporter.trial.analysis_sets import Endpoint


@dataclass(frozen=True)
class Sensitivity:
    record: PriorTipping
    by_sd: prior_sensitivity.Sweep
    by_mean: prior_sensitivity.Sweep


def sweep(
    endpoint: Endpoint, lead: FittedContrast, priors: Sequence[ResolvedPrior], level: float
) -> Sensitivity | None:
    """`lead` is an arm's primary contrast. None where the likelihood is known over too short a range."""
    outcome, curve = endpoint.plan, lead.effect.curve
    harm = 1 - lead.p_benefit >= thresholds.HIGH
    plain = outcome.success and outcome.success.margin is None and not harm
    threshold = outcome.success.probability if outcome.success and plain else thresholds.HIGH
    side = -outcome.sign if harm else outcome.sign
    alone = curve.posterior(Normal(0, 5 * endpoint.sets[0].model.scale))[0]
    held = next((prior.effect.spread for prior in priors if not prior.record.diffuse), skeptical(endpoint).sd)
    reach = abs(alone.median) + 3 * (held + alone.spread)
    most = max(20 * alone.spread, 4 * abs(alone.median))
    region = (0, np.inf) if side > 0 else (-np.inf, 0)
    asked = (lambda posterior: posterior.between(*region)), threshold, level
    ends = np.log(alone.spread / 10), np.log(most)
    by_sd = prior_sensitivity.sweep_prior(curve, lambda log_sd: Normal(0, float(np.exp(log_sd))), ends, *asked)
    by_mean = prior_sensitivity.sweep_prior(curve, lambda mean: Normal(mean, held), (-reach, reach), *asked)
    if min(len(by_sd.values), len(by_mean.values)) < 5:
        return None

    def point(swept: prior_sensitivity.Sweep, measure: str) -> TippingPoint:
        lowest, highest = (measures.to_shown(float(value), measure) for value in swept.values[[0, -1]])
        at = measures.to_shown(swept.tipping_points[0], measure) if swept.tipping_points else None
        return TippingPoint(lowest=lowest, highest=highest, at=at, holds_at_lowest=swept.holds_at_start)

    sd = point(by_sd, "log_sd")
    record = PriorTipping(
        outcome=endpoint.key,
        arm=lead.arm,
        side="harm" if harm else "benefit",
        threshold=threshold,
        sd=sd,
        central_95=None
        if sd.at is None
        else (measures.to_shown(-1.96 * sd.at, outcome.measure), measures.to_shown(1.96 * sd.at, outcome.measure)),
        held_sd=held,
        mean=point(by_mean, outcome.measure),
    )
    return Sensitivity(record, by_sd, by_mean)
