"""From a scenario, as a plan states it, to simulated trials. Effects are on the model's scale."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Generic

import numpy as np

from analyses.core.arrays import Array
from analyses.sequential.trials.base import Schedule, Trials
from reporter.outcomes.reader import AnOutcome
from reporter.plan.claims import Claim, Region
from reporter.plan.outcomes.base import Expected
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario

RARE = 0.001  # the least risk or share that can be simulated


@dataclass(frozen=True)
class Simulator(ABC, Generic[AnOutcome]):
    """The maker of simulated trials for one outcome, under a scenario's `truth`."""

    outcome: AnOutcome
    block: ClassVar[int] = Trials.block  # how many trials are best simulated together

    @abstractmethod
    def faults(self, truth: Scenario) -> Iterator[Fault]:
        """What is wrong with a scenario for this type of outcome."""

    @abstractmethod
    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        """One trial for each of `effects`."""

    @property
    def applies(self) -> bool:
        """Whether the outcome can be simulated with the options that it has."""
        return True

    @property
    def unit_in_days(self) -> float:
        """The unit of a scenario's times, if it has any."""
        return 0

    def effect_bounds(self, truth: Scenario) -> tuple[float, float]:
        """The least and the greatest effect that can be simulated."""
        return -30, 30

    def link(self, values: Array) -> Array:
        """The linear predictor of an arm that has these values in a scenario."""
        return np.log(values)

    def true_effect(self, truth: Scenario) -> float:
        """The effect in a scenario that gives the treatment arm's own value."""
        return float(self.link(np.array(truth.treatment))[0] - self.link(np.array(truth.control)).sum())

    def expected_scale(self, truth: Scenario, effect: float, share: float) -> Expected | None:
        """The pooled mean and SD that default priors would take from such a trial. `share` is that of treatment."""
        return None

    def effect_region(self, truth: Scenario, claim: Claim) -> Region | None:
        """The true effects under which the claim is right. None if its measure cannot be simulated."""
        return claim.region if claim.measure == self.outcome.measure else None

    def _linear_predictors(self, truth: Scenario, effects: Array) -> Array:
        """Trials by arms."""
        return self.link(np.array(truth.control)) + np.outer(effects, [0, 1])
