"""Give every parameter its prior: the one stated, or the primary prior's, or the default."""

from dataclasses import dataclass

from analyses.checks.predictive_checks import PRIOR_RANGE
from analyses.core.distributions import Beta, Distribution, Gamma, Half, Normal, SharedExponential, StudentT
from analyses.engine.joint import Intercept, JointPosterior
from analyses.engine.model import Model, Parameter
from analyses.methods import borrowing
from analyses.models.regression import Regression
from analyses.models.row_model import NUISANCE_SD, RowModel
from reporter.estimation import thresholds
from reporter.estimation.borrowing import Borrowed, borrow
from reporter.plan.outcomes.base import Outcome
from reporter.plan.priors import PriorSet
from reporter.results.priors import PriorRecord, PriorTerm
from reporter.results.record import ParameterName
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint

SKEPTICAL_LOG_RATIO = 0.355  # 95% of the prior lies between a half and double
SKEPTICAL_DIFFERENCE = 0.2  # in outcome SDs
FIVE_PERCENT_TAIL = 1.645


@dataclass(frozen=True)
class ResolvedPrior:
    """A named prior, with a distribution for every parameter of every model of its outcome."""

    record: PriorRecord
    distributions: dict[ParameterName, Distribution]
    intercept: Intercept
    effect: Distribution
    borrowed: Borrowed | None
    adjusted_intercept: Distribution | None = None  # where the adjusted model has a default of its own

    def joint(self, rows: AnalysisSet) -> JointPosterior:
        """The likelihood of these rows with this prior."""
        model, priors = rows.model.compact, [self.distributions[each] for each in rows.parameter_names]
        if self.borrowed and isinstance(model, Regression):
            priors[0] = borrowing.prior_for_sample(self.borrowed.prior, model)
        elif self.adjusted_intercept and rows.name == "adjusted":
            priors[0] = self.adjusted_intercept
        return JointPosterior(model, tuple(priors), self.intercept)


def resolve_priors(endpoint: Endpoint, scale_is_known: bool = True) -> dict[str, ResolvedPrior]:
    """Each of an outcome's priors by its key, the primary one first."""
    return {key: _resolve(endpoint, key, scale_is_known) for key in endpoint.outcome.prior_labels}


def _stated(outcome: Outcome, key: str) -> tuple[PriorSet, PriorSet]:
    """What the plan states under this key, and under the primary prior, which fills its gaps."""
    own, primary = (outcome.stated_priors.get(each) or PriorSet() for each in (key, outcome.primary_prior))
    return own, primary


def _resolve(endpoint: Endpoint, key: str, scale_is_known: bool) -> ResolvedPrior:
    outcome, distributions, terms = endpoint.outcome, dict[ParameterName, Distribution](), []
    own, primary = _stated(outcome, key)
    history = own.borrow or (None if own.intercept else primary.borrow)
    offered = borrow(history) if history else None
    borrowed = offered if offered and offered.record.effective_size else None  # with no weight, as if there were none
    for rows in endpoint.sets.values():  # so both models take their shared defaults from the unadjusted one
        for name, parameter in zip(rows.parameter_names, rows.model.parameters, strict=True):
            if name not in distributions and borrowed and name.role == "intercept":
                distributions[name] = borrowed.prior
                terms += [PriorTerm(parameter=name, family="historical", values={}, source="computed", centered=False)]
            elif name not in distributions:
                distributions[name], term = _term(endpoint, rows, key, name, parameter)
                terms.append(term)
    if wider := _wider_intercept(endpoint, terms[0]):
        terms.insert(1, terms[0].model_copy(update={"values": _family_and_values(wider)[1], "model": "adjusted"}))
    terms.sort(key=lambda term: _is_other_visit(outcome, term.parameter))
    effect = next(distributions[term.parameter] for term in terms if term.parameter.role == "effect")
    median, lower, upper = map(outcome.measure.to_reader_scale, (effect.median, *effect.central(PRIOR_RANGE)))
    is_diffuse = thresholds.is_diffuse(effect.spread, endpoint.unadjusted_set.model.scale, outcome.measure)
    record = PriorRecord(
        key=key,
        label=outcome.prior_labels[key],
        rationale=own.rationale,
        standard=key in outcome.standard_priors,
        terms=terms,
        borrowing=offered.record if offered else None,
        median=median,
        central_80=(lower, upper),
        p_benefit=None if outcome.null is None else outcome.p_benefit(effect.below(outcome.null)),
        diffuse=outcome.compares_arms and scale_is_known and is_diffuse,
    )
    centered = all(term.centered for term in terms if term.parameter.role == "intercept")
    intercept: Intercept = "control" if borrowed else "centered" if centered else "written"
    return ResolvedPrior(record, distributions, intercept, effect, borrowed, wider)


