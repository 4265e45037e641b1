"""Compute a likelihood curve: Laplace's approximation at each knot, corrected by importance sampling."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy import special
from scipy.interpolate import make_interp_spline

from analyses.core.arrays import Array
from analyses.core.distributions import Distribution, Mixture
from analyses.core.errors import EngineError
from analyses.core.likelihood_curve import LikelihoodCurve, average_curves
from analyses.engine import importance
from analyses.engine.curve_knots import IRREGULAR, initial_knots, knots_to_add, relative_heights
from analyses.engine.funnel import Funnel
from analyses.engine.joint import JointPosterior
from analyses.engine.newton import Ellipsoids, maximize

WORK_LIMIT = 6e9  # likelihood terms in one round of importance sampling
HEAVIER = (2.0, 1.0)  # degrees of freedom to try next, for funnels and Cauchy priors
MOST_POINTS = 1 << 19


@dataclass(frozen=True)
class Accuracy:
    """Errors of the integration, or the tolerance for them, in each kind of reported number."""

    limit: float  # of an interval's limits, in posterior SDs
    probability: float
    bayes_factor: float  # relative


@dataclass(frozen=True, eq=False)
class Integration:
    """The likelihood curve of parameter `index`, with the proposals that gave it, which MCMC uses again."""

    index: int
    curve: LikelihoodCurve
    accuracy: Accuracy  # standard errors
    ridge: Ellipsoids  # at each knot, a t approximation to the other parameters' conditional posterior
    df: float
    efficiency: float  # of that approximation
    funnel: Funnel | None  # the ridge's coordinates, where there are random intercepts
    parts: tuple["Integration", ...] = ()  # under each part of a mixture prior on the intercept


TOLERANCE = Accuracy(0.005, 0.0005, 0.01)
MARGIN = 4  # how many standard errors should fit within the tolerance
COSTLY = 1 / 32  # from this share of the limit on work, half that margin will do


def integrate(
    joint: JointPosterior, index: int, priors: Sequence[Distribution], absolute: bool = False, guiding: bool = True
) -> Integration:
    """The likelihood curve of parameter `index`, accurate at zero and under each of `priors`.

    L(x) is the integral, over the other parameters, of the likelihood times their priors. Laplace's method approximates
    it at each knot (Tierney and Kadane, 1986), and importance sampling corrects that.

    With `absolute`, its height is accurate as well as its shape, so that it can be compared with another model's. With
    `guiding`, the ridge is made good enough to propose from.
    """
    if isinstance(mixture := joint.priors[0], Mixture):  # its parts may have separate peaks
        parts = tuple(integrate(one, index, priors, True, guiding) for _, one in joint.parts)
        worst = Accuracy(*np.max([astuple(part.accuracy) for part in parts], axis=0).tolist())
        curve = average_curves([part.curve for part in parts], np.array(mixture.weights))
        return replace(parts[0], curve=curve, accuracy=worst, parts=parts)
    target = joint.without_prior(index)
    priors = [*priors, target.priors[index]]  # the wide default prior makes the knots cover the likelihood's peak
    laplace, proposals = _place_knots(target, index, priors)
    knots, dimension = laplace.knots, proposals.root.shape[2]
    work = len(knots) * (joint.model.cost + 4 * dimension)
    count = int(np.clip(2 ** np.floor(np.log2(1e6 / work)), 64, 512)) if dimension else 2 * importance.REPLICATES
    most = min(MOST_POINTS, 2 ** int(np.log2(WORK_LIMIT / work)))
    watched = np.exp(relative_heights(laplace, priors[:-1], knots))
    watched /= watched.sum()
    df = importance.degrees_of_freedom(dimension, heavy=False)
    has_funnel = joint.model.clusters and joint.model.parameters[0].role == "intercept"
    funnel = Funnel(target, index, proposals, int(watched.argmax())) if has_funnel else None

    def sampled(df: float, count: int, adapt: bool = False) -> tuple[Integration, float]:
        points, ridge = importance.sobol_points(dimension, count, df), proposals
        if adapt:
            ridge, weights = importance.adapt(funnel or target, ridge, points, watched)
        else:
            weights = importance.log_weights(funnel or target, ridge, points)
        by_replicate = weights.reshape(len(knots), importance.REPLICATES, -1)
        replicates = special.logsumexp(by_replicate, axis=2) - np.log(by_replicate.shape[2])
        curve, accuracy, excess = summarize_replicates(knots, replicates, priors[:-1], absolute)
        efficiency = float(watched @ importance.efficiency(weights))
        return Integration(index, curve, accuracy, ridge, df, efficiency, funnel), excess

    found, excess = sampled(df, count)
    wanted = 0.75 if work < 2e4 else 0.35  # adapting pays only where evaluations are cheap, or the fit is poor
    adapted, tails = False, list(HEAVIER)
    while True:
        far = MARGIN * excess > 4
        if not adapted and (found.efficiency < wanted * guiding or (far and (found.efficiency < 0.75 or count > 2048))):
            count, adapted = min(most, 1024 if dimension < 8 or work > 1e5 else 2048), True
            found, excess = sampled(importance.degrees_of_freedom(dimension, heavy=True), count, adapt=True)
            proposals = found.ridge
        elif adapted and tails and count >= 8192 and MARGIN * excess > 2:  # a few points far out decide the error
            heavier = sampled(tails.pop(0), count)
            (found, excess), tails = (heavier, tails) if heavier[1] < excess else ((found, excess), [])
        elif count := next_count(count, most, excess):
            found, excess = sampled(found.df, count)
        elif joint.model.clusters:  # a chain would stick in the long tail of their SD
            return replace(found, df=min(found.df, importance.degrees_of_freedom(dimension, heavy=True)))
        else:
            return found


def summarize_replicates(
    knots: Array, replicates: Array, priors: Sequence[Distribution], absolute: bool
) -> tuple[LikelihoodCurve, Accuracy, float]:
    """The curve, its standard errors, and the largest ratio of one to its tolerance.

    `replicates` holds independent estimates of the log likelihood, knots by replicates.
    """
    curve = LikelihoodCurve(knots, special.logsumexp(replicates, axis=1) - np.log(importance.REPLICATES))
    with np.errstate(invalid="ignore", over="ignore"):  # a whole replicate may miss, and `next_count` then refuses
        errors = np.max([_errors(curve, replicates, prior, absolute) for prior in priors], axis=0)
    excess = np.max(errors / [TOLERANCE.limit, TOLERANCE.probability, TOLERANCE.bayes_factor])
    return curve, Accuracy(*map(float, errors)), float(excess)


def next_count(count: int, most: int, excess: float) -> int:
    """The number of points to try next, or 0 if no more are needed. `excess` is the error over its tolerance."""
    margin = MARGIN if count < COSTLY * most else MARGIN / 2
    if margin * excess <= 1 or (count >= most and excess <= 1):
        return 0
    if not np.isfinite(excess):
        raise EngineError(IRREGULAR)
    if count >= most:
        raise EngineError(f"the numerical integration stayed {excess:.1f} times less accurate than required")
    return min(most, count * int(np.clip(2 ** np.ceil(np.log2(margin * excess)), 2, 8)))


def _place_knots(
    target: JointPosterior, index: int, priors: Sequence[Distribution]
) -> tuple[LikelihoodCurve, Ellipsoids]:
    """Laplace's approximation to the curve, on knots enough for it, with the conditional mode at each."""
    peaks = JointPosterior(target.model, target.priors, target.intercept).modes
    sd = float(np.linalg.norm(peaks.root[0, index]))
    knots = initial_knots(peaks.center[0, index], sd)
    modes = _conditional_modes(target, index, knots, peaks[[0]], peaks)
    values = target.log_mass(modes)
    finest = min(sd, target.model.parameters[index].step) / 4  # Laplace's values can jump where the true curve cannot
    while (wanted := knots_to_add(LikelihoodCurve(knots, values), priors, sd, finest)).size:
        line = make_interp_spline(knots, modes.center, k=1)(wanted)
        nearest = modes[np.abs(wanted[:, None] - knots).argmin(axis=1)]
        nearest.center[:, index] = wanted
        line_is_better = target.log_density(line) > target.log_density(nearest.center)
        starts = np.where(line_is_better[:, None], line, nearest.center)
        starts[:, index] = wanted
        added = _conditional_modes(target, index, wanted, Ellipsoids(starts, nearest.root), peaks)
        order = np.argsort(np.r_[knots, wanted])
        knots, values = np.r_[knots, wanted][order], np.r_[values, target.log_mass(added)][order]
        modes = modes.concatenate(added)[order]
    return LikelihoodCurve(knots, values), modes


