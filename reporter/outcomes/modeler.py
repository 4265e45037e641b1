"""How an outcome's values become a model, and how they are described."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Self

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from reporter.outcomes.reader import AnOutcome


class Obstacle(NamedTuple):
    """Why some data cannot be fitted, and what to do about it. Neither has a full stop."""

    reason: str
    mend: str


@dataclass(frozen=True, eq=False)
class TimeCourse:
    """A posterior over time, for a figure."""

    times: Array
    bands: Array  # the lower limit, median and upper limit; by times by arms

    @classmethod
    def of(cls, times: Array, draws: Array, level: float) -> Self:
        """The median and equal-tailed limits of `draws`, which are times by draws by arms."""
        return cls(times, np.quantile(draws, np.array([1 - level, 1, 1 + level]) / 2, axis=1))


@dataclass(frozen=True)
class Modeler(ABC, Generic[AnOutcome]):
    """The maker of one outcome's model and descriptive statistics, from its values `y`."""

    outcome: AnOutcome

    @abstractmethod
    def model(self, design: Design, y: Array) -> Model:
        """The likelihood of these participants' outcomes."""

    @abstractmethod
    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        """What was seen in one arm, under the names that the type's template uses."""

    @property
    def details(self) -> dict[str, Any]:
        """What else the type's template needs to know of the outcome."""
        return {}

    @property
    def program_family(self) -> Literal["normal", "binomial"] | None:
        """The likelihood in the appendix's programs for other tools. None if there are no programs for it."""
        return None

    @property
    def augments_data(self) -> bool:
        """Whether each prior is also applied as added data."""
        return False

    def with_data_defaults(self, y: Array, arm: Index, key: str) -> AnOutcome:
        """The outcome, with any default that depends on everyone's values."""
        return self.outcome

    def is_analyzable(self, y: Array) -> Index:
        """Who has the values that the model needs."""
        return np.asarray(~np.isnan(y).reshape(len(y), -1).any(axis=1))

    def has_primary_value(self, y: Array) -> Index:
        """Who has the value on which the conclusion rests."""
        return self.is_analyzable(y)

    def obstacle(self, design: Design, y: Array) -> Obstacle | None:
        """Why these data cannot be fitted, if they cannot."""
        return None

    def is_uninformative(self, y: Array) -> bool:
        """Whether the outcomes of two arms together say next to nothing on the contrast between them."""
        return False

    def error_from_ties(self, model: Model) -> float:
        """The standard errors by which an approximation for tied values moves the classical estimate."""
        return 0

    def time_course(self, model: Model, theta: Array, level: float) -> TimeCourse | None:
        """Each arm's course from posterior draws, if the outcome has one."""
        return None
