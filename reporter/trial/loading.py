"""Read a plan's data into one analysis set for each outcome and model."""

from dataclasses import replace
from datetime import date

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base import limits
from reporter.base.errors import InputError, NoRowsError, Problems, quoted
from reporter.base.files import Locate
from reporter.base.spelling import folded
from reporter.outcomes import reader_of
from reporter.plan.estimand_and_criteria import ExternalDraws
from reporter.plan.outcomes.base import Outcome
from reporter.plan.schema import Plan
from reporter.tables.dates import read_periods
from reporter.tables.levels import Factor
from reporter.tables.readers import read_table
from reporter.tables.table import Table
from reporter.trial.adverse_events import Event, read_events
from reporter.trial.arms import arm_labels, read_arms
from reporter.trial.covariates import Covariate
from reporter.trial.dataset import Dataset
from reporter.trial.endpoint import Endpoint
from reporter.trial.treatment_received import read_received, safety_arms
from reporter.trial.trial import Rows, Trial, planned_trial

FEWEST_DRAWS = 100


def load_trial(plan: Plan, dataset: Dataset) -> Trial:
    """The trial from its files or the plan's summaries. Every problem is raised at once."""
    problems, draws = Problems(), {key: list[Array]() for key in plan.outcomes}
    with problems:
        summarized = all(outcome.is_summarized for outcome in plan.outcomes.values()) and not dataset.is_named
        trial = planned_trial(plan) if summarized else _from_rows(plan, dataset)
    for key, outcome in plan.outcomes.items():
        for at, named in enumerate(outcome.draws):
            with problems:
                draws[key].append(read_draws(named, dataset.locate, f"outcomes.{key}.draws.{at}"))
    problems.stop_if_any()
    return replace(trial, draws=draws)


def _from_rows(plan: Plan, dataset: Dataset) -> Trial:
    table, problems = dataset.participants, Problems()
    arms = Factor([], np.zeros(len(table.rows), dtype=int))
    with problems:
        if plan.data.id:
            table.column(plan.data.id, "data.id").identifiers(unique=True)
    with problems:
        if plan.arms and plan.arms.column is None:
            raise InputError.at("arms.column", "is missing. Name the column that holds each participant's arm.")
        arms = read_arms(table.column(str(plan.arms.column), "arms.column"), plan.arms) if plan.arms else arms
    days = np.full((2, len(table.rows)), np.nan)
    with problems:
        if plan.monitoring.enrolled:
            days = read_periods(table.column(plan.monitoring.enrolled, "monitoring.enrolled"), table.dates)
    covariates = read_covariates(plan, table, problems)
    responses = {}
    for key, outcome in plan.outcomes.items():
        with problems:
            if outcome.column is None and not outcome.is_summarized:
                raise InputError.at(f"outcomes.{key}.column", "is missing. Name the column that holds the outcome.")
            if outcome.column is not None:
                responses[key] = read_outcome(key, outcome, dataset, covariates)
    with problems:
        events = read_events(plan.adverse_events, dataset) if plan.adverse_events else None
    for name in plan.variables:
        with problems:
            next((each for each in dataset.tables if each.has(name)), table).column(name, f"variables.{name}")
    problems.stop_if_any()

    assigned = arms.codes >= 0
    labels = arm_labels(arms.levels)
    endpoints = []
    with problems:
        if plan.monitoring.target:
            plan.monitoring.target.require_arms(len(labels) or 1)
    for key, outcome in plan.outcomes.items():
        with problems:
            if outcome.is_summarized:
                endpoints.append(Endpoint.of(key, outcome, []).with_summaries(arms.levels))
                continue
            endpoints.append(responses[key].among(assigned, arms.codes[assigned], labels))
            _require_separate_subgroups(endpoints[-1])
    problems.stop_if_any()
    first, last = days[:, assigned & ~np.isnan(days[0])]
    exact = first.size and (first.min(), first.max()) == (last.min(), last.max())  # no partial date at either end
    enrolled = (date.fromordinal(int(first.min())), date.fromordinal(int(last.max()))) if exact else None
    latest = date.fromordinal(int(first.max(initial=1)))
    if plan.study.data_cutoff and latest > plan.study.data_cutoff:
        mend = "It names the day on which the files were cut, and removes no row. Correct it, or cut the files."
        raise InputError.at("study.data_cutoff", f"is before the last enrollment, on {latest}. {mend}")
    total = len(dataset.everyone.rows)
    accounted = Rows(total, total - len(table.rows), int((~assigned).sum()), arms.codes[assigned], enrolled)
    safety = None if events is None else (events, _safety_arms(plan, table, arms, events))
    baseline = [covariates[name].among(assigned) for name in plan.baseline]
    return Trial(labels, endpoints, accounted, baseline, safety=safety)


