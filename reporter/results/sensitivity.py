"""How a conclusion moves with the prior, between subgroups and with missing data."""

from typing import Annotated, Literal

from reporter.plan.claims import ClaimKind
from reporter.results.record import IF_ANY, IfAny, Pair, Printed, Record


class TippingPoint(Record):
    """The value of a prior's SD or mean at which a conclusion changes."""

    lowest: float  # of the values tried
    highest: float
    at: float | None
    until: Annotated[float | None, IF_ANY] = None  # a second crossing, as for equivalence; from format 2
    holds_at_lowest: bool


class PriorTipping(Record):
    """Under which normal priors the probability of a claim reaches a threshold."""

    outcome: str
    arm: IfAny = None
    side: Literal["benefit", "harm", "margin"]  # the last is the plan's criterion with its margin; from format 2
    threshold: float
    center: Annotated[float | None, IF_ANY] = None  # the effect at the margin, as readers see it, if there is one
    prior: IfAny = None  # that of the other parameters, where it differs from the primary one's
    omits_narrow: Annotated[bool | None, IF_ANY] = None  # priors that lie beyond what is known of the likelihood
    sd: TippingPoint  # on the model's scale, for a prior centered there, or else on no effect
    central_95: Pair | None  # of the prior at that tipping point, as readers see it
    held_sd: float
    mean: TippingPoint  # as readers see it, for a prior with `held_sd`


class Subgroup(Record):
    name: str  # as in `Estimate.subgroup`
    level: str
    n: int
    comparable: bool  # its own data say something of the effect
    raw: Printed | None


class Subgroups(Record):
    outcome: str
    arm: IfAny = None
    variable: str
    spread_scale: float
    p_interaction: float
    unknown: int
    groups: list[Subgroup]


class Delta(Record):
    """The result under one shift of the missing outcomes."""

    shift: float  # as readers see an effect
    estimate: Printed
    p: float  # of the event
    tipped: bool


class DeltaAnalysis(Record):
    """A contrast's results as its treatment arm's imputed outcomes are shifted ever further."""

    outcome: str
    arm: IfAny = None
    prior: str
    event: ClaimKind
    threshold: float
    missing: int
    worse: bool
    deltas: list[Delta]
