"""The participants and values that each model of an outcome uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model, Parameter
from reporter.outcomes.modeler import Modeler
from reporter.plan.outcomes.base import Outcome
from reporter.results.record import ParameterName
from reporter.trial.covariates import Term


@dataclass(frozen=True)
class Contrast:
    """What one estimate is about: a linear combination of the arms, at a visit if the outcome has several."""

    arm: str | None  # its name, which is that of the arm that it sets against the rest; None for a single group
    weights: tuple[int, ...]  # of each arm
    visit: str | None = None

    @property
    def compared(self) -> list[int]:
        """The arms that it involves, with the reference first."""
        return sorted(np.flatnonzero(self.weights).tolist(), key=self.weights.__getitem__)

    @property
    def treated(self) -> int:
        """The arm that is set against the reference."""
        return self.compared[-1]

    @property
    def reference(self) -> int:
        return self.compared[0]

    def involves(self, arm: Index) -> Index:
        """Which rows are in a compared arm, given each one's arm."""
        return np.isin(arm, self.compared)


@dataclass(frozen=True, eq=False)
class AnalysisSet:
    """The rows of one model, with its likelihood."""

    name: str  # of the model
    design: Design
    y: Array
    model: Model
    arms: list[str]
    terms: list[Term]  # one for each covariate column
    no_outcome: Index  # left out for that reason, counted by arm
    no_covariate: Index
    participants: Index  # the place of each row among the trial's
    visits: Sequence[str] = ()

    @property
    def n(self) -> int | None:
        """The number of participants. None where only an estimate is known."""
        return round(self.design.size) or None

    @cached_property
    def parameter_names(self) -> list[ParameterName]:
        return [self._name(parameter) for parameter in self.model.parameters]

    def _name(self, parameter: Parameter) -> ParameterName:
        term = None if parameter.column is None else self.terms[parameter.column]
        return ParameterName(
            role=parameter.role,
            arm=None if parameter.arm is None else self.arms[parameter.arm],
            covariate=term.covariate.label if term else None,
            unit=term.covariate.unit if term else None,
            level=term.level if term else None,
            reference=term.reference if term else None,
            visit=None if parameter.visit is None else self.visits[parameter.visit],
            earlier_visit=self.visits[parameter.place - 1] if parameter.place and self.visits else None,
            place=parameter.place,
        )

    @cached_property
    def contrasts(self) -> dict[Contrast, int]:
        """Each contrast that the model estimates, with the place of the parameter that is its effect."""
        found = {}
        for index in self.model.effects:
            name, arm = self.parameter_names[index], self.model.parameters[index].arm
            weights = (1,) if arm is None else tuple((at == arm) - (at == 0) for at in range(len(self.arms)))
            found[Contrast(name.arm, weights, name.visit)] = index
        return found

    def with_only(self, covariates: list[str], modeler: Modeler[Outcome]) -> Self:
        """The same participants, adjusted for fewer covariates."""
        kept = [place for place, term in enumerate(self.terms) if term.covariate.name in covariates]
        design = replace(self.design, covariates=self.design.covariates[:, kept])
        return replace(self, design=design, model=modeler.model(design, self.y), terms=[self.terms[at] for at in kept])
