"""An outcome together with its data, and the analysis sets that are drawn from them."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Self

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from reporter.base import limits
from reporter.base.errors import InputError, NotEstimableError, listed, quoted
from reporter.base.spelling import identity
from reporter.outcomes import missing_data_of, modeler_of, reader_of, timeline_of
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.base import Outcome
from reporter.tables.levels import Level
from reporter.trial.analysis_sets import AnalysisSet, Contrast
from reporter.trial.arms import arm_labels
from reporter.trial.covariates import Covariate, Term


@dataclass(frozen=True, eq=False)
class Endpoint:
    """An outcome of the plan together with its values, covariates and analysis sets."""

    key: str
    outcome: Outcome
    label: str
    unit: str | None
    covariates: list[Covariate]
    sets: dict[str, AnalysisSet] = field(default_factory=dict)  # of complete cases, by model
    cluster: Covariate | None = None
    subgroups: list[Covariate] = field(default_factory=list)
    y: Array = field(default_factory=lambda: np.empty(0))  # of every participant, where there are rows
    arm: Index = field(default_factory=lambda: np.empty(0, dtype=int))

    @classmethod
    def of(
        cls, key: str, outcome: Outcome, covariates: list[Covariate], label: str = "", unit: str | None = None
    ) -> Self:
        """An endpoint with no data yet. The plan's own label and unit come before those given here."""
        for first, second in combinations(covariates, 2):
            if first.label == second.label:
                mend = f"Relabel one of them, as with variables.{second.name}.label."
                fault = f"{first.name} and {second.name} have the same label, {quoted(first.label)}. {mend}"
                raise InputError.at(f"outcomes.{key}.adjust", fault)
        return cls(key, outcome, outcome.label or label or key.replace("_", " "), outcome.unit or unit, covariates)

    @property
    def place(self) -> str:
        """The outcome's dotted key in the plan."""
        return f"outcomes.{self.key}"

    @property
    def modeler(self) -> Modeler[Outcome]:
        return modeler_of(self.outcome)

    @property
    def timeline(self) -> Timeline[Outcome]:
        return timeline_of(self.outcome)

    @property
    def missing_data(self) -> MissingData[Outcome]:
        return missing_data_of(self.outcome)

    @property
    def primary_set(self) -> AnalysisSet:
        return self.sets[self.outcome.primary_model]

    @property
    def unadjusted_set(self) -> AnalysisSet:
        return self.sets["unadjusted"]

    @property
    def fullest_set(self) -> AnalysisSet:
        """The analysis set of the model with every covariate."""
        return self.sets.get("adjusted", self.unadjusted_set)

    @property
    def arms(self) -> list[str]:
        return self.unadjusted_set.arms

    @property
    def contrasts(self) -> list[Contrast]:
        """The contrasts on which conclusions rest, which are at the primary visit."""
        return [each for each in self.primary_set.contrasts if each.visit == self.outcome.primary_visit_label]

    @property
    def is_imputable(self) -> Index:
        """Who is analyzed under imputation."""
        return self.missing_data.is_imputable(self.y) & (~np.isnan(self.cluster.values) if self.cluster else True)

    @property
    def imputations(self) -> int:
        """How many imputations are made: none, unless the plan asks for them and something is missing."""
        if not (self.outcome.missing and self.y.size):
            return 0
        return self.outcome.missing.imputations if self.is_imputable.sum() > len(self.fullest_set.y) else 0

    def with_rows(self, y: Array, arm: Index, labels: list[str]) -> Self:
        """The endpoint with analysis sets, from each participant's `y` and `arm`. A single group has no `labels`."""
        models = {"unadjusted": list[Covariate]()} | ({"adjusted": self.covariates} if self.covariates else {})
        sets = {name: self._complete_cases(name, each, y, arm, labels) for name, each in models.items()}
        return replace(self, y=y, arm=arm, sets=sets)

    def among(self, kept: Index, arm: Index, labels: list[str]) -> Self:
        """The endpoint with analysis sets, from the `kept` participants alone. `arm` is that of each of them."""
        outcome = self.modeler.with_data_defaults(self.y[kept], arm, self.place)
        covariates, subgroups = ([each.among(kept) for each in part] for part in (self.covariates, self.subgroups))
        cluster = self.cluster.among(kept) if self.cluster else None
        endpoint = replace(self, outcome=outcome, covariates=covariates, subgroups=subgroups, cluster=cluster)
        return endpoint.with_rows(self.y[kept], arm, labels)

    def with_summaries(self, levels: list[Level]) -> Self:
        """The endpoint with an analysis set from the summaries that the plan holds for these arms."""
        rows, compares, groups = reader_of(self.outcome).summary_rows(), self.outcome.compares_arms, len(levels) or 1
        places = [next((at for at, arm in enumerate(levels) if identity(name) in arm.names), -1) for name in rows.arms]
        if compares and (sorted(places) != list(range(groups)) if rows.arms else groups != 2):
            mend = f"must be given for each arm once: {listed([quoted(min(each.names)) for each in levels])}."
            raise InputError.at(self.place, mend if rows.arms else "compares two arms, but the plan has more.")
        arm = np.array(places, dtype=int)[rows.arm] if compares else rows.arm
        design = Design.of(arm, groups, weights=rows.weights)
        model, nobody = self._model(design, rows.y), np.zeros(groups, dtype=int)
        only = AnalysisSet("unadjusted", design, rows.y, model, arm_labels(levels), [], nobody, nobody, nobody[:0])
        return replace(self, sets={only.name: only})

    def _model(self, design: Design, y: Array) -> Model:
        if obstacle := self.modeler.obstacle(design, y):
            subject = f"column {self.outcome.column} " if self.outcome.column else ""
            raise NotEstimableError(self.place, subject + obstacle.reason, obstacle.mend)
        return self.modeler.model(design, y)

    def _complete_cases(
        self, name: str, covariates: list[Covariate], y: Array, arm: Index, labels: list[str]
    ) -> AnalysisSet:
        arms = len(labels) or 1
        observed, needs = self.modeler.is_analyzable(y), [*covariates, *filter(None, [self.cluster])]
        complete = np.logical_and.reduce([observed, *(~np.isnan(covariate.values) for covariate in needs)])
        for empty in np.flatnonzero(np.bincount(arm[complete], minlength=arms) == 0):
            needed = ", ".join([str(self.outcome.column), *(covariate.name for covariate in needs)])
            who = f"nobody in the arm {quoted(labels[empty])}" if labels else "nobody"
            raise NotEstimableError(self.place, f"{who} has all of: {needed}", "Check those columns")
        design, terms = self._design(covariates, complete, arm[complete], arms)
        left_out = [np.bincount(arm[rows], minlength=arms) for rows in (~observed, observed & ~complete)]
        model, rows, visits = self._model(design, y[complete]), np.flatnonzero(complete), self.outcome.visit_labels
        return AnalysisSet(name, design, y[complete], model, labels, terms, left_out[0], left_out[1], rows, visits)

    def _design(self, covariates: list[Covariate], rows: Index, arm: Index, arms: int) -> tuple[Design, list[Term]]:
        count = sum(len(np.unique(each.values[rows])) - 1 if each.levels else 1 for each in covariates)
        if count > limits.COVARIATES:
            reason = f"needs {count} coefficients, over the limit of {limits.COVARIATES}"
            raise NotEstimableError(f"{self.place}.adjust", reason, "Group some levels")
        parts = [covariate.columns(rows) for covariate in covariates]
        terms = [term for _, part in parts for term in part]
        cluster = self.cluster.values[rows] if self.cluster else None
        if cluster is not None and not 2 <= len(np.unique(cluster)) < len(cluster):
            reason = "needs two or more clusters, and a cluster of two or more"
            raise NotEstimableError(f"{self.place}.cluster", reason, "Remove it")
        design = Design.of(arm, arms, np.hstack([matrix for matrix, _ in parts]) if parts else None, cluster=cluster)
        if terms and (redundant := design.redundant_covariate()) is not None:
            constant = np.ptp(design.covariates[:, redundant]) == 0
            fault = "is the same for everyone" if constant else "follows from the arm and the covariates before it"
            reason = f"column {terms[redundant].covariate.name} {fault}"
            raise NotEstimableError(f"{self.place}.adjust", reason, "Remove it")
        return design, terms
