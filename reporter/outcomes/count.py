"""Events counted over an exposure, analyzed by negative binomial or Poisson regression. `y` has those two columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.counts import NegativeBinomial, Poisson
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.tallies import CountTrials
from reporter.base.errors import Problems
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader
from reporter.outcomes.simulator import RARE, Simulator
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.base import Expected
from reporter.plan.outcomes.count import CountOutcome
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario
from reporter.tables.table import Table

MOST_EVENTS = 200  # expected of one simulated participant


class CountReader(Reader[CountOutcome]):
    def read(self, table: Table, key: str) -> Array:
        y, problems = np.ones((len(table.rows), 2)), Problems()
        with problems:
            column = self.column(table, key)
            y[:, 0] = column.numbers()
            column.refuse((y[:, 0] < 0) | (y[:, 0] % 1 > 0), "is not a count. It must be a whole number, 0 or more.")
        with problems:
            if self.outcome.exposure:
                column = table.column(self.outcome.exposure, f"{key}.exposure")
                y[:, 1] = column.numbers()
                mend = "Give the time at risk: a day at least for anyone who was seen."
                column.refuse(y[:, 1] <= 0, f"is not a possible exposure. {mend}")
        problems.stop_if_any()
        return y

    def placeholder(self, size: int) -> Array:
        expected = self.outcome.expected
        return np.tile([expected.mean if expected and expected.mean > 0 else 1.0, 1.0], (size, 1))


class CountModeler(Modeler[CountOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        return Poisson(design, y) if self.outcome.distribution == "poisson" else NegativeBinomial(design, y)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        events, exposure = map(float, weights @ y)
        return {"events": round(events), "exposure": exposure, "rate": events / exposure}

    @property
    def details(self) -> dict[str, Any]:
        exposure = self.outcome.exposure
        return {"distribution": self.outcome.distribution, "exposure": exposure and exposure.replace("_", " ")}

    def is_uninformative(self, y: Array) -> bool:
        return not y[:, 0].any()


class CountMissingData(MissingData[CountOutcome]):
    def is_imputable(self, y: Array) -> Index:
        return ~np.isnan(y[:, 1])

    def as_predictors(self, y: Array) -> Array:
        return np.log((y[:, :1] + 0.5) / y[:, 1:])


class CountSimulator(Simulator[CountOutcome]):
    block = CountTrials.block

    def effect_bounds(self, truth: Scenario) -> tuple[float, float]:
        return -30, float(np.log(5 * MOST_EVENTS / truth.exposure / truth.control[0]))

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        keys = {"control", "exposure", "dispersion"}
        return truth.faults_for(keys, RARE / truth.exposure, MOST_EVENTS / truth.exposure)

    def expected_scale(self, truth: Scenario, effect: float, share: float) -> Expected | None:
        return Expected(mean=truth.control[0] * float(1 + share * np.expm1(effect)), sd=1.0)

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        rates = np.exp(self._linear_predictors(truth, effects))
        return CountTrials(rates, truth.exposure, truth.dispersion or 0, schedule, rng)


TYPE = OutcomeType(CountReader, CountModeler, Timeline, CountMissingData, CountSimulator)
