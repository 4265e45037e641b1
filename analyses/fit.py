"""Fit one model under several priors by both routes: integration for the effects, MCMC for everything."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from analyses import mcmc
from analyses.curve import Curve
from analyses.density import Density
from analyses.distributions import Distribution
from analyses.errors import EngineError
from analyses.integration import Integration, integrate
from analyses.joint import Joint


@dataclass(frozen=True, eq=False)
class Effect:
    prior: Distribution
    integration: Integration
    posterior: Density
    log_evidence: float  # the model's log marginal likelihood

    @property
    def curve(self) -> Curve:
        return self.integration.curve

    @property
    def log_bayes_factor(self) -> float:
        """For an effect that follows the prior, against an effect of exactly zero."""
        return self.log_evidence - self.curve.at(0.0)


@dataclass(frozen=True, eq=False)
class Fit:
    joint: Joint
    effects: dict[int, Effect]  # by the parameter's index
    chains: mcmc.Chains


def fit(
    joints: Mapping[str, Joint], settings: mcmc.Settings, ess_target: int, streams: Mapping[str, np.random.Generator]
) -> Iterator[tuple[str, Fit]]:
    """Each named prior's fit. Priors that differ only in one effect share its curve."""
    sharing: dict[tuple[Joint, int], list[Distribution]] = defaultdict(list)
    for joint in joints.values():
        for index in joint.model.effects:
            sharing[joint.without_prior(index), index].append(joint.priors[index])
    integrations = {key: integrate(*key, priors) for key, priors in sharing.items()}
    for name, joint in joints.items():
        if len(joint.peaks.center) > 1 and _differ_beyond_effects(joint) and np.ptp(joint.log_mass(joint.peaks)) < 9:
            raise EngineError(f"the prior `{name}` lies so far from the data that the posterior has two separate peaks")
        effects = {}
        for index in joint.model.effects:
            prior, integration = joint.priors[index], integrations[joint.without_prior(index), index]
            effects[index] = Effect(prior, integration, *integration.curve.posterior(prior))
        guide = max(effects.values(), key=lambda effect: effect.integration.efficiency).integration
        posteriors = {index: effect.posterior for index, effect in effects.items()}
        yield name, Fit(joint, effects, mcmc.sample(joint, guide, posteriors, settings, ess_target, streams[name]))


def _differ_beyond_effects(joint: Joint) -> bool:
    """Peaks that differ in an effect alone are both on its curve; the curve follows only the higher of any others."""
    others = np.delete(np.arange(len(joint.priors)), joint.model.effects)
    gap = np.abs(np.diff(joint.peaks.center[:, others], axis=0)) / np.linalg.norm(joint.peaks.root[0, others], axis=1)
    return bool(gap.max() > 3)
