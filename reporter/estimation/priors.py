"""Give every parameter its prior: the one stated, or the first prior's, or the default."""

from dataclasses import dataclass

from analyses.core.distributions import Beta, Distribution, Gamma, Half, Normal, SharedExponential, StudentT
from analyses.engine.joint import Intercept, Joint
from analyses.engine.model import Model
from analyses.engine.model import Parameter as ModelParameter
from analyses.methods import borrowing
from analyses.models.regression import Regression
from analyses.models.rows import NUISANCE_SD, RowModel
from reporter.base import measures
from reporter.estimation import thresholds
from reporter.estimation.borrowing import Borrowed, borrow
from reporter.plan.priors import PriorSet
from reporter.results.priors import PriorRecord, PriorTerm
from reporter.results.record import ParameterName
from reporter.trial.analysis_sets import AnalysisSet, Endpoint

SKEPTICAL_LOG_RATIO = 0.355  # 95% of the prior lies between a half and double
SKEPTICAL_DIFFERENCE = 0.2  # in outcome SDs
FIVE_PERCENT_TAIL = 1.645


@dataclass(frozen=True)
class ResolvedPrior:
    record: PriorRecord
    distributions: dict[ParameterName, Distribution]
    intercept: Intercept
    effect: Distribution
    borrowed: Borrowed | None
    adjusted_intercept: Distribution | None = None  # where the adjusted model has a default of its own

    def joint(self, analysis_set: AnalysisSet, arms: list[str]) -> Joint:
        model, priors = (
            analysis_set.model.compact,
            [self.distributions[each] for each in name_parameters(analysis_set, arms)],
        )
        if self.borrowed and isinstance(model, Regression):
            priors[0] = borrowing.for_model(self.borrowed.prior, model)
        elif self.adjusted_intercept and analysis_set.name == "adjusted":
            priors[0] = self.adjusted_intercept
        return Joint(model, tuple(priors), self.intercept)


def name_parameters(analysis_set: AnalysisSet, arms: list[str]) -> list[ParameterName]:
    def name(parameter: ModelParameter) -> ParameterName:
        term = None if parameter.column is None else analysis_set.terms[parameter.column]
        return ParameterName(
            role=parameter.role,
            arm=None if parameter.arm is None else arms[parameter.arm],
            covariate=term.covariate.label if term else None,
            unit=term.covariate.unit if term else None,
            level=term.level if term else None,
            reference=term.reference if term else None,
            visit=None if parameter.visit is None else analysis_set.visits[parameter.visit],
            earlier_visit=analysis_set.visits[parameter.place - 1] if parameter.place and analysis_set.visits else None,
            place=parameter.place,
        )

    return [name(parameter) for parameter in analysis_set.model.parameters]


def resolve_priors(endpoint: Endpoint, arms: list[str], scale_is_known: bool) -> list[ResolvedPrior]:
    planned = endpoint.plan.stated_priors or {name: PriorSet() for name in endpoint.plan.prior_names}
    first = next(iter(planned.values()))
    return [_resolve(endpoint, arms, key, (prior, first), scale_is_known) for key, prior in planned.items()]


def _resolve(
    endpoint: Endpoint, arms: list[str], key: str, sources: tuple[PriorSet, PriorSet], scale_is_known: bool
) -> ResolvedPrior:
    outcome, distributions, terms = endpoint.plan, dict[ParameterName, Distribution](), []
    history = sources[0].borrow or (None if sources[0].intercept else sources[1].borrow)
    offered = borrow(history) if history else None
    borrowed = offered if offered and offered.record.effective_size else None  # with no weight, as if there were none
    for analysis_set in endpoint.sets:  # so both models take their shared defaults from the unadjusted one
        for name, parameter in zip(name_parameters(analysis_set, arms), analysis_set.model.parameters, strict=True):
            if name not in distributions and borrowed and name.role == "intercept":
                distributions[name] = borrowed.prior
                terms.append(
                    PriorTerm(parameter=name, family="historical", values={}, source="computed", centered=False)
                )
            elif name not in distributions:
                distributions[name], term = _term(endpoint, analysis_set, key, sources, name, parameter)
                terms.append(term)
    wider = _wider_intercept(endpoint, terms[0])
    if wider:
        terms.insert(1, terms[0].model_copy(update={"values": _describe(wider)[1], "model": "adjusted"}))
    terms.sort(key=lambda term: _is_other_visit(endpoint, term.parameter))
    effect = next(distributions[term.parameter] for term in terms if term.parameter.role == "effect")
    median, lower, upper = (
        measures.to_shown(value, outcome.measure) for value in (effect.median, *effect.central(0.8))
    )
    scale = endpoint.sets[0].model.scale
    record = PriorRecord(
        key=key,
        label=outcome.prior_label(key),
        rationale=sources[0].rationale,
        standard=key in outcome.standard_priors,
        terms=terms,
        borrowing=offered.record if offered else None,
        median=median,
        central_80=(lower, upper),
        p_benefit=None if outcome.null is None else outcome.p_benefit(effect.below(outcome.null)),
        diffuse=outcome.compares and scale_is_known and thresholds.is_diffuse(effect.spread, scale, outcome.measure),
    )
    centered = all(term.centered for term in terms if term.parameter.role == "intercept")
    return ResolvedPrior(
        record, distributions, "control" if borrowed else "centered" if centered else "written", effect, borrowed, wider
    )


