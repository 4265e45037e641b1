"""Multiple imputation: completing the data, and pooling the posteriors of the completed sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from analyses.core.arrays import Array, Index
from analyses.core.likelihood_curve import LikelihoodCurve, average_curves
from analyses.engine import importance
from analyses.engine.convergence import Diagnostics
from analyses.engine.fit import Effect, Fit
from analyses.engine.joint import JointPosterior
from analyses.models import random_intercepts
from analyses.models.regression import Regression

SWEEPS = 8
DONORS = 5


def chained_equations(
    columns: Sequence[Array], categorical: Sequence[bool], known: Array, rng: np.random.Generator
) -> list[Array]:
    """The columns with their NaNs filled by chained equations with predictive mean matching (van Buuren, 2018).

    `known` holds complete predictors, rows by columns. Each regression is fitted to a bootstrap sample, and each gap
    takes the value of one of the observed rows whose predictions are nearest. So only values that occur are imputed,
    whatever the column's type.
    """
    gaps = [np.isnan(column) for column in columns]
    pairs = zip(columns, gaps, strict=True)
    filled = [np.where(gap, rng.choice(column[~gap], len(gap)), column) for column, gap in pairs]

    def coded(at: int) -> Array:
        return 1.0 * (filled[at][:, None] == np.unique(filled[at])) if categorical[at] else filled[at][:, None]

    incomplete = [at for at, gap in enumerate(gaps) if gap.any()]
    for at in incomplete * (SWEEPS if len(incomplete) > 1 else 1):
        x, y = np.hstack([known, *(coded(other) for other in range(len(columns)) if other != at)]), coded(at)
        x = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-300)])
        donors = rng.choice(np.flatnonzero(~gaps[at]), (~gaps[at]).sum())
        predicted = x @ np.linalg.solve(x[donors].T @ x[donors] + 1e-3 * np.eye(x.shape[1]), x[donors].T @ y[donors])
        jitter = 1e-6 * (predicted.std() or 1)  # so that rows with equal predictions draw on all their donors
        pool = predicted[donors] + jitter * rng.standard_normal(predicted[donors].shape)
        wanted = predicted[gaps[at]] + jitter * rng.standard_normal(predicted[gaps[at]].shape)
        nearest = np.asarray(KDTree(pool).query(wanted, k=list(range(1, min(DONORS, len(donors)) + 1)))[1])
        filled[at][gaps[at]] = filled[at][donors[rng.permuted(nearest, axis=1)[:, 0]]]
    return filled


@dataclass(frozen=True)
class ImputationDraw:
    """One draw of the parameters from their posterior given the observed outcomes. Missing ones are imputed from it."""

    written: Array  # 1 by parameters, as an equation writes them
    intercepts: Array  # each row's random intercept, or zero

    @classmethod
    def given(cls, whole: Regression, seen: Index, like: JointPosterior, rng: np.random.Generator) -> Self:
        """A draw given the `seen` rows of `whole`, under the priors of `like`.

        Under any other priors, the imputed outcomes would count as data against these.
        """
        model, intercepts = whole.subset(seen, np.ones(seen.sum())).compact, np.zeros(len(seen))
        theta = _resampled(replace(like, model=model), rng)
        if whole.design.clustered:
            z = rng.standard_normal(whole.clusters)
            z[np.unique(whole.design.cluster[seen])] = random_intercepts.draw(model, theta, rng)
            intercepts = theta[0, -1] * z[whole.design.cluster]
        return cls(theta @ model.as_written.T, intercepts)

    def outcomes(self, model: Regression, shifts: Array, rng: np.random.Generator) -> Array:
        """A simulated outcome for every row, with `shifts` added to its linear predictor."""
        eta, extras = model.predictor_and_extras(model.from_written(self.written))
        return np.asarray(model.sample(eta + self.intercepts + shifts, extras, rng)[0])


def _resampled(joint: JointPosterior, rng: np.random.Generator) -> Array:
    """One point, by importance resampling. Each part of a mixture prior on the intercept has its own proposal."""
    dimension = len(joint.priors)
    offsets = importance.random_points(dimension, 200, importance.degrees_of_freedom(dimension, heavy=True), rng)
    points, weights = [], []
    for weight, own in joint.parts:
        points.append(own.modes[[0]].points(offsets.z)[0])
        weights.append(np.log(weight) + importance.log_weights(own, own.modes[[0]], offsets))
    return joint.constrain(rng.choice(np.vstack(points), 1, p=importance.normalized_weights(np.hstack(weights))[0]))


def pool_effects(effects: Sequence[Effect]) -> Effect:
    """The equal mixture of one effect's posteriors over the imputations. Its curve is the mixture over the prior."""
    curve = average_curves(
        [LikelihoodCurve(each.curve.knots, each.curve.values - each.log_evidence) for each in effects]
    )
    return Effect(effects[0].prior, curve, *curve.posterior(effects[0].prior))


def _pooled_diagnostics(parts: Sequence[Diagnostics], draws: Sequence[Array]) -> Diagnostics:
    """The worst R-hat, the total effective size, and the Monte Carlo error from the scatter between imputations."""
    mcse = float(np.std([each.mean() for each in draws], ddof=1) / np.sqrt(len(draws)))
    return Diagnostics(max(each.rhat for each in parts), sum(each.ess for each in parts), mcse, imputed=True)


def pool(fits: Sequence[Fit]) -> Fit:
    """One fit from those of the completed data sets: the equal mixture of their posteriors."""
    chains = [fit.chains for fit in fits if fit.chains]
    kept = min(each.theta.shape[1] for each in chains)  # so that every imputation weighs the same
    written = [each.written[:, :kept] for each in chains]
    by_parameter = enumerate(zip(*(each.diagnostics for each in chains), strict=True))
    diagnostics = [_pooled_diagnostics(parts, [each[:, :, at] for each in written]) for at, parts in by_parameter]
    derived, of_derived = {}, {}
    for key in chains[0].derived:
        draws = [each.derived[key][:, :kept] for each in chains]
        derived[key] = np.concatenate(draws)
        of_derived[key] = _pooled_diagnostics([each.derived_diagnostics[key] for each in chains], draws)
    pooled = replace(chains[0], written=np.concatenate(written), diagnostics=diagnostics, derived=derived)
    pooled = replace(pooled, derived_diagnostics=of_derived, disagreement=max(each.disagreement for each in chains))
    effects = {index: pool_effects([fit.effects[index] for fit in fits]) for index in fits[0].effects}
    return replace(fits[0], effects=effects, chains=pooled)
