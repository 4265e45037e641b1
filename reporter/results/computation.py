"""How each fit was computed and checked."""

from typing import Literal

from reporter.results.record import IfAny, Pair, ParameterName, Printed, Record, decided

CLIPPED, OFF_SCALE = 0.02, 0.2  # shares of simulated studies beyond a figure's range


class SampledParameter(Printed):
    parameter: ParameterName
    sd: float | None
    rhat: float
    ess: float
    mcse: float


class Agreement(Record):
    """One effect by integration and by MCMC, with the numerical errors of the integration."""

    arm: IfAny = None
    visit: IfAny = None
    integrated: float  # the effect's median by each route, on the model's scale
    sampled: float
    decimals: int
    limit_error: float  # standard errors of the integration
    probability_error: float
    bayes_factor_error: float


class FitRecord(Record):
    outcome: str
    model: str
    prior: str
    sampler: Literal["metropolis", "hamiltonian"]
    iterations: int
    burn_in: int
    acceptance: float
    ess_target: int
    least_ess: float
    worst_rhat: float
    disagreement: float
    parameters: list[SampledParameter]
    agreement: list[Agreement]


class PosteriorCheckRecord(Record):
    outcome: str
    model: str
    replicates: int
    p_values: dict[str, float]


class PriorCheckRecord(Record):
    outcome: str
    prior: str
    replicates: int
    central_80: Pair
    outside: float  # the share of simulated studies beyond the figure's range
    clipped: bool = decided(lambda outside: outside > CLIPPED)  # enough to be worth a note
    off_scale: bool = decided(lambda outside: outside > OFF_SCALE)  # so many that the central range is not quoted
