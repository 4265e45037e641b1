"""The participants and values that each model of an outcome uses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analyses.arrays import Array, Index
from analyses.design import Design
from analyses.models.base import Model
from reporter import limits
from reporter.data.cells import identity
from reporter.data.covariates import Covariate, Term
from reporter.errors import InputError, listed, quoted
from reporter.outcomes.base import Outcome, Summary


@dataclass(frozen=True, eq=False)
class AnalysisSet:
    name: str
    design: Design
    y: Array
    model: Model
    terms: list[Term]  # one for each covariate column
    no_outcome: Index  # left out for that reason, counted by arm
    no_covariate: Index

    def with_only(self, names: list[str], outcome: Outcome) -> Self:
        """The same participants, adjusted for fewer covariates."""
        kept = [place for place, term in enumerate(self.terms) if term.covariate.name in names]
        design = replace(self.design, covariates=self.design.covariates[:, kept])
        return replace(self, design=design, model=outcome.model(design, self.y), terms=[self.terms[at] for at in kept])


@dataclass(frozen=True, eq=False)
class Endpoint:
    key: str
    plan: Outcome
    label: str
    unit: str | None
    covariates: list[Covariate]
    sets: list[AnalysisSet]  # the unadjusted one first

    @property
    def place(self) -> str:
        return f"outcomes.{self.key}"

    @property
    def primary(self) -> AnalysisSet:
        return next(each for each in self.sets if each.name == self.plan.primary_model)

    def from_rows(self, y: Array, arm: Index, labels: list[str]) -> Self:
        """`y` and `arm` have one entry for each participant. A single group has no `labels`."""
        models: dict[str, list[Covariate]] = {"unadjusted": []} | (
            {"adjusted": self.covariates} if self.covariates else {}
        )
        return replace(self, sets=[self._complete_cases(name, each, y, arm, labels) for name, each in models.items()])

    def from_summary(self, summary: Summary, names: list[frozenset[str]]) -> Self:
        """`names` holds, for each arm, every name that the plan may call it by."""
        places = [next((at for at, known in enumerate(names) if identity(name) in known), -1) for name in summary.arms]
        if self.plan.compares and (sorted(places) != list(range(len(names))) if summary.arms else len(names) != 2):
            mend = f"must be given for each arm once: {listed([quoted(min(each)) for each in names])}."
            raise InputError.at(self.place, mend if summary.arms else "compares two arms, but the plan has more.")
        arm = np.array(places, dtype=int)[summary.arm] if self.plan.compares else summary.arm
        design, nobody = (
            Design.of(arm, max(len(names), 1), weights=summary.weights),
            np.zeros(max(len(names), 1), dtype=int),
        )
        return replace(
            self,
            sets=[AnalysisSet("unadjusted", design, summary.y, self._model(design, summary.y), [], nobody, nobody)],
        )

    def _model(self, design: Design, y: Array) -> Model:
        if objection := self.plan.objection(design, y):
            raise InputError.at(self.place, f"{f'column {self.plan.column} ' if self.plan.column else ''}{objection}.")
        return self.plan.model(design, y)

    def _complete_cases(
        self, name: str, covariates: list[Covariate], y: Array, arm: Index, labels: list[str]
    ) -> AnalysisSet:
        arms = max(len(labels), 1)
        observed = ~np.isnan(y).reshape(len(y), -1).all(axis=1)
        complete = np.logical_and.reduce([observed, *(~np.isnan(covariate.values) for covariate in covariates)])
        for empty in np.flatnonzero(np.bincount(arm[complete], minlength=arms) == 0):
            needed = ", ".join([str(self.plan.column), *(covariate.name for covariate in covariates)])
            who = f"nobody in the arm {quoted(labels[empty])}" if labels else "nobody"
            raise InputError.at(self.place, f"{who} has all of: {needed}. Check those columns.")
        parts = [covariate.columns(complete) for covariate in covariates]
        terms = [term for _, part in parts for term in part]
        if len(terms) > limits.COVARIATES:
            fault = f"needs {len(terms)} coefficients, over the limit of {limits.COVARIATES}. Group some levels."
            raise InputError.at(f"{self.place}.adjust", fault)
        design = Design.of(arm[complete], arms, np.hstack([matrix for matrix, _ in parts]) if parts else None)
        if terms and (redundant := design.redundant_covariate()) is not None:
            constant = np.ptp(design.covariates[:, redundant]) == 0
            fault = "is the same for everyone" if constant else "follows from the arm and the covariates before it"
            raise InputError.at(f"{self.place}.adjust", f"column {terms[redundant].covariate.name} {fault}. Remove it.")
        no_outcome, no_covariate = (
            np.bincount(arm[rows], minlength=arms) for rows in (~observed, observed & ~complete)
        )
        return AnalysisSet(name, design, y[complete], self._model(design, y[complete]), terms, no_outcome, no_covariate)
