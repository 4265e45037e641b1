"""A change of coordinates for random intercepts, whose posterior is a funnel (Neal, 2003).

With few clusters, the intercept is the less certain the larger their SD. No ellipsoid has that shape.
"""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.joint import JointPosterior
from analyses.engine.newton import Ellipsoids

LEAST_SHARE = 0.05  # the least share of the intercept's variance that is left where the clusters are alike


@dataclass(frozen=True, eq=False)
class Funnel:
    """The posterior in coordinates that stretch the intercept about its mode at each value of the effect."""

    joint: JointPosterior
    index: int  # of the effect
    modes: Ellipsoids  # of the other parameters, at each knot
    highest: int  # the knot at which the posterior is highest

    def _cluster_variance(self, u: Array) -> Array:
        """The variance that the clusters add to the intercept. Its prior limits that."""
        joint = self.joint
        return np.fmin(joint.prior_quantities(u)[:, -1] ** 2 / joint.model.clusters, joint.priors[0].spread ** 2)

    def to_joint(self, v: Array) -> tuple[Array, Array]:
        """The joint posterior's own coordinates `u` for the points `v`, and the log Jacobian."""
        peak, u = self.modes[[self.highest]], v.copy()
        variance, usual = (peak.root[0, 0] ** 2).sum(), self._cluster_variance(peak.center)
        within = np.maximum(variance - usual, LEAST_SHARE * variance)
        with np.errstate(over="ignore", invalid="ignore"):
            stretch = np.sqrt((within + self._cluster_variance(v)) / (within + usual))
        center = np.interp(v[:, self.index], self.modes.center[:, self.index], self.modes.center[:, 0])
        u[:, 0] = center + (v[:, 0] - center) * stretch
        return u, np.log(stretch)

    def log_density(self, u: Array) -> Array:
        """The log posterior density at points in the funnel's coordinates, with the Jacobian."""
        stretched, log_jacobian = self.to_joint(u)
        return self.joint.log_density(stretched) + log_jacobian
