"""What imputation and the tipping points for missing data need of an outcome."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.engine.model import Model
from reporter.base.measures import Measure
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.reader import AnOutcome


@dataclass(frozen=True)
class MissingData(Generic[AnOutcome]):
    """The handling of one outcome's missing values. The defaults suit an outcome with one value a participant."""

    outcome: AnOutcome
    modeler: Modeler[AnOutcome]

    def is_imputable(self, y: Array) -> Index:
        """Who can be analyzed once missing values are imputed."""
        return np.ones(len(y), dtype=bool)

    def as_predictors(self, y: Array) -> Array:
        """Rows by columns: the outcome as it predicts missing covariates."""
        return y[:, None]

    @property
    def can_shift_imputations(self) -> bool:
        """Whether the model would respond to imputed outcomes that are shifted."""
        return True

    @property
    def shift_measure(self) -> Measure:
        """The measure in which a shift of the missing outcomes' linear predictor is told."""
        return self.outcome.measure

    def is_censored_early(self, model: Model, y: Array) -> Index:
        """Who has a value, yet left before the time that the derived measures describe."""
        return np.zeros(len(y), dtype=bool)
