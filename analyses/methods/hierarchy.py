"""Exchangeable groups: each true value is normal about a common mean, and the mean and SD are integrated on a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, special

from analyses.core.arrays import Array, ArrayFunction
from analyses.core.density import Density
from analyses.core.distributions import Distribution

SPREADS = 48  # values of the SD between groups
FLOOR = 1e-14  # below this, a Fourier transform's output is rounding error


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A normal hierarchical model: group j's value is N(mean, SD), and `groups[j]` is its log likelihood."""

    x: Array  # evenly spaced, and wide enough for every group's posterior
    groups: Sequence[ArrayFunction]
    mean_prior: Distribution
    spread_prior: Distribution

    @cached_property
    def _spreads(self) -> tuple[Array, Array]:
        """Values, dense near zero, and their prior probabilities."""
        edges = self.spread_prior.central(1 - 2e-5)[1] * np.linspace(0, 1, SPREADS + 1) ** 2
        return (edges[1:] + edges[:-1]) / 2, np.diff(self.spread_prior.cdf(edges))

    def _convolved(self, heights: Array, level_ends: bool) -> Array:
        """`heights` convolved with each SD's normal, SDs by `x`. Beyond `x` they stay level, or are zero."""
        size, step = len(self.x), self.x[1] - self.x[0]
        pad = int(6 * self._spreads[0][-1] / step) + 1
        length = fft.next_fast_len(size + 2 * pad)
        widths = [(0, 0)] * (heights.ndim - 1) + [(pad, length - size - pad)]
        padded = np.pad(heights, widths, mode="edge") if level_ends else np.pad(heights, widths)
        kernels = np.exp(-2 * (np.pi * self._spreads[0][:, None] * fft.rfftfreq(length, step)) ** 2)
        blurred = fft.irfft(fft.rfft(padded) * kernels, length)[:, pad : pad + size]
        return np.asarray(np.maximum(blurred, FLOOR * heights.max(axis=-1, keepdims=True) + 1e-300))

    @cached_property
    def _log_likelihoods(self) -> Array:
        heights = np.array([group(self.x) for group in self.groups])
        return np.asarray(heights - heights.max(axis=1, keepdims=True))

    def _marginal(self, group: int) -> Array:
        """One group's log likelihood with its own value integrated out, SDs by means."""
        return np.log(self._convolved(np.exp(self._log_likelihoods[group]), level_ends=True))

    @cached_property
    def _joint(self) -> Array:
        """The log posterior up to a constant, SDs by means."""
        prior = np.log(self._spreads[1])[:, None] + self.mean_prior.logpdf(self.x)
        return np.asarray(sum((self._marginal(group) for group in range(len(self.groups))), prior))

    def _new_group(self, joint: Array) -> Array:
        return np.asarray(np.log(self._convolved(np.exp(joint - joint.max()), level_ends=False).sum(axis=0)))

    def _density(self, heights: Array) -> Density:
        return Density.from_log(lambda x: np.interp(x, self.x, heights), self.x, points=1001)[0]

    def posterior(self, group: int) -> Density:
        """The posterior of one group's value, shrunk toward the others'."""
        return self._density(self._log_likelihoods[group] + self._new_group(self._joint - self._marginal(group)))

    @property
    def predictive(self) -> Density:
        """The predictive distribution of the true value in a new group."""
        return self._density(self._new_group(self._joint))

    @property
    def log_bayes_factor(self) -> float:
        """The log Bayes factor for groups that differ, against one common value."""
        common = special.logsumexp(self.mean_prior.logpdf(self.x) + self._log_likelihoods.sum(axis=0))
        return float(special.logsumexp(self._joint) - common)


def even_grid(lower: float, upper: float, finest: float) -> Array:
    """An evenly spaced grid that resolves a peak whose SD is `finest`."""
    return np.linspace(lower, upper, int(np.clip(12 * (upper - lower) / finest, 800, 20_000)))
