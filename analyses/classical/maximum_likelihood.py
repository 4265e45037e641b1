"""Maximum likelihood, for the classical estimate that stands beside each posterior."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.core.distributions import Normal
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate, Model
from analyses.engine.newton import Differentiable, maximize

# A ridge this much wider than the default priors moves no finite estimate by a printed digit, and keeps Newton's method
# stable where an estimate is infinite. Such an estimate shows as a standard error of the ridge's own size.
RIDGE = 1e3
BOUNDED_SPREAD = 0.03  # so the ridge's SD is 30 on a log or logit scale
UNBOUNDED = 4  # a standard error of this many SDs of the default prior marks an infinite estimate


def wald(estimate: float, se: float, critical: float) -> ClassicalEstimate:
    """An estimate with the interval estimate ± `critical` × `se`."""
    interval = float(estimate - critical * se), float(estimate + critical * se)
    return ClassicalEstimate(float(estimate), float(se), interval)


@dataclass(frozen=True)
class _Ridged:
    """A log likelihood with a normal penalty about `center`."""

    target: Differentiable
    center: Array
    sds: Array

    def log_density(self, u: Array) -> Array:
        return np.asarray(self.target.log_density(u) - (((u - self.center) / self.sds) ** 2).sum(axis=1) / 2)

    def gradient(self, u: Array) -> Array:
        return self.target.gradient(u) - (u - self.center) / self.sds**2


def maximum_likelihood(
    model: Model, level: float, penalties: Mapping[int, Normal] | None = None
) -> list[ClassicalEstimate | None]:
    """Maximum likelihood estimates of the parameters as written, with Wald intervals at `level`.

    One that separation sends to infinity is None. `penalties` gives some parameters a normal prior, by their index. A
    bounded parameter is estimated on its unconstrained scale.
    """
    penalties, defaults = penalties or {}, [parameter.default for parameter in model.parameters]
    priors = tuple(penalties.get(index, prior) for index, prior in enumerate(defaults))
    likelihood = JointPosterior(model, priors, flat=frozenset(range(len(priors))) - set(penalties))
    spreads = np.array([BOUNDED_SPREAD if prior.bounded else prior.spread for prior in defaults])
    start, written = likelihood.start, model.as_written
    peak = maximize(_Ridged(likelihood, start.center, RIDGE * spreads), start, tolerance=1e-13)
    errors, critical = np.linalg.norm(written @ peak.root[0], axis=1), float(special.ndtri((1 + level) / 2))
    rows = zip(written @ peak.center[0], errors, UNBOUNDED * np.abs(written) @ spreads, strict=True)
    return [wald(estimate, se, critical) if se < limit else None for estimate, se, limit in rows]
