"""Prior distributions, each with the few operations that the engine needs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Interval


class Distribution(ABC):
    """A distribution of one variable. Methods on arrays work element by element, but for those named `joint_`."""

    @property
    def support(self) -> Interval:
        return -np.inf, np.inf

    @property
    def bounded(self) -> bool:
        """Whether the support has a lower end."""
        return self.support[0] > -np.inf

    @abstractmethod
    def logpdf(self, x: Array) -> Array: ...

    @abstractmethod
    def score(self, x: Array) -> Array:
        """The derivative of `logpdf`."""

    @abstractmethod
    def cdf(self, x: Array) -> Array: ...

    @abstractmethod
    def quantile(self, p: Array) -> Array: ...

    def joint_logpdf(self, x: Array) -> Array:
        """The log density of `x`, points by parameters that all have this prior. By default they are independent."""
        return np.asarray(self.logpdf(x).sum(axis=1))

    def joint_score(self, x: Array) -> Array:
        """The gradient of `joint_logpdf`, points by parameters."""
        return self.score(x)

    def joint_quantile(self, p: Array) -> Array:
        """Each column's quantile given the columns before it, at probabilities `p` that are points by parameters."""
        return self.quantile(p)

    def below(self, x: float) -> float:
        """The probability of a value below `x`."""
        return float(self.cdf(np.asarray(x)))

    def between(self, lower: float, upper: float) -> float:
        """The probability of a range."""
        return self.below(upper) - self.below(lower)

    @property
    def moments(self) -> tuple[float, float] | None:
        """The mean and SD of a normal or beta distribution; None for any other."""
        return None

    def as_normal_mixture(self) -> "Mixture":
        """The same distribution as a mixture of normals. Only the priors on coefficients have one."""
        raise NotImplementedError

    def central(self, level: float) -> Interval:
        """The equal-tailed interval that holds `level`."""
        lower, upper = self.quantile(np.array([1 - level, 1 + level]) / 2)
        return float(lower), float(upper)

    @property
    def median(self) -> float:
        return float(self.quantile(np.asarray(0.5)))

    @property
    def spread(self) -> float:
        """Half the central 68% range: the SD of a normal, and finite for heavy tails."""
        lower, upper = self.central(float(special.erf(0.5**0.5)))
        return (upper - lower) / 2


class Positive(Distribution):
    """A distribution on the positive numbers."""

    support = 0.0, np.inf


@dataclass(frozen=True)
class Normal(Distribution):
    mean: float
    sd: float

    @property
    def moments(self) -> tuple[float, float] | None:
        return self.mean, self.sd

    def as_normal_mixture(self) -> "Mixture":
        return Mixture((1.0,), (self,))

    def between(self, lower: float, upper: float) -> float:
        """The probability of a range, taken from the nearer tail so that a far range keeps its digits."""
        ends = (2 * self.mean - upper, 2 * self.mean - lower) if lower > self.mean else (lower, upper)
        return super().between(*ends)

    def logpdf(self, x: Array) -> Array:
        return np.asarray(-0.5 * ((x - self.mean) / self.sd) ** 2 - np.log(self.sd * np.sqrt(2 * np.pi)))

    def score(self, x: Array) -> Array:
        return (self.mean - x) / self.sd**2

    def cdf(self, x: Array) -> Array:
        return np.asarray(special.ndtr((x - self.mean) / self.sd))

    def quantile(self, p: Array) -> Array:
        return np.asarray(self.mean + self.sd * special.ndtri(p))


@dataclass(frozen=True)
class StudentT(Distribution):
    """Student's t distribution. With one degree of freedom it is the Cauchy distribution."""

    df: float
    location: float
    scale: float

    def as_normal_mixture(self) -> "Mixture":
        """An approximation by 16 normals, from quadrature over the gamma-distributed precision."""
        precision = Gamma(self.df / 2, 2 / self.df)
        nodes = np.geomspace(*precision.central(0.9999), 16)
        weights = special.softmax(precision.logpdf(nodes) + np.log(nodes))
        return Mixture(tuple(weights), tuple(Normal(self.location, self.scale / each**0.5) for each in nodes))

    def logpdf(self, x: Array) -> Array:
        constant = float(special.betaln(self.df / 2, 0.5) + np.log(self.scale * np.sqrt(self.df)))
        return np.asarray(-(self.df + 1) / 2 * np.log1p(((x - self.location) / self.scale) ** 2 / self.df) - constant)

    def score(self, x: Array) -> Array:
        return (self.df + 1) * (self.location - x) / (self.df * self.scale**2 + (x - self.location) ** 2)

    def cdf(self, x: Array) -> Array:
        return np.asarray(special.stdtr(self.df, (x - self.location) / self.scale))

    def quantile(self, p: Array) -> Array:
        return np.asarray(self.location + self.scale * special.stdtrit(self.df, p))


@dataclass(frozen=True)
class Half(Positive):
    """The positive half of a distribution that is symmetric about zero."""

    whole: Normal | StudentT

    def logpdf(self, x: Array) -> Array:
        return self.whole.logpdf(x) + float(np.log(2))

    def score(self, x: Array) -> Array:
        return self.whole.score(x)

    def cdf(self, x: Array) -> Array:
        return 2 * self.whole.cdf(x) - 1

    def quantile(self, p: Array) -> Array:
        return self.whole.quantile((1 + p) / 2)


@dataclass(frozen=True)
class Gamma(Positive):
    """The gamma distribution with mean `shape` × `scale`. With shape 1 it is the exponential distribution."""

    shape: float
    scale: float

    def logpdf(self, x: Array) -> Array:
        constant = float(special.gammaln(self.shape) + self.shape * np.log(self.scale))
        return (self.shape - 1) * np.log(x) - x / self.scale - constant

    def score(self, x: Array) -> Array:
        return (self.shape - 1) / x - 1 / self.scale

    def cdf(self, x: Array) -> Array:
        return special.gammainc(self.shape, x / self.scale)

    def quantile(self, p: Array) -> Array:
        return self.scale * special.gammaincinv(self.shape, p)


