"""Posterior draws as CSV."""

from collections.abc import Iterator

import numpy as np

from reporter.base.spreadsheets import distinct_names, identifier, numeric_csv
from reporter.estimation.study import Analysis
from reporter.results.record import ParameterName


def _column_name(parameter: ParameterName) -> str:
    role = "coefficient" if parameter.role == "covariates" else parameter.role
    place = str(parameter.place or "")
    return identifier(role, parameter.arm, parameter.covariate, parameter.level, parameter.visit, place)


def draws_files(analysis: Analysis) -> Iterator[tuple[str, bytes]]:
    """One file for each fit, laid out as R's posterior package reads it."""
    fits = [(outcome, *entry) for outcome in analysis.outcomes.values() for entry in outcome.draws.items()]
    files = distinct_names([identifier(*key.fields.values()) for _, key, _ in fits])
    for file, (outcome, _, draws) in zip(files, fits, strict=True):
        chains, iterations, _ = draws.chains.written.shape
        derived = draws.chains.derived
        names = [*map(_column_name, draws.names)]
        names += [identifier(key.measure, outcome.endpoint.arms[key.arm]) for key in derived]
        values = np.dstack([draws.chains.written, *derived.values()]).reshape(chains * iterations, -1)
        draw = np.arange(len(values))
        table = np.column_stack([draw // iterations + 1, draw % iterations + 1, draw + 1, values])
        header = [".chain", ".iteration", ".draw", *distinct_names(names)]
        yield f"draws/{file}.csv", numeric_csv(header, table, digits=9)
