"""Binary outcomes, whose every possible count can be enumerated."""

from functools import lru_cache

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index, logistic, softplus
from analyses.core.distributions import Beta
from analyses.core.errors import EngineError
from analyses.core.posterior_batch import SCORES, PosteriorBatch
from analyses.engine.joint import JointPosterior
from analyses.models.logistic import Logistic
from analyses.sequential import predictive_probability
from analyses.sequential.trials.base import FinalAnalysis, Schedule, Trials
from analyses.sequential.trials.tallies import CategoricalTrials

REACH = 12  # the grid of log odds runs this far each way


class BinaryTrials(CategoricalTrials):
    """Two-arm trials with a binary outcome, from `risks` that are trials by arms.

    For an odds ratio, each arm's likelihood is taken once on a grid of its log odds.
    """

    block = 5000

    def __init__(self, risks: Array, schedule: Schedule, rng: np.random.Generator) -> None:
        super().__init__(np.dstack([1 - risks, risks]), schedule, rng)

    def fast_posteriors(self, joint: JointPosterior, tallies: Index) -> tuple[PosteriorBatch, Index]:
        if type(joint.model) is not Logistic:
            return super().fast_posteriors(joint, tallies)
        sizes = tallies[0].sum(axis=1)
        logits, prior = _prior_on_grid(joint, sizes.max())
        counts, places = zip(*(np.unique(each, return_inverse=True) for each in tallies[:, :, 1].T), strict=True)
        arms = zip(counts, sizes, logits, strict=True)
        control, treated = (special.softmax(seen[:, None] * x - n * softplus(x), axis=1) for seen, n, x in arms)
        first, last = np.flatnonzero(control.max(axis=0) > 1e-40)[[0, -1]]
        lowest, highest = np.flatnonzero(treated.max(axis=0) > 1e-40)[[0, -1]]
        offsets = np.arange(lowest - last, highest - first + 1)
        mass = np.empty((len(offsets), len(tallies)))
        for at, offset in enumerate(offsets):
            rows = np.arange(max(first, lowest - offset), min(last, highest - offset) + 1)
            mass[at] = ((control[:, rows] * prior[rows, rows + offset]) @ treated[:, rows + offset].T)[places]
        cdf = np.cumsum(mass, axis=0).T
        if not (cdf[:, -1] > 1e-250).all():
            raise EngineError("a prior lies too far from the simulated data")
        cdf = (cdf + np.diff(mass, axis=0, append=0).T / 24) / cdf[:, -1:]  # the midpoint rule's own correction
        edges = np.broadcast_to((offsets + 1) * (logits[0, 1] - logits[0, 0]), cdf.shape)
        found = PosteriorBatch(edges, np.maximum.accumulate(cdf, axis=1), np.zeros(len(cdf))).resampled()
        return found, np.zeros(len(cdf), dtype=bool)

    def exact_success(self, final: FinalAnalysis, rows: Index) -> Array | None:
        if final.measure == "log_odds_ratio" or type(final.joint.model) is not Logistic:
            return None
        judged = _final_counts(final.joint, final, tuple(self.schedule.sizes[-1]))[1]
        return np.asarray(judged[*self.tallies[-1, rows, :, 1].T])

    def exact_prediction(self, belief: JointPosterior, final: FinalAnalysis, look: int, rows: Index) -> Array | None:
        if type(belief.model) is not Logistic:
            return None
        chance, judged = _final_counts(belief, final, tuple(self.schedule.sizes[-1]))
        won, events = judged > final.probability, self.tallies[look, rows, :, 1]
        return predictive_probability.success_given_interim(chance, won, self.schedule.sizes[look], events)


def _prior_on_grid(joint: JointPosterior, size: int) -> tuple[Array, Array]:
    """Each arm's log odds, half a step apart so that no difference is the edge of a cell; and the prior on them."""
    return _with_step(joint, 0.05 if size < 100 else 0.025 if size < 1000 else 0.0125)


@lru_cache(maxsize=6)
def _with_step(joint: JointPosterior, step: float) -> tuple[Array, Array]:
    logits = np.arange(-REACH, REACH, step) + np.array([[0], [step / 2]])
    to_theta = np.linalg.inv(joint.model.as_written).T
    written = (np.column_stack(np.broadcast_arrays(each, logits[1] - each)) for each in logits[0])
    rows = [joint.log_prior(each @ to_theta) for each in written]
    return logits, np.exp(np.array(rows) - np.max(rows))


@lru_cache(maxsize=2)
def _final_counts(belief: JointPosterior, final: FinalAnalysis, sizes: tuple[int, int]) -> tuple[Array, Array]:
    """The chance of each pair of final event counts, and the probability of the criterion's region given each."""
    (logits, first), (_, second) = (_prior_on_grid(each, max(sizes)) for each in (belief, final.joint))
    wanted = predictive_probability.share_in_region(logits, final.measure, final.region)
    return predictive_probability.final_counts(first, second, wanted, (logistic(logits[0]), logistic(logits[1])), sizes)


class ProportionTrials(Trials):
    """Single-group trials with a binary outcome and a beta prior, from one true risk for each."""

    block = 10_000

    def __init__(self, risks: Array, schedule: Schedule, rng: np.random.Generator) -> None:
        self.schedule = schedule
        self.events = np.cumsum([rng.binomial(added, risks) for (added,) in schedule.added], axis=0)

    def _shapes(self, joint: JointPosterior, look: int, events: Index) -> tuple[Array, Array]:
        prior = joint.priors[0]
        assert isinstance(prior, Beta)
        return prior.alpha + events, prior.beta + self.schedule.sizes[look, 0] - events

    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        counts, place = np.unique(self.events[look, rows], return_inverse=True)
        shares = special.ndtr(np.linspace(SCORES[0], SCORES[-1], 257))
        x = special.betaincinv(*self._shapes(joint, look, counts[:, None]), shares)
        return PosteriorBatch(x, np.broadcast_to(shares, x.shape), np.zeros(len(x)))[place]

    def _within(self, final: FinalAnalysis, events: Index) -> Array:
        below = special.betainc(*self._shapes(final.joint, -1, events[:, None]), np.clip(final.region, 0, 1))
        return np.asarray(below[:, 1] - below[:, 0])

    def exact_success(self, final: FinalAnalysis, rows: Index) -> Array | None:
        return self._within(final, self.events[-1, rows])

    def exact_prediction(self, belief: JointPosterior, final: FinalAnalysis, look: int, rows: Index) -> Array | None:
        (now,), (size,) = self.schedule.sizes[[look, -1]]
        counts = np.arange(size + 1)
        ways = predictive_probability.log_choose(size, counts)
        chance = special.softmax(ways + special.betaln(*self._shapes(belief, -1, counts)))
        won = self._within(final, counts) > final.probability
        events = np.column_stack([np.zeros(len(rows), dtype=int), self.events[look, rows]])
        return predictive_probability.success_given_interim(chance[None], won[None], np.array([0, now]), events)
