"""What `simulation.json` holds. A `Pair` is a value with its Monte Carlo standard error."""

from typing import Literal

from reporter.results.priors import PriorTerm
from reporter.results.record import Pair, Record, decided
from reporter.results.study import Guideline, SettingsRecord, StudyRecord


class Stop(Record):
    """The probability that a trial ends at one look for one reason."""

    look: int
    reason: str  # a rule's name, or at the final analysis "success" or "no_success"
    p: float
    mcse: float


class Characteristics(Record):
    """A design's operating characteristics in one scenario."""

    name: str
    control: list[float]
    treatment: list[float]
    sd: float | None
    dispersion: float | None
    exposure: float
    effect: float  # as readers see it; under a design prior, its median
    design_prior: PriorTerm | None
    kind: Literal["type_i_error", "power", "assurance"]  # what `p_success` is
    p_success: float
    mcse: float
    nonbinding: Pair | None  # the type I error if no trial stopped without success
    expected_n: float
    expected_n_mcse: float
    bias: Pair  # on the model's scale, as is the width
    coverage: Pair
    width: Pair
    stops: list[Stop]
    enrolled: list[float | None]  # by analysis: the mean of the trials that ended there


class PowerCurve(Record):
    scenario: str  # which gives everything but the effect
    replicates: int
    effects: list[float]  # as readers see them
    p_success: list[Pair]


class SearchResult(Record):
    """A threshold or a sample size that meets a target."""

    target: float
    scenario: str  # that decided it
    value: float | None  # null if none in the range does
    mcse: float
    range: Pair
    rules: list[str] = []  # whose threshold moved with the criterion's
    looks: list[int] = []
    events: int | None = None
    p_success: dict[str, Pair] = {}  # by scenario, with that value


def _size_exceeds_error_rate(
    scenarios: list[Characteristics], threshold: SearchResult | None, size: SearchResult | None
) -> bool:
    if not (threshold and size and size.value):
        return False
    return any(size.p_success[each.name][0] > threshold.target for each in scenarios if each.kind == "type_i_error")


class SimulationResults(Record):
    format: Literal[1, 2] = 2
    software: dict[str, str]
    study: StudyRecord
    settings: SettingsRecord
    outcome: str
    replicates: int
    participants: int
    allocation: list[int]  # by arm
    looks: list[int]
    looks_by: str
    enrolled_per_month: float | None
    due: float | None  # days
    follow_up: float | None  # in the outcome's unit
    events: int | None
    rules: list[Guideline]
    rules_left_out: list[str]
    scenarios: list[Characteristics]
    curves: list[PowerCurve]
    threshold: SearchResult | None
    size: SearchResult | None
    size_exceeds_error_rate: bool = decided(_size_exceeds_error_rate)  # the target of the threshold's search
