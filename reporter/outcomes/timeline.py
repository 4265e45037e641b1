"""An outcome in a running trial: what was known on a day, and what is still to come. Days are ordinals."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.engine.fit import Fit
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.reader import AnOutcome

MOST_ENUMERATED = 2000  # outcomes still to come in an arm


@dataclass(frozen=True)
class Timeline(Generic[AnOutcome]):
    """One outcome's values as they become known. The defaults suit a value that is due at a fixed time."""

    outcome: AnOutcome
    modeler: Modeler[AnOutcome]

    def default_days(self, y: Array, enrolled: Array) -> Array:
        """The day on which each value with no date counts as known."""
        return enrolled + (np.inf if self.outcome.due is None else self.outcome.due)

    def least_wait(self, y: Array, waits: Array) -> float:
        """The days from enrollment before which no value counts. `waits` are those until each one's date, or NaN."""
        return 0

    def at_cutoff(self, y: Array, days: Array, cutoff: int) -> Array:
        """A copy of `y` as it stood at the cut-off, given the day on which each value became known."""
        return np.where(cutoff >= days.T, y.T, np.nan).T

    def for_interim_fit(self, y: Array, arm: Index) -> tuple[AnOutcome, Array]:
        """The outcome and `y`, without whatever needs a later day."""
        return self.outcome, y

    def describe(self, y: Array) -> dict[str, Any]:
        """What one arm has shown so far, for the board's table."""
        return self.modeler.describe(y, np.ones(len(y)))

    @property
    def visit_name(self) -> str | None:
        """The primary visit, as a report calls it."""
        return None

    def adds_information(self, y: Array) -> Index:
        """Who has given all that they will. The information on the effect grows with their number."""
        return self.modeler.has_primary_value(y)

    def chance_of_information(self, y: Array, overdue: Index, dropped: Index, days_left: Array) -> Array:
        """The chance that someone with each of `days_left` will yet add information, at the rate of loss so far."""
        return np.full(len(days_left), self.modeler.has_primary_value(y)[overdue].mean() if overdue.any() else 1.0)

    def exact_predictive_success(self, belief: Fit, judged: Fit, index: int, more: list[int]) -> float | None:
        """The predictive probability of the criterion, if every future can be enumerated.

        `belief` predicts the `more` outcomes to come in each compared arm, and `judged` is under the criterion's prior.
        `index` is that of the effect among their parameters.
        """
        return None

    def final_values(self, y: Array) -> list[str | None]:
        """Each participant's value as the data give it, once it should no longer change."""
        rows = y.reshape(len(y), -1).tolist()
        return [", ".join(self._text(at, each) for at, each in enumerate(row) if each == each) or None for row in rows]

    def _text(self, column: int, value: float) -> str:
        return f"{value:.10g}"

    def accrued_follow_up(self, y: Array) -> Array:
        """For each participant, what may grow between reports but should never shrink; or NaN."""
        return np.full(len(y), np.nan)
