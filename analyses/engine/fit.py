"""Fit one model under several priors by both routes: integration for the effects, MCMC for everything."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from analyses.core.arrays import Array
from analyses.core.density import Density
from analyses.core.distributions import Distribution, Mixture
from analyses.core.errors import EngineError
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine import mcmc, metropolis
from analyses.engine.integration import Accuracy, integrate
from analyses.engine.joint import NEGLIGIBLE_PEAK, JointPosterior
from analyses.engine.model import Model, OneParameterModel


@dataclass(frozen=True, eq=False)
class Effect:
    """One effect's prior, likelihood curve and posterior."""

    prior: Distribution
    curve: LikelihoodCurve
    posterior: Density
    log_evidence: float  # the model's log marginal likelihood
    formula: Distribution | None = None  # the posterior, where it has a closed form

    def log_mass(self, lower: float, upper: float) -> float:
        """The log integral of prior times likelihood over a range, however far in the tail."""
        if self.formula and (mass := self.formula.between(lower, upper)) > 1e-250:
            return self.log_evidence + float(np.log(mass))
        knots = self.curve.knots
        if upper <= knots[0] or lower >= knots[-1]:  # negligible, so an upper bound will do
            nearest = upper if upper <= knots[0] else lower
            return self.curve.at(nearest) + float(np.log(self.prior.between(lower, upper)))
        return self.curve.posterior(self.prior, lower, upper)[1]


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's posterior under one set of priors: the integrated effects, and draws of all parameters."""

    joint: JointPosterior
    effects: dict[int, Effect]  # by the parameter's index
    accuracy: dict[int, Accuracy]
    chains: mcmc.Chains | None  # None where the effect is the only parameter


class Integrator(Protocol):
    """A model's own way to its likelihood curves and to proposals for MCMC, under one set of priors."""

    @property
    def efficiency(self) -> float:
        """The effective sample size of its proposals, as a share of their number."""

    def curves(self) -> dict[int, tuple[LikelihoodCurve, Accuracy]]:
        """The likelihood curve of each effect with its standard errors, by the parameter's index."""

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Points `u` for the independence sampler, and their log density."""


class CollapsibleModel(Model):
    """A model that integrates some parameters out by formula, and so takes the place of `integrate`."""

    @abstractmethod
    def integrator(self, joint: JointPosterior) -> Integrator:
        """The model's own `Integrator` under the priors of `joint`."""


def fit(
    joints: Mapping[str, JointPosterior],
    settings: mcmc.Settings,
    ess_target: int,
    streams: Mapping[str, np.random.Generator],
    absolute: bool = False,
) -> Iterator[tuple[str, Fit]]:
    """Each named set of priors with its fit. All `joints` have the same model, and each has its own random stream.

    Sets that differ only in the prior on one effect share that effect's curve. With `absolute`, the marginal
    likelihoods are accurate enough to compare between models.
    """
    if isinstance(model := next(iter(joints.values())).model, OneParameterModel):
        yield from ((name, Fit(joint, {0: _exact(model, joint.priors[0])}, {}, None)) for name, joint in joints.items())
        return
    sharing: dict[tuple[JointPosterior, int], list[Distribution]] = defaultdict(list)
    for joint in joints.values():
        for index in () if isinstance(model, CollapsibleModel) else model.effects:
            sharing[joint.without_prior(index), index].append(joint.priors[index])
    first = model.effects[0]
    integrations = {key: integrate(*key, priors, absolute, key[1] == first) for key, priors in sharing.items()}
    for name, joint in joints.items():
        if not isinstance(joint.priors[0], Mixture) and _has_rival_peaks(joint):
            raise EngineError(f"the prior `{name}` lies so far from the data that the posterior has two separate peaks")
        propose: metropolis.Proposer
        if isinstance(model, CollapsibleModel):
            route = model.integrator(joint)
            curves, propose, efficiency = route.curves(), route.propose, route.efficiency
        else:
            own = [integrations[joint.without_prior(index), index] for index in model.effects]
            curves, efficiency = {each.index: (each.curve, each.accuracy) for each in own}, own[0].efficiency
            propose = metropolis.proposer(own[0], joint)
        priors = joint.priors
        effects = {at: Effect(priors[at], curve, *curve.posterior(priors[at])) for at, (curve, _) in curves.items()}
        posteriors = {index: effect.posterior for index, effect in effects.items()}
        chains = mcmc.sample(joint, propose, efficiency, posteriors, settings, ess_target, streams[name])
        yield name, Fit(joint, effects, {index: accuracy for index, (_, accuracy) in curves.items()}, chains)


def _exact(model: OneParameterModel, prior: Distribution) -> Effect:
    """The posterior of a model's only parameter: by formula under a conjugate prior, or else on a grid."""
    curve = LikelihoodCurve.of(model.log_likelihood_at, model.knots)
    if conjugate := model.conjugate(prior):
        return Effect(prior, curve, Density.of(conjugate[0]), conjugate[1], conjugate[0])
    return Effect(prior, curve, *curve.posterior(prior))


def _has_rival_peaks(joint: JointPosterior) -> bool:
    """Whether the posterior has a second mode that matters and that the likelihood curve would miss.

    Modes that differ in an effect alone are both on its curve. Of any others, the curve follows only the higher.
    """
    if len(joint.modes.center) == 1 or np.ptp(joint.log_mass(joint.modes)) >= NEGLIGIBLE_PEAK:
        return False
    others = np.delete(np.arange(len(joint.priors)), joint.model.effects)
    gap = np.abs(np.diff(joint.modes.center[:, others], axis=0)) / np.linalg.norm(joint.modes.root[0, others], axis=1)
    return bool(gap.max() > 3)