@dataclass(frozen=True)
class SharedExponential(Positive):
    """The multivariate Lomax distribution: exponential, with one unknown rate for all parameters that have this prior.

    The rate is gamma with mean 1 / `scale`. So the prior says that the values are alike, and little of their size.
    """

    scale: float
    shape: float = 4  # of the rate. With less, the tails are too heavy to integrate where levels are empty.

    @property
    def _offset(self) -> float:
        return self.shape * self.scale

    def joint_logpdf(self, x: Array) -> Array:
        power = x.shape[1] + self.shape
        constant = special.gammaln(power) - special.gammaln(self.shape) + self.shape * np.log(self._offset)
        return np.asarray(constant - power * np.log(self._offset + x.sum(axis=1)))

    def joint_score(self, x: Array) -> Array:
        return np.broadcast_to(-(x.shape[1] + self.shape) / (self._offset + x.sum(axis=1, keepdims=True)), x.shape)

    def joint_quantile(self, p: Array) -> Array:
        totals = self._offset * np.cumprod((1 - p) ** (-1 / (self.shape + np.arange(p.shape[1]))), axis=1)
        return np.diff(totals, prepend=self._offset)

    def logpdf(self, x: Array) -> Array:
        return self.joint_logpdf(x.reshape(-1, 1)).reshape(x.shape)

    def score(self, x: Array) -> Array:
        return -(1 + self.shape) / (self._offset + x)

    def cdf(self, x: Array) -> Array:
        return 1 - (1 + x / self._offset) ** -self.shape

    def quantile(self, p: Array) -> Array:
        return self._offset * ((1 - p) ** (-1 / self.shape) - 1)


@dataclass(frozen=True)
class InverseGammaVariance(Positive):
    """The distribution of an SD whose square is inverse gamma."""

    shape: float
    scale: float

    def logpdf(self, x: Array) -> Array:
        constant = float(np.log(2) + self.shape * np.log(self.scale) - special.gammaln(self.shape))
        return constant - (2 * self.shape + 1) * np.log(x) - self.scale / x**2

    def score(self, x: Array) -> Array:
        return 2 * self.scale / x**3 - (2 * self.shape + 1) / x

    def cdf(self, x: Array) -> Array:
        return special.gammaincc(self.shape, self.scale / x**2)

    def quantile(self, p: Array) -> Array:
        return np.sqrt(self.scale / np.maximum(special.gammainccinv(self.shape, p), 1e-200))


@dataclass(frozen=True)
class Beta(Distribution):
    """The beta distribution, stretched from `lower` to `upper`. With both shapes 1 it is uniform."""

    alpha: float
    beta: float
    lower: float = 0.0
    upper: float = 1.0

    @property
    def support(self) -> Interval:
        return self.lower, self.upper

    @property
    def moments(self) -> tuple[float, float] | None:
        size, width = self.alpha + self.beta, self.upper - self.lower
        return self.lower + width * self.alpha / size, width * (self.alpha * self.beta / (size + 1)) ** 0.5 / size

    def between(self, lower: float, upper: float) -> float:
        if lower <= self.median:
            return super().between(lower, upper)
        mirrored = Beta(self.beta, self.alpha, -self.upper, -self.lower)
        return mirrored.below(-lower) - mirrored.below(-upper)

    def _unit(self, x: Array) -> Array:
        return np.clip((x - self.lower) / (self.upper - self.lower), 0.0, 1.0)

    def logpdf(self, x: Array) -> Array:
        constant = float(special.betaln(self.alpha, self.beta) + np.log(self.upper - self.lower))
        return special.xlogy(self.alpha - 1, self._unit(x)) + special.xlog1py(self.beta - 1, -self._unit(x)) - constant

    def score(self, x: Array) -> Array:
        tiny = 1e-300
        return (self.alpha - 1) / (x - self.lower + tiny) - (self.beta - 1) / (self.upper - x + tiny)

    def cdf(self, x: Array) -> Array:
        return special.betainc(self.alpha, self.beta, self._unit(x))

    def quantile(self, p: Array) -> Array:
        return self.lower + (self.upper - self.lower) * special.betaincinv(self.alpha, self.beta, p)


@dataclass(frozen=True)
class Mixture(Distribution):
    """A mixture of normal distributions, whose weights sum to 1."""

    weights: tuple[float, ...]
    parts: tuple[Normal, ...]

    def as_normal_mixture(self) -> "Mixture":
        return self

    def _terms(self, x: Array) -> Array:
        pairs = zip(self.weights, self.parts, strict=True)
        return np.array([np.log(weight) + part.logpdf(x) for weight, part in pairs])

    def shares(self, x: Array) -> Array:
        """The probability that each value came from each part, parts by `x`."""
        return special.softmax(self._terms(x), axis=0)

    def logpdf(self, x: Array) -> Array:
        return np.asarray(np.logaddexp.reduce(self._terms(x), axis=0))

    def score(self, x: Array) -> Array:
        return np.asarray((self.shares(x) * [part.score(x) for part in self.parts]).sum(axis=0))

    def cdf(self, x: Array) -> Array:
        return np.tensordot(self.weights, [part.cdf(x) for part in self.parts], 1)

    def quantile(self, p: Array) -> Array:
        x = np.sort(np.concatenate([part.mean + part.sd * np.linspace(-7, 7, 1001) for part in self.parts]))
        return np.asarray(np.interp(p, self.cdf(x), x))
