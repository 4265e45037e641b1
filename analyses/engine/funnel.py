"""With few clusters, the intercept is the less certain the larger their SD. No ellipsoid has that shape."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.joint import Joint
from analyses.engine.newton import Ellipsoids

LEAST_SHARE = 0.05  # of the intercept's variance, that is left where the clusters are alike


@dataclass(frozen=True, eq=False)
class Funnel:
    """The posterior in coordinates that stretch the intercept about its mode at each value of the effect."""

    joint: Joint
    index: int  # of the effect
    modes: Ellipsoids
    highest: int  # of the modes

    def _between(self, u: Array) -> Array:
        """The variance that the clusters add to the intercept. Its prior limits that."""
        joint = self.joint
        return np.fmin(joint.described(u)[:, -1] ** 2 / joint.model.clusters, joint.priors[0].spread ** 2)

    def stretched(self, v: Array) -> tuple[Array, Array]:
        """The joint posterior's own coordinates, and their log Jacobian."""
        peak, u = self.modes[[self.highest]], v.copy()
        variance, usual = (peak.root[0, 0] ** 2).sum(), self._between(peak.center)
        within = np.maximum(variance - usual, LEAST_SHARE * variance)
        with np.errstate(over="ignore", invalid="ignore"):
            stretch = np.sqrt((within + self._between(v)) / (within + usual))
        center = np.interp(v[:, self.index], self.modes.center[:, self.index], self.modes.center[:, 0])
        u[:, 0] = center + (v[:, 0] - center) * stretch
        return u, np.log(stretch)

    def log_density(self, u: Array) -> Array:
        stretched, log_jacobian = self.stretched(u)
        return self.joint.log_density(stretched) + log_jacobian
