"""Priors, as they were resolved."""

from typing import Literal

from reporter.results.record import IfAny, Pair, ParameterName, Record


class PriorTerm(Record):
    """The prior on one parameter."""

    parameter: ParameterName
    family: str
    values: dict[str, float]
    source: Literal["plan", "computed", "default"]
    centered: bool
    belief: dict[str, float] = {}  # as stated, on the scale that `link` leads from
    link: str = "identity"
    unscaled: dict[str, float] = {}  # as stated, before autoscaling
    model: IfAny = None  # if it replaces an earlier term in that model alone; from format 2


class Borrowing(Record):
    method: str
    studies: int
    participants: int
    weight: float | None  # of a power prior
    robust: float  # the vague part's prior weight
    tau_scale: float
    vague: Pair  # its mean and SD, on the model's scale
    mean: float  # of the historical part, as readers see it
    sd: float
    central_95: Pair
    effective_size: float


class PriorRecord(Record):
    key: str
    label: str
    rationale: str | None
    standard: bool  # one of the standard family
    terms: list[PriorTerm]
    borrowing: Borrowing | None
    median: float  # of the effect, as readers see it
    central_80: Pair
    p_benefit: float | None
    diffuse: bool  # so wide that it favours the null by construction


class BorrowedWeight(Record):
    """The weight that the historical controls had in one fit."""

    outcome: str
    model: str
    prior: str
    weight: float
    p_conflict: float | None = None  # of the control arm with the historical ones; from format 2
