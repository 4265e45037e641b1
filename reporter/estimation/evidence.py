"""Odds, one-sided Bayes factors and competing hypotheses."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from analyses.engine.fit import Effect
from reporter.base.errors import InputError
from reporter.estimation import thresholds
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.posteriors import Fields
from reporter.plan.beliefs import on_model_scale
from reporter.plan.outcomes.base import Outcome
from reporter.results.evidence import Evidence, HypothesisRecord, Odds
from reporter.results.outcomes import HypothesisRange


def is_asked(outcome: Outcome) -> bool:
    """Whether the plan asks for odds, one-sided Bayes factors or hypotheses on this outcome."""
    single_with_benchmark = not outcome.compares_arms and outcome.null is not None
    return bool(outcome.one_sided or outcome.prior_odds or outcome.hypotheses or single_with_benchmark)


def _factor(log: float, graded: bool = False) -> Odds:
    log10 = log / math.log(10)
    grade = thresholds.grade(log10) if graded else None
    return Odds(value=10**log10 if abs(log10) < 300 else None, log10=log10, grade=grade)


def _weigh(effect: Effect, lower: float, upper: float, place: str) -> tuple[float, float]:
    """The log prior probability of a range, and the log marginal likelihood under the prior cut down to it."""
    if lower == upper:
        return -math.inf, effect.curve.at(lower)
    prior = effect.prior.between(lower, upper)
    if prior < 1e-250:
        raise InputError.at(place, "a prior gives this range no probability at all. Widen the prior or move the range.")
    return math.log(prior), effect.log_mass(lower, upper) - math.log(prior)


def weigh_evidence(contrast: FittedContrast) -> Evidence:
    """A contrast's one-sided Bayes factors, its odds, and the probabilities of the plan's hypotheses."""
    outcome, effect, key = contrast.outcome, contrast.effect, contrast.key.outcome
    place = f"outcomes.{key}"
    odds: Fields = {}
    if (null := outcome.null) is not None:
        prior_benefit, benefit = _weigh(effect, *outcome.claim("benefit").region, place)
        prior_harm, harm = _weigh(effect, *outcome.claim("harm").region, place)
        graded, none = not contrast.prior.diffuse, effect.curve.at(null)
        odds = {
            "benefit_vs_none": _factor(benefit - none, graded),
            "harm_vs_none": _factor(harm - none, graded),
            "benefit_vs_harm": _factor(benefit - harm, graded=True),
            "prior_odds_of_benefit": _factor(prior_benefit - prior_harm),
            "posterior_odds_of_benefit": _factor(prior_benefit - prior_harm + benefit - harm),
        }
        if outcome.prior_odds:
            log_odds = math.log(outcome.prior_odds) + effect.log_evidence - none
            odds |= {"posterior_odds_of_effect": _factor(log_odds), "p_effect": float(special.expit(log_odds))}
    hypotheses = list(_hypotheses(outcome, effect, place))
    return Evidence(outcome=key, arm=contrast.arm, prior=contrast.prior.key, hypotheses=hypotheses, **odds)


def _hypotheses(outcome: Outcome, effect: Effect, place: str) -> Iterator[HypothesisRecord]:
    """Each hypothesis weighed. Its prior probability is as stated; equal, if one is a point; or the prior's own."""
    if not outcome.hypotheses:
        return
    stated, link = outcome.hypotheses.values(), outcome.link("effect")
    ranges = [[on_model_scale(end, link) if math.isfinite(end) else end for end in each.range] for each in stated]
    places = [f"{place}.hypotheses.{name}" for name in outcome.hypotheses]
    own, likelihoods = np.array([_weigh(effect, a, b, at) for at, (a, b) in zip(places, ranges, strict=True)]).T
    given = np.log([each.probability or 1 for each in stated])
    priors = special.log_softmax(given if given.any() or np.isinf(own).any() else own)
    posteriors = special.log_softmax(priors + likelihoods)
    for at, (name, each) in enumerate(outcome.hypotheses.items()):
        before, after = (float(logs[at] - special.logsumexp(np.delete(logs, at))) for logs in (priors, posteriors))
        chances = {"prior": math.exp(priors[at]), "posterior": math.exp(posteriors[at])}
        odds = _factor(after - before)
        yield HypothesisRecord.copying(HypothesisRange.of(name, each), key=name, vs_rest=odds, **chances)
