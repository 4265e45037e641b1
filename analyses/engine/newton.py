"""Newton's method from many starting points at once, and the normal approximation at each maximum."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from analyses.core.arrays import Array, Index

DIFFERENCE = 1e-4  # the step of numerical second derivatives, in standard errors
ITERATIONS = 200
LEAST_RISE = 1e-4


class LogDensity(Protocol):
    """A log density up to a constant, which takes points by coordinates and gives one value a point."""

    def log_density(self, u: Array) -> Array: ...


class Differentiable(LogDensity, Protocol):
    """A log density with its gradient, points by coordinates."""

    def gradient(self, u: Array) -> Array: ...


@dataclass(frozen=True)
class Ellipsoids:
    """A batch of normal or t approximations: each a center, and a `root` whose product with its transpose is the scale.

    Rows of `root` are zero for coordinates that are held fixed.
    """

    center: Array  # batch by parameters
    root: Array  # batch by parameters by free parameters

    @classmethod
    def around(cls, center: Array, steps: Array, free: Index) -> Self:
        """Ellipsoids without correlations, whose SDs are `steps`. Only the `free` coordinates may move."""
        return cls(center, np.repeat(np.diag(steps)[None, :, free], len(center), axis=0))

    def __getitem__(self, kept: Index | list[int]) -> Self:
        return type(self)(self.center[kept], self.root[kept])

    def concatenate(self, other: Self) -> Self:
        return type(self)(np.concatenate([self.center, other.center]), np.concatenate([self.root, other.root]))

    @property
    def free(self) -> Index:
        """The coordinates that are not held fixed."""
        return np.flatnonzero(self.root[0].any(axis=1))

    @property
    def log_volume(self) -> Array:
        """Half the log determinant of each covariance, over the free coordinates."""
        return np.asarray(np.linalg.slogdet(self.root[:, self.free])[1])

    def with_cholesky_roots(self) -> Self:
        """The same ellipsoids with Cholesky roots, so that neighbors map a shared point to neighboring places."""
        r = np.linalg.qr(self.root[:, self.free].mT, mode="r")
        root = np.zeros_like(self.root)
        root[:, self.free] = (r * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, :, None]).mT
        return type(self)(self.center, root)

    def conditional(self, index: int, values: Array) -> Self:
        """The conditional normal distributions given coordinate `index`, at `values`, which are batch by values.

        They come in one batch, each ellipsoid's in turn, with that coordinate held fixed.
        """
        direction = self.root[:, index] / np.linalg.norm(self.root[:, index], axis=1, keepdims=True)
        line = (self.root @ direction[:, :, None]).mT
        center = self.center[:, None] + (values - self.center[:, index, None])[:, :, None] * line / line[:, :, [index]]
        root = self.root @ np.linalg.svd(direction[:, None])[2][:, 1:].mT
        center[:, :, index], root[:, index] = values, 0
        return type(self)(center.reshape(values.size, -1), np.repeat(root, values.shape[1], axis=0))

    def points(self, z: Array) -> Array:
        """The points center + root z for each row of `z`, batch by points by parameters."""
        return self.center[:, None] + z @ self.root.mT


def maximize(target: Differentiable, start: Ellipsoids, tolerance: float = 1e-8) -> Ellipsoids:
    """The maximum reached from each center along its free directions, with the inverse Hessian as its covariance.

    Each step works in the coordinates that the last curvature makes round, so the parameters' units do not matter.
    """
    center, root = start.center.copy(), start.root.copy()
    free = root.shape[2]
    probes = np.vstack([np.zeros(free), DIFFERENCE * np.eye(free)])
    height = target.log_density(center)
    active = np.flatnonzero(np.isfinite(height))
    for _ in range(ITERATIONS):
        if not active.size:
            break
        points = Ellipsoids(center[active], root[active]).points(probes)
        gradients = target.gradient(points.reshape(-1, center.shape[1])).reshape(points.shape)
        slopes = np.nan_to_num(gradients) @ root[active]
        curvature = (slopes[:, :1] - slopes[:, 1:]) / DIFFERENCE
        values, vectors = np.linalg.eigh((curvature + curvature.mT) / 2)
        values = np.clip(np.abs(values), 1e-2, None)  # uphill even where the surface is not concave
        whitening = vectors / np.sqrt(values)[:, None] @ vectors.mT  # symmetric, and so the same on every machine
        root[active] = root[active] @ whitening
        slope = slopes[:, :1] @ whitening
        rise = (slope**2).sum(axis=(1, 2))
        moved = _line_search(target, center, height, active, (slope @ root[active].mT)[:, 0], rise)
        unsettled = (moved & (rise > tolerance)) | (np.abs(np.log(values)).max(axis=1, initial=0) > 4)
        active = active[unsettled]
    return Ellipsoids(center, root).with_cholesky_roots()


def _line_search(target: LogDensity, center: Array, height: Array, active: Index, step: Array, rise: Array) -> Index:
    """Which points moved, when each step is halved until it climbs. It updates `center` and `height` in place.

    `rise` is what the whole step promises. A shortened one that promises next to nothing is not tried, since a slope
    that comes from quadrature may never vanish.
    """
    waiting, moved = np.ones(len(active), dtype=bool), np.zeros(len(active), dtype=bool)
    for halvings in range(30):
        rows = active[waiting]
        trial = center[rows] + step[waiting] / 2**halvings
        reached = target.log_density(trial)
        better = reached >= height[rows] - 1e-13 * np.abs(height[rows])
        center[rows[better]], height[rows[better]] = trial[better], reached[better]
        moved[waiting] = better
        if not (waiting := ~moved & (rise / 2**halvings > LEAST_RISE)).any():
            break
    return moved
