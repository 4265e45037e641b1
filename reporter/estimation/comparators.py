"""The estimates that stand beside a posterior: the classical one, and the one from augmented data."""

from collections.abc import Iterator, Sequence

from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.distributions import Normal
from analyses.engine.model import ClassicalEstimate
from reporter.estimation.posteriors import FittedContrast, printed_classical
from reporter.estimation.priors import ResolvedPrior, name_parameters
from reporter.results.estimates import AugmentedEstimate, ClassicalRecord, Shrinkage
from reporter.results.record import ParameterName
from reporter.trial.analysis_sets import Endpoint

RESCALING = 100  # of the pseudo-record, which makes its likelihood normal to well within the printed digits


def classical_records(
    endpoint: Endpoint,
    model: str,
    names: Sequence[ParameterName],
    estimates: Sequence[ClassicalEstimate | None],
    spread: float,
) -> Iterator[ClassicalRecord]:
    for name, estimate in zip(names, estimates, strict=False):
        if estimate is not None:
            scale = (endpoint.plan.measure, spread) if name.role == "effect" else ("parameter", estimate.se)
            yield ClassicalRecord(
                outcome=endpoint.key, model=model, parameter=name, **printed_classical(estimate, *scale)
            )


def augmented_records(
    endpoint: Endpoint, arms: list[str], priors: Sequence[ResolvedPrior], level: float, spread: float
) -> Iterator[AugmentedEstimate]:
    """Greenland's (2007) data augmentation: maximum likelihood with a normal prior on the effect as added data."""
    model, names = endpoint.primary.model.compact, name_parameters(endpoint.primary, arms)
    for prior in priors:
        normal = prior.effect
        assert isinstance(normal, Normal)
        estimates = maximum_likelihood(model, level, dict.fromkeys(model.effects, normal))
        for index in model.effects:
            if estimate := estimates[index]:
                yield AugmentedEstimate(
                    outcome=endpoint.key,
                    prior=prior.record.key,
                    arm=names[index].arm,
                    log_estimate=estimate.estimate,
                    cases=2 / normal.sd**2,
                    events=2 * (RESCALING / normal.sd) ** 2,
                    trials=4 * (RESCALING / normal.sd) ** 2,
                    exposure=1 / RESCALING,
                    offset=-normal.mean / RESCALING,
                    **printed_classical(estimate, endpoint.plan.measure, spread),
                )


def shrinkage(key: str, contrast: FittedContrast, observed: float) -> Shrinkage | None:
    """The weights at which the prior mean and the data's estimate average to the posterior mean."""
    prior, posterior = contrast.effect.prior.moments, contrast.effect.posterior
    if prior is None or posterior.mean is None or posterior.sd is None:
        return None
    apart = abs(observed - prior[0]) > 0.02 * posterior.sd
    weight = (posterior.mean - prior[0]) / (observed - prior[0]) if apart else 1 - (posterior.sd / prior[1]) ** 2
    weight = min(max(weight, 0), 1)
    return Shrinkage(
        outcome=key, prior=contrast.prior.key, prior_mean=prior[0], data_weight=weight, prior_weight=1 - weight
    )
