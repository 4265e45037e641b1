"""Outcomes that come down to how many in each arm had each value: categories and counts."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicSpline

from analyses.core.arrays import Array, Index, in_blocks
from analyses.core.design_matrix import Design
from analyses.core.posterior_batch import POINTS, PosteriorBatch
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.engine.newton import Ellipsoids, maximize
from analyses.models.regression import Regression
from analyses.sequential.trials.base import Schedule, Trials

KNOTS = np.linspace(-5.4, 5.4, 7)  # in posterior SDs
MOST_BEND = 1.0  # a third difference of the log likelihood beyond which the knots are too few


class TalliedTrials(Trials):
    """Two-arm trials whose data are frequency tables of arm by outcome."""

    block = 500
    values: Array  # the distinct outcomes, in the form of the model's `y`
    tallies: Index  # analyses by trials by arms by values

    @abstractmethod
    def is_sparse(self, tallies: Index) -> Index:
        """Whether each table is so sparse that its likelihood may have no maximum."""

    def can_judge(self, look: int, rows: Index) -> Index:
        return np.asarray(self.tallies[look, rows].any(axis=1).sum(axis=1) > 1)

    def fast_posteriors(self, joint: JointPosterior, tallies: Index) -> tuple[PosteriorBatch, Index]:
        """The posteriors by Laplace's approximation at a few values of the effect, and a mask of the doubtful ones.

        `tallies` are trials by arms by values.
        """
        cells, weights = _on_cells(joint, self.values, tallies.mean(axis=0)), tallies.reshape(len(tallies), -1) * 1.0
        pooled = cells.modes[[0] * len(tallies)]
        root = np.pad(pooled.root, ((0, 0), (0, 1), (0, 0)))
        start = Ellipsoids(np.column_stack([pooled.center, np.arange(len(tallies))]), root)
        peaks = maximize(StackedPosteriors(cells, weights), start, tolerance=0.05)
        middle, sd = peaks.center[:, 1], np.linalg.norm(peaks.root[:, 1], axis=1)
        target = StackedPosteriors(cells.without_prior(1), weights)
        sections = peaks.conditional(1, middle[:, None] + sd[:, None] * KNOTS)
        modes = maximize(target, cells.feasible(sections), tolerance=0.01)
        heights = (target.log_density(modes.center) + modes.log_volume).reshape(len(tallies), -1)
        doubtful = ~(np.abs(np.diff(heights, 3)[:, 1:-1]).max(axis=1) < MOST_BEND)
        heights[doubtful] = -(KNOTS**2) / 2
        pieces = CubicSpline(KNOTS, heights.T).c

        def log_likelihood(x: Array) -> Array:
            """The spline through the heights, continued as a straight line beyond the knots."""
            z = (x - middle[:, None]) / sd[:, None]
            within = np.clip(z, KNOTS[0], KNOTS[-1])
            piece = np.searchsorted(KNOTS[1:-1], within)
            (a, b, c, d), t = pieces[:, piece, np.arange(len(x))[:, None]], within - KNOTS[piece]
            return np.asarray(((a * t + b) * t + c) * t + d - np.abs(((3 * a * t + 2 * b) * t + c) * (z - within)))

        return PosteriorBatch.from_likelihoods(log_likelihood, middle, sd, joint.priors[1]), doubtful

    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        """The posteriors by `fast_posteriors`, or by the full integration for a sparse or irregular table."""
        tallies, place = np.unique(self.tallies[look, rows], axis=0, return_inverse=True)
        exact, shape = self.is_sparse(tallies), (len(tallies), POINTS)
        found = PosteriorBatch(np.empty(shape), np.empty(shape), np.empty(len(tallies)))

        def keep(where: Index, part: PosteriorBatch) -> None:
            found.x[where], found.cdf[where], found.precision[where] = part.x, part.cdf, part.precision

        if (usual := np.flatnonzero(~exact)).size:
            approximation, exact[usual] = self.fast_posteriors(joint, tallies[usual])
            keep(usual, approximation)
        for at in np.flatnonzero(exact):
            seen = tallies[at].any(axis=0)
            keep(np.array([at]), _by_engine(joint, _hashable(self.values[seen]), _hashable(tallies[at][:, seen])))
        return found[place]


class CategoricalTrials(TalliedTrials):
    """Trials with an outcome in ordered categories."""

    def __init__(self, truth: Array, schedule: Schedule, rng: np.random.Generator) -> None:
        """`truth` is trials by arms by levels."""
        self.schedule, self.values = schedule, np.arange(truth.shape[2], dtype=float)
        self.tallies = np.cumsum([rng.multinomial(added, truth) for added in schedule.added], axis=0)

    def is_sparse(self, tallies: Index) -> Index:
        """Whether the arms are separated: no one in one arm lies above anyone in the other."""
        lowest, highest = (tallies > 0).argmax(axis=2), tallies.shape[2] - 1 - (tallies[..., ::-1] > 0).argmax(axis=2)
        return np.asarray((highest <= lowest[:, ::-1]).any(axis=1))


class CountTrials(TalliedTrials):
    """Trials with negative binomial counts over one common exposure; Poisson counts if the dispersion is 0."""

    def __init__(
        self, rates: Array, exposure: float, dispersion: float, schedule: Schedule, rng: np.random.Generator
    ) -> None:
        """`rates` is trials by arms."""
        arm = np.concatenate([np.repeat([0, 1], added) for added in schedule.added])
        look = np.repeat(np.arange(len(schedule.added)), schedule.added.sum(axis=1))
        means = exposure * rates[:, arm]
        counts = rng.poisson(means * (rng.gamma(1 / dispersion, dispersion, means.shape) if dispersion else 1))
        seen = np.flatnonzero(np.bincount(counts.ravel()))
        shape = len(schedule.added), len(rates), 2, len(seen)
        cell = np.ravel_multi_index((look, np.arange(len(rates))[:, None], arm, np.searchsorted(seen, counts)), shape)
        self.schedule, self.values = schedule, np.column_stack([seen, np.full(len(seen), exposure)])
        self.tallies = np.cumsum(np.bincount(cell.ravel(), minlength=np.prod(shape)).reshape(shape), axis=0)

    def is_sparse(self, tallies: Index) -> Index:
        return np.asarray((tallies @ self.values[:, 0] == 0).any(axis=1))

    def can_judge(self, look: int, rows: Index) -> Index:
        return np.asarray((self.tallies[look, rows] @ self.values[:, 0]).any(axis=1))


@dataclass(frozen=True, eq=False)
class StackedPosteriors:
    """The posteriors of many trials as one target. A point's last coordinate, which never moves, names its trial."""

    joint: JointPosterior
    weights: Array  # trials by cells

    @property
    def _model(self) -> Regression:
        assert isinstance(self.joint.model, Regression)
        return self.joint.model

    def log_density(self, u: Array) -> Array:
        def of_block(block: Array) -> Array:
            theta = self.joint.constrain(block[:, :-1])
            each = self._model.row_log_likelihood(*self._model.predictor_and_extras(theta))
            return np.asarray(np.einsum("pc,pc->p", each, self.weights[block[:, -1].astype(int)]))

        with np.errstate(all="ignore"):
            total = in_blocks(of_block, u, self.weights.shape[1]) + self.joint.log_prior(u[:, :-1])
        return np.where(np.isfinite(total), total, -np.inf)

    def gradient(self, u: Array) -> Array:
        def of_block(block: Array) -> Array:
            weights = self.weights[block[:, -1].astype(int)]
            return self.joint.gradient(block[:, :-1], lambda theta: self._model.weighted_gradient(theta, weights))

        return np.pad(in_blocks(of_block, u, self.weights.shape[1]), ((0, 0), (0, 1)))


def _on_cells(joint: JointPosterior, values: Array, tally: Array) -> JointPosterior:
    """The same priors, on a model with one row for each arm and value, weighted by `tally`."""
    assert isinstance(joint.model, Regression)
    design = Design.of(np.repeat([0, 1], len(values)), 2, weights=tally.ravel() * 1.0)
    return replace(joint, model=replace(joint.model, design=design, y=np.concatenate([values, values])))


def _hashable(array: Array) -> tuple[object, ...]:
    return tuple(map(tuple, array) if array.ndim > 1 else array)


@lru_cache(maxsize=4096)
def _by_engine(joint: JointPosterior, values: tuple[object, ...], tally: tuple[object, ...]) -> PosteriorBatch:
    """The posterior of one table by the full integration."""
    own = _on_cells(joint, np.array(values), np.array(tally))
    curve = integrate(own, 1, [joint.priors[1]], guiding=False).curve
    return PosteriorBatch.of_one(curve.posterior(joint.priors[1])[0], curve).resampled()
