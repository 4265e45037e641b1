"""A measurement at several visits, analysed with an unstructured covariance."""

import difflib
import re
from typing import Any, Self

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.repeated import likelihood
from analyses.models.rows import RowModel
from reporter.base import limits
from reporter.base.errors import InputError, listed, quoted, suggest
from reporter.outcomes.base import Course, Outcome
from reporter.outcomes.continuous import Measurement
from reporter.plan.section import Value, Values
from reporter.tables.cells import identity
from reporter.tables.column import Column
from reporter.tables.levels import Factor
from reporter.tables.table import Table

LEAVE_OUT = "List `visits` without that one"
ALIKE = 0.7  # the similarity of two spellings
ENOUGH = 10  # in each arm, for an interim analysis to use a visit that has fewer than the primary one
NUMBER = r"(?:(?<!\S)-)?\d+(?:\.\d+)?"  # in "Day -7" the hyphen is a sign, and in "Week-4" it is not


class Repeated(Measurement):
    options = Outcome.options - {"candidates", "cluster", "subgroups"}
    roles = ("effect", "intercept", "covariates", "residual_sd")
    repeats = True
    for_events = 'Analyze one visit with type = "binary", `event` and `where`.'

    visit: str = Field(description="Name the column that holds the visit.")
    primary_visit: Value = Field(description="Name the visit on which the conclusion rests.")
    visits: Values = []

    @property
    def measure(self) -> str:
        return "mean_difference"

    @property
    def columns(self) -> list[str]:
        return [*super().columns, self.visit]

    @property
    def visit_labels(self) -> list[str]:
        return self.visits or [self.primary_visit]

    @property
    def main_visit(self) -> str | None:
        return next((label for label in self.visit_labels if identity(label) == identity(self.primary_visit)), None)

    @property
    def main_visit_name(self) -> str | None:
        """A bare number goes by its column."""
        label = self.main_visit or self.primary_visit
        return f"{self.details['visit']} {label}" if label[0].isdigit() else label

    @property
    def details(self) -> dict[str, Any]:
        return {"visit": self.visit.replace("_", " ")}

    def gather(self, table: Table, person: Index, size: int, key: str) -> tuple[Array, Self]:
        values, column = self.read(table, key), table.column(self.visit, f"{key}.visit")
        found = column.factor()
        column.refuse((found.codes < 0) & ~np.isnan(values), "is blank where there is a value. Give the visit.")
        to_come = [self.primary_visit] if column.interim and found.find(self.primary_visit) is None else []
        labels = self.visits or _in_order([*(level.label for level in found.levels), *to_come], key)
        if len(labels) > limits.VISITS:
            raise InputError.at(
                f"{key}.visit", f"has over {limits.VISITS} visits. List the scheduled ones as `visits`."
            )
        visits = _among(column, found, labels, f"{key}.visits")
        _refuse_misspelt(column, found, visits, person)
        column.note("other_visit", (found.codes >= 0) & (visits.codes < 0))
        if (primary := visits.find(self.primary_visit)) is None:
            raise InputError.at(f"{key}.primary_visit", f"is not a visit. {suggest(self.primary_visit, labels)}")
        cell = np.where(visits.codes < 0, size * len(labels), person * len(labels) + visits.codes)
        column.refuse(
            (np.bincount(cell)[cell] > 1) & (visits.codes >= 0), "is repeated for a participant. Keep one row."
        )
        settled = self.model_copy(update={"visits": labels, "primary_visit": labels[primary]})
        return settled.arrange(values, table, person, size), settled

    def arrange(self, values: Array, table: Table, person: Index, size: int) -> Array:
        column = table.column(self.visit, "visit")
        visit = _among(column, column.factor(), self.visits, "visits").codes
        y = np.full((size, len(self.visits) + 1), np.nan)  # the last column takes the rows that are left out
        y[person, visit] = values
        return y[:, :-1]

    def _at_main_visit(self, y: Array) -> Array:
        return y[:, self.visit_labels.index(self.main_visit or self.visit_labels[-1])]

    def recorded(self, y: Array) -> Index:
        return ~np.isnan(self._at_main_visit(y))

    def headline(self, y: Array) -> dict[str, Any]:
        return super().describe(self._at_main_visit(y), np.ones(len(y)))

    def _word(self, column: int, value: float) -> str:
        return f"{self.visit_labels[column]}: {super()._word(column, value)}"

    def so_far(self, y: Array, arm: Index) -> tuple[Self, Array]:
        """Without the visits that too few have reached."""
        counts = np.array([np.bincount(arm, ~np.isnan(column)) for column in y.T])
        kept = np.flatnonzero((counts >= np.minimum(np.bincount(arm, self.recorded(y)), ENOUGH)).all(axis=1))
        return self.model_copy(update={"visits": [self.visit_labels[at] for at in kept]}), y[:, kept]

    def observed(self, y: Array) -> Index:
        return np.asarray(~np.isnan(y).all(axis=1))

    def imputable(self, y: Array) -> Index:
        return self.observed(y)

    def features(self, y: Array) -> Array:
        return np.asarray(np.nanmean(y, axis=1, keepdims=True))

    def placeholder(self, size: int) -> Array:
        one = super().placeholder(size)
        return np.column_stack([np.roll(one, 2 * visit) for visit in range(len(self.visit_labels))])

    def model(self, design: Design, y: Array) -> Model:
        return likelihood.RepeatedMeasures(design, y, self.visit_labels.index(self.main_visit or self.visit_labels[-1]))

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        seen = [column[~np.isnan(column)] for column in y.T]
        visits = [super(Repeated, self).describe(each, np.ones(len(each))) | {"n": len(each)} for each in seen]
        return visits[self.visit_labels.index(str(self.main_visit))] | {"visits": visits}

    def objection(self, design: Design, y: Array) -> str | None:
        for label, column in zip(self.visit_labels, y.T, strict=True):
            rows = ~np.isnan(column)
            attended = design.rows(rows, design.weights[rows])
            if len(np.unique(attended.arm)) < design.arms:
                return f"has no value in an arm at the visit {quoted(label)}. {LEAVE_OUT}"
            if attended.redundant_covariate() is not None:
                return f"has too few values at the visit {quoted(label)} for its covariates. Use fewer covariates"
            if np.ptp(column[rows]) == 0:
                return f"has the same value for everyone at the visit {quoted(label)}. {LEAVE_OUT}"
            if objection := super().objection(attended, column[rows]):
                return f"at the visit {quoted(label)} {objection}; or, if it is the baseline, leave it out of `visits`"
        if copies := likelihood.RepeatedMeasures(design, y, 0).determined_visits():
            names = listed([quoted(self.visit_labels[at]) for at in copies])
            return f"has values at the visits {names} that follow exactly from one another. List `visits` without one"
        return None

    def course(self, model: RowModel, theta: Array, level: float) -> Course:
        assert isinstance(model, likelihood.RepeatedMeasures)
        numbers = [re.search(NUMBER, label) for label in self.visit_labels]
        times = np.array([float(number[0]) if number else np.nan for number in numbers])
        places = times if (np.diff(times) > 0).all() and np.isfinite(times).all() else np.arange(len(times)) * 1.0
        return Course.of(places, model.trajectories(theta).swapaxes(0, 1), level)


