"""From a scenario, as a plan states it for each type of outcome, to simulated trials."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.models.ordinal import ProportionalOdds
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.binary import BinaryTrials, ProportionTrials
from analyses.sequential.trials.normal import NormalTrials, SingleMeanTrials
from analyses.sequential.trials.survival import SurvivalTrials
from analyses.sequential.trials.tallies import CategoricalTrials, CountTrials
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario

RARE = 0.001
MOST_EVENTS = 200  # expected of one participant


class Simulator(ABC):
    """Effects are on the model's scale."""

    block: ClassVar[int] = Trials.block

    @abstractmethod
    def faults(self, truth: Scenario) -> Iterator[Fault]: ...

    @abstractmethod
    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials: ...

    def bounds(self, truth: Scenario) -> tuple[float, float]:
        """Of the effects that can be simulated."""
        return -30, 30

    def link(self, values: Array) -> Array:
        return np.log(values)

    def effect(self, truth: Scenario) -> float:
        """Where the scenario gives the treatment arm's own value."""
        return float(self.link(np.array(truth.treatment))[0] - self.link(np.array(truth.control)).sum())

    def expected(self, truth: Scenario, effect: float, share: float) -> dict[str, float] | None:
        """The pooled mean and SD that default priors would take from such a trial. `share` is that of treatment."""
        return None

    def edges(self, truth: Scenario, measure: str, region: Array) -> Array | None:
        """A region of a derived measure, as values of the effect. None if it cannot be simulated."""
        return None

    def _arms(self, truth: Scenario, effects: Array) -> Array:
        """Trials by arms, on the scale of the link."""
        return self.link(np.array(truth.control)) + np.outer(effects, [0, 1])


@dataclass(frozen=True)
class OfMeans(Simulator):
    logarithms: bool = False

    def bounds(self, truth: Scenario) -> tuple[float, float]:
        return super().bounds(truth) if self.logarithms else (-np.inf, np.inf)

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control", "sd"}, 1e-12 if self.logarithms else -np.inf, np.inf)

    def link(self, values: Array) -> Array:
        return np.log(values) if self.logarithms else values

    def expected(self, truth: Scenario, effect: float, share: float) -> dict[str, float] | None:
        mean = self.link(np.array(truth.control)).sum() + share * effect
        sd = np.hypot(truth.sd or 0, effect * (share * (1 - share)) ** 0.5)
        mean, sd = (np.exp(mean), sd * np.exp(mean)) if self.logarithms else (mean, sd)
        return {"mean": float(mean), "sd": float(sd)}

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return NormalTrials(self._arms(truth, effects), truth.sd or 0, schedule, rng)


class OfOneMean(OfMeans):
    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"sd"}, -np.inf, np.inf)

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return SingleMeanTrials(effects[:, None], truth.sd or 0, schedule, rng)


@dataclass(frozen=True)
class OfProportion(Simulator):
    block = ProportionTrials.block

    def bounds(self, truth: Scenario) -> tuple[float, float]:
        return 0, 1

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for(set(), 0, 1)

    def link(self, values: Array) -> Array:
        return values

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return ProportionTrials(effects, schedule, rng)


@dataclass(frozen=True)
class OfRisks(Simulator):
    odds: bool
    block = BinaryTrials.block

    def bounds(self, truth: Scenario) -> tuple[float, float]:
        return -30, 30 if self.odds else -float(np.log(truth.control[0]))

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, RARE, 1 - RARE)

    def link(self, values: Array) -> Array:
        return special.logit(values) if self.odds else np.log(values)

    def edges(self, truth: Scenario, measure: str, region: Array) -> Array | None:
        risk = truth.control[0]
        treated = np.clip(risk + region if measure == "risk_difference" else risk * np.exp(region), 0, 1)
        return special.logit(treated) - special.logit(risk) if self.odds else None

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        linked = self._arms(truth, effects)
        return BinaryTrials(special.expit(linked) if self.odds else np.exp(np.minimum(linked, 0)), schedule, rng)


@dataclass(frozen=True)
class OfLevels(Simulator):
    levels: int
    block = CategoricalTrials.block

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, RARE, 1, self.levels)

    def effect(self, truth: Scenario) -> float:
        """What an endless trial would estimate, whether or not the odds are proportional."""
        shares = np.concatenate([np.divide(each, sum(each)) for each in (truth.control, truth.treatment)])
        design = Design.of(np.repeat([0, 1], self.levels), 2, weights=1e6 * shares)
        estimate = ProportionalOdds(design, np.tile(np.arange(self.levels) * 1.0, 2), self.levels).classical(0.95)[1]
        return round(estimate.estimate, 6) if estimate else 0.0

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        arms = np.array([truth.control, truth.treatment or truth.control])
        cutpoints = special.logit(np.cumsum(arms / arms.sum(axis=1, keepdims=True), axis=1)[:, :-1])
        below = special.expit(cutpoints - np.outer(effects, [0, not truth.treatment])[:, :, None])
        return CategoricalTrials(np.diff(below, prepend=0, append=1), schedule, rng)


@dataclass(frozen=True)
class OfRates(Simulator):
    block = CountTrials.block

    def bounds(self, truth: Scenario) -> tuple[float, float]:
        return -30, float(np.log(5 * MOST_EVENTS / truth.exposure / truth.control[0]))

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        keys = {"control", "exposure", "dispersion"}
        return truth.faults_for(keys, RARE / truth.exposure, MOST_EVENTS / truth.exposure)

    def expected(self, truth: Scenario, effect: float, share: float) -> dict[str, float] | None:
        return {"mean": truth.control[0] * float(1 + share * np.expm1(effect)), "sd": 1.0}

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return CountTrials(np.exp(self._arms(truth, effects)), truth.exposure, truth.dispersion or 0, schedule, rng)


@dataclass(frozen=True)
class OfTimes(Simulator):
    days: float  # in the outcome's unit
    block = SurvivalTrials.block

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, 1e-6, 1e9)

    def link(self, values: Array) -> Array:
        """From a median time to a log hazard."""
        return np.asarray(np.log(np.log(2) / (values * self.days)))

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return SurvivalTrials(np.exp(self._arms(truth, effects)), schedule, rng)
