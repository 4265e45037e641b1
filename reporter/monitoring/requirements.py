"""What a plan needs before it can be monitored."""

from reporter.base.errors import InputError, Problems
from reporter.base.spelling import folded
from reporter.plan.schema import Plan


def require_monitoring(plan: Plan) -> None:
    problems = Problems()
    for require in (require_dates, _require_horizon, _require_blinding):
        with problems:
            require(plan)
    problems.stop_if_any()


def require_dates(plan: Plan) -> None:
    problems = Problems()
    if plan.data.id is None:
        problems.add("data.id", "is missing. Name the column that identifies each participant.")
    if plan.monitoring.enrolled is None:
        problems.add("monitoring.enrolled", "is missing. Name the column of enrollment dates.")
    if plan.adverse_events and plan.adverse_events.onset is None:
        problems.add("adverse_events.onset", "is missing. Name the column of onset dates, so that the cut-off applies.")
    if not plan.outcomes:
        problems.add("outcomes", "is missing. Add an outcome to monitor.")
    for key, outcome in plan.outcomes.items():
        if outcome.column is None:
            problems.add(f"outcomes.{key}.column", "is missing. A cut-off needs each participant's outcome.")
        elif outcome.date is None and outcome.due is None:
            mend = "Name its column of dates, or give the days from enrollment until it is due."
            problems.add(f"outcomes.{key}", f"has neither `date` nor `due`, so the cut-off cannot apply. {mend}")
        for place, text in outcome.monitoring_faults():
            problems.add(f"outcomes.{key}.{place}", text)
    problems.stop_if_any()


def _require_horizon(plan: Plan) -> None:
    for name, rule in plan.monitoring.rules.items():
        outcome = plan.outcomes[rule.outcome]
        endless = outcome.has_follow_up and outcome.due is None and plan.monitoring.final is None
        if endless and rule.quantity == "predictive_success":
            mend = f"Give outcomes.{rule.outcome}.due, or monitoring.final."
            raise InputError.at(f"monitoring.rules.{name}", f"predicts events, so it needs follow-up to end. {mend}")


def _require_blinding(plan: Plan) -> None:
    blind, problems = plan.model_copy(update={"arms": None}), Problems()
    files = [(None, None), *((source.file, source.sheet) for source in plan.sources)]
    pooled = {folded(name) for each in files for name in blind.columns(*each)}
    for key in ("column", "received") if plan.arms else ():
        if (name := getattr(plan.arms, key)) and folded(name) in pooled:
            fault = f"{name} is used elsewhere in the plan, and would reach the open report."
            problems.add(f"arms.{key}", f"{fault} Remove that use.")
    problems.stop_if_any()
