"""Likelihood curves for repeated measures: one set of points over the covariance serves every value of every effect."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, in_blocks
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine import importance
from analyses.engine.curve_knots import initial_knots, knots_to_add
from analyses.engine.integration import MARGIN, TOLERANCE, Accuracy, next_count, summarize_replicates
from analyses.engine.joint import NEGLIGIBLE_PEAK
from analyses.engine.newton import Ellipsoids
from analyses.models.repeated.covariance_posterior import CovarianceGivenEffect, CovariancePosterior

PILOT_POINTS, FIRST_POINTS, MOST_POINTS, WORK_LIMIT = 2048, 8192, 1 << 20, 1.5e9
POOR = 0.3  # relative to the posterior's efficiency: below this, a value of an effect needs points of its own
DEFENSIVE_DF = 2.0  # a few participants leave the covariance long tails
Target = CovariancePosterior | CovarianceGivenEffect


@dataclass(frozen=True)
class Proposal:
    """A multivariate t proposal for the covariance, fitted to one target."""

    target: Target
    shape: Ellipsoids  # in the target's coordinates
    df: float
    one_in: int  # it draws one point for this many of the main proposal's

    def points(self, count: int) -> Array:
        """Its share of `count` points in the coordinates of `Marginal`, replicates by points by coordinates."""
        z = importance.sobol_points(self.shape.root.shape[2], count // self.one_in, self.df).z
        return self.target.swap_visits(self.shape.points(z)[0])[0].reshape(importance.REPLICATES, -1, z.shape[1])

    def log_density(self, x: Array, dropped: Array) -> Array:
        """The log density at `x`, in the target's coordinates, points by the columns of `dropped`.

        Each column marks at most one coordinate to integrate out.
        """
        whitening = np.linalg.inv(self.shape.root[0])
        z, axes, fewer = (x - self.shape.center) @ whitening.T, whitening @ dropped, dropped.sum(axis=0)
        lengths = np.where(fewer, np.linalg.norm(axes, axis=0), 1)
        squares = (z**2).sum(axis=1, keepdims=True) - (z @ axes / lengths) ** 2
        standard = importance.student_log_density(squares, x.shape[1] - fewer, self.df)
        return np.asarray(standard - self.shape.log_volume - np.log(lengths))


@dataclass(frozen=True)
class CollapsedIntegrator:
    """The `Integrator` for repeated measures, by importance sampling over the covariance alone.

    Given the covariance, an effect's log likelihood is a parabola. Its curve is the weighted mean of those likelihoods.
    """

    marginal: CovariancePosterior

    @property
    def _dimension(self) -> int:
        return len(self.marginal.mixing_indicators)

    def _adapt(self, target: Target, peak: Ellipsoids, one_in: int) -> tuple[Proposal, float]:
        """A proposal, and its efficiency. `peak` is the joint posterior's."""
        rng, df = np.random.default_rng(0), importance.degrees_of_freedom(self._dimension, heavy=False)
        x = target.from_joint(peak.points(rng.standard_normal((64 * self._dimension, peak.root.shape[2])))[0], rng)
        start = Ellipsoids(x.mean(axis=0)[None], np.linalg.cholesky(np.atleast_2d(np.cov(x.T)))[None])
        shape, weights = importance.adapt(target, start, importance.sobol_points(self._dimension, 4096, df), np.ones(1))
        return Proposal(target, shape, df, one_in), float(importance.efficiency(weights)[0])

    @cached_property
    def _main(self) -> tuple[Proposal, float]:
        return self._adapt(self.marginal, self.marginal.joint.modes[[0]], one_in=1)

    @property
    def efficiency(self) -> float:
        return self._main[1]

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Points for the independence sampler, and their log density."""
        size, df = self.marginal.size, importance.degrees_of_freedom(self._dimension, heavy=True)
        offsets = importance.random_points(self._dimension, count, df, rng)
        points = np.hstack([rng.standard_normal((count, size)), self._main[0].shape.points(offsets.z)[0]])
        drawn = in_blocks(lambda x: np.column_stack(self.marginal.to_joint(x[:, size:], x[:, :size])), points, size**2)
        return drawn[:, :-1], offsets.log_density + drawn[:, -1]

    def _weigh(self, proposals: list[Proposal], x: Array) -> Array:
        """The parabolas over the density of all the proposals together, effects by powers by points."""
        shares = special.log_softmax([-np.log(each.one_in) for each in proposals])
        targets = {each.target.first: each.target for each in proposals}

        def of_block(block: Array) -> Array:
            parabolas = self.marginal.effect_parabolas(block)
            views = {first: target.swap_visits(block) for first, target in targets.items()}
            densities = []
            for each in proposals:
                view, log_jacobian = views[each.target.first]
                densities.append(each.log_density(view, self.marginal.mixing_indicators * 1.0) + log_jacobian[:, None])
            parabolas[:, :, 0] -= special.logsumexp(np.add(densities, shares[:, None, None]), axis=0)
            return parabolas

        return np.ascontiguousarray(in_blocks(of_block, x, self.marginal.size**2).transpose(1, 2, 0))

    def _given(self, index: int, value: float) -> list[Proposal]:
        """Proposals for the covariance where an effect has this value, one for each mode that matters.

        The other effects may follow this one to `value`, or stay and leave the covariance to explain the gap.
        """
        joint, target = self.marginal.joint, CovarianceGivenEffect(self.marginal, index, value)
        peak = joint.modes[[0]]
        staying = np.where(np.arange(len(joint.priors)) == index, value, peak.center)
        masses = joint.log_mass(peaks := joint.modes_from(peak.conditional(index, np.array([[value]])), staying))
        kept = np.flatnonzero(masses > masses[0] - NEGLIGIBLE_PEAK)
        return [self._adapt(target, peaks[[at]], one_in=4)[0] for at in kept.tolist()]

    def _proposals(self) -> list[Proposal]:
        """The main proposal, and more for values between no effect and the likelihood's peak that it serves badly."""
        joint, (main, efficiency) = self.marginal.joint, self._main
        proposals = [main, replace(main, df=DEFENSIVE_DF, one_in=4)]
        pilot = self._weigh([main], np.concatenate(main.points(PILOT_POINTS)))
        for index, parabolas in zip(joint.model.effects, pilot, strict=True):
            values = _peak(parabolas)[0] * np.array([0, 0.5, 1])
            for value in values[importance.efficiency(_powers(values) @ parabolas) < POOR * efficiency]:
                proposals += self._given(index, value)
        return proposals

    def _knots(self, index: int, parabolas: Array) -> Array:
        joint = self.marginal.joint
        (center, sd), priors = _peak(parabolas), [joint.priors[index], joint.model.parameters[index].default]
        knots = initial_knots(center, sd)
        values = _log_likelihood(parabolas, knots)
        while (wanted := knots_to_add(LikelihoodCurve(knots, values), priors, sd, sd / 4)).size:
            order = np.argsort(np.r_[knots, wanted])
            knots, values = np.r_[knots, wanted][order], np.r_[values, _log_likelihood(parabolas, wanted)][order]
        return knots

    def curves(self) -> dict[int, tuple[LikelihoodCurve, Accuracy]]:
        joint, proposals, count = self.marginal.joint, self._proposals(), FIRST_POINTS
        work = (joint.model.cost + self.marginal.size**2) * sum(1 / each.one_in for each in proposals)
        most = int(np.clip(2 ** np.round(np.log2(WORK_LIMIT / work)), FIRST_POINTS, MOST_POINTS))
        knots: list[Array] = []
        while count:
            replicates = []
            for parts in zip(*(each.points(count) for each in proposals), strict=True):
                weighed = self._weigh(proposals, np.concatenate(parts))
                knots = knots or list(map(self._knots, joint.model.effects, weighed))
                replicates.append(list(map(_log_likelihood, weighed, knots)))
            assessed = {
                index: summarize_replicates(own, np.transpose(values), [joint.priors[index]], absolute=False)
                for index, own, *values in zip(joint.model.effects, knots, *replicates, strict=True)
            }
            more = next_count(count, most, float(np.max([excess for *_, excess in assessed.values()])))
            # The distant proposals serve the Bayes factors, and get no more points than those need.
            if all(2 * MARGIN * each.bayes_factor < TOLERANCE.bayes_factor for _, each, _ in assessed.values()):
                proposals[2:] = [replace(each, one_in=each.one_in * more // count) for each in proposals[2:]]
            count = more
        return {index: (curve, accuracy) for index, (curve, accuracy, _) in assessed.items()}


def _powers(values: Array) -> Array:
    return np.vander(values, 3, increasing=True)


def _peak(parabolas: Array) -> tuple[float, float]:
    """Roughly where the likelihood peaks, and its width."""
    slope, bend = np.median(parabolas[1:], axis=1)
    return float(-slope / bend / 2), float((-2 * bend) ** -0.5)


def _log_likelihood(parabolas: Array, values: Array) -> Array:
    """The log of the mean, over points, of the exponentiated parabolas at each of `values`."""

    def of_block(block: Array) -> Array:
        terms = _powers(block) @ parabolas
        highest = terms.max(axis=1)
        terms -= highest[:, None]
        return np.asarray(highest + np.log(np.exp(terms, out=terms).mean(axis=1)))

    return in_blocks(of_block, values, parabolas.shape[1])
