"""How far a prior must move to change the conclusion."""

from collections.abc import Sequence
from dataclasses import dataclass

from analyses import sensitivity
from analyses.distributions import Normal
from reporter import measures
from reporter.analysis import wording
from reporter.analysis.estimates import Contrast
from reporter.analysis.priors import ResolvedPrior, skeptical
from reporter.data.sets import Endpoint
from reporter.results import Tipping, TippingPoint


@dataclass(frozen=True)
class Sensitivity:
    record: Tipping
    by_sd: sensitivity.Sweep
    by_mean: sensitivity.Sweep


def sweep(endpoint: Endpoint, lead: Contrast, priors: Sequence[ResolvedPrior], level: float) -> Sensitivity | None:
    """`lead` is an arm's primary contrast. None where the likelihood is known over too short a range."""
    outcome, curve = endpoint.plan, lead.effect.curve
    harm = 1 - lead.p_benefit >= wording.HIGH
    plain = outcome.success and outcome.success.margin is None and not harm
    threshold = outcome.success.probability if outcome.success and plain else wording.HIGH
    side = -outcome.sign if harm else outcome.sign
    alone = curve.posterior(Normal(0, 5 * endpoint.sets[0].model.scale))[0]
    held = next((prior.effect.spread for prior in priors if not prior.record.diffuse), skeptical(endpoint).sd)
    reach = abs(alone.median) + 3 * (held + alone.spread)
    most = max(20 * alone.spread, 4 * abs(alone.median))
    by_sd = sensitivity.by_sd(curve, alone.spread / 10, most, side, threshold, level)
    by_mean = sensitivity.by_mean(curve, held, -reach, reach, side, threshold, level)
    if min(len(by_sd.values), len(by_mean.values)) < 5:
        return None

    def point(swept: sensitivity.Sweep, measure: str) -> TippingPoint:
        lowest, highest = (measures.to_shown(float(value), measure) for value in swept.values[[0, -1]])
        at = None if swept.tipping_point is None else measures.to_shown(swept.tipping_point, measure)
        return TippingPoint(lowest=lowest, highest=highest, at=at, holds_at_lowest=swept.holds_at_start)

    sd = point(by_sd, "log_sd")
    record = Tipping(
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
