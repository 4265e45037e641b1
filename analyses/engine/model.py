"""What the engine asks of a model.

Points in parameter space come in batches: `theta` has one row a point and one column a parameter.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Interval, logistic
from analyses.core.distributions import Distribution


@dataclass(frozen=True)
class Parameter:
    """One parameter of a model: what it describes, its default prior, and where the search for its mode starts."""

    role: str  # which of a plan's priors applies: "effect", "intercept", "covariates", "residual_sd", ...
    default: Distribution  # the weakly informative prior
    start: float  # where the search for the mode begins
    step: float  # a rough standard error; relative, if the parameter is bounded
    arm: int | None = None
    column: int | None = None  # which covariate
    visit: int | None = None
    place: int | None = None  # its number among several of one role, from 1
    may_vanish: bool = False  # a positive parameter whose likelihood stays high at zero


@dataclass(frozen=True)
class DerivedMeasure:
    """The name of a measure that follows from the parameters, such as a risk difference. A ratio is held as its log."""

    measure: str
    arm: int
    of_arm: bool = False  # the arm's own value, not its contrast with control


@dataclass(frozen=True)
class ClassicalEstimate:
    """A frequentist estimate with its confidence interval."""

    estimate: float
    se: float
    interval: Interval


@dataclass(frozen=True, eq=False)
class StudyPrediction:
    """What each of some points predicts of a whole study."""

    overall: Array  # one summary of a simulated study, such as its mean outcome
    expected: Array  # that summary without sampling error
    by_arm: Array | None = None  # points by arms: the expected outcome
    least: float | None = None  # the value that stands for zero, if the summary is best shown as a logarithm


@dataclass(frozen=True, eq=False)
class DepartureFromMAR:
    """A departure from missing at random: the missing outcomes of one arm have their linear predictor shifted.

    Results under it are arrays of `multiples` by `shifts` by `effects`.
    """

    index: int  # of the effect
    in_control: bool  # whether the shifted outcomes are the control arm's, or those of the effect's own arm
    share: float  # of that arm, whose outcomes are missing
    multiples: Array  # nodes by 1 by 1: factors on the number missing, which represent its sampling error
    shifts: Array  # evenly spaced, with zero in the middle
    effects: Array  # values of the effect under missing at random
    points: Array  # `theta` at each of those

    @property
    def sign(self) -> int:
        """The direction in which the effect moves when the shifted arm rises."""
        return -1 if self.in_control else 1

    def mixed_risks(self, risks: Array) -> Array:
        """The risk in the whole arm, where those observed have `risks` and the others have shifted log odds."""
        shifted = logistic(special.logit(risks) + self.shifts[:, None])
        return np.clip(risks + self.multiples * self.share * (shifted - risks), 1e-9, 1)


class MarginalIntercept(Protocol):
    """A change of parameters that puts the control arm's average, on the link scale, in the intercept's place."""

    def from_theta(self, theta: Array) -> Array:
        """The control arm's average at each point."""

    def to_theta(self, points: Array) -> Array:
        """`theta`, from points that hold the control arm's average in place of the intercept."""

    def chain_rule(self, theta: Array, slopes: Array) -> Array:
        """The gradient by the control arm's average and the other parameters, from the gradient by `theta`."""


class Model(ABC):
    """A likelihood with its data. A new one needs the abstract members; the others have defaults."""

    @property
    @abstractmethod
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters, in the order of `theta`'s columns."""

    @property
    @abstractmethod
    def scale(self) -> float:
        """The unit of default priors: the outcome's pooled SD, or 1 on a log or logit scale."""

    @abstractmethod
    def log_likelihood(self, theta: Array) -> Array:
        """The log likelihood at each point."""

    @abstractmethod
    def gradient(self, theta: Array) -> Array:
        """The gradient of the log likelihood, points by parameters."""

    @abstractmethod
    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        """A frequentist estimate of each leading parameter, as written. None where it does not exist."""

    @abstractmethod
    def predict_study(self, theta: Array, rng: np.random.Generator) -> StudyPrediction:
        """The summary of one study like this one, simulated at each point, for a prior predictive check."""

    def scale_of(self, parameter: Parameter) -> float:
        """The `scale` of the outcomes that a parameter describes."""
        return self.scale

    @property
    def effects(self) -> list[int]:
        """The indices of the treatment effects among the parameters."""
        return [index for index, parameter in enumerate(self.parameters) if parameter.role == "effect"]

    def arm_of(self, index: int) -> int:
        """The arm whose effect is parameter `index`; 0 in a study of one group."""
        return self.parameters[index].arm or 0

    @property
    def as_written(self) -> Array:
        """The matrix that takes `theta`, whose intercept is centered, to the parameters as an equation writes them."""
        return np.eye(len(self.parameters))

    def from_written(self, written: Array) -> Array:
        """`theta`, from the parameters as an equation writes them."""
        return np.asarray(written @ np.linalg.inv(self.as_written).T)

    @property
    def marginal_intercept(self) -> MarginalIntercept | None:
        """The change to the control arm's average, or None if that is a linear function of the parameters."""
        return None

    @property
    def clusters(self) -> int:
        """The number of clusters with a random intercept. If there are any, their SD is the last parameter."""
        return 0

    @property
    def cost(self) -> int:
        """Roughly how many terms one evaluation of the likelihood sums."""
        return 1

    @property
    def ess_target(self) -> int:
        """The effective sample size that summaries of draws must reach."""
        return 10_000

    @property
    def compact(self) -> Self:
        """The model with the same likelihood on as few rows as possible."""
        return self

    def derived(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        """Each derived measure's value at each point. `rng` draws whatever else the measures depend on."""
        return {}

    def derived_under_prior(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        """The derived measures that prior draws of `theta` imply. They ignore how the observed arms differ."""
        return self.derived(theta, rng)

    def effect_under(self, departure: DepartureFromMAR) -> Array:
        """The effect in everyone, observed or not, under a departure from MAR: multiples by shifts by effects.

        By default the effect is a mean, which moves by the share missing times the shift.
        """
        return departure.effects + departure.multiples * departure.share * departure.shifts[:, None]

    def change_under(self, departure: DepartureFromMAR, measure: str) -> Array | None:
        """How far the departure moves a derived measure. None if that follows from how far it moves the effect."""
        return None


class OneParameterModel(Model):
    """A model whose only parameter is the effect, so that it needs neither importance sampling nor MCMC."""

    @property
    @abstractmethod
    def knots(self) -> Array:
        """Values that span all that any prior could make plausible, dense where the likelihood is high."""

    def log_likelihood_at(self, effects: Array) -> Array:
        """The log likelihood at each value in a flat array of effects."""
        return self.log_likelihood(effects[:, None])

    def conjugate(self, prior: Distribution) -> tuple[Distribution, float] | None:
        """The posterior and the log marginal likelihood, where a formula gives them."""
        return None
