"""An outcome, with everything that the results hold on it."""

from typing import Any

from reporter.base.measures import MEASURES
from reporter.render import numbers
from reporter.render.views.base import View
from reporter.results.analysis import StudyResults
from reporter.results.comparators import ClassicalRecord
from reporter.results.estimates import Estimate, Finding
from reporter.results.outcomes import AnalysisSetRecord, OutcomeRecord
from reporter.results.priors import PriorRecord, PriorTerm
from reporter.results.record import ParameterName, matching
from reporter.results.remarks import ArmRemarks, chance_digits

# The lists of `StudyResults` that a view has under the same names, cut down to its own outcome
LISTS = ("conclusions", "evidence", "subgroups", "deltas", "tipping", "augmented", "shrinkage", "borrowed")
LISTS_OF_CHECKS = ("fits", "checks", "prior_checks", "external")


class OutcomeView(View):
    """An outcome's results. The fields of its record are also its own."""

    def __init__(self, results: StudyResults, outcome: OutcomeRecord, number: int) -> None:
        self._outcome, self._rules = outcome, results.rules
        self.number = number  # for the identifiers of its tables and figures
        for name in LISTS + LISTS_OF_CHECKS:
            setattr(self, name, matching(getattr(results, name), outcome=outcome.key))
        self.estimates = matching(results.estimates, outcome=outcome.key)
        self.remarks = matching(results.remarks, outcome=outcome.key)[0]
        self.selection = next(iter(matching(results.selections, outcome=outcome.key)), None)
        self.arms: list[str | None] = [*(arm.label for arm in results.arms[1:])] or [None]  # those that have estimates
        self._classical = matching(results.classical, outcome=outcome.key)
        self._findings = matching(results.findings, outcome=outcome.key)
        self.is_ratio = MEASURES[outcome.measure].is_ratio
        self.primary = outcome.priors[0]
        self.main = self.set(outcome.primary_model)
        self.other_model = next((each.model for each in outcome.sets if each is not self.main), None)
        self.observed = self.main.observed[1:] + self.main.observed[:1]  # as the prose has them, with control last
        self.largest_gap = max((abs(each.gap) for each in self.external), default=None)

    def __getattr__(self, name: str) -> Any:
        if name not in OutcomeRecord.model_fields:
            raise AttributeError(name)
        return getattr(self._outcome, name)

    def set(self, model: str) -> AnalysisSetRecord:
        """The record of one model's analysis set."""
        return matching(self._outcome.sets, model=model)[0]

    def prior(self, key: str) -> PriorRecord:
        return matching(self._outcome.priors, key=key)[0]

    def estimate(self, arm: str | None, **named: str) -> Estimate:
        """An arm's estimate. The `model`, `prior`, `measure` and `visit` that are not named are the primary ones."""
        usual = {"model": self.main.model, "prior": self.primary.key, "measure": self.measure}
        usual |= {"visit": self.primary_visit, "subgroup": None}
        return matching(self.estimates, arm=arm, **usual | named)[0]

    def classical(self, model: str, parameter: ParameterName) -> ClassicalRecord | None:
        return next(iter(matching(self._classical, model=model, parameter=parameter)), None)

    def classical_effect(
        self, arm: str | None, model: str | None = None, visit: str | None = None
    ) -> ClassicalRecord | None:
        effect = ParameterName(role="effect", arm=arm, visit=visit or self._outcome.primary_visit)
        return self.classical(model or self.main.model, effect)

    def findings(self, kind: str, **fields: object) -> list[Finding]:
        return matching(self._findings, kind=kind, **fields)

    @property
    def margin_ends(self) -> list[float]:
        """The one or two values that bound what a criterion with a margin asks for, the lower first."""
        aim, margin = self.success.aim, self.success.margin
        ends = {"superiority": [margin.benefit], "non_inferiority": [margin.harm]}
        return sorted(ends.get(aim, [margin.benefit, margin.harm]))

    def remarks_on(self, arm: str | None) -> ArmRemarks:
        return matching(self.remarks.arms, arm=arm)[0]

    def chance(self, p: float, decimals: int = 1) -> str:
        """One of its probabilities, as a percentage."""
        return numbers.percent(p, *chance_digits(self._outcome, self._rules, decimals))

    def is_lower(self, side: str = "benefit") -> bool:
        """Whether a "benefit" or a "harm" means lower values."""
        return (self._outcome.better == "lower") == (side == "benefit")

    def terms(self, role: str, prior: PriorRecord | None = None) -> list[PriorTerm]:
        """A prior's terms on one role of parameter, by default the primary prior's."""
        return [term for term in (prior or self.primary).terms if term.parameter.role == role]

    def own_terms(self, prior: PriorRecord) -> list[PriorTerm]:
        """A prior's terms on all but the effect, less those that it takes from the primary prior."""
        known = [] if prior is self.primary else self.primary.terms
        if self.borrows_anew(prior):
            known = [term for term in known if term.family != "historical"]
        return [term for term in prior.terms if term.parameter.role != "effect" and term not in known]

    def borrows_anew(self, prior: PriorRecord) -> bool:
        """Whether its borrowing is not already described with the primary prior."""
        return prior is self.primary or prior.borrowing != self.primary.borrowing

    def has_alike_covariates(self, prior: PriorRecord) -> bool:
        """Whether there are several covariates, all with the same prior."""
        values = [term.values for term in self.terms("covariates", prior)]
        return values.count(values[0]) == len(values) > 1 if values else False
