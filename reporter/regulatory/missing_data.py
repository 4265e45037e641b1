"""For each comparison, how far from missing at random its missing outcomes must be to change the conclusion."""

from collections.abc import Iterator

import numpy as np

from analyses.methods import pattern_mixture
from analyses.methods.pattern_mixture import PatternMixture
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.results.appendix import Departure


def departures(analysis: OutcomeAnalysis) -> Iterator[Departure]:
    """The shift of each arm's unseen outcomes that would change each primary conclusion."""
    endpoint, outcome, rows = analysis.endpoint, analysis.outcome, analysis.endpoint.primary_set
    if outcome.is_summarized or outcome.null is None:
        return
    groups, show = rows.design.arms, endpoint.missing_data.shift_measure.to_reader_scale
    sizes = np.bincount(endpoint.arm, minlength=groups)
    arm_of, y = (endpoint.arm, endpoint.y) if endpoint.imputations else (rows.design.arm, rows.y)
    missing = sizes - np.bincount(arm_of, endpoint.modeler.has_primary_value(y), groups).astype(int)
    censored = np.bincount(arm_of, endpoint.missing_data.is_censored_early(rows.model, y), groups).astype(int)
    joint = analysis.priors[outcome.criterion_prior].joint(rows)
    for fitted in analysis.contrasts(outcome.criterion_prior):
        contrast, claim = fitted.contrast, fitted.claim_at_stake
        quantiles = fitted.matching_quantiles(claim.measure, pattern_mixture.LEVELS)
        derived = None if claim.measure == outcome.measure else (claim.measure.model_name, quantiles)
        for arm in reversed(contrast.compared):
            if not (unseen := missing[arm] + censored[arm]):
                continue
            index, is_reference = rows.contrasts[contrast], arm == contrast.reference
            share, error = missing[arm] / sizes[arm], (1 / unseen - 1 / sizes[arm]) ** 0.5
            mixture = PatternMixture.of(joint, index, fitted.effect.posterior, is_reference, share, error, derived)
            shift = mixture.tipping_point(claim.region, claim.threshold)
            yield Departure(
                outcome=analysis.key,
                arm=contrast.arm,
                shifted=rows.arms[arm] if rows.arms else None,
                missing=missing[arm],
                censored=censored[arm],
                unseen=unseen,
                prior=fitted.key.prior,
                event=claim.kind,
                threshold=claim.threshold,
                p=fitted.chance(claim).p,
                shift=None if shift is None else show(shift),
                worse=None if shift is None else shift * outcome.benefit_sign < 0,
                reach=show(mixture.shifts[-1]),
            )
