"""Effects within subgroups, shrunk toward one another."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from analyses.core.arrays import Index
from analyses.core.distributions import Half, Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate
from analyses.methods.hierarchy import Hierarchy, even_grid
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.posteriors import PointEstimate, Posterior, printed_classical
from reporter.estimation.priors import ResolvedPrior
from reporter.estimation.thresholds import INTERACTION_PRIOR
from reporter.plan.schema import Report
from reporter.results.estimates import Estimate
from reporter.results.sensitivity import Subgroup, Subgroups
from reporter.trial.analysis_sets import Contrast
from reporter.trial.endpoint import Endpoint

SPREAD_LOG_RATIO = 0.5  # the scale of the half-normal prior on the SD between subgroups
SPREAD_DIFFERENCE = 0.25  # in outcome SDs
FLAT = LikelihoodCurve(np.array([-1.0, 0, 1]), np.zeros(3))


def analyze_subgroups(
    endpoint: Endpoint, lead: FittedContrast, prior: ResolvedPrior, report: Report, point: PointEstimate
) -> Iterator[tuple[Subgroups, list[Estimate]]]:
    """A primary contrast by subgroup, for each variable. Each subgroup has its own nuisance parameters."""
    measure, whole, overall = endpoint.outcome.measure, endpoint.primary_set, lead.effect.posterior
    scale = SPREAD_LOG_RATIO if measure.is_ratio else SPREAD_DIFFERENCE * whole.model.scale
    plausible = Normal(overall.median, float(np.hypot(overall.spread, 2 * scale)))
    compared = lead.contrast.involves(whole.design.arm)
    for variable in endpoint.subgroups:
        codes = variable.values[whole.participants]
        levels = variable.levels or []
        members = {level: np.flatnonzero((codes == code) & compared) for code, level in enumerate(levels)}
        fits = [_fit(endpoint, lead.contrast, prior, rows, plausible, report.level) for rows in members.values()]
        centers = [overall.median, *(each.estimate for _, each in fits if each and each.se < 2 * scale)]
        x = even_grid(min(centers) - 7 * plausible.sd, max(centers) + 7 * plausible.sd, min(overall.spread, scale))
        hierarchy = Hierarchy(x, [curve for curve, _ in fits], lead.effect.prior, Half(Normal(0, scale)))
        groups, estimates = [], []
        for at, ((level, rows), (curve, classical)) in enumerate(zip(members.items(), fits, strict=True)):
            posterior, name = Posterior(measure, hierarchy.posterior(at), "integration"), f"{variable.label}: {level}"
            p_benefit = endpoint.outcome.p_benefit(posterior.density.below(0))
            shared = lead.key.fields | {"arm": lead.arm, "subgroup": name, "n": len(rows), "method": posterior.method}
            for values in posterior.summaries(report, point, overall.spread):
                estimates.append(Estimate(p_benefit=p_benefit, p_harm=1 - p_benefit, **shared, **values))
            raw = printed_classical(classical, measure, overall.spread) if classical else None
            groups.append(Subgroup(name=name, level=level, n=len(rows), comparable=curve is not FLAT, raw=raw))
        p_interaction = float(special.expit(hierarchy.log_bayes_factor + special.logit(INTERACTION_PRIOR)))
        about = {"variable": variable.label, "spread_scale": scale, "unknown": int((np.isnan(codes) & compared).sum())}
        record = Subgroups.copying(lead.key, lead, p_interaction=p_interaction, groups=groups, **about)
        yield record, estimates


def _fit(
    endpoint: Endpoint, contrast: Contrast, prior: ResolvedPrior, rows: Index, plausible: Normal, level: float
) -> tuple[LikelihoodCurve, ClassicalEstimate | None]:
    """The likelihood of the contrast in some rows of the primary set, with its classical estimate."""
    whole = endpoint.primary_set
    design = whole.design.rows(rows, whole.design.weights[rows])
    if len(np.unique(design.arm)) < 2:
        return FLAT, None
    design, columns = replace(design, arm=1 * (design.arm == contrast.treated), arms=2).without_redundant_covariates()
    if endpoint.modeler.obstacle(design, whole.y[rows]):
        return FLAT, None
    priors = tuple(  # a prior on the whole trial's intercept would turn differences in baseline into effects
        parameter.default if parameter.role == "intercept" else prior.distributions[name]
        for parameter, name in zip(whole.model.parameters, whole.parameter_names, strict=True)
        if parameter.arm in (None, contrast.treated) and parameter.column in (None, *columns)
    )
    model = endpoint.modeler.model(design, whole.y[rows])
    (index,) = model.effects
    curve = integrate(JointPosterior(model.compact, priors), index, [plausible], guiding=False).curve
    return curve, model.classical(level)[index]