def _safety_arms(plan: Plan, table: Table, arms: Factor, events: list[Event]) -> Index:
    """The arm under which each row's adverse events count, or -1 outside the safety population."""
    if plan.arms is None:
        return arms.codes
    affected = {event.person for event in events}
    received = read_received(table, plan.arms, arms, affected)
    counted = safety_arms(received, arms.codes, affected)
    has_event = np.isin(np.arange(len(counted)), list(affected))
    table.note_rows("untreated", (counted < 0) & (arms.codes >= 0))
    table.note_rows("untreated_with_event", counted != received)
    table.note_rows("no_arm_with_event", (counted < 0) & has_event)
    return counted


def _require_separate_subgroups(endpoint: Endpoint) -> None:
    """Subgroups are weighed as independent, which they are not if they share the clusters that were randomized."""
    rows = endpoint.unadjusted_set

    def is_by_cluster(values: Index) -> bool:
        """Whether nearly all participants have the usual value of their cluster."""
        counts = np.zeros((rows.model.clusters, values.max() + 1))
        np.add.at(counts, (rows.design.cluster, values), 1)
        return bool(counts.max(axis=1).sum() >= 0.9 * len(values))

    for each in endpoint.subgroups if endpoint.cluster and is_by_cluster(rows.design.arm) else ():
        if not is_by_cluster(np.nan_to_num(each.values[rows.participants]).astype(int)):
            fault = f"{each.name} varies within the randomized clusters, which each subgroup would count again."
            raise InputError.at(f"{endpoint.place}.subgroups", f"{fault} Keep only subgroups of whole clusters.")


def read_outcome(key: str, outcome: Outcome, dataset: Dataset, covariates: dict[str, Covariate]) -> Endpoint:
    """The endpoint, with a value for each row of the participants' file."""
    place, table = f"outcomes.{key}", dataset.participants
    unknown = np.repeat(reader_of(outcome).placeholder(8)[:1] * np.nan, len(table.rows), axis=0)
    try:
        rows, person = dataset.rows_of(outcome, place, outcome.has_visits)
    except NoRowsError:
        if not dataset.interim:
            raise
        return replace(Endpoint.of(key, outcome, []), y=unknown)
    column = rows.column(str(outcome.column), f"{place}.column")
    if dataset.interim and not any(column.texts):
        y = unknown
    else:
        y, outcome = reader_of(outcome).read_by_participant(rows, person, len(table.rows), place)
    names = [] if dataset.interim else outcome.subgroups
    subgroups = [Covariate.read(name, table.column(name, f"{place}.subgroups"), grouping=True) for name in names]
    for each in subgroups:
        if not 2 <= len(each.levels or []) <= limits.SUBGROUPS:
            fault = f"column {each.name} must have 2 to {limits.SUBGROUPS} levels."
            raise InputError.at(f"{place}.subgroups", f"{fault} Group it.")
    name = outcome.cluster
    cluster = Covariate.read(name, table.column(name, f"{place}.cluster"), grouping=True) if name else None
    adjusted = [covariates[name] for name in outcome.adjust if name in covariates]
    endpoint = Endpoint.of(key, outcome, adjusted, column.label, column.declared.unit)
    return replace(endpoint, cluster=cluster, subgroups=subgroups, y=y)


def read_covariates(plan: Plan, table: Table, problems: Problems) -> dict[str, Covariate]:
    """Each covariate and baseline variable by name. Faults are added to `problems`."""
    lists = {"data.baseline": plan.data.baseline or []}
    for key, outcome in plan.outcomes.items():
        lists[f"outcomes.{key}.adjust"] = outcome.adjust
        if not outcome.is_separate and folded(outcome.column or "") in map(folded, outcome.adjust):
            problems.add(f"outcomes.{key}.adjust", f"holds the outcome itself, {quoted(outcome.column)}. Remove it.")
    covariates = {}
    for key, names in lists.items():
        for name in names:
            with problems:
                if name not in covariates:
                    covariates[name] = Covariate.read(name, table.column(name, key))
    return covariates


def read_draws(named: ExternalDraws, locate: Locate, key: str) -> Array:
    column = read_table(locate(named.file), [named.column]).column(named.column, f"{key}.column")
    values = column.numbers()
    column.refuse(np.isnan(values), "is not a draw. Remove that row.")
    if len(values) < FEWEST_DRAWS or np.ptp(np.quantile(values, [0.2, 0.8])) == 0:
        raise InputError.at(key, f"needs {FEWEST_DRAWS} or more draws that vary. Save the whole chain.")
    return values
