"""Estimates of an effect, and what is concluded from them."""

from typing import Any, Literal

from reporter.base.measures import MEASURES
from reporter.results.record import Chance, IfAny, Pair, ParameterName, Printed, Record, decided
from reporter.results.rounding import rounded_value

Method = Literal["integration", "mcmc", "exact"]
Verdict = Literal["benefit", "harm", "uncertain"]
Grade = Literal["anecdotal", "moderate", "strong", "very_strong", "extreme"]
Direction = Literal["lower", "higher"]
Favored = Literal["difference", "no_difference", "neither"]
EVEN = 0.0002  # a log10 Bayes factor that numerical error cannot tell from zero


def _direction(measure: str, point: float, decimals: int) -> Direction | None:
    null = MEASURES[measure].null
    if rounded_value(point, measure, decimals) == rounded_value(null, measure, decimals):
        return None
    return "higher" if point > null else "lower"


def _favored(log10_bf10: float | None) -> Favored | None:
    if log10_bf10 is None:
        return None
    return "neither" if abs(log10_bf10) <= EVEN else "difference" if log10_bf10 > 0 else "no_difference"


class Importance(Record):
    """The posterior probabilities of an important benefit, of an important harm, and of neither."""

    benefit: float
    neither: float
    harm: float
    decimals: int  # of the percentages


class Estimate(Printed):
    """The posterior of one measure of one contrast, under one model and prior."""

    outcome: str
    model: str
    prior: str
    arm: IfAny = None
    visit: IfAny = None
    subgroup: IfAny = None
    n: int | None
    method: Method
    mean: float | None
    median: float
    mode: float
    sd: float | None
    hpd: Pair
    eti: Pair
    p_benefit: float | None = None  # these are null for a single group with no benchmark
    p_harm: float | None = None
    p_important: Importance | None = None
    bf10: float | None = None  # also null past the largest number that JSON readers hold
    log10_bf10: float | None = None
    bf_grade: Grade | None = None
    p_conflict: float | None = None
    direction: Direction | None = decided(_direction)  # from no difference; null if it rounds to that
    bf_favors: Favored | None = decided(_favored)


class ArmEstimate(Printed):
    outcome: str
    arm: str


class ExternalEstimate(Printed):
    """An estimate from another tool's draws."""

    outcome: str
    model: str
    prior: str
    arm: IfAny = None
    tool: str
    draws: int
    ess: float
    gap: float  # of its median from ours, in our posterior SDs
    spread: float  # over ours


class Finding(Record):
    """Something that the analysis noticed, for the prose to explain."""

    kind: str
    outcome: str
    model: IfAny = None
    prior: IfAny = None
    arm: IfAny = None
    parameters: list[ParameterName] = []
    details: dict[str, Any] = {}


class Conclusion(Record):
    """The qualitative words for one arm against control, each from a rule in `docs/wording.md`."""

    outcome: str
    arm: IfAny = None
    verdict: Verdict
    important_benefit_unlikely: bool
    equivalent: bool
    evidence_prior: str | None
    evidence_lags: bool  # the direction is probable, yet the Bayes factor is weak
    adjustment: Literal["little", "changed"] | None
    other_interval: Literal["narrower", "wider"] | None  # of the model that is not primary
    robust: bool
    doubtful_prior: str  # these give the lowest and the highest probability of benefit, or of the margin's aim
    hopeful_prior: str
    p_doubtful: Chance
    p_hopeful: Chance
    p_success: Chance | None
    success: bool | None  # null with no criterion, or where Monte Carlo error could decide it
