"""The estimates that stand beside a posterior: classical, from augmented data, and as a weighted mean."""

from reporter.results.record import IfAny, ParameterName, Printed, Record


class ClassicalRecord(Printed):
    """One parameter's classical estimate, with its confidence interval."""

    outcome: str
    model: str
    parameter: ParameterName
    se: float  # on the model's scale


class AugmentedEstimate(Printed):
    """The maximum likelihood estimate with the prior added as data (Greenland, 2007)."""

    outcome: str
    prior: str
    arm: IfAny = None
    log_estimate: float
    se: float
    cases: float  # in each arm of a study as informative as the prior
    events: float  # the record that is added to the data
    trials: float
    exposure: float
    offset: float


class Shrinkage(Record):
    """The weights at which the prior mean and the data's estimate average to the posterior mean."""

    outcome: str
    prior: str
    prior_mean: float
    data_weight: float
    prior_weight: float
