"""The keys of each type of outcome. What a type can do with data is in `reporter.outcomes`."""

from typing import Annotated

from pydantic import PlainValidator

from reporter.base.errors import quoted, suggest
from reporter.plan.outcomes.base import Outcome
from reporter.plan.outcomes.binary import BinaryOutcome
from reporter.plan.outcomes.continuous import ContinuousOutcome
from reporter.plan.outcomes.count import CountOutcome
from reporter.plan.outcomes.ordinal import OrdinalOutcome
from reporter.plan.outcomes.published import PublishedEstimate
from reporter.plan.outcomes.repeated import RepeatedOutcome
from reporter.plan.outcomes.single_group import SingleMean, SingleProportion
from reporter.plan.outcomes.time_to_event import TimeToEventOutcome
from reporter.plan.section import validation_error

SCHEMAS: dict[str, type[Outcome]] = {
    "continuous": ContinuousOutcome,
    "binary": BinaryOutcome,
    "count": CountOutcome,
    "ordinal": OrdinalOutcome,
    "time_to_event": TimeToEventOutcome,
    "repeated": RepeatedOutcome,
    "estimate": PublishedEstimate,
    "proportion": SingleProportion,
    "mean": SingleMean,
}


def _by_type(entry: object) -> Outcome:
    if not isinstance(entry, dict):
        raise validation_error([((), "must be a table of its own, as in [outcomes.pain].")])
    name = entry.get("type")
    if not isinstance(name, str) or name not in SCHEMAS:
        fault = "is missing" if name is None else f"{quoted(name)} is not a type of outcome"
        raise validation_error([(("type",), f"{fault}. {suggest(name or '', SCHEMAS)}")])
    return SCHEMAS[name].model_validate(entry)


AnyOutcome = Annotated[Outcome, PlainValidator(_by_type)]
