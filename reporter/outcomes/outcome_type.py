"""The things that a type of outcome can do."""

from dataclasses import dataclass
from typing import Any

from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.reader import Reader
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.timeline import Timeline


@dataclass(frozen=True)
class OutcomeType:
    """A small class for each thing that a type can do, and None for what it cannot."""

    reader: type[Reader[Any]]
    modeler: type[Modeler[Any]]
    timeline: type[Timeline[Any]] | None = Timeline
    missing_data: type[MissingData[Any]] | None = MissingData
    simulator: type[Simulator[Any]] | None = None
