"""Read a plan's data into one analysis set for each outcome and model."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from analyses.arrays import Array, Index
from analyses.design import Design
from analyses.models.regression import Regression
from reporter import limits
from reporter.data.arms import read_arms
from reporter.data.cells import folded
from reporter.data.covariates import Covariate, Term
from reporter.data.dataset import Dataset
from reporter.data.dates import read_dates
from reporter.data.table import Table
from reporter.errors import InputError, Problems, quoted
from reporter.outcomes.base import ModelName, Outcome
from reporter.plan.schema import Plan


@dataclass(frozen=True, eq=False)
class AnalysisSet:
    name: ModelName
    model: Regression
    terms: list[Term]  # one for each covariate column
    no_outcome: Index  # left out for that reason, counted by arm
    no_covariate: Index


@dataclass(frozen=True, eq=False)
class Endpoint:
    key: str
    plan: Outcome
    label: str
    unit: str | None
    covariates: list[Covariate]
    sets: list[AnalysisSet]  # the unadjusted one first


@dataclass(frozen=True, eq=False)
class Trial:
    arms: list[str]  # labels, control first
    arm: Index  # of each participant
    rows: int  # in the file
    filtered: int  # left out by `where`
    no_arm: int
    enrolled: tuple[date, date] | None  # the first and the last day
    baseline: list[Covariate]
    endpoints: list[Endpoint]


def load_trial(plan: Plan, dataset: Dataset) -> Trial:
    assert plan.arms.column is not None
    table, problems = dataset.participants, Problems()
    with problems:
        if plan.data.id:
            table.column(plan.data.id, "data.id").identifiers(unique=True)
    with problems:
        arms = read_arms(table.column(plan.arms.column, "arms.column"), plan.arms)
    days = np.full(len(table.rows), np.nan)
    with problems:
        if plan.monitoring.enrolled:
            days = read_dates(table.column(plan.monitoring.enrolled, "monitoring.enrolled"), table.dates)
    covariates = _read_covariates(plan, table, problems)
    responses = {}
    for key, outcome in plan.outcomes.items():
        with problems:
            rows, person = dataset.rows_of(outcome, f"outcomes.{key}")
            y = np.full(len(table.rows), np.nan)
            y[person] = outcome.read(rows, f"outcomes.{key}")
            responses[key] = rows.column(outcome.column, key), y
    for name in plan.variables:
        with problems:
            next((each for each in dataset.tables if each.has(name)), table).column(name, f"variables.{name}")
    problems.stop_if_any()

    assigned = arms.codes >= 0
    labels = [_arm_label(level.label) for level in arms.levels]
    covariates = {name: replace(each, values=each.values[assigned]) for name, each in covariates.items()}
    endpoints = []
    for key, outcome in plan.outcomes.items():
        column, y = responses[key]
        label, unit = outcome.label or column.label, outcome.unit or column.declared.unit
        endpoint = Endpoint(key, outcome, label, unit, [covariates[name] for name in outcome.adjust], sets=[])
        with problems:
            endpoints.append(_with_sets(endpoint, y[assigned], arms.codes[assigned], labels))
    problems.stop_if_any()
    known = days[assigned & ~np.isnan(days)]
    return Trial(
        arms=labels,
        arm=arms.codes[assigned],
        rows=len(dataset.everyone.rows),
        filtered=len(dataset.everyone.rows) - len(table.rows),
        no_arm=int((~assigned).sum()),
        enrolled=(date.fromordinal(int(known.min())), date.fromordinal(int(known.max()))) if known.size else None,
        baseline=[covariates[name] for name in plan.baseline],
        endpoints=endpoints,
    )


def _arm_label(label: str) -> str:
    """A bare code cannot stand in a sentence."""
    return f"arm {label}" if len(label) == 1 or label.isdecimal() else label


def _read_covariates(plan: Plan, table: Table, problems: Problems) -> dict[str, Covariate]:
    lists = {"data.baseline": plan.data.baseline or []}
    for key, outcome in plan.outcomes.items():
        lists[f"outcomes.{key}.adjust"] = outcome.adjust
        if not outcome.is_separate and folded(outcome.column) in map(folded, outcome.adjust):
            problems.add(f"outcomes.{key}.adjust", f"holds the outcome itself, {quoted(outcome.column)}. Remove it.")
    covariates = {}
    for key, names in lists.items():
        for name in names:
            with problems:
                if name not in covariates:
                    covariates[name] = Covariate.read(name, table.column(name, key))
    return covariates


def _with_sets(endpoint: Endpoint, y: Array, arm: Index, labels: list[str]) -> Endpoint:
    sets = [_analysis_set("unadjusted", endpoint, [], y, arm, labels)]
    if endpoint.covariates:
        sets.append(_analysis_set("adjusted", endpoint, endpoint.covariates, y, arm, labels))
    return replace(endpoint, sets=sets)


def _analysis_set(
    name: ModelName, endpoint: Endpoint, covariates: list[Covariate], y: Array, arm: Index, labels: list[str]
) -> AnalysisSet:
    place, outcome = f"outcomes.{endpoint.key}", endpoint.plan
    observed = ~np.isnan(y)
    complete = np.logical_and.reduce([observed, *(~np.isnan(covariate.values) for covariate in covariates)])
    for label, count in zip(labels, np.bincount(arm[complete], minlength=len(labels)), strict=True):
        if not count:
            needed = ", ".join([outcome.column, *(covariate.name for covariate in covariates)])
            raise InputError.at(place, f"nobody in the arm {quoted(label)} has all of: {needed}. Check those columns.")
    parts = [covariate.columns(complete) for covariate in covariates]
    terms = [term for _, part in parts for term in part]
    if len(terms) > limits.COVARIATES:
        raise InputError.at(
            f"{place}.adjust", f"needs {len(terms)} coefficients, over the limit of {limits.COVARIATES}."
        )
    design = Design.of(arm[complete], len(labels), np.hstack([matrix for matrix, _ in parts]) if parts else None)
    if (redundant := design.redundant_covariate()) is not None:
        constant = np.ptp(design.covariates[:, redundant]) == 0
        fault = "is the same for everyone" if constant else "follows from the arm and the covariates before it"
        raise InputError.at(f"{place}.adjust", f"column {terms[redundant].covariate.name} {fault}. Remove it.")
    model = outcome.model(design, y[complete])
    if objection := outcome.objection(model):
        raise InputError.at(place, f"column {outcome.column} {objection}.")
    no_outcome, no_covariate = (
        np.bincount(arm[rows], minlength=len(labels)) for rows in (~observed, observed & ~complete)
    )
    return AnalysisSet(name, model, terms, no_outcome, no_covariate)
