"""Ordered categories, analyzed by proportional odds. `y` is each level's place, from 0."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.ordinal import ProportionalOdds
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.tallies import CategoricalTrials
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader
from reporter.outcomes.simulator import RARE, Simulator
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.ordinal import OrdinalOutcome
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario
from reporter.tables.table import Table


class OrdinalReader(Reader[OrdinalOutcome]):
    def read(self, table: Table, key: str) -> Array:
        column, levels = self.column(table, key), self.outcome.levels
        codes = column.arranged(column.factor(list(levels)), levels, f"{key}.levels").codes
        return np.where(codes < 0, np.nan, codes)


class OrdinalModeler(Modeler[OrdinalOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        return ProportionalOdds(design, y, len(self.outcome.levels))

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        labels = list(self.outcome.levels.values())
        counts = np.bincount(y.astype(int), minlength=len(labels))
        middle = np.quantile(y, [0.5], method="lower"), np.quantile(y, [0.5], method="higher")
        median = [labels[int(each[0])] for each in middle]
        return {"counts": counts.tolist(), "shares": (counts / len(y)).tolist(), "median": list(dict.fromkeys(median))}

    @property
    def details(self) -> dict[str, Any]:
        return {"levels": list(self.outcome.levels.values())}

    def is_uninformative(self, y: Array) -> bool:
        return bool(np.ptp(y) == 0)


class OrdinalTimeline(Timeline[OrdinalOutcome]):
    def _text(self, column: int, value: float) -> str:
        return list(self.outcome.levels.values())[int(value)]


class OrdinalSimulator(Simulator[OrdinalOutcome]):
    block = CategoricalTrials.block

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, RARE, 1, len(self.outcome.levels))

    def true_effect(self, truth: Scenario) -> float:
        """What an endless trial would estimate, whether or not the odds are proportional."""
        levels = len(self.outcome.levels)
        shares = np.concatenate([np.divide(each, sum(each)) for each in (truth.control, truth.treatment)])
        design = Design.of(np.repeat([0, 1], levels), 2, weights=1e6 * shares)
        estimate = ProportionalOdds(design, np.tile(np.arange(levels) * 1.0, 2), levels).classical(0.95)[1]
        return round(estimate.estimate, 6) if estimate else 0.0

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        arms = np.array([truth.control, truth.treatment or truth.control])
        cutpoints = special.logit(np.cumsum(arms / arms.sum(axis=1, keepdims=True), axis=1)[:, :-1])
        below = special.expit(cutpoints - np.outer(effects, [0, not truth.treatment])[:, :, None])
        return CategoricalTrials(np.diff(below, prepend=0, append=1), schedule, rng)


TYPE = OutcomeType(OrdinalReader, OrdinalModeler, OrdinalTimeline, MissingData, OrdinalSimulator)
