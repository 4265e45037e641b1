"""An event that did or did not happen, analyzed by logistic regression or as a risk ratio. `y` is 0 or 1."""

from collections.abc import Iterator
from typing import Any, Literal, TypeVar

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.engine.fit import Fit
from analyses.engine.model import Model
from analyses.models.logistic import Logistic
from analyses.models.relative_risk import RelativeRisk
from analyses.sequential.predictive_probability import success_by_two_counts
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.binary import BinaryTrials
from reporter.base.measures import MEASURES
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler, Obstacle
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader, SummaryRows
from reporter.outcomes.simulator import RARE, Simulator
from reporter.outcomes.timeline import MOST_ENUMERATED, Timeline
from reporter.plan.claims import Claim, Region
from reporter.plan.outcomes.binary import BinaryOutcome, EventOutcome
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario
from reporter.tables.indicators import read_indicator
from reporter.tables.table import Table

AnEventOutcome = TypeVar("AnEventOutcome", bound=EventOutcome, covariant=True)
SOONER = 0.8  # events' median wait, as a share of the others', below which they are known first


class EventReader(Reader[EventOutcome]):
    def read(self, table: Table, key: str) -> Array:
        mend = "Correct a slip. If all are real, add a column that says whether each had the event, and name that."
        return read_indicator(self.column(table, key), str(self.outcome.event), f"{key}.event", (), mend)

    def summary_rows(self) -> SummaryRows:
        groups = self.outcome.summaries
        weights = np.array([count for g in groups.values() for count in (g.total - g.events, g.events)], dtype=float)
        cells = np.flatnonzero(weights)
        return SummaryRows(list(groups), cells // 2, cells % 2 * 1.0, weights[cells])


class EventModeler(Modeler[AnEventOutcome]):
    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {"events": round(float(y @ weights)), "proportion": float(np.average(y, weights=weights))}


class BinaryModeler(EventModeler[BinaryOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        return Logistic(design, y) if self.outcome.ratio == "odds_ratio" else RelativeRisk(design, y)

    @property
    def program_family(self) -> Literal["binomial"] | None:
        return "binomial" if self.outcome.ratio == "odds_ratio" else None

    @property
    def augments_data(self) -> bool:
        return self.outcome.data_augmentation

    def obstacle(self, design: Design, y: Array) -> Obstacle | None:
        if self.outcome.ratio == "risk_ratio" and design.arms > 2:
            mend = "The odds ratio model also reports risk ratios"
            return Obstacle('has over two arms, and measure = "risk_ratio" takes two', mend)
        return None

    def is_uninformative(self, y: Array) -> bool:
        return bool(np.ptp(y) == 0) and not (self.outcome.ratio == "risk_ratio" and y[0])


class EventTimeline(Timeline[AnEventOutcome]):
    def least_wait(self, y: Array, waits: Array) -> float:
        """The days before which no value counts, where events are known sooner than their absence; or else 0.

        To count such early events would inflate the risk.
        """
        waits, due = np.where(np.isnan(waits), np.inf, waits), self.outcome.due
        early, late = (float(np.quantile([*waits[y == each]] or [np.inf], 0.5, method="lower")) for each in (1, 0))
        if early >= SOONER * late:
            return 0
        return due if due is not None else late if (y == 0).any() else 0

    def _text(self, column: int, value: float) -> str:
        return str(self.outcome.event) if value else f"not {self.outcome.event}"


class BinaryTimeline(EventTimeline[BinaryOutcome]):
    def exact_predictive_success(self, belief: Fit, judged: Fit, index: int, more: list[int]) -> float | None:
        model, claim = judged.joint.model, self.outcome.criterion
        assert isinstance(model, Logistic) and claim is not None
        is_plain = self.outcome.ratio == "odds_ratio" and len(model.parameters) == model.design.arms
        if not is_plain or max(more) > MOST_ENUMERATED:
            return None
        asked = claim.measure.model_name, claim.region, claim.threshold
        return success_by_two_counts(belief, judged, index, (more[0], more[1]), *asked)


class EventMissingData(MissingData[EventOutcome]):
    shift_measure = MEASURES["odds_ratio"]


class BinarySimulator(Simulator[BinaryOutcome]):
    block = BinaryTrials.block

    @property
    def _by_odds(self) -> bool:
        return self.outcome.ratio == "odds_ratio"

    def effect_bounds(self, truth: Scenario) -> tuple[float, float]:
        return -30, 30 if self._by_odds else -float(np.log(truth.control[0]))

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, RARE, 1 - RARE)

    def link(self, values: Array) -> Array:
        return special.logit(values) if self._by_odds else np.log(values)

    def effect_region(self, truth: Scenario, claim: Claim) -> Region | None:
        if claim.measure == self.outcome.measure or not self._by_odds:
            return super().effect_region(truth, claim)
        risk, ends = truth.control[0], np.array(claim.region)
        treated = np.clip(risk * np.exp(ends) if claim.measure.is_ratio else risk + ends, 0, 1)
        lower, upper = special.logit(treated) - special.logit(risk)
        return lower, upper

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        linked = self._linear_predictors(truth, effects)
        return BinaryTrials(special.expit(linked) if self._by_odds else np.exp(np.minimum(linked, 0)), schedule, rng)


TYPE = OutcomeType(EventReader, BinaryModeler, BinaryTimeline, EventMissingData, BinarySimulator)
