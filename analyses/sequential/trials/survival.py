"""Times to an event, at a constant hazard and with staggered entry."""

import numpy as np

from analyses.core.arrays import Array, Index, in_blocks
from analyses.core.design_matrix import allocate
from analyses.core.posterior_batch import PosteriorBatch
from analyses.engine.joint import JointPosterior
from analyses.sequential import predictive_probability
from analyses.sequential.trials.base import Schedule, Trials

SHARES = np.sin(np.linspace(0, np.pi / 2, 25)) ** 2  # a grid of the treated share of a risk set


class SurvivalTrials(Trials):
    """Two-arm trials with exponential times to an event and Poisson enrollment."""

    block = 500

    def __init__(self, hazards: Array, schedule: Schedule, rng: np.random.Generator) -> None:
        """`hazards` is trials by arms, per day."""
        n, trials = schedule.participants, len(hazards)
        self.schedule, self.longest = schedule, schedule.due or np.inf
        self.treated = np.diff(allocate(np.arange(n + 1), schedule.shares)[:, 1]) * 1.0
        self.membership = np.column_stack([1 - self.treated, self.treated])
        self.entry = np.cumsum(rng.standard_exponential((trials, n)), axis=1) / schedule.per_day
        self.times = rng.standard_exponential((trials, n)) / hazards[:, self.treated.astype(int)]
        # A moment after each event, so that rounding cannot hide it
        happen = np.sort(np.where(self.times <= self.longest, (self.entry + self.times) * (1 + 1e-12), np.inf), axis=1)
        end = self.entry[:, -1] + min(schedule.follow_up, self.longest)
        end = np.minimum(end, happen[:, schedule.events - 1]) if schedule.events else end
        looks = (happen if schedule.counted == "events" else self.entry)[:, np.array(schedule.looks, dtype=int) - 1]
        self.days = np.minimum(np.vstack([looks.T, end]), end)

    def seen(self, look: int, rows: Index) -> tuple[Array, Index]:
        """The time followed so far and whether it ended in an event, both trials by participants."""
        followed = np.clip(self.days[look, rows, None] - self.entry[rows], 0, self.longest)
        return np.minimum(self.times[rows], followed), self.times[rows] <= followed

    def enrolled(self, look: int, rows: Index) -> Array:
        return np.asarray((self.entry[rows] <= self.days[look, rows, None]).sum(axis=1) * 1.0)

    def can_judge(self, look: int, rows: Index) -> Index:
        return np.asarray((self.days[look, rows] < self.days[-1, rows]) & self.seen(look, rows)[1].any(axis=1))

    def information_ratio(self, look: int, rows: Index) -> Array:
        """The ratio of final to present information, if events go on at their pooled rate so far."""
        (time, event), schedule = self.seen(look, rows), self.schedule
        arms, rate = self.membership, event.sum(axis=1) / time.sum(axis=1)
        last = np.minimum(self.entry[rows, -1:] + schedule.follow_up - self.entry[rows], self.longest)
        now, more = event @ arms, (~event * -np.expm1(-(rate[:, None] + 1e-300) * (last - time))) @ arms
        if schedule.events:
            more *= np.clip((schedule.events - now.sum(axis=1)) / (more.sum(axis=1) + 1e-9), 0, 1)[:, None]
        return predictive_probability.information_ratio(now, now + more)

    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        """The posteriors by Cox's partial likelihood, with each event split between the two nearest `SHARES`."""
        time, event = self.seen(look, rows)
        order = np.argsort(-time, axis=1)
        trial, place = np.nonzero(np.take_along_axis(event, order, axis=1))
        shares = np.cumsum(self.treated[order], axis=1)[trial, place] / (place + 1)
        position = np.interp(shares, SHARES, np.arange(len(SHARES)))
        lower = np.minimum(position.astype(int), len(SHARES) - 2)
        cell, cells, upward = trial * len(SHARES) + lower, len(time) * len(SHARES), position - lower
        events = (np.bincount(cell, 1 - upward, cells) + np.bincount(cell + 1, upward, cells)).reshape(len(time), -1)
        counts, used = event @ self.membership, events.any(axis=0)

        def of_trials(points: Array) -> Array:
            at, x = points[:, 0].astype(int), np.clip(points[:, 1:], -30, 30)
            risks = np.log1p(SHARES[used, None] * np.expm1(x)[:, None])
            return np.asarray(counts[at, 1:] * x - np.einsum("tk,tkg->tg", events[at][:, used], risks))

        def log_likelihood(x: Array) -> Array:
            return in_blocks(of_trials, np.column_stack([np.arange(len(x)), x]), x.shape[1] * len(SHARES))

        guess = np.diff(np.log((counts + 0.5) / (time @ self.membership + 1e-9)))[:, 0]
        se = np.sqrt((1 / (counts + 0.5)).sum(axis=1))
        return PosteriorBatch.from_likelihoods(log_likelihood, guess, se, joint.priors[0])
