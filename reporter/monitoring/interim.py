"""One outcome's primary model, fitted to what was known on one day."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.errors import EngineError
from analyses.engine import mcmc
from analyses.engine.fit import Fit, fit
from reporter.base.errors import NotEstimableError
from reporter.base.random_streams import stream
from reporter.estimation.baseline import observed_decimals
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.priors import resolve_priors
from reporter.monitoring.allocation import Allocation
from reporter.monitoring.cohort import Cohort
from reporter.results.estimates import Estimate
from reporter.results.monitoring import InterimOutcome
from reporter.results.outcomes import Observed
from reporter.trial.endpoint import Endpoint

LEAST = 2  # outcomes in an arm, for it to be compared
ESS = 2000


@dataclass(frozen=True, eq=False)
class InterimFit:
    contrast: FittedContrast
    fit: Fit
    index: int  # of the effect among the parameters


@dataclass(frozen=True, eq=False)
class Interim:
    """The interim analysis of one outcome on one day."""

    cohort: Cohort
    allocation: Allocation
    key: str
    day: int

    @property
    def endpoint(self) -> Endpoint:
        return self.cohort.outcomes[self.key].endpoint

    @cached_property
    def y(self) -> Array:
        return self.cohort.values(self.key, self.day)

    def members(self, arm: int) -> Index:
        """Who was enrolled in an arm by that day."""
        return np.asarray((self.allocation.assigned == arm) & self.cohort.present(self.day))

    @cached_property
    def _attempt(self) -> tuple[dict[tuple[str, str | None], InterimFit], str | None]:
        """The fits; or what stood in their way, if the outcomes were not simply too few."""
        try:
            return self._fit(), None
        except NotEstimableError as error:
            return {}, error.reason
        except (EngineError, np.linalg.LinAlgError) as error:
            return {}, str(error)

    @property
    def fits(self) -> dict[tuple[str, str | None], InterimFit]:
        """The fits by prior and arm. Whatever is absent is not yet estimable."""
        return self._attempt[0]

    def _fit(self) -> dict[tuple[str, str | None], InterimFit]:
        plan, labels, assigned = self.cohort.plan, self.allocation.labels, self.allocation.assigned
        outcome, modeler = self.endpoint.outcome, self.endpoint.modeler
        has, least = modeler.has_primary_value(self.y), LEAST if labels or outcome.needs_scale else 1
        arms = [arm for arm in range(len(labels) or 1) if (has & self.members(arm)).sum() >= least]
        if len(arms) < 1 + bool(labels) or arms[0]:
            return {}
        rows, names = np.isin(assigned, arms) & self.cohort.present(self.day), [labels[arm] for arm in arms if labels]
        pairs = {labels[arm]: self.y[has & (self.members(0) | self.members(arm))] for arm in arms[1:]}
        silent = [label for label, y in pairs.items() if modeler.is_uninformative(y)]
        if labels and len(silent) == len(arms) - 1:  # the posterior would be the prior
            return {}
        covariates = self.endpoint.covariates if outcome.primary_model == "adjusted" else []
        outcome, y = self.endpoint.timeline.for_interim_fit(np.where(rows, self.y.T, np.nan).T, np.maximum(assigned, 0))
        endpoint = replace(self.endpoint, outcome=outcome, y=y, covariates=covariates, subgroups=[])
        endpoint = endpoint.among(rows, np.searchsorted(arms, assigned[rows]), names)
        cases, priors = endpoint.primary_set, resolve_priors(endpoint)
        if labels and cases.design.size <= len(cases.model.parameters):
            return {}
        joints = {name: prior.joint(cases) for name, prior in priors.items()}
        streams = {name: stream(plan.study.seed, self.key, cases.name, name) for name in priors}
        return {
            (name, each.arm): InterimFit(each, fitted, cases.contrasts[each.contrast])
            for name, fitted in fit(joints, mcmc.Settings(plan.mcmc.chains), ESS, streams)
            for each in FittedContrast.all_of(endpoint, cases, priors[name].record, fitted)
            if each.is_at_primary_visit and each.arm not in silent
        }

    def estimates(self) -> list[Estimate]:
        contrasts = [each.contrast for each in self.fits.values()]

        return [each for one in contrasts for each in one.estimates(self.cohort.plan.report, "median", contrasts[0])]

    def record(self, withheld: bool) -> InterimOutcome:
        outcome, timeline, observed = self.endpoint.outcome, self.endpoint.timeline, []
        for arm, label in enumerate([*self.allocation.labels] or [None]) if not withheld else ():
            y = self.y[self.endpoint.modeler.has_primary_value(self.y) & self.members(arm)]
            observed.append(Observed(arm=label, n=len(y), values=timeline.describe(y) if len(y) else {}))
        spreads = [each.values.get("sd") or 0 for each in observed]
        return InterimOutcome.copying(
            self.endpoint,
            outcome,
            measure=outcome.measure.name,
            decimals=observed_decimals(max(spreads, default=0) or 1),
            model=outcome.primary_model,
            priors=outcome.prior_labels,
            observed=observed,
            withheld=withheld,
            visit=timeline.visit_name,
            obstacle=None if withheld else self._attempt[1],
        )