def _among(column: Column, found: Factor, labels: list[str], key: str) -> Factor:
    """The visits in the order of `labels`. The rows of any other are left out."""
    is_listed = np.isin(found.codes, [place for label in labels if (place := found.find(label)) is not None])
    kept = Factor(found.levels, np.where(is_listed, found.codes, -1))
    return column.arranged(kept, {label: label for label in labels}, key)


def _refuse_misspelt(column: Column, found: Factor, visits: Factor, person: Index) -> None:
    """A visit that is not listed is a slip if it looks like a listed one, which its participant lacks."""
    for code in np.unique(found.codes[(found.codes >= 0) & (visits.codes < 0)]):
        name = identity(found.levels[code].label)
        for at, visit in enumerate(visits.levels):
            other = identity(visit.label)
            if re.findall(NUMBER, name) == re.findall(NUMBER, other) and difflib.get_close_matches(
                name, [other], 1, ALIKE
            ):
                mend = "Correct it, or list the visits to keep under `where` as well."
                faulty = (found.codes == code) & ~np.isin(person, person[visits.codes == at])
                column.refuse(faulty, f"is not under `visits`, but looks like {quoted(visit.label)}. {mend}")


def _in_order(labels: list[str], key: str) -> list[str]:
    """By the one number in each, so that Week 8 comes before Week 16."""
    parts = [re.fullmatch(rf"(\D*?)({NUMBER})(\D*)", label.casefold()) for label in labels]
    numbers = {label: float(part[2]) for label, part in zip(labels, parts, strict=True) if part}
    if len(numbers) < len(labels) or len({(part[1], part[3]) for part in parts if part}) > 1:
        raise InputError.at(
            f"{key}.visits",
            f"is missing. List the visits after baseline, in order, from: {', '.join(map(quoted, labels[:20]))}.",
        )
    return sorted(labels, key=numbers.__getitem__)
