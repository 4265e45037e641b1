"""What the product noticed, for the prose to explain. `docs/wording.md` lists the kinds."""

from collections.abc import Iterator, Sequence

from analyses.checks.prior_influence import influences, shift_from_other_priors
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate
from reporter.estimation import thresholds
from reporter.estimation.contrasts import AnalysisKey, FittedContrast
from reporter.results.estimates import Finding
from reporter.results.priors import PriorRecord
from reporter.results.record import ParameterName
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint

STATEABLE = ("intercept", "covariates", "residual_sd", "cluster_sd")


def informative_priors(
    key: AnalysisKey, joint: JointPosterior, rows: AnalysisSet, prior: PriorRecord
) -> Iterator[Finding]:
    """A finding if nuisance priors moved the posterior, apart from beliefs, historical and structural priors.

    The first two are meant to be informative, and a plan cannot change the last.
    """
    believed = {term.parameter for term in prior.terms if term.belief or term.family == "historical"}
    stateable = [name for name in rows.parameter_names if name.role in STATEABLE and name not in believed]
    by_name = dict(zip(rows.parameter_names, influences(joint), strict=True))
    moved = {name: by_name[name] for name in stateable if by_name[name].informative}
    if moved:
        details = {"pull": [each.pull for each in moved.values()], "share": [each.share for each in moved.values()]}
        yield Finding(kind="informative_nuisance_prior", parameters=list(moved), details=details, **key.fields)


def shared_control(key: AnalysisKey, joint: JointPosterior, rows: AnalysisSet, visit: str | None) -> Iterator[Finding]:
    """A finding for each contrast that other arms' priors move, by way of the control that they share."""
    for contrast, index in rows.contrasts.items():
        if contrast.visit == visit and (pull := abs(shift_from_other_priors(joint, index))) > thresholds.LITTLE_CHANGE:
            yield Finding(kind="shared_control", arm=contrast.arm, details={"pull": pull}, **key.fields)


def conflict_with_prior(fitted: FittedContrast, level: float) -> Iterator[Finding]:
    """Findings that the data lie far out in the prior, or have left the posterior with two peaks."""
    if fitted.p_conflict < thresholds.CONFLICT:
        yield Finding(kind="prior_data_conflict", arm=fitted.arm, details={"p": fitted.p_conflict}, **fitted.key.fields)
    if fitted.effect.posterior.has_trough(level):
        yield Finding(kind="two_peaks", arm=fitted.arm, **fitted.key.fields)


def conflict_with_history(key: AnalysisKey, p: float, intercept: ParameterName) -> Iterator[Finding]:
    """A finding if the control arm is in conflict with the historical ones."""
    if p < thresholds.CONFLICT:
        yield Finding(kind="prior_data_conflict", parameters=[intercept], details={"p": p}, **key.fields)


def classical_caveats(
    endpoint: Endpoint, rows: AnalysisSet, estimates: Sequence[ClassicalEstimate | None]
) -> Iterator[Finding]:
    """Findings of separation and of heavy ties."""
    infinite = [name for name, estimate in zip(rows.parameter_names, estimates, strict=False) if estimate is None]
    if named := [name for name in infinite if name.role != "intercept"]:
        yield Finding(kind="separation", parameters=named, outcome=endpoint.key, model=rows.name)
    if (error := endpoint.modeler.error_from_ties(rows.model)) > thresholds.LITTLE_CHANGE:
        yield Finding(kind="heavy_ties", details={"error": error}, outcome=endpoint.key, model=rows.name)


def little_information(endpoint: Endpoint) -> Iterator[Finding]:
    """A finding for each contrast whose outcomes say next to nothing, as with no events."""
    rows = endpoint.unadjusted_set
    for contrast in endpoint.contrasts if endpoint.outcome.compares_arms else ():
        if endpoint.modeler.is_uninformative(rows.y[contrast.involves(rows.design.arm)]):
            yield Finding(kind="little_information", outcome=endpoint.key, arm=contrast.arm)
