"""The types of outcome. Each is a class here, a model in `analyses.models` and a partial in `templates/outcomes`."""

from typing import Annotated

from pydantic import PlainValidator

from reporter.base.errors import quoted, suggest
from reporter.outcomes.base import Outcome
from reporter.outcomes.binary import Binary
from reporter.outcomes.continuous import Continuous
from reporter.outcomes.count import Counted
from reporter.outcomes.ordinal import Ordinal
from reporter.outcomes.published import Published
from reporter.outcomes.repeated import Repeated
from reporter.outcomes.single_group import Mean, Proportion
from reporter.outcomes.time_to_event import TimeToEvent
from reporter.plan.section import refusal

TYPES: dict[str, type[Outcome]] = {
    "continuous": Continuous,
    "binary": Binary,
    "count": Counted,
    "ordinal": Ordinal,
    "time_to_event": TimeToEvent,
    "repeated": Repeated,
    "estimate": Published,
    "proportion": Proportion,
    "mean": Mean,
}


def _by_type(entry: object) -> Outcome:
    if not isinstance(entry, dict):
        raise refusal([((), "must be a table of its own, as in [outcomes.pain].")])
    name = entry.get("type")
    if not isinstance(name, str) or name not in TYPES:
        fault = "is missing" if name is None else f"{quoted(name)} is not a type of outcome"
        raise refusal([(("type",), f"{fault}. {suggest(name or '', TYPES)}")])
    return TYPES[name].model_validate(entry)


AnyOutcome = Annotated[Outcome, PlainValidator(_by_type)]