def _wider_intercept(endpoint: Endpoint, term: PriorTerm) -> Distribution | None:
    """The adjusted model's default prior on the intercept, if that applies and is wider than the unadjusted one's."""
    first, last = endpoint.sets[0].model, endpoint.sets[-1].model
    differs = isinstance(first, RowModel) and isinstance(last, RowModel) and last.intercept_sd > first.intercept_sd
    return last.parameters[0].default if differs and term.source == "default" else None


def _is_other_visit(endpoint: Endpoint, name: ParameterName) -> bool:
    """Its effect keeps the wide default. Visits are correlated, so shrinking it would drag the primary one along."""
    return name.role == "effect" and name.visit != endpoint.plan.main_visit


def _term(
    endpoint: Endpoint,
    analysis_set: AnalysisSet,
    key: str,
    sources: tuple[PriorSet, PriorSet],
    name: ParameterName,
    parameter: ModelParameter,
) -> tuple[Distribution, PriorTerm]:
    outcome, is_effect = endpoint.plan, name.role == "effect"
    column = None if parameter.column is None else analysis_set.terms[parameter.column].covariate.name
    entry = sources[0].entry(name.role, column) or sources[1].entry(name.role, column)
    if (aside := _is_other_visit(endpoint, name)) or entry is None:
        doubts = is_effect and not aside and not outcome.stated_priors and key == "skeptical"
        default = skeptical(endpoint) if doubts else parameter.default
        family, values = _describe(default)
        return default, PriorTerm(
            parameter=name, family=family, values=values, source="default", centered=name.role == "intercept"
        )
    place, stated = entry
    form, values = stated.resolve(place, outcome.link(name.role), autoscaling_unit(analysis_set.model, parameter))
    computed = stated.belief or stated.autoscale or (is_effect and key in outcome.standard_priors)
    return form.build(*values.values()), PriorTerm(
        parameter=name,
        family=form.family,
        values=values,
        source="computed" if computed else "plan",
        centered=stated.centered,
        belief=stated.belief,
        link=outcome.link(name.role),
        unscaled=stated.resolve(place, outcome.link(name.role), 1)[1] if stated.autoscale else {},
    )


def autoscaling_unit(model: Model, parameter: ModelParameter) -> float:
    """A coefficient's default SD is a fixed multiple of the outcome's scale over its predictor's."""
    if parameter.default.bounded or parameter.role == "intercept":
        return model.scale_of(parameter)
    if isinstance(model, RowModel) and parameter.role == "covariates":
        return parameter.default.spread / model.covariate_sd
    return parameter.default.spread / NUISANCE_SD  # an arm's SD is taken as one half


def skeptical(endpoint: Endpoint) -> Normal:
    outcome = endpoint.plan
    if measures.is_log(outcome.measure):
        return Normal(0, SKEPTICAL_LOG_RATIO)
    if important := outcome.size(outcome.important):
        return Normal(0, important[1] / FIVE_PERCENT_TAIL)
    return Normal(0, SKEPTICAL_DIFFERENCE * endpoint.sets[0].model.scale)


def _describe(default: Distribution) -> tuple[str, dict[str, float]]:
    match default:
        case Normal(mean, sd):
            return "normal", {"mean": mean, "sd": sd}
        case Gamma(1, mean):
            return "exponential", {"mean": mean}
        case Gamma(shape, scale):
            return "gamma", {"shape": shape, "scale": scale}
        case SharedExponential(scale, shape):
            return "shared_exponential", {"shape": shape, "rate": 1 / scale}
        case Half(StudentT(df, 0, scale)):
            return ("half_cauchy", {"scale": scale}) if df == 1 else ("half_t", {"df": df, "scale": scale})
        case Beta(alpha, beta, lower):
            return ("beta", {"alpha": alpha, "beta": beta}) if lower == 0 else ("uniform_each", {})
    raise NotImplementedError(default)
