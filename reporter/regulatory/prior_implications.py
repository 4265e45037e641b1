"""What each prior implies: for derived effects, for success, in participants, and under conflict."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from analyses.checks import predictive_checks
from analyses.checks.predictive_checks import WIDE_TAILS
from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.core.distributions import Beta
from analyses.methods.borrowing import HistoricalArm
from reporter.base.measures import BY_MODEL_NAME, Measure
from reporter.base.random_streams import stream
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.estimation.priors import ResolvedPrior
from reporter.results.appendix import Drift, InducedPrior, PriorImplications
from reporter.trial.endpoint import Endpoint

DRAWS = 40_000
DRIFTS = np.array([-6, -3, 0, 3, 6])  # from the historical value, in standard errors of this trial's control arm


def implications(analysis: OutcomeAnalysis) -> Iterator[PriorImplications]:
    """What each of an outcome's priors implies, for its first treatment arm."""
    outcome, tails = analysis.outcome, np.array([0.5, *WIDE_TAILS])
    for prior in analysis.priors.values():
        draws, chance = _induced_draws(analysis, prior), prior.record.p_benefit
        quantiles = {outcome.measure: prior.effect.quantile(tails)}
        quantiles |= {measure: np.nanquantile(each, tails) for measure, each in draws.items()}
        if (claim := outcome.criterion) and claim.measure in draws:
            chance = float(np.mean((claim.region[0] < draws[claim.measure]) & (draws[claim.measure] < claim.region[1])))
        elif claim:
            chance = prior.effect.between(*claim.region) if claim.measure == outcome.measure else None
        own, historical = _effective_size(analysis, prior), prior.borrowed and prior.borrowed.record.effective_size
        yield PriorImplications(
            outcome=analysis.key,
            prior=prior.record.key,
            induced=[_induced(measure, values) for measure, values in quantiles.items()],
            p_success=chance,
            effective_size=None if own is None else own + (historical or 0),
            historical_size=historical,
            method="conjugate" if isinstance(prior.effect, Beta) else "information",
            drift=list(_drift(analysis.endpoint, prior)),
        )


def _induced_draws(analysis: OutcomeAnalysis, prior: ResolvedPrior) -> dict[Measure, Array]:
    """Draws of each derived measure of the lead contrast from the prior, where it has a value."""
    if not (wanted := analysis.outcome.derived_measures):
        return {}
    joint = prior.joint(analysis.endpoint.unadjusted_set)
    rng = stream(analysis.plan.study.seed, analysis.key, "induced")
    with np.errstate(all="ignore"):  # a vague prior may well overflow
        derived = joint.model.derived_under_prior(predictive_checks.prior_draws(joint, DRAWS, rng), rng)
    arm = analysis.lead.contrast.treated
    draws = {BY_MODEL_NAME[key.measure]: each for key, each in derived.items() if key.arm == arm}
    usable = [measure for measure, each in draws.items() if measure in wanted and np.isnan(each).mean() < 0.01]
    return {measure: np.clip(draws[measure], -1e100, 1e100) for measure in usable}


def _induced(measure: Measure, quantiles: Array) -> InducedPrior:
    median, lower, upper = map(measure.to_reader_scale, quantiles.tolist())
    return InducedPrior(measure=measure.name, median=median, central_95=(lower, upper))


def _effective_size(analysis: OutcomeAnalysis, prior: ResolvedPrior) -> float | None:
    """The prior's expected information on the effect, over one participant's (Neuenschwander and others, 2020)."""
    if isinstance(prior.effect, Beta):
        return prior.effect.alpha + prior.effect.beta
    rows, contrast = analysis.endpoint.primary_set, analysis.lead.contrast
    wanted = rows.parameter_names[rows.contrasts[contrast]]
    errors = [each.se for each in analysis.records["classical"] if (each.model, each.parameter) == (rows.name, wanted)]
    if not errors or not rows.design.size:
        return None
    information = np.mean(prior.effect.score(prior.effect.quantile((np.arange(20_000) + 0.5) / 20_000)) ** 2)
    return float(information * errors[0] ** 2 * rows.design.weights[contrast.involves(rows.design.arm)].sum())


def _drift(endpoint: Endpoint, prior: ResolvedPrior) -> Iterator[Drift]:
    """The control arm's posterior under other results, from that arm alone at its size and spread in this trial."""
    if (borrowed := prior.borrowed) is None:
        return
    rows, is_risk = endpoint.unadjusted_set, borrowed.is_risk
    control = rows.design.arm == 0
    size, usual = round(rows.design.weights[control].sum()), borrowed.record.mean
    if is_risk:
        events = np.unique(np.clip(np.round(size * usual + DRIFTS * (size * usual * (1 - usual)) ** 0.5), 0, size))
        studies = {each / size: HistoricalArm.binomial(each, size) for each in events}
    else:
        sd = endpoint.modeler.describe(rows.y[control], rows.design.weights[control])["sd"] or rows.model.scale
        studies = {mean: HistoricalArm.normal(mean, sd, size) for mean in usual + DRIFTS * sd / size**0.5}
    for observed, study in studies.items():
        grid = np.union1d(study.estimate + study.se * np.linspace(-12, 12, 201), borrowed.prior.central(1 - 1e-9))
        posterior = Density.from_log(lambda x, own=study: own.log_likelihood(x) + borrowed.prior.logpdf(x), grid)[0]  # type: ignore[misc]
        vague = borrowed.prior.shares(posterior.quantile((np.arange(2000) + 0.5) / 2000))[-1].mean()
        median = special.expit(posterior.median) if is_risk else posterior.median
        yield Drift(observed=observed, posterior=median, weight=1 - vague if borrowed.record.robust else None)
