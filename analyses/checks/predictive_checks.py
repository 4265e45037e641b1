"""Predictive checks: what data the priors expect, and whether the fitted model reproduces those observed."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import CACHE_CELLS, Array, Index, Interval, map_in_threads
from analyses.engine.joint import JointPosterior
from analyses.models.row_model import RowModel

PRIOR_RANGE, WIDE_RANGE = 0.8, 0.95  # the probabilities within the central ranges that are reported
PRIOR_TAILS, WIDE_TAILS = ([round((1 + side * p) / 2, 9) for side in (-1, 1)] for p in (PRIOR_RANGE, WIDE_RANGE))
POOR_FIT = 0.01
PRIOR_REPLICATES = 1000
PRIOR_LINES = 100


@dataclass(frozen=True, eq=False)
class PosteriorCheck:
    """A posterior predictive check: the observed outcomes beside those that the fitted model replicates."""

    replicates: int
    p_values: dict[str, float]  # the share of replicates at least as extreme as the data, for each feature
    bins: Array
    observed: Array  # arms by bins
    predicted: Array  # the 2.5th, 50th and 97.5th percentiles, by arms by bins

    @property
    def misfits(self) -> list[str]:
        """The features whose posterior predictive P value is below `POOR_FIT`."""
        return [feature for feature, p in self.p_values.items() if p < POOR_FIT]


TWO_SIDED = {"skewness"}  # of the other features, only an excess is a fault


def check_posterior(model: RowModel, draws: Array, rng: np.random.Generator) -> PosteriorCheck:
    """The posterior predictive check of a model, from `draws` of `theta` (Gelman, Meng and Stern, 1996).

    Each P value is the share p of draws at which T(replicate, theta) >= T(y, theta), for one of the model's
    discrepancies T. For a feature in `TWO_SIDED` it is 2 min(p, 1 - p). `draws` are draws by parameters.
    """
    replicates = int(np.clip(2e7 // model.y.size // 100 * 100, 400, 2000))
    theta = draws[np.linspace(0, len(draws) - 1, replicates).astype(int)]
    cells = replicates * model.y.size
    blocks = np.array_split(theta, min(replicates // 16, 1 + cells // CACHE_CELLS))

    def replicate(job: tuple[Array, np.random.Generator]) -> tuple[dict[str, Index], Array]:
        simulated, observed = model.simulate(*job), model.discrepancies(model.y[None], job[0])
        features = model.discrepancies(simulated, job[0])
        return {name: values >= observed[name] for name, values in features.items()}, _histograms(model, simulated)

    jobs = list(zip(blocks, rng.spawn(len(blocks)), strict=True))
    exceeded, counts = zip(*map_in_threads(replicate, jobs, cells), strict=True)
    shares = {feature: float(np.concatenate([each[feature] for each in exceeded]).mean()) for feature in exceeded[0]}
    p_values = {feature: 2 * min(p, 1 - p) if feature in TWO_SIDED else p for feature, p in shares.items()}
    predicted = np.quantile(np.concatenate(counts), [WIDE_TAILS[0], 0.5, WIDE_TAILS[1]], axis=0)
    return PosteriorCheck(replicates, p_values, model.bins, _histograms(model, model.y[None])[0], predicted)


def _histograms(model: RowModel, y: Array) -> Array:
    """Counts of the outcomes `y`, replicates by arms by bins. NaNs and outcomes beyond the bins are left out."""
    bins, arms = model.bins, model.design.arms
    slots, place = len(bins) + 1, np.searchsorted(bins, model.histogram_values(y))
    cell = (np.arange(len(y))[:, None] * arms + model.design.arm) * slots + place
    return np.bincount(cell.ravel(), minlength=len(y) * arms * slots).reshape(len(y), arms, slots)[:, :, 1:-1] * 1.0


@dataclass(frozen=True, eq=False)
class PriorCheck:
    """A prior predictive check: the histogram of one summary, such as the mean outcome, over simulated studies."""

    replicates: int
    edges: Array  # of the bins; for a rate, these and `lines` are logarithms
    counts: Array  # the simulated studies whose summary lies in each bin
    outside: float  # the share of them beyond the edges
    central_80: Interval  # the summary's 10th and 90th percentiles
    lines: Array | None  # the expected outcome, for some draws by arms


def prior_draws(joint: JointPosterior, count: int, rng: np.random.Generator) -> Array:
    """Draws of `theta` from the priors, as a Latin hypercube, which keeps histograms smooth and quantiles steady."""
    shares = (rng.permuted(np.tile(np.arange(count), (len(joint.priors), 1)), axis=1) + 0.5) / count
    return joint.prior_quantiles(shares.T)


def check_prior(joint: JointPosterior, rng: np.random.Generator) -> PriorCheck:
    """The prior predictive check, from whole studies simulated under the priors alone."""
    with np.errstate(all="ignore"):  # a vague prior may well overflow
        forecast = joint.model.predict_study(prior_draws(joint, PRIOR_REPLICATES, rng), rng)

    def shown(values: Array, least: float | None) -> Array:
        finite = np.clip(np.nan_to_num(values), -1e100, 1e100)
        return finite if least is None else np.log(np.maximum(finite, least))

    overall, expected = shown(forecast.overall, forecast.least), shown(forecast.expected, forecast.least)
    lower, upper = np.quantile(expected, PRIOR_TAILS)
    noise = np.quantile(np.abs(overall - expected), [0.5, 0.9])
    reach = 1.5 * (upper - lower) + (3 * noise[1] if noise[1] < 100 * noise[0] else 0)  # unless the noise has no scale
    ends = np.clip(np.quantile(overall, [0.002, 0.998]), lower - reach, upper + reach)
    counts, edges = np.histogram(overall, min(30, len(np.unique(overall))), (ends[0], ends[1]))
    central = np.quantile(shown(forecast.overall, None), PRIOR_TAILS)
    lines = None if forecast.by_arm is None else shown(forecast.by_arm[:PRIOR_LINES], forecast.least and 1e-100)
    outside = 1 - float(counts.sum()) / PRIOR_REPLICATES
    return PriorCheck(PRIOR_REPLICATES, edges, counts * 1.0, outside, (float(central[0]), float(central[1])), lines)
