"""Turn historical control arms into a prior on the control arm's mean, and say how much was borrowed."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analyses.checks.predictive_checks import WIDE_TAILS
from analyses.core.distributions import Mixture, Normal
from analyses.engine.fit import Fit
from analyses.methods import borrowing
from analyses.models.regression import Regression
from reporter.plan.borrowing import Borrow
from reporter.results.priors import Borrowing
from reporter.trial.analysis_sets import AnalysisSet

VAGUE_LOG_ODDS = Normal(0, 2)  # about as informative as one participant


@dataclass(frozen=True)
class Borrowed:
    """A prior made from historical control arms, with its record."""

    prior: Mixture  # on the control arm's mean in the population
    historical: Mixture  # the same without any vague part
    record: Borrowing
    is_risk: bool  # so that the mean is a log odds

    def weight_and_conflict(self, fit: Fit, rows: AnalysisSet) -> tuple[float, float]:
        """The weight of the historical controls in a fit, and the probability of so wide a gap from the trial's own."""
        model, controls = rows.model.compact, float(rows.design.weights @ rows.design.membership[:, 0])
        assert isinstance(model, Regression)
        return self._weight(fit, controls / borrowing.design_effect(model)), borrowing.conflict(self.historical, model)

    def _weight(self, fit: Fit, controls: float) -> float:
        """With a robust part, the posterior probability of the rest. Otherwise the prior's share of the control arm."""
        prior = fit.joint.priors[0]
        if not self.record.robust or fit.chains is None or not isinstance(prior, Mixture):
            return self.record.effective_size / (self.record.effective_size + controls)
        draws = fit.joint.model.from_written(fit.chains.written.reshape(-1, len(fit.joint.priors)))
        return 1 - float(prior.shares(fit.joint.prior_quantities(fit.joint.unconstrain(draws, 1e-12))[:, 0])[-1].mean())


def borrow(plan: Borrow) -> Borrowed:
    """The power prior or meta-analytic prior that a plan's historical controls give."""
    studies, binary = [each.control_arm for each in plan.studies], plan.studies[0].total is not None
    sizes = np.array([study.size for study in studies])
    sd = float(np.sqrt(np.average([study.se**2 * study.size for study in studies], weights=sizes)))
    center = float(np.average([study.estimate for study in studies], weights=sizes))
    vague = VAGUE_LOG_ODDS if binary else Normal(center, sd)
    tau_scale = plan.tau_scale or vague.sd / 2
    if plan.weight is not None:
        density = borrowing.power_prior(studies, plan.weight, vague)
    else:
        density = borrowing.meta_analytic_prior(studies, vague, tau_scale)
    draws = density.quantile((np.arange(4000) + 0.5) / 4000)
    draws = special.expit(draws) if binary else draws
    mean, variance, robust = float(draws.mean()), float(draws.var()), 0 if plan.method == "power" else plan.robust
    matched = mean * (1 - mean) / variance - 1 if binary else sd**2 / variance
    mixture = borrowing.as_mixture(density)
    lower, upper = np.quantile(draws, WIDE_TAILS)
    record = Borrowing.copying(
        plan,
        studies=len(studies),
        participants=int(sizes.sum()),
        robust=robust,
        tau_scale=tau_scale,
        vague=(vague.mean, vague.sd),
        mean=mean,
        sd=variance**0.5,
        central_95=(lower, upper),
        effective_size=matched * (robust < 1) if plan.weight is None else plan.weight * sizes.sum(),
    )
    return Borrowed(borrowing.robust(mixture, vague, robust) if robust else mixture, mixture, record, binary)
