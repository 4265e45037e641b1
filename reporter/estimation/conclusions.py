"""The qualitative words for a contrast. `docs/wording.md` gives each rule."""

import math
from collections.abc import Iterable, Sequence

from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.thresholds import GRADES, LITTLE_CHANGE, OTHER_WIDTH, ROBUST_RANGE, TOO_CLOSE
from reporter.plan.claims import HIGH
from reporter.results.estimates import Conclusion, Finding


def conclude(lead: FittedContrast, alike: Sequence[FittedContrast], findings: Sequence[Finding]) -> Conclusion:
    """The conclusion on the primary contrast `lead`. `alike` holds that contrast under every model and prior."""
    criterion, important = lead.outcome.criterion, lead.importance()
    by_prior = {each.key.prior: each for each in alike if each.key.model == lead.key.model}
    other = next((each for each in alike if each.key.prior == lead.key.prior and each is not lead), None)
    doubtful, *_, hopeful = sorted([*by_prior.values()] * 2, key=lambda each: each.chance_of_success.p)
    least, most = doubtful.chance_of_success, hopeful.chance_of_success
    agree = bool(criterion and criterion.has_margin) or doubtful.verdict == hopeful.verdict
    chance, success = None, None
    if criterion:
        agree &= bool(criterion.is_met(least.p) == criterion.is_met(most.p))
        chance = by_prior[lead.outcome.criterion_prior].chance_of_success
        is_clear = abs(chance.p - criterion.threshold) >= TOO_CLOSE * chance.mcse
        success = bool(criterion.is_met(chance.p)) if is_clear else None
    quoted = _with_quotable_bayes_factor(lead, by_prior.values(), findings)
    is_weak = quoted is not None and quoted.log_bayes_factor < math.log(GRADES["anecdotal"])
    main = lead.effect.posterior
    moved = abs(other.effect.posterior.median - main.median) / main.spread if other else None
    widths = other.effect.posterior.spread / main.spread if other else 1
    return Conclusion(
        outcome=lead.key.outcome,
        arm=lead.arm,
        verdict=lead.verdict,
        important_benefit_unlikely=bool(important and important.benefit <= 1 - HIGH),
        equivalent=bool(important and important.neither >= HIGH),
        evidence_prior=quoted.key.prior if quoted else None,
        evidence_lags=lead.verdict != "uncertain" and is_weak,
        adjustment=None if moved is None else "little" if moved < LITTLE_CHANGE else "changed",
        other_interval="narrower" if widths < 1 / OTHER_WIDTH else "wider" if widths > OTHER_WIDTH else None,
        robust=agree and most.p - least.p <= ROBUST_RANGE,
        p_doubtful=least,
        p_hopeful=most,
        doubtful_prior=doubtful.key.prior,
        hopeful_prior=hopeful.key.prior,
        p_success=chance,
        success=success,
    )


def _with_quotable_bayes_factor(
    lead: FittedContrast, by_prior: Iterable[FittedContrast], findings: Sequence[Finding]
) -> FittedContrast | None:
    """The contrast whose Bayes factor is quoted: the primary prior's, or else the soundest that is not diffuse."""
    if not lead.prior.diffuse:
        return lead
    doubted = {finding.prior for finding in findings if finding.arm in (None, lead.arm)}
    graded = [each for each in by_prior if not each.prior.diffuse]
    graded.sort(key=lambda each: (abs(each.effect.prior.median) > 1e-12, each.key.prior in doubted))
    return graded[0] if graded else None
