"""When a simulated trial is analyzed, and what each type of outcome must supply."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from analyses.core.arrays import Array, Index, Interval
from analyses.core.design_matrix import allocate
from analyses.core.posterior_batch import PosteriorBatch
from analyses.engine.joint import JointPosterior
from analyses.sequential import predictive_probability


@dataclass(frozen=True)
class Schedule:
    """A trial's size, allocation and interim analyses (`looks`). Times are in days."""

    participants: int
    shares: tuple[float, ...]  # by arm
    looks: tuple[int, ...] = ()
    counted: str = "enrolled"  # what the looks count; or "outcomes", or "events"
    per_day: float = 0  # the rate of enrollment
    due: float = 0  # from enrollment to an outcome; for a time to an event, the longest follow-up if not 0
    follow_up: float = np.inf  # for a time to an event: the trial ends this long after the last enrollment,
    events: int | None = None  # or at this many events if that is sooner

    @property
    def _waiting(self) -> int:
        return round(self.per_day * self.due)

    @cached_property
    def sizes(self) -> Index:
        """The number of outcomes that are known, analyses by arms. The final analysis comes last."""
        known = np.array(self.looks, dtype=int) - self._waiting * (self.counted == "enrolled")
        return allocate(np.r_[known, self.participants], self.shares)

    @cached_property
    def enrolled(self) -> Index:
        """The number enrolled at each analysis, including those whose outcome is not yet due."""
        return np.asarray(np.minimum(self.sizes.sum(axis=1) + self._waiting, self.participants))

    @property
    def added(self) -> Index:
        """The number of outcomes that are new since the analysis before, analyses by arms."""
        return np.diff(self.sizes, axis=0, prepend=0)


@dataclass(frozen=True)
class FinalAnalysis:
    """The criterion of success: under the priors of `joint`, P(`measure` in `region`) exceeds `probability`."""

    joint: JointPosterior
    measure: str
    region: Interval
    probability: float


class Trials(ABC):
    """The data of many simulated trials at each analysis. `look` picks an analysis, and `rows` some of the trials."""

    block: ClassVar[int] = 2000  # how many trials are best simulated together
    schedule: Schedule

    @abstractmethod
    def posterior(self, joint: JointPosterior, look: int, rows: Index) -> PosteriorBatch:
        """The posterior of the effect in each trial. `joint` gives the priors; its data are stand-ins."""

    def enrolled(self, look: int, rows: Index) -> Array:
        """The number enrolled in each trial."""
        return np.full(len(rows), self.schedule.enrolled[look], dtype=float)

    def can_judge(self, look: int, rows: Index) -> Index:
        """Whether the look takes place in each trial, with data that say something of the effect."""
        return np.ones(len(rows), dtype=bool)

    def information_ratio(self, look: int, rows: Index) -> Array:
        """The ratio of the final analysis's expected information to that at this look."""
        return predictive_probability.information_ratio(self.schedule.sizes[look] * 1.0, self.schedule.sizes[-1] * 1.0)

    def exact_success(self, final: FinalAnalysis, rows: Index) -> Array | None:
        """Each trial's final probability of the criterion's region, by an exact route. None if there is none."""
        return None

    def exact_prediction(self, belief: JointPosterior, final: FinalAnalysis, look: int, rows: Index) -> Array | None:
        """The predictive probability of success, where every future can be enumerated."""
        return None