def _wider_intercept(endpoint: Endpoint, term: PriorTerm) -> Distribution | None:
    """The adjusted model's default prior on the intercept, if that applies and is wider than the unadjusted one's."""
    plain, full = endpoint.unadjusted_set.model, endpoint.fullest_set.model
    differs = isinstance(plain, RowModel) and isinstance(full, RowModel) and full.intercept_sd > plain.intercept_sd
    return full.parameters[0].default if differs and term.source == "default" else None


def _is_other_visit(outcome: Outcome, name: ParameterName) -> bool:
    """Its effect keeps the wide default. Visits are correlated, so shrinking it would drag the primary one along."""
    return name.role == "effect" and name.visit != outcome.primary_visit_label


def _term(
    endpoint: Endpoint, rows: AnalysisSet, key: str, name: ParameterName, parameter: Parameter
) -> tuple[Distribution, PriorTerm]:
    outcome, is_effect, link = endpoint.outcome, name.role == "effect", endpoint.outcome.link(name.role)
    column = None if parameter.column is None else rows.terms[parameter.column].covariate.name
    own, primary = _stated(outcome, key)
    entry = own.entry(name.role, column) or primary.entry(name.role, column)
    if (aside := _is_other_visit(outcome, name)) or entry is None:
        doubts = is_effect and not aside and not outcome.stated_priors and key == "skeptical"
        default = skeptical(endpoint) if doubts else parameter.default
        (family, values), centered = _family_and_values(default), name.role == "intercept"
        return default, PriorTerm(parameter=name, family=family, values=values, source="default", centered=centered)
    place, stated = entry
    form, values = stated.resolve(place, link, autoscaling_unit(rows.model, parameter))
    computed = stated.belief or stated.autoscale or (is_effect and key in outcome.standard_priors)
    unscaled = stated.resolve(place, link, 1)[1] if stated.autoscale else {}
    how = {"source": "computed" if computed else "plan", "link": link, "unscaled": unscaled}
    return form.build(*values.values()), PriorTerm.copying(form, stated, parameter=name, values=values, **how)


def autoscaling_unit(model: Model, parameter: Parameter) -> float:
    """What multiplies an autoscaled prior's spread: the outcome's scale, for a coefficient over its predictor's."""
    if parameter.default.bounded or parameter.role == "intercept":
        return model.scale_of(parameter)
    if isinstance(model, RowModel) and parameter.role == "covariates":
        return parameter.default.spread / model.covariate_sd
    return parameter.default.spread / NUISANCE_SD  # an arm's SD is taken as one half


def skeptical(endpoint: Endpoint) -> Normal:
    """The default skeptical prior on the effect."""
    outcome = endpoint.outcome
    if outcome.measure.is_ratio:
        return Normal(0, SKEPTICAL_LOG_RATIO)
    if important := outcome.margin(outcome.important):
        return Normal(0, important.size / FIVE_PERCENT_TAIL)
    return Normal(0, SKEPTICAL_DIFFERENCE * endpoint.unadjusted_set.model.scale)


def _family_and_values(default: Distribution) -> tuple[str, dict[str, float]]:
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
