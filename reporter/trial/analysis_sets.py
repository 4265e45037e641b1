"""The participants and values that each model of an outcome uses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Self

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from reporter.base import limits
from reporter.base.errors import InputError, listed, quoted
from reporter.outcomes.base import Outcome, Summary
from reporter.tables.cells import identity
from reporter.trial.covariates import Covariate, Term


@dataclass(frozen=True, eq=False)
class AnalysisSet:
    name: str
    design: Design
    y: Array
    model: Model
    terms: list[Term]  # one for each covariate column
    no_outcome: Index  # left out for that reason, counted by arm
    no_covariate: Index
    participants: Index  # the place of each row among the trial's
    visits: Sequence[str] = ()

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
    sets: list[AnalysisSet]  # the unadjusted one first, of complete cases
    cluster: Covariate | None = None
    subgroups: list[Covariate] = field(default_factory=list)
    y: Array = field(default_factory=lambda: np.empty(0))  # of every participant, where there are rows
    arm: Index = field(default_factory=lambda: np.empty(0, dtype=int))

    @classmethod
    def of(
        cls, key: str, outcome: Outcome, covariates: list[Covariate], label: str = "", unit: str | None = None
    ) -> Self:
        for first, second in combinations(covariates, 2):
            if first.label == second.label:
                mend = f"Relabel one of them, as with variables.{second.name}.label."
                fault = f"{first.name} and {second.name} have the same label, {quoted(first.label)}. {mend}"
                raise InputError.at(f"outcomes.{key}.adjust", fault)
        return cls(key, outcome, outcome.label or label or key.replace("_", " "), outcome.unit or unit, covariates, [])

    @property
    def place(self) -> str:
        return f"outcomes.{self.key}"

    @property
    def primary(self) -> AnalysisSet:
        return next(each for each in self.sets if each.name == self.plan.primary_model)

    @property
    def imputable(self) -> Index:
        """Who is analysed under imputation."""
        return self.plan.imputable(self.y) & (~np.isnan(self.cluster.values) if self.cluster else True)

    @property
    def imputations(self) -> int:
        """Zero unless the plan asks for them and something is missing."""
        needed = self.plan.missing and self.y.size and self.imputable.sum() > len(self.sets[-1].y)
        return self.plan.missing.imputations if needed and self.plan.missing else 0

    def from_rows(self, y: Array, arm: Index, labels: list[str]) -> Self:
        """`y` and `arm` have one entry for each participant. A single group has no `labels`."""
        models: dict[str, list[Covariate]] = {"unadjusted": []} | (
            {"adjusted": self.covariates} if self.covariates else {}
        )
        return replace(
            self, y=y, arm=arm, sets=[self._complete_cases(name, each, y, arm, labels) for name, each in models.items()]
        )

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
            sets=[
                AnalysisSet(
                    "unadjusted", design, summary.y, self._model(design, summary.y), [], nobody, nobody, nobody[:0]
                )
            ],
        )

    def _model(self, design: Design, y: Array) -> Model:
        if objection := self.plan.objection(design, y):
            raise InputError.at(self.place, f"{f'column {self.plan.column} ' if self.plan.column else ''}{objection}.")
        return self.plan.model(design, y)

    def _complete_cases(
        self, name: str, covariates: list[Covariate], y: Array, arm: Index, labels: list[str]
    ) -> AnalysisSet:
        arms = max(len(labels), 1)
        observed, needs = self.plan.observed(y), [*covariates, *filter(None, [self.cluster])]
        complete = np.logical_and.reduce([observed, *(~np.isnan(covariate.values) for covariate in needs)])
        for empty in np.flatnonzero(np.bincount(arm[complete], minlength=arms) == 0):
            needed = ", ".join([str(self.plan.column), *(covariate.name for covariate in needs)])
            who = f"nobody in the arm {quoted(labels[empty])}" if labels else "nobody"
            raise InputError.at(self.place, f"{who} has all of: {needed}. Check those columns.")
        count = sum(len(np.unique(each.values[complete])) - 1 if each.levels else 1 for each in covariates)
        if count > limits.COVARIATES:
            fault = f"needs {count} coefficients, over the limit of {limits.COVARIATES}. Group some levels."
            raise InputError.at(f"{self.place}.adjust", fault)
        parts = [covariate.columns(complete) for covariate in covariates]
        terms = [term for _, part in parts for term in part]
        cluster = self.cluster.values[complete] if self.cluster else None
        if cluster is not None and not 2 <= len(np.unique(cluster)) < len(cluster):
            raise InputError.at(
                f"{self.place}.cluster", "needs two or more clusters, and a cluster of two or more. Remove it."
            )
        design = Design.of(
            arm[complete], arms, np.hstack([matrix for matrix, _ in parts]) if parts else None, cluster=cluster
        )
        if terms and (redundant := design.redundant_covariate()) is not None:
            constant = np.ptp(design.covariates[:, redundant]) == 0
            fault = "is the same for everyone" if constant else "follows from the arm and the covariates before it"
            raise InputError.at(f"{self.place}.adjust", f"column {terms[redundant].covariate.name} {fault}. Remove it.")
        no_outcome, no_covariate = (
            np.bincount(arm[rows], minlength=arms) for rows in (~observed, observed & ~complete)
        )
        return AnalysisSet(
            name,
            design,
            y[complete],
            self._model(design, y[complete]),
            terms,
            no_outcome,
            no_covariate,
            np.flatnonzero(complete),
            self.plan.visit_labels,
        )
