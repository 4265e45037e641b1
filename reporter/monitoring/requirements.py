"""What a plan needs before it can be monitored."""

from collections.abc import Iterator
from itertools import islice

from reporter.base.errors import InputError, Problem
from reporter.base.spelling import folded
from reporter.plan.schema import Plan
from reporter.plan.section import Fault


def require_monitoring(plan: Plan) -> None:
    """Refuse a plan that cannot be monitored, naming each of its faults."""
    if problems := [*missing_dates(plan), *islice(_endless_predictions(plan), 1), *_leaks_of_arms(plan)]:
        raise InputError([Problem(place, text) for place, text in problems])


def missing_dates(plan: Plan) -> Iterator[Fault]:
    """What the plan lacks for placing each record before or after a cut-off."""
    if plan.data.id is None:
        yield "data.id", "is missing. Name the column that identifies each participant."
    if plan.monitoring.enrolled is None:
        yield "monitoring.enrolled", "is missing. Name the column of enrollment dates."
    if plan.adverse_events and plan.adverse_events.onset is None:
        yield "adverse_events.onset", "is missing. Name the column of onset dates, so that the cut-off applies."
    if not plan.outcomes:
        yield "outcomes", "is missing. Add an outcome to monitor."
    for key, outcome in plan.outcomes.items():
        if outcome.column is None:
            yield f"outcomes.{key}.column", "is missing. A cut-off needs each participant's outcome."
        elif outcome.date is None and outcome.due is None:
            mend = "Name its column of dates, or give the days from enrollment until it is due."
            yield f"outcomes.{key}", f"has neither `date` nor `due`, so the cut-off cannot apply. {mend}"
        for place, text in outcome.monitoring_faults():
            yield f"outcomes.{key}.{place}", text


def _endless_predictions(plan: Plan) -> Iterator[Fault]:
    for name, rule in plan.monitoring.rules.items():
        outcome = plan.outcomes[rule.outcome]
        endless = outcome.has_follow_up and outcome.due is None and plan.monitoring.final is None
        if endless and rule.quantity == "predictive_success":
            mend = f"Give outcomes.{rule.outcome}.due, or monitoring.final."
            yield f"monitoring.rules.{name}", f"predicts events, so it needs follow-up to end. {mend}"


def _leaks_of_arms(plan: Plan) -> Iterator[Fault]:
    blind = plan.model_copy(update={"arms": None})
    files = [(None, None), *((source.file, source.sheet) for source in plan.sources)]
    pooled = {folded(name) for each in files for name in blind.columns(*each)}
    for key in ("column", "received") if plan.arms else ():
        if (name := getattr(plan.arms, key)) and folded(name) in pooled:
            fault = f"{name} is used elsewhere in the plan, and would reach the open report."
            yield f"arms.{key}", f"{fault} Remove that use."
