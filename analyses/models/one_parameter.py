"""Models with one parameter and no other to integrate out: a published estimate, a mean and a proportion."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analyses.classical.maximum_likelihood import wald
from analyses.core.arrays import Array, logistic
from analyses.core.distributions import Beta, Distribution, Normal, StudentT
from analyses.engine.model import ClassicalEstimate, DepartureFromMAR, OneParameterModel, Parameter, StudyPrediction


@dataclass(frozen=True, eq=False)
class Location(OneParameterModel):
    """A normal likelihood from an estimate and its standard error; with `df`, a t, as for the mean of normal data.

    `default` is the default prior, and `unit` is the model's scale.
    """

    estimate: float
    se: float
    default: Normal
    unit: float
    df: float | None = None
    arm: int | None = None

    @property
    def _error(self) -> Distribution:
        return Normal(0, self.se) if self.df is None else StudentT(self.df, 0, self.se)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (Parameter("effect", self.default, self.estimate, self.se, arm=self.arm),)

    @property
    def scale(self) -> float:
        return self.unit

    @property
    def knots(self) -> Array:
        return self.estimate + self.se * np.sinh(np.linspace(-16, 16, 129))

    def log_likelihood(self, theta: Array) -> Array:
        return self._error.logpdf(theta[:, 0] - self.estimate)

    def gradient(self, theta: Array) -> Array:
        return self._error.score(theta - self.estimate)

    def conjugate(self, prior: Distribution) -> tuple[Distribution, float] | None:
        if self.df is not None or not isinstance(prior, Normal):
            return None
        marginal = Normal(prior.mean, float(np.hypot(prior.sd, self.se)))
        weight = (prior.sd / marginal.sd) ** 2
        posterior = Normal(prior.mean + weight * (self.estimate - prior.mean), self.se * weight**0.5)
        return posterior, float(marginal.logpdf(np.asarray(self.estimate)))

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        return [wald(self.estimate, self.se, self._error.central(level)[1] / self.se)]

    def predict_study(self, theta: Array, rng: np.random.Generator) -> StudyPrediction:
        return StudyPrediction(theta[:, 0] + self._error.quantile(rng.random(len(theta))), theta[:, 0])


@dataclass(frozen=True, eq=False)
class Binomial(OneParameterModel):
    """A single proportion p, with the log likelihood events × log p + (total - events) × log(1 - p)."""

    scale = 1.0

    events: int
    total: int

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (Parameter("effect", Beta(1, 1), (self.events + 1) / (self.total + 2), self.total**-0.5),)

    @property
    def knots(self) -> Array:
        likely = Beta(self.events + 1, self.total - self.events + 1).quantile(special.ndtr(np.linspace(-6, 6, 25)))
        return np.union1d(likely, logistic(np.linspace(-28, 28, 57)))

    def log_likelihood(self, theta: Array) -> Array:
        return special.xlogy(self.events, theta[:, 0]) + special.xlog1py(self.total - self.events, -theta[:, 0])

    def gradient(self, theta: Array) -> Array:
        return self.events / theta - (self.total - self.events) / (1 - theta)

    def conjugate(self, prior: Distribution) -> tuple[Distribution, float] | None:
        if not isinstance(prior, Beta):
            return None
        posterior = Beta(prior.alpha + self.events, prior.beta + self.total - self.events)
        log_evidence = special.betaln(posterior.alpha, posterior.beta) - special.betaln(prior.alpha, prior.beta)
        return posterior, float(log_evidence)

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        """The observed proportion, with the exact interval of Clopper and Pearson (1934)."""
        share, others = self.events / self.total, self.total - self.events
        lower = Beta(self.events, others + 1).central(level)[0] if self.events else 0.0
        upper = Beta(self.events + 1, others).central(level)[1] if others else 1.0
        return [ClassicalEstimate(share, (share * (1 - share) / self.total) ** 0.5, (lower, upper))]

    def predict_study(self, theta: Array, rng: np.random.Generator) -> StudyPrediction:
        return StudyPrediction(rng.binomial(self.total, theta[:, 0]) / self.total, theta[:, 0])

    def effect_under(self, departure: DepartureFromMAR) -> Array:
        return departure.mixed_risks(departure.effects)
