"""Read a plan's data into one analysis set for each outcome and model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from analyses.arrays import Array, Index
from analyses.design import Design
from analyses.models.regression import Regression
from reporter import limits
from reporter.data.arms import read_arms
from reporter.data.cells import folded
from reporter.data.covariates import Covariate, Term
from reporter.data.readers import read_table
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
    baseline: list[Covariate]
    endpoints: list[Endpoint]


def load_trial(plan: Plan, folder: Path, data: Path | None = None) -> Trial:
    """Paths in the plan start from `folder`. `data` replaces the plan's data file."""
    if data is None and plan.data.file is None:
        raise InputError.at("data.file", "is missing. Name the data file under [data], or give it with --data.")
    assert plan.arms.column is not None
    adjusted = [name for outcome in plan.outcomes.values() for name in outcome.adjust]
    baseline = adjusted if plan.data.baseline is None else plan.data.baseline
    wanted = [plan.arms.column, *baseline, *adjusted, *(outcome.column for outcome in plan.outcomes.values())]
    whole = read_table(data or folder / str(plan.data.file), wanted)
    table = replace(whole, decimal=plan.data.decimal, variables=plan.variables).where(plan.data.where, "data.where")

    problems = Problems()
    with problems:
        if plan.data.id:
            table.column(plan.data.id, "data.id").identifiers(unique=True)
    with problems:
        arms = read_arms(table.column(plan.arms.column, "arms.column"), plan.arms)
    for name in plan.variables:
        with problems:
            table.column(name, f"variables.{name}")
    covariates = _read_covariates(plan, table, problems)
    responses = {}
    for key, outcome in plan.outcomes.items():
        with problems:
            responses[key] = outcome.read(table, f"outcomes.{key}")
    problems.stop_if_any()

    assigned = arms.codes >= 0
    labels = [_arm_label(level.label) for level in arms.levels]
    covariates = {name: replace(each, values=each.values[assigned]) for name, each in covariates.items()}
    endpoints = []
    for key, outcome in plan.outcomes.items():
        with problems:
            column = table.column(outcome.column, key)
            endpoint = Endpoint(
                key=key,
                plan=outcome,
                label=outcome.label or column.label,
                unit=outcome.unit or column.declared.unit,
                covariates=[covariates[name] for name in outcome.adjust],
                sets=[],
            )
            endpoints.append(_with_sets(endpoint, responses[key][assigned], arms.codes[assigned], labels))
    problems.stop_if_any()
    return Trial(
        arms=labels,
        arm=arms.codes[assigned],
        rows=len(whole.rows),
        filtered=len(whole.rows) - len(table.rows),
        no_arm=int((~assigned).sum()),
        baseline=[covariates[name] for name in dict.fromkeys(baseline)],
        endpoints=endpoints,
    )


def _arm_label(label: str) -> str:
    """A bare code cannot stand in a sentence."""
    return f"arm {label}" if len(label) == 1 or label.isdecimal() else label


def _read_covariates(plan: Plan, table: Table, problems: Problems) -> dict[str, Covariate]:
    lists = {"data.baseline": plan.data.baseline or []}
    for key, outcome in plan.outcomes.items():
        lists[f"outcomes.{key}.adjust"] = outcome.adjust
        if folded(outcome.column) in map(folded, outcome.adjust):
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