def _conditional_modes(
    target: JointPosterior, index: int, knots: Array, starts: Ellipsoids, peaks: Ellipsoids
) -> Ellipsoids:
    """The best mode of the other parameters at each knot, sought from `starts` and from each of several peaks."""

    def climb(start: Ellipsoids) -> Ellipsoids:
        is_peak = start.root.shape[2] == start.center.shape[1]
        return maximize(target, target.feasible(start.conditional(index, knots[None]) if is_peak else start))

    best = climb(starts)
    for peak in range(len(peaks.center) if len(peaks.center) > 1 else 0):
        other = climb(peaks[[peak]])
        better = target.log_mass(other) > target.log_mass(best) + 0.01
        best = best.concatenate(other)[np.arange(len(knots)) + better * len(knots)]
    if not np.isfinite(target.log_mass(best)).all():
        raise EngineError("the likelihood could not be evaluated over the range that the priors allow")
    return best


def _errors(curve: LikelihoodCurve, replicates: Array, prior: Distribution, absolute: bool) -> Array:
    """Standard errors in the order of `Accuracy`, from how each replicate would tilt the posterior."""
    posterior = curve.posterior(prior)[0]
    shares = (np.arange(400) + 0.5) / 400
    where = np.r_[posterior.quantile(shares), 0.0]
    tilt = np.stack([np.interp(where, curve.knots, replicate - curve.values) for replicate in replicates.T])
    height = tilt[:, :-1].mean(axis=1, keepdims=True)
    tilt -= height
    by_replicate = np.column_stack([np.cumsum(tilt[:, :-1], axis=1) / len(shares), tilt[:, -1]])
    errors = by_replicate.std(axis=0, ddof=1) / np.sqrt(importance.REPLICATES)
    ends = [9, 389]  # the 2.5th and 97.5th percentiles
    spread = max(posterior.spread, np.ptp(where[ends]) / 4)
    limit = errors[ends] / np.interp(where[ends], posterior.x, posterior.pdf) / spread
    of_height = absolute * height.std(ddof=1) / np.sqrt(len(height))
    return np.array([limit.max(), errors[:-1].max(), max(errors[-1], of_height)])
