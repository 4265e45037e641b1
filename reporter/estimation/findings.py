"""What the product noticed, for the prose to explain."""

from collections.abc import Iterator, Sequence

import numpy as np

from analyses.checks.prior_influence import drag, influences
from analyses.engine.joint import Joint
from analyses.engine.model import ClassicalEstimate, Model
from analyses.models.survival.cox import Cox
from reporter.estimation import thresholds
from reporter.estimation.posteriors import FittedContrast
from reporter.results.estimates import Finding
from reporter.results.priors import PriorRecord
from reporter.results.record import ParameterName
from reporter.trial.analysis_sets import Endpoint

STATEABLE = ("intercept", "covariates", "residual_sd", "cluster_sd")


def informative_priors(
    joint: Joint, names: Sequence[ParameterName], record: PriorRecord, **identity: str
) -> Iterator[Finding]:
    """A belief or a historical prior is meant to be informative, and a plan cannot change a structural one."""
    believed = {term.parameter for term in record.terms if term.belief or term.family == "historical"}
    moved = [
        (name, influence)
        for name, influence in zip(names, influences(joint), strict=True)
        if name.role in STATEABLE and influence.informative and name not in believed
    ]
    if moved:
        details = {
            "pull": [influence.pull for _, influence in moved],
            "share": [influence.share for _, influence in moved],
        }
        yield Finding(
            kind="informative_nuisance_prior", parameters=[name for name, _ in moved], details=details, **identity
        )


def shared_control(
    joint: Joint, names: Sequence[ParameterName], visit: str | None, **identity: str
) -> Iterator[Finding]:
    """Shrinking one arm's contrast moves the control, and with it every other contrast."""
    for index in (at for at in joint.model.effects if names[at].visit == visit):
        if abs(moved := drag(joint, index)) > thresholds.LITTLE_CHANGE:
            yield Finding(kind="shared_control", arm=names[index].arm, details={"pull": abs(moved)}, **identity)


def of_contrast(key: str, contrast: FittedContrast, level: float) -> Iterator[Finding]:
    def finding(kind: str, **details: float) -> Finding:
        return Finding(
            kind=kind, outcome=key, model=contrast.model, prior=contrast.prior.key, arm=contrast.arm, details=details
        )

    if contrast.visit != contrast.outcome.main_visit:
        return
    if contrast.p_conflict < thresholds.CONFLICT:
        yield finding("prior_data_conflict", p=contrast.p_conflict)
    if contrast.effect.posterior.has_trough(level):
        yield finding("two_peaks")


def historical_conflict(p: float, intercept: ParameterName, **identity: str) -> Iterator[Finding]:
    if p < thresholds.CONFLICT:
        yield Finding(kind="prior_data_conflict", parameters=[intercept], details={"p": p}, **identity)


def separation(
    estimates: Sequence[ClassicalEstimate | None], names: Sequence[ParameterName], **identity: str
) -> Iterator[Finding]:
    infinite = [name for name, estimate in zip(names, estimates, strict=False) if estimate is None]
    if named := [name for name in infinite if name.role != "intercept"]:
        yield Finding(kind="separation", parameters=named, **identity)


def heavy_ties(fitted: Model, **identity: str) -> Iterator[Finding]:
    if isinstance(fitted, Cox) and (error := fitted.error_of_ties()) > thresholds.LITTLE_CHANGE:
        yield Finding(kind="heavy_ties", details={"error": error}, **identity)


def little_information(endpoint: Endpoint, arms: Sequence[str]) -> Iterator[Finding]:
    rows = endpoint.sets[0]
    for arm in range(1, len(arms)):
        if endpoint.plan.is_uninformative(rows.y[np.isin(rows.design.arm, (0, arm))]):
            yield Finding(kind="little_information", outcome=endpoint.key, arm=arms[arm])
