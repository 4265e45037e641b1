"""A one-dimensional density on a fine grid, and its summaries: probabilities, moments and intervals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from analyses.core.arrays import Array, ArrayFunction, Interval
from analyses.core.distributions import Distribution

NORMAL_SCORES = np.linspace(-7.0, 7.0, 2001)
SMOOTHING = 0.15  # the bandwidth for the quantile function of draws, in normal scores


@dataclass(frozen=True)
class Density:
    """A distribution as its density and distribution function at the rising values `x`."""

    x: Array
    pdf: Array
    cdf: Array

    @classmethod
    def from_log(cls, log_density: ArrayFunction, grid: Array, points: int = 3001) -> tuple[Self, float]:
        """The normalized density over the range of `grid`, and the log of its normalizing constant.

        The grid gains about `points` more values, most of them where the mass is. Integrals are by the trapezoid rule.
        """

        def integrate(x: Array) -> tuple[Self, float]:
            values = log_density(x)
            pdf = np.exp(values - values.max())
            cdf = np.concatenate([[0.0], np.cumsum(np.diff(x) * (pdf[1:] + pdf[:-1]) / 2)])
            return cls(x, pdf / cdf[-1], cdf / cdf[-1]), float(values.max() + np.log(cdf[-1]))

        coarse: Density = integrate(grid)[0]
        middle, width = coarse.median, coarse.spread
        first, last = np.arcsinh((grid[[0, -1]] - middle) / width)
        return integrate(np.union1d(grid, middle + width * np.sinh(np.linspace(first, last, points)[1:-1])))

    @classmethod
    def of(cls, distribution: Distribution) -> Self:
        """The density of a distribution, out to seven normal scores on each side."""
        cdf = special.ndtr(NORMAL_SCORES)
        x, first = np.unique(distribution.quantile(cdf), return_index=True)
        with np.errstate(over="ignore"):
            return cls(x, np.minimum(np.exp(distribution.logpdf(x)), 1e300), cdf[first])

    @classmethod
    def from_draws(cls, draws: Array) -> Self:
        """The density of draws, from their quantiles smoothed against normal scores.

        Unlike a kernel estimate, this respects skew and bounds.
        """
        step = SMOOTHING / 10
        z = np.arange(-4.0, 4.0 + step / 2, step)
        ordered = np.sort(draws, axis=None)
        raw = np.interp(special.ndtr(z), (np.arange(ordered.size) + 0.5) / ordered.size, ordered)
        kernel = np.exp(-0.5 * np.linspace(-3, 3, 61) ** 2)
        x = np.convolve(np.pad(raw, 30, mode="reflect", reflect_type="odd"), kernel / kernel.sum(), mode="valid")
        slope = np.maximum(np.gradient(x, step), 1e-12 * (x[-1] - x[0]) + 1e-300)
        inner = np.abs(z) <= 3  # beyond, one draw that a chain repeated would make a spike
        slope = np.maximum(slope, 0.1 * np.interp(z, z[inner], slope[inner]))
        return cls(x, np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi) / slope, special.ndtr(z))

    def exp(self) -> Self:
        """The density of exp(x): a ratio from its logarithm."""
        kept = np.abs(self.x) < 300
        ratio = np.exp(self.x[kept])
        return type(self)(ratio, self.pdf[kept] / ratio, self.cdf[kept])

    def below(self, value: float) -> float:
        """The probability of a value below this one."""
        return float(np.interp(value, self.x, self.cdf, left=0.0, right=1.0))

    def between(self, lower: float, upper: float) -> float:
        """The probability of a range, either end of which may be infinite."""
        return (1.0 if upper == np.inf else self.below(upper)) - self.below(lower)

    def quantile(self, p: Array) -> Array:
        return np.asarray(np.interp(p, self.cdf, self.x))

    @property
    def median(self) -> float:
        return float(self.quantile(np.asarray(0.5)))

    @property
    def mode(self) -> float:
        return float(self.x[np.argmax(self.pdf)])

    @property
    def spread(self) -> float:
        """Half the central 68% range: near the SD, and finite for heavy tails."""
        lower, upper = self.eti(0.6827)
        return (upper - lower) / 2

    @property
    def mean(self) -> float | None:
        """The mean, or None where the far tail decides it, as it does when the true mean is infinite."""
        middle = self.median
        shift = self._expect(self.x - middle)
        return None if shift is None else middle + shift

    @property
    def sd(self) -> float | None:
        """The SD, or None where the far tail decides it."""
        mean = self.mean
        variance = None if mean is None else self._expect((self.x - mean) ** 2)
        return None if variance is None else float(np.sqrt(variance))

    def _expect(self, values: Array) -> float | None:
        parts = np.diff(self.cdf) * (values[1:] + values[:-1]) / 2
        far = (self.cdf[1:] < 1e-7) | (self.cdf[:-1] > 1 - 1e-7)
        far[[0, -1]] = True
        last_decade = np.abs(self.x[1:] - self.median) > max(np.ptp(self.x) / 10, 1000 * self.spread)
        if np.abs(parts[far | last_decade]).sum() > 0.02 * np.abs(parts).sum():
            return None
        return float(parts.sum() / (self.cdf[-1] - self.cdf[0]))

    def eti(self, level: float) -> Interval:
        """The equal-tailed interval."""
        lower, upper = self.quantile(np.array([1 - level, 1 + level]) / 2)
        return float(lower), float(upper)

    def hpd(self, level: float) -> Interval:
        """The shortest interval that holds `level`. Its ends have equal density, unless one is a bound."""
        tail = np.linspace(0, 1 - level, 501)
        lower, upper = self.quantile(tail), self.quantile(tail + level)
        best = tail[np.argmin(upper - lower)]
        gap = np.interp(lower, self.x, self.pdf) - np.interp(upper, self.x, self.pdf)
        crossings = np.flatnonzero((gap[:-1] < 0) & (gap[1:] >= 0) & (np.abs(tail[1:] - best) < (1 - level) / 20))
        if crossings.size:
            at = crossings[np.argmin(np.abs(tail[crossings] - best))]
            best = np.interp(0.0, gap[at : at + 2], tail[at : at + 2])
        start, end = self.quantile(np.array([best, best + level]))
        return float(start), float(end)

    def has_trough(self, level: float) -> bool:
        """Whether the highest-density region is in pieces, so that `hpd` is only the shortest single interval."""
        ends = self.hpd(level)
        inside = self.pdf[(self.x > ends[0]) & (self.x < ends[1])]
        return bool(inside.min() < 0.95 * np.interp(ends, self.x, self.pdf).min())
