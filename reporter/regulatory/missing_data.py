"""For each comparison, how far from missing at random its missing outcomes must be to change the conclusion."""

from collections.abc import Iterator

import numpy as np

from analyses.methods import pattern_mixture
from analyses.models.survival.cox import Cox
from reporter.base import measures
from reporter.estimation.conclusions import Claim
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.estimation.priors import name_parameters
from reporter.results.appendix import Departure


def tipping_points(analysis: OutcomeAnalysis) -> Iterator[Departure]:
    endpoint, arms = analysis.endpoint, analysis.arms
    outcome, rows, groups = endpoint.plan, endpoint.primary, max(len(arms), 1)
    if outcome.summary or outcome.null is None:
        return
    sizes = np.bincount(endpoint.arm, minlength=groups)
    arm_of, y = (endpoint.arm, endpoint.y) if endpoint.imputations else (rows.design.arm, rows.y)
    missing = sizes - np.bincount(arm_of, outcome.recorded(y), groups).astype(int)
    early = rows.model.is_censored_early(y) if isinstance(rows.model, Cox) else np.zeros(len(y))
    censored = np.bincount(arm_of, early, groups).astype(int)
    prior = next(each for each in analysis.priors if each.record.key == outcome.success_prior)
    joint, names = prior.joint(rows, arms), [(name.role, name.arm, name.visit) for name in name_parameters(rows, arms)]
    for contrast in analysis.contrasts:
        if (contrast.model, contrast.prior, contrast.visit) != (rows.name, prior.record, outcome.main_visit):
            continue
        index, claim = names.index(("effect", contrast.arm, contrast.visit)), Claim.of(contrast)
        posterior = contrast.effect.posterior
        for arm in [arms.index(contrast.arm), 0] if contrast.arm else [0]:
            if not (unseen := missing[arm] + censored[arm]):
                continue
            error = (1 / unseen - 1 / sizes[arm]) ** 0.5
            derived = claim.measure, contrast.quantiles(claim.measure, pattern_mixture.LEVELS)
            found = pattern_mixture.PatternMixture.of(
                joint,
                index,
                posterior,
                arm == 0,
                missing[arm] / sizes[arm],
                error,
                derived if claim.measure != outcome.measure else None,
            )
            shift = found.tipping_point(claim.region, claim.threshold)
            yield Departure(
                outcome=analysis.key,
                arm=contrast.arm,
                shifted=arms[arm] if arms else None,
                missing=missing[arm],
                censored=censored[arm],
                unseen=unseen,
                prior=prior.record.key,
                event=claim.event,
                threshold=claim.threshold,
                p=claim.probability(contrast.posteriors[claim.measure].density),
                shift=None if shift is None else measures.to_shown(shift, _scale(outcome.measure)),
                worse=None if shift is None else shift * outcome.sign < 0,
                reach=measures.to_shown(found.shifts[-1], _scale(outcome.measure)),
            )


def _scale(measure: str) -> str:
    return "log_odds_ratio" if measure in ("proportion", "log_risk_ratio") else measure
