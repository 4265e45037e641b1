"""The results as templates look them up."""

from collections.abc import Iterable
from typing import Any, TypeVar

from reporter.base.measures import MEASURES
from reporter.results.analysis import StudyResults
from reporter.results.estimates import ClassicalRecord, Conclusion, Estimate, Finding
from reporter.results.outcomes import AnalysisSetRecord, OutcomeRecord
from reporter.results.priors import PriorRecord
from reporter.results.record import ParameterName

R = TypeVar("R")


def matching(records: Iterable[R], **fields: object) -> list[R]:
    return [record for record in records if all(getattr(record, name) == value for name, value in fields.items())]


class View:
    """An object whose public attributes templates may use."""


def context(results: StudyResults, prospective: bool = False) -> dict[str, Any]:
    """What every template sees. A `prospective` document describes an analysis still to come."""
    outcomes = [OutcomeView(results, outcome, number) for number, outcome in enumerate(results.outcomes, 1)]
    return {"r": results, "outcomes": outcomes, "prospective": prospective}


class OutcomeView(View):
    """An outcome's record, with everything else that the results hold on it."""

    def __init__(self, results: StudyResults, outcome: OutcomeRecord, number: int) -> None:
        self._outcome = outcome
        self.number = number  # for the identifiers of its tables and figures
        self.estimates = matching(results.estimates, outcome=outcome.key)
        self.conclusions: list[Conclusion] = matching(results.conclusions, outcome=outcome.key)
        self.fits = matching(results.fits, outcome=outcome.key)
        self.checks = matching(results.checks, outcome=outcome.key)
        self.evidence = matching(results.evidence, outcome=outcome.key)
        self.subgroups = matching(results.subgroups, outcome=outcome.key)
        self.deltas = matching(results.deltas, outcome=outcome.key)
        self.external = matching(results.external, outcome=outcome.key)
        self.tipping = matching(results.tipping, outcome=outcome.key)
        self.augmented = matching(results.augmented, outcome=outcome.key)
        self.shrinkage = matching(results.shrinkage, outcome=outcome.key)
        self.prior_checks = matching(results.prior_checks, outcome=outcome.key)
        self.selection = next(iter(matching(results.selections, outcome=outcome.key)), None)
        self.arms: list[str | None] = [*(arm.label for arm in results.arms[1:])] or [None]  # those that have estimates
        self._classical = matching(results.classical, outcome=outcome.key)
        self._findings = matching(results.findings, outcome=outcome.key)
        self.is_ratio = MEASURES[outcome.measure].is_ratio
        self.primary = outcome.priors[0]
        self.main = self.set(outcome.primary_model)
        self.other_model = next((each.model for each in outcome.sets if each is not self.main), None)

    def __getattr__(self, name: str) -> Any:
        if name not in OutcomeRecord.model_fields:
            raise AttributeError(name)
        return getattr(self._outcome, name)

    def set(self, model: str) -> AnalysisSetRecord:
        return matching(self._outcome.sets, model=model)[0]

    def prior(self, key: str) -> PriorRecord:
        return matching(self._outcome.priors, key=key)[0]

    def estimate(self, arm: str | None, **named: str) -> Estimate:
        """The `model`, `prior`, `measure` and `visit` that are not named are the primary ones."""
        outcome = self._outcome
        usual = {
            "model": self.main.model,
            "prior": self.primary.key,
            "measure": outcome.measure,
            "visit": outcome.primary_visit,
        }
        return matching(self.estimates, arm=arm, **(usual | {"subgroup": None} | named))[0]

    def classical(self, model: str, parameter: ParameterName) -> ClassicalRecord | None:
        return next(iter(matching(self._classical, model=model, parameter=parameter)), None)

    def classical_effect(
        self, arm: str | None, model: str | None = None, visit: str | None = None
    ) -> ClassicalRecord | None:
        effect = ParameterName(role="effect", arm=arm, visit=visit or self._outcome.primary_visit)
        return self.classical(model or self.main.model, effect)

    def findings(self, kind: str, **fields: object) -> list[Finding]:
        return matching(self._findings, kind=kind, **fields)

    def alike_findings(self, kind: str) -> list[tuple[list[PriorRecord], list[ParameterName], Finding]]:
        """The findings of a kind, gathered so that priors flagged for the same parameters share one sentence."""
        groups: dict[tuple[ParameterName, ...], tuple[list[PriorRecord], list[ParameterName], Finding]] = {}
        for prior in self._outcome.priors:
            if found := self.findings(kind, prior=prior.key):
                parameters = tuple(dict.fromkeys(name for finding in found for name in finding.parameters))
                groups.setdefault(parameters, ([], list(parameters), found[0]))[0].append(prior)
        return list(groups.values())
