"""What each type of outcome can do with data. Other code asks here, and never for an outcome's type."""

from dataclasses import dataclass
from typing import Any

from analyses.models.survival.risk_sets import HEAVY_TIES
from reporter.outcomes.binary import BinaryModeler, BinarySimulator, BinaryTimeline, EventMissingData, EventReader
from reporter.outcomes.continuous import (
    ContinuousMissingData,
    ContinuousModeler,
    ContinuousReader,
    ContinuousSimulator,
    ContinuousTimeline,
)
from reporter.outcomes.count import CountMissingData, CountModeler, CountReader, CountSimulator
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.ordinal import OrdinalModeler, OrdinalReader, OrdinalSimulator, OrdinalTimeline
from reporter.outcomes.published import PublishedModeler
from reporter.outcomes.reader import Reader
from reporter.outcomes.repeated import RepeatedMissingData, RepeatedModeler, RepeatedReader, RepeatedTimeline
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.single_group import (
    ProportionModeler,
    ProportionSimulator,
    ProportionTimeline,
    SingleMeanModeler,
    SingleMeanReader,
    SingleMeanSimulator,
)
from reporter.outcomes.time_to_event import (
    SurvivalMissingData,
    SurvivalModeler,
    SurvivalReader,
    SurvivalSimulator,
    SurvivalTimeline,
)
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.base import Outcome


@dataclass(frozen=True)
class OutcomeType:
    """A small class for each thing that a type can do, and None for what it cannot."""

    reader: type[Reader[Any]]
    modeler: type[Modeler[Any]]
    timeline: type[Timeline[Any]] | None = Timeline
    missing_data: type[MissingData[Any]] | None = MissingData
    simulator: type[Simulator[Any]] | None = None


TYPES = {
    "continuous": OutcomeType(
        ContinuousReader, ContinuousModeler, ContinuousTimeline, ContinuousMissingData, ContinuousSimulator
    ),
    "binary": OutcomeType(EventReader, BinaryModeler, BinaryTimeline, EventMissingData, BinarySimulator),
    "count": OutcomeType(CountReader, CountModeler, Timeline, CountMissingData, CountSimulator),
    "ordinal": OutcomeType(OrdinalReader, OrdinalModeler, OrdinalTimeline, MissingData, OrdinalSimulator),
    "time_to_event": OutcomeType(
        SurvivalReader, SurvivalModeler, SurvivalTimeline, SurvivalMissingData, SurvivalSimulator
    ),
    "repeated": OutcomeType(RepeatedReader, RepeatedModeler, RepeatedTimeline, RepeatedMissingData),
    "estimate": OutcomeType(Reader, PublishedModeler, timeline=None, missing_data=None),
    "proportion": OutcomeType(
        EventReader, ProportionModeler, ProportionTimeline, EventMissingData, ProportionSimulator
    ),
    "mean": OutcomeType(SingleMeanReader, SingleMeanModeler, simulator=SingleMeanSimulator),
}
MODEL_CONSTANTS = {"heavy_ties": HEAVY_TIES}  # those that a type's template quotes


def reader_of(outcome: Outcome) -> Reader[Outcome]:
    return TYPES[outcome.type].reader(outcome)


def modeler_of(outcome: Outcome) -> Modeler[Outcome]:
    return TYPES[outcome.type].modeler(outcome)


def timeline_of(outcome: Outcome) -> Timeline[Outcome]:
    """The timeline of an outcome that has rows of data."""
    timeline = TYPES[outcome.type].timeline
    assert timeline is not None
    return timeline(outcome, modeler_of(outcome))


def missing_data_of(outcome: Outcome) -> MissingData[Outcome]:
    """The handling of missing values, for an outcome that has rows of data."""
    missing_data = TYPES[outcome.type].missing_data
    assert missing_data is not None
    return missing_data(outcome, modeler_of(outcome))


def simulator_of(outcome: Outcome) -> Simulator[Outcome] | None:
    """The simulator, or None if a design that rests on this outcome cannot be simulated."""
    simulator = TYPES[outcome.type].simulator
    return simulator(outcome) if simulator and simulator(outcome).applies else None
