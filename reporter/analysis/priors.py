"""Give every parameter its prior: the one stated, or the first prior's, or the default."""

from dataclasses import dataclass

from analyses.distributions import Distribution, Gamma, Normal
from analyses.joint import Joint
from analyses.models.base import Parameter as ModelParameter
from reporter import measures, precision
from reporter.analysis import wording
from reporter.data.trial import AnalysisSet, Endpoint
from reporter.plan.priors import Prior as PlannedPrior
from reporter.plan.priors import Stated
from reporter.results import Parameter, Prior, PriorTerm

SKEPTICAL_LOG_RATIO = 0.355  # 95% of the prior lies between a half and double
SKEPTICAL_DIFFERENCE = 0.2  # in outcome SDs
FIVE_PERCENT_TAIL = 1.645


@dataclass(frozen=True)
class ResolvedPrior:
    record: Prior
    distributions: dict[Parameter, Distribution]
    centered: bool
    effect: Distribution

    def joint(self, analysis_set: AnalysisSet, arms: list[str]) -> Joint:
        priors = tuple(self.distributions[name] for name in name_parameters(analysis_set, arms))
        return Joint(analysis_set.model.compact, priors, self.centered)


def name_parameters(analysis_set: AnalysisSet, arms: list[str]) -> list[Parameter]:
    def name(parameter: ModelParameter) -> Parameter:
        term = None if parameter.column is None else analysis_set.terms[parameter.column]
        return Parameter(
            role=parameter.role,
            arm=None if parameter.arm is None else arms[parameter.arm],
            covariate=term.covariate.label if term else None,
            unit=term.covariate.unit if term else None,
            level=term.level if term else None,
            reference=term.reference if term else None,
        )

    return [name(parameter) for parameter in analysis_set.model.parameters]


def resolve_priors(endpoint: Endpoint, arms: list[str]) -> list[ResolvedPrior]:
    planned = endpoint.plan.priors or {name: PlannedPrior() for name in endpoint.plan.prior_names}
    first = next(iter(planned.values()))
    return [_resolve(endpoint, arms, key, prior, first) for key, prior in planned.items()]


def _resolve(endpoint: Endpoint, arms: list[str], key: str, prior: PlannedPrior, first: PlannedPrior) -> ResolvedPrior:
    distributions: dict[Parameter, Distribution] = {}
    terms = []
    for analysis_set in endpoint.sets:  # so both models take their shared defaults from the unadjusted one
        for name, parameter in zip(name_parameters(analysis_set, arms), analysis_set.model.parameters, strict=True):
            if name in distributions:
                continue
            column = None if parameter.column is None else analysis_set.terms[parameter.column].covariate.name
            stated = _stated(prior, name.role, column) or _stated(first, name.role, column)
            skeptical = not endpoint.plan.priors and key == "skeptical" and name.role == "effect"
            default = _skeptical(endpoint) if skeptical else parameter.default
            distributions[name] = stated.distribution() if stated else default
            family, values = (stated.dist, stated.parameters) if stated else _describe(default)
            centered = name.role == "intercept" and (stated is None or stated.centered)
            source = "plan" if stated else "default"
            terms.append(PriorTerm(parameter=name, family=family, values=values, source=source, centered=centered))

    outcome = endpoint.plan
    effect = next(distribution for name, distribution in distributions.items() if name.role == "effect")
    median, lower, upper = (
        measures.to_shown(value, outcome.measure) for value in (effect.median, *effect.central(0.8))
    )
    is_log = measures.is_log(outcome.measure)
    record = Prior(
        key=key,
        label=prior.label or (key.replace("_", " ") if outcome.priors or key != "weak" else "weakly informative"),
        rationale=prior.rationale,
        terms=terms,
        median=median,
        central_80=(lower, upper),
        decimals=precision.for_ratio(median, lower, upper)
        if is_log
        else max(0, precision.for_digits(upper - median, 3)),
        p_benefit=effect.below(0) if outcome.sign < 0 else 1 - effect.below(0),
        diffuse=wording.is_diffuse(effect.spread, endpoint.sets[0].model.scale, outcome.measure),
    )
    centered = all(term.centered for term in terms if term.parameter.role == "intercept")
    return ResolvedPrior(record, distributions, centered, effect)


def _stated(prior: PlannedPrior, role: str, column: str | None) -> Stated | None:
    return prior.coefficients.get(column or "") or prior.by_role.get(role)


def _skeptical(endpoint: Endpoint) -> Normal:
    outcome = endpoint.plan
    if measures.is_log(outcome.measure):
        return Normal(0, SKEPTICAL_LOG_RATIO)
    if outcome.threshold:
        return Normal(0, outcome.threshold[1] / FIVE_PERCENT_TAIL)
    return Normal(0, SKEPTICAL_DIFFERENCE * endpoint.sets[0].model.scale)


def _describe(default: Distribution) -> tuple[str, dict[str, float]]:
    match default:
        case Normal(mean, sd):
            return "normal", {"mean": mean, "sd": sd}
        case Gamma(1, mean):
            return "exponential", {"mean": mean}
    raise NotImplementedError(default)
