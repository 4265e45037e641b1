"""The estimates that stand beside a posterior: the classical one, and the one from augmented data."""

from collections.abc import Iterable, Iterator, Sequence

from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.distributions import Normal
from analyses.engine.model import ClassicalEstimate
from reporter.base.measures import NUMBER
from reporter.estimation.contrasts import FittedContrast
from reporter.estimation.posteriors import printed_classical
from reporter.estimation.priors import ResolvedPrior
from reporter.results.comparators import AugmentedEstimate, ClassicalRecord, Shrinkage
from reporter.trial.analysis_sets import AnalysisSet
from reporter.trial.endpoint import Endpoint

RESCALING = 100  # of the pseudo-record, which makes its likelihood normal to well within the printed digits


def classical_records(
    endpoint: Endpoint, rows: AnalysisSet, estimates: Sequence[ClassicalEstimate | None], spread: float
) -> Iterator[ClassicalRecord]:
    """A record of each classical estimate that exists. The posterior SD `spread` sets an effect's decimals."""
    for name, estimate in zip(rows.parameter_names, estimates, strict=False):
        if estimate is not None:
            scale = (endpoint.outcome.measure, spread) if name.role == "effect" else (NUMBER, estimate.se)
            printed = dict(printed_classical(estimate, *scale))
            yield ClassicalRecord(outcome=endpoint.key, model=rows.name, parameter=name, se=estimate.se, **printed)


def augmented_records(
    endpoint: Endpoint, priors: Iterable[ResolvedPrior], level: float, spread: float
) -> Iterator[AugmentedEstimate]:
    """Greenland's (2007) data augmentation: maximum likelihood with a normal prior on the effect as added data."""
    model = endpoint.primary_set.model.compact
    for prior in priors:
        normal = prior.effect
        assert isinstance(normal, Normal)
        estimates = maximum_likelihood(model, level, dict.fromkeys(model.effects, normal))
        for contrast, index in endpoint.primary_set.contrasts.items():
            if estimate := estimates[index]:
                yield AugmentedEstimate(
                    outcome=endpoint.key,
                    prior=prior.record.key,
                    arm=contrast.arm,
                    log_estimate=estimate.estimate,
                    se=estimate.se,
                    cases=2 / normal.sd**2,
                    events=2 * (RESCALING / normal.sd) ** 2,
                    trials=4 * (RESCALING / normal.sd) ** 2,
                    exposure=1 / RESCALING,
                    offset=-normal.mean / RESCALING,
                    **dict(printed_classical(estimate, endpoint.outcome.measure, spread)),
                )


def shrinkage(fitted: FittedContrast, observed: float) -> Shrinkage | None:
    """The weights at which the prior mean and the data's estimate average to the posterior mean."""
    prior, posterior, key = fitted.effect.prior.moments, fitted.effect.posterior, fitted.key
    if prior is None or posterior.mean is None or posterior.sd is None:
        return None
    (mean, sd), apart = prior, abs(observed - prior[0]) > 0.02 * posterior.sd
    weight = min(max((posterior.mean - mean) / (observed - mean) if apart else 1 - (posterior.sd / sd) ** 2, 0), 1)
    return Shrinkage(outcome=key.outcome, prior=key.prior, prior_mean=mean, data_weight=weight, prior_weight=1 - weight)
