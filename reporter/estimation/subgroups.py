"""Effects within subgroups, shrunk toward one another."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from analyses.core.arrays import Index
from analyses.core.curve import Curve
from analyses.core.distributions import Half, Normal
from analyses.engine.integration import integrate
from analyses.engine.joint import Joint
from analyses.engine.model import ClassicalEstimate
from analyses.methods.hierarchy import Hierarchy, even_grid
from reporter.base import measures
from reporter.estimation.posteriors import FittedContrast, PointEstimate, Posterior, printed_classical
from reporter.estimation.priors import ResolvedPrior, name_parameters
from reporter.plan.schema import Report
from reporter.results.estimates import Estimate
from reporter.results.record import Printed
from reporter.results.sensitivity import Subgroup, Subgroups
from reporter.trial.analysis_sets import Endpoint
from reporter.trial.covariates import Covariate

SPREAD_LOG_RATIO = 0.5  # the scale of the half-normal prior on the SD between subgroups
SPREAD_DIFFERENCE = 0.25  # in outcome SDs
FLAT = Curve(np.array([-1.0, 0, 1]), np.zeros(3))


def analyze_subgroups(
    endpoint: Endpoint,
    arms: list[str],
    lead: FittedContrast,
    prior: ResolvedPrior,
    report: Report,
    summary: PointEstimate,
) -> Iterator[tuple[Subgroups, list[Estimate]]]:
    """`lead` is one arm's contrast in the primary model and prior. Each subgroup has its own other parameters."""
    outcome, whole, arm = endpoint.plan, endpoint.primary, arms.index(str(lead.arm))
    overall, is_log = lead.effect.posterior, measures.is_log(outcome.measure)
    scale = SPREAD_LOG_RATIO if is_log else SPREAD_DIFFERENCE * whole.model.scale
    plausible = Normal(overall.median, float(np.hypot(overall.spread, 2 * scale)))
    stated = [  # a prior on the whole trial's intercept would turn differences in baseline into effects
        parameter.default if parameter.role == "intercept" else prior.distributions[name]
        for parameter, name in zip(whole.model.parameters, name_parameters(whole, arms), strict=True)
    ]

    def fit(rows: Index) -> tuple[Curve, ClassicalEstimate | None]:
        design = whole.design.rows(rows, whole.design.weights[rows])
        if len(np.unique(design.arm)) < 2:
            return FLAT, None
        design, columns = replace(design, arm=np.sign(design.arm), arms=2).without_redundant_covariates()
        if outcome.objection(design, whole.y[rows]):
            return FLAT, None
        priors = tuple(
            own
            for parameter, own in zip(whole.model.parameters, stated, strict=True)
            if parameter.arm in (None, arm) and parameter.column in (None, *columns)
        )
        model = outcome.model(design, whole.y[rows])
        curve = integrate(Joint(model.compact, priors), model.effects[0], [plausible], guiding=False).curve
        return curve, model.classical(report.level)[model.effects[0]]

    for variable in endpoint.subgroups:
        members = list(_members(variable, whole.participants, np.isin(whole.design.arm, (0, arm))))
        fits = [fit(rows) for _, rows in members]
        raw = [each.estimate for _, each in fits if each and each.se < 2 * scale]
        reach = 7 * plausible.sd
        x = even_grid(
            min([overall.median, *raw]) - reach, max([overall.median, *raw]) + reach, min(overall.spread, scale)
        )
        hierarchy = Hierarchy(x, [curve for curve, _ in fits], lead.effect.prior, Half(Normal(0, scale)))
        groups, estimates = [], []
        for at, ((level, rows), (curve, classical)) in enumerate(zip(members, fits, strict=True)):
            posterior, name = (
                Posterior(outcome.measure, hierarchy.posterior(at), "integration"),
                f"{variable.label}: {level}",
            )
            p_benefit = outcome.p_benefit(posterior.density.below(0))
            shared: dict[str, Any] = {
                "outcome": endpoint.key,
                "model": whole.name,
                "prior": lead.prior.key,
                "arm": lead.arm,
            }
            shared |= {
                "subgroup": name,
                "n": len(rows),
                "method": "integration",
                "p_benefit": p_benefit,
                "p_harm": 1 - p_benefit,
            }
            for values in posterior.summaries(report):
                estimates.append(
                    Estimate(**shared, **values | posterior.rounded(values, report, summary, overall.spread, ()))
                )
            printed = classical and printed_classical(classical, outcome.measure, overall.spread)
            shown = Printed(**{key: printed[key] for key in Printed.model_fields}) if printed else None
            groups.append(Subgroup(name=name, level=level, n=len(rows), comparable=curve is not FLAT, raw=shown))
        record = Subgroups(
            outcome=endpoint.key,
            arm=lead.arm,
            variable=variable.label,
            spread_scale=scale,
            p_interaction=float(special.expit(hierarchy.log_bayes_factor)),
            unknown=int((np.isnan(variable.values[whole.participants]) & np.isin(whole.design.arm, (0, arm))).sum()),
            groups=groups,
        )
        yield record, estimates


def _members(variable: Covariate, participants: Index, compared: Index) -> Iterator[tuple[str, Index]]:
    for code, level in enumerate(variable.levels or []):
        yield level, np.flatnonzero((variable.values[participants] == code) & compared)
