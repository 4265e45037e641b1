"""A proportion or a mean in one group."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.engine.fit import Fit
from analyses.engine.model import Model
from analyses.models.one_parameter import Binomial, Location
from analyses.models.row_model import NUISANCE_SD
from analyses.sequential.predictive_probability import success_by_one_count
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.binary import ProportionTrials
from analyses.sequential.trials.normal import SingleMeanTrials
from reporter.outcomes.binary import EventMissingData, EventModeler, EventReader, EventTimeline
from reporter.outcomes.continuous import MeasurementModeler, MeasurementReader, MeasurementSimulator
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.timeline import MOST_ENUMERATED
from reporter.plan.outcomes.single_group import SingleMean, SingleProportion
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario


class ProportionModeler(EventModeler[SingleProportion]):
    def model(self, design: Design, y: Array) -> Model:
        return Binomial(round(float(y @ design.weights)), round(design.size))


class ProportionTimeline(EventTimeline[SingleProportion]):
    def exact_predictive_success(self, belief: Fit, judged: Fit, index: int, more: list[int]) -> float | None:
        if (claim := self.outcome.criterion) is None or more[0] > MOST_ENUMERATED:
            return None
        first, second = (each.effects[index].posterior for each in (belief, judged))
        return success_by_one_count(first, second, more[0], claim.region, claim.threshold)


class ProportionSimulator(Simulator[SingleProportion]):
    block = ProportionTrials.block

    def effect_bounds(self, truth: Scenario) -> tuple[float, float]:
        return 0, 1

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for(set(), 0, 1)

    def link(self, values: Array) -> Array:
        return values

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return ProportionTrials(effects, schedule, rng)


class SingleMeanReader(MeasurementReader[SingleMean]):
    mend_for_events = 'Set type = "proportion", and name its `event`.'


class SingleMeanModeler(MeasurementModeler[SingleMean]):
    def model(self, design: Design, y: Array) -> Model:
        seen, n = self.describe(y, design.weights), design.size
        default, df = Normal(seen["mean"], NUISANCE_SD * seen["sd"]), None if self.outcome.known_sd else n - 1
        return Location(seen["mean"], float(seen["sd"] / np.sqrt(n)), default, seen["sd"], df)

    @property
    def details(self) -> dict[str, Any]:
        return {"known_sd": self.outcome.known_sd}


class SingleMeanSimulator(MeasurementSimulator[SingleMean]):
    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"sd"}, -np.inf, np.inf)

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return SingleMeanTrials(effects[:, None], truth.sd or 0, schedule, rng)


PROPORTION = OutcomeType(EventReader, ProportionModeler, ProportionTimeline, EventMissingData, ProportionSimulator)


MEAN = OutcomeType(SingleMeanReader, SingleMeanModeler, simulator=SingleMeanSimulator)
