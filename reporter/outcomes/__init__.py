"""What each type of outcome can do with data. Other code asks here, and never for an outcome's type."""

from analyses.models.survival.risk_sets import HEAVY_TIES
from reporter.outcomes import binary, continuous, count, ordinal, published, repeated, single_group, time_to_event
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.reader import Reader
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.base import Outcome

TYPES = {
    "continuous": continuous.TYPE,
    "binary": binary.TYPE,
    "count": count.TYPE,
    "ordinal": ordinal.TYPE,
    "time_to_event": time_to_event.TYPE,
    "repeated": repeated.TYPE,
    "estimate": published.TYPE,
    "proportion": single_group.PROPORTION,
    "mean": single_group.MEAN,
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
