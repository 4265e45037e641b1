"""Normal outcomes, from their sufficient statistics."""

import numpy as np

from analyses.core.arrays import Array, Index, in_blocks
from analyses.core.distributions import Normal, StudentT
from analyses.core.errors import EngineError
from analyses.core.posterior_batch import PosteriorBatch
from analyses.engine.joint import JointPosterior
from analyses.models.one_parameter import Location
from analyses.sequential.trials.base import Schedule, Trials

SD_SCORES = np.linspace(-5, 8, 14)  # where the residual SD is integrated, in standard errors of its logarithm


class NormalTrials(Trials):
    """Trials with a normal outcome, held as each arm's mean and the residual sum of squares at each analysis."""

    def __init__(self, truth: Array, sd: float, schedule: Schedule, rng: np.random.Generator) -> None:
        """`truth` is trials by arms."""
        added, sizes = schedule.added[:, None], schedule.sizes[:, None]
        z = rng.standard_normal((len(added), *truth.shape)) * (added > 0)
        sums = np.cumsum(np.sqrt(added) * z, axis=0)
        within = 2 * rng.standard_gamma(np.maximum(added - 1, 0).sum(axis=2) / 2, z.shape[:2])
        squares = np.cumsum((z**2).sum(axis=2) + within, axis=0) - (sums**2 / sizes).sum(axis=2)
        self.schedule, self.means, self.squares = schedule, truth + sd * sums / sizes, sd**2 * squares

    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        """The posteriors, by quadrature over the residual SD.

        Given that SD and one normal part of the intercept's prior, the effect's likelihood is normal.
        """
        sizes, means, squares = self.schedule.sizes[look], self.means[look, rows], self.squares[look, rows, None]
        intercept, effect, residual = joint.priors
        n, df, unit = sizes.sum(), sizes.sum() - 2, (1 / sizes).sum()
        difference, overall = np.diff(means), (means @ sizes / n)[:, None]
        # The prior describes the overall mean plus this multiple of the effect.
        lean = (joint.prior_matrix @ np.linalg.inv(joint.model.as_written))[0, 1] - sizes[1] / n
        # A prior far from the data raises the residual SD, so the nodes stretch to cover that.
        variance, step = squares / df, np.exp(2 * SD_SCORES / np.sqrt(2 * df))
        gaps = [
            (effect.median - difference, unit, effect),
            (intercept.median - overall - lean * difference, 1 / n + lean**2 * unit, intercept),
        ]
        for _ in range(3):
            pulled = (gap**2 * by * (variance / (variance * by + prior.spread**2)) ** 2 for gap, by, prior in gaps)
            variance = (squares + sum(pulled)) / df
        variance = squares / df * step * (variance * df / squares) ** np.linspace(0, 1, len(step))
        base = residual.logpdf(np.sqrt(variance)) - df / 2 * np.log(variance) - squares / 2 / variance
        base[np.clip(variance, *np.square(residual.support)) != variance] = -np.inf
        if not np.isfinite(base).any(axis=1).all():
            raise EngineError("the prior on the residual SD rules out the simulated data")
        base -= base.max(axis=1, keepdims=True)
        parts = intercept.as_normal_mixture()

        def of_trials(points: Array) -> Array:
            at, x = points[:, 0].astype(int), points[:, None, 1:]
            own, total = variance[at, :, None], np.zeros(x[:, 0].shape)
            shared = base[at, :, None] - (x - difference[at, None]) ** 2 / (2 * unit * own)
            for weight, part in zip(parts.weights, parts.parts, strict=True):
                spread = own / n + part.sd**2
                misfit = (overall[at, None] + lean * x - part.mean) ** 2 / (2 * spread)
                total += np.exp(shared - misfit + (np.log(weight) - np.log(spread) / 2)).sum(axis=1)
            return np.log(total + 1e-300)

        def log_likelihood(x: Array) -> Array:
            return in_blocks(of_trials, np.column_stack([np.arange(len(x)), x]), x.shape[1] * len(step))

        se = np.sqrt(unit * squares[:, 0] / df)
        found = PosteriorBatch.from_likelihoods(log_likelihood, difference[:, 0], se, effect)
        if (log_likelihood(found.quantile(0.5)[:, None]) < -600).any():
            raise EngineError("a prior lies too far from the simulated data")
        return found


class SingleMeanTrials(NormalTrials):
    """Single-group trials with a normal outcome. The likelihood is a t, or normal if the model's SD is known."""

    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        assert isinstance(joint.model, Location)
        (n,), means = self.schedule.sizes[look], self.means[look, rows]
        se = np.sqrt(self.squares[look, rows] / (n - 1) / n)
        error = Normal(0, 1) if joint.model.df is None else StudentT(n - 1, 0, 1)
        guess, prior = means[:, 0], joint.priors[0]
        return PosteriorBatch.from_likelihoods(lambda x: error.logpdf((x - means) / se[:, None]), guess, se, prior)
