"""Maximum likelihood, for the classical estimate that stands beside each posterior."""

from collections.abc import Mapping

import numpy as np
from scipy import special

from analyses.distributions import Normal
from analyses.joint import Joint
from analyses.models.base import Classical, Model
from analyses.newton import maximize

# A ridge this much wider than the default priors moves no finite estimate by a printed digit, and keeps Newton's method
# stable where an estimate is infinite. Such an estimate shows as a standard error of the ridge's own size.
RIDGE = 1e3
UNBOUNDED = 20


def wald(estimate: float, se: float, critical: float) -> Classical:
    return Classical(float(estimate), float(se), (float(estimate - critical * se), float(estimate + critical * se)))


def maximum_likelihood(
    model: Model, level: float, penalties: Mapping[int, Normal] | None = None
) -> list[Classical | None]:
    """Wald intervals for the parameters as written; None for one that separation sends to infinity."""
    defaults = [parameter.default for parameter in model.parameters]
    bounded = frozenset(index for index, prior in enumerate(defaults) if prior.bounded)
    ridge = tuple(prior if prior.bounded else Normal(prior.median, RIDGE * prior.spread) for prior in defaults)
    likelihood = Joint(
        model, tuple((penalties or {}).get(index, prior) for index, prior in enumerate(ridge)), flat=bounded
    )
    peak = maximize(likelihood, likelihood.start, tolerance=1e-13)
    estimates = model.as_written @ peak.center[0]
    errors = np.linalg.norm(model.as_written @ peak.root[0], axis=1)
    limits = UNBOUNDED * np.abs(model.as_written) @ [prior.spread for prior in defaults]
    critical = float(special.ndtri((1 + level) / 2))
    return [
        wald(estimate, se, critical) if se < limit else None
        for estimate, se, limit in zip(estimates, errors, limits, strict=True)
    ]
