"""Priors for a control arm from historical ones: the power prior and the meta-analytic predictive prior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analyses.core.arrays import Array, ArrayFunction, softplus
from analyses.core.density import Density
from analyses.core.distributions import Half, Mixture, Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.joint import JointPosterior
from analyses.methods.hierarchy import Hierarchy, even_grid
from analyses.models.regression import Regression

COMPONENTS = 3


@dataclass(frozen=True)
class HistoricalArm:
    """A historical control arm's estimate and log likelihood, on the intercept's scale."""

    estimate: float
    se: float
    size: float
    log_likelihood: ArrayFunction

    @classmethod
    def binomial(cls, events: float, total: float) -> "HistoricalArm":
        """An arm with a binary outcome, on the scale of log odds. Its estimate adds one half to each count."""
        some, others = events + 0.5, total - events + 0.5
        estimate, se = float(np.log(some / others)), (1 / some + 1 / others) ** 0.5
        return cls(estimate, se, total, lambda x: events * x - total * softplus(x))

    @classmethod
    def normal(cls, mean: float, sd: float, n: int) -> "HistoricalArm":
        """An arm with a measured outcome, whose SD is taken as known."""
        return cls(mean, sd / n**0.5, n, Normal(mean, sd / n**0.5).logpdf)


def _grid(studies: Sequence[HistoricalArm], reach: float) -> Array:
    ends = [study.estimate + side * (reach + 8 * study.se) for study in studies for side in (-1, 1)]
    return even_grid(min(ends), max(ends), sum(study.se**-2 for study in studies) ** -0.5)


def power_prior(studies: Sequence[HistoricalArm], weight: float, initial: Normal) -> Density:
    """The power prior (Ibrahim and Chen, 2000): `initial` times the studies' pooled likelihood raised to `weight`."""

    def log_density(x: Array) -> Array:
        return np.asarray(initial.logpdf(x) + weight * np.sum([study.log_likelihood(x) for study in studies], axis=0))

    return Density.from_log(log_density, _grid(studies, 6 * initial.sd))[0]


def meta_analytic_prior(studies: Sequence[HistoricalArm], mean: Normal, spread_scale: float) -> Density:
    """The meta-analytic predictive prior for a new study (Neuenschwander and others, 2010).

    The studies' true values are normal. Their mean has the prior `mean`, and their SD is half-normal with
    `spread_scale`.
    """
    x = _grid(studies, 10 * spread_scale + 2 * mean.sd)
    return Hierarchy(x, [study.log_likelihood for study in studies], mean, Half(Normal(0, spread_scale))).predictive


def as_mixture(density: Density) -> Mixture:
    """The mixture of `COMPONENTS` normals that is nearest to a density, by the EM algorithm."""
    scores = np.linspace(-4.5, 4.5, 300)
    x, mass = density.quantile(special.ndtr(scores)), special.softmax(-(scores**2) / 2)
    weights, means = np.full(COMPONENTS, 1 / COMPONENTS), np.full(COMPONENTS, density.median)
    sds = density.spread * np.geomspace(0.5, 2, COMPONENTS)
    for _ in range(400):
        z = (x - means[:, None]) / sds[:, None]
        shares = special.softmax(np.log(weights / sds)[:, None] - z**2 / 2, axis=0) * mass
        weights = shares.sum(axis=1)
        means = shares @ x / weights
        sds = np.sqrt((shares * (x - means[:, None]) ** 2).sum(axis=1) / weights)
    return Mixture(tuple(weights.tolist()), tuple(map(Normal, means.tolist(), sds.tolist())))


def robust(informative: Mixture, vague: Normal, weight: float) -> Mixture:
    """The robust mixture prior (Schmidli and others, 2014). Its last, vague part takes over if the trial disagrees."""
    return Mixture((*((1 - weight) * each for each in informative.weights), weight), (*informative.parts, vague))


def prior_for_sample(prior: Mixture, model: Regression) -> Mixture:
    """The prior on the control mean of the trial's own participants, from one on that of their population.

    Each part is shifted by the mean of `Regression.control_mean_bias`, and widened by its variance.
    """
    gap, variance = model.control_mean_bias(JointPosterior.with_defaults(model).constrain(model.default_mode.center))
    return replace(prior, parts=tuple(Normal(part.mean - gap, (part.sd**2 + variance) ** 0.5) for part in prior.parts))


def conflict(prior: Mixture, model: Regression) -> float:
    """Box's two-sided probability, under `prior`, of a control arm as far out as the trial's own.

    The trial is taken as one study with the mean and variance that the model gives it under its default priors.
    """
    mean, se = _control_mean(model)
    curve = LikelihoodCurve.of(model.control_log_likelihood(mean, se), mean + se * np.linspace(-40, 40, 81))
    return curve.conflict(prior_for_sample(prior, model))


def design_effect(model: Regression) -> float:
    """The factor by which clusters multiply the variance of the control arm's mean; at least 1."""
    if not model.clusters:
        return 1
    return max(1, (_control_mean(model)[1] / _control_mean(model.without_clusters())[1]) ** 2)


def _control_mean(model: Regression) -> tuple[float, float]:
    """The control arm's mean on the intercept's scale, and its standard error by the delta method."""
    joint, step = JointPosterior.with_defaults(model), 1e-3
    points = model.default_mode.points(step * np.eye(len(joint.priors) + 1)[:, 1:])[0]
    control = replace(joint, intercept="control")
    mean, *nearby = control.prior_quantities(control.unconstrain(joint.constrain(points)))[:, 0]
    return mean, float(np.linalg.norm(nearby - mean) / step)
