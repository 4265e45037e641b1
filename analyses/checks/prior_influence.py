"""How far priors move the parameters, and whether one moves what it was not meant to."""

from dataclasses import dataclass, replace

import numpy as np

from analyses.engine.joint import JointPosterior

PULL_LIMIT = 0.25
SHARE_LIMIT = 0.25


@dataclass(frozen=True)
class Influence:
    """How much one parameter's posterior owes to its own prior."""

    pull: float  # how far the prior moves the parameter, to first order, in posterior SDs
    share: float  # the prior's share of the posterior precision

    @property
    def informative(self) -> bool:
        """Whether either measure exceeds its limit."""
        return self.pull > PULL_LIMIT or self.share > SHARE_LIMIT


def influences(joint: JointPosterior) -> list[Influence]:
    """The influence of each parameter's own prior, judged at the posterior mode so that the seed plays no part.

    The pull is |d log prior| times the posterior SD, and the share is (posterior SD / prior SD)^2, at most 1. A
    positive parameter has only a pull, on the log scale, and a correlation has neither.
    """
    peak = joint.modes[[0]]
    sds = np.linalg.norm(joint.prior_matrix @ peak.root[0], axis=1)
    slopes, roots, result = joint.prior_slopes(peak.center)[0], peak.center[0, joint.cube_rooted], []
    # From cube roots to logarithms, on which every other positive parameter is judged
    slopes[joint.cube_rooted] = (slopes[joint.cube_rooted] * roots + 1) / 3
    sds[joint.cube_rooted] = 3 * sds[joint.cube_rooted] / roots
    for prior, slope, sd in zip(joint.priors, slopes, sds, strict=True):
        if not prior.bounded:
            result.append(Influence(float(abs(slope) * sd), float(min(1, (sd / prior.spread) ** 2))))
        elif prior.support[0] < 0:  # a correlation, whose prior a plan cannot change
            result.append(Influence(0.0, 0.0))
        else:  # a prior on a spread is vague if it lies between flat on the log scale and flat on its own
            result.append(Influence(float(max(0, -slope, slope - 1) * sd), 0.0))
    return result


def shift_from_other_priors(joint: JointPosterior, index: int) -> float:
    """How far the priors on the other effects move one, against their wide defaults, in its posterior SDs."""
    parameters = joint.model.parameters
    others = [at for at in joint.model.effects if at != index]
    priors = tuple(parameters[at].default if at in others else own for at, own in enumerate(joint.priors))
    if priors == joint.priors:
        return 0.0
    shift = joint.modes.center[0, index] - replace(joint, priors=priors).modes.center[0, index]
    return float(shift / np.linalg.norm(joint.modes.root[0, index]))
