"""How far a normal prior on the effect must move to change the conclusion on the claim at stake."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analyses.core.density import Density
from analyses.core.distributions import Normal
from analyses.engine.model import DerivedMeasure
from analyses.methods.prior_sensitivity import ClaimProbability, DerivedGivenEffect, Sweep, sweep_prior
from reporter.base.measures import RATIO, Measure
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.priors import ResolvedPrior, skeptical
from reporter.estimation.thresholds import WIDE_RANGE_SDS
from reporter.results.sensitivity import PriorTipping, TippingPoint
from reporter.trial.endpoint import Endpoint


@dataclass(frozen=True)
class PriorSensitivity:
    record: PriorTipping
    by_sd: Sweep
    by_mean: Sweep


def sweep_priors(
    endpoint: Endpoint, lead: FittedContrast, priors: Mapping[str, ResolvedPrior], level: float
) -> PriorSensitivity | None:
    """A contrast under other priors on its effect. None where its likelihood is known over too short a range.

    The SD varies about the edge of the claim, where a prior is skeptical of it. Then the mean varies.
    """
    measure, curve, claim = endpoint.outcome.measure, lead.effect.curve, lead.claim_at_stake
    alone = curve.posterior(Normal(0, 5 * endpoint.unadjusted_set.model.scale))[0]
    held = next((each.effect.spread for each in priors.values() if not each.record.diffuse), skeptical(endpoint).sd)
    reach = abs(alone.median) + 3 * (held + alone.spread)
    probability, edges = _on_effect(endpoint, lead, priors[lead.key.prior], alone, reach)
    center = min(edges, key=lambda edge: abs(edge - alone.median), default=0.0)
    log_sds = np.log(alone.spread / 10), np.log(max(20 * alone.spread, 4 * abs(alone.median - center)))
    means, asked = (-reach - abs(center), reach + abs(center)), (probability, claim.threshold, level)
    by_sd = sweep_prior(curve, lambda log_sd: Normal(center, float(np.exp(log_sd))), log_sds, *asked)
    by_mean = sweep_prior(curve, lambda mean: Normal(mean, held), means, *asked)
    if min(len(by_sd.values), len(by_mean.values)) < 5:
        return None
    sd, show = _tipping_point(by_sd, RATIO), measure.to_reader_scale
    rows, keys = endpoint.primary_set, {endpoint.outcome.primary_prior, lead.key.prior}
    others = [priors[key].joint(rows).without_prior(rows.contrasts[lead.contrast]) for key in keys if len(keys) > 1]
    record = PriorTipping(
        outcome=endpoint.key,
        arm=lead.arm,
        side="margin" if claim.has_margin else "harm" if claim.kind == "harm" else "benefit",
        threshold=claim.threshold,
        prior=lead.key.prior if others and others[0] != others[1] else None,
        center=show(center) if claim.has_margin and edges else None,
        omits_narrow=(claim.has_margin and by_sd.values[0] > log_sds[0]) or None,
        sd=sd,
        central_95=None if sd.at is None else [show(center + side * WIDE_RANGE_SDS * sd.at) for side in (-1, 1)],
        held_sd=held,
        mean=_tipping_point(by_mean, measure),
    )
    return PriorSensitivity(record, by_sd, by_mean)


def _on_effect(
    endpoint: Endpoint, lead: FittedContrast, prior: ResolvedPrior, alone: Density, reach: float
) -> tuple[ClaimProbability, list[float]]:
    """The claim's probability under any posterior of the effect, and the effects at the finite ends of its region."""
    claim, rows = lead.claim_at_stake, endpoint.primary_set
    ends = [end + 0.0 for end in claim.region if math.isfinite(end)]
    if claim.measure == endpoint.outcome.measure:
        return lambda posterior: posterior.between(*claim.region), ends
    derived, index = DerivedMeasure(claim.measure.model_name, lead.contrast.treated), rows.contrasts[lead.contrast]
    given = DerivedGivenEffect.of(prior.joint(rows), index, derived, alone, 2 * reach + 2 * rows.model.scale, seed=0)
    return given.probability_of(claim.region), [at for end in ends if (at := given.effect_at(end)) is not None]


def _tipping_point(sweep: Sweep, measure: Measure) -> TippingPoint:
    lowest, highest = map(measure.to_reader_scale, sweep.values[[0, -1]].tolist())
    at, until, *_ = *map(measure.to_reader_scale, sweep.tipping_points), None, None
    return TippingPoint(lowest=lowest, highest=highest, at=at, until=until, holds_at_lowest=sweep.holds_at_start)
