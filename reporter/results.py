"""The frozen record of an analysis, stored as `results.json`. Every number in prose and tables comes from it."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    import pandas as pd

Pair = tuple[float, float]
IfAny = Annotated[str | None, Field(exclude_if=lambda value: value is None)]
Method = Literal["integration", "mcmc"]
Verdict = Literal["benefit", "harm", "uncertain"]
Grade = Literal["anecdotal", "moderate", "strong", "very_strong", "extreme"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Study(Record):
    title: str
    protocol: str | None
    authors: list[str]
    design: str
    participants: str
    population: str | None
    simulated: bool


class Settings(Record):
    level: float
    interval: Literal["hpd", "eti"]
    ratios: Literal["log", "natural"]
    style: str
    seed: int
    chains: int
    iterations: int | None  # as the plan asked; each fit records what was run
    burn_in: int | None


class Arm(Record):
    label: str
    n: int


class Flow(Record):
    rows: int
    filtered: int
    no_arm: int
    participants: int
    enrolled: tuple[date, date] | None


class Spread(Record):
    mean: float | None
    sd: float | None
    median: float | None
    quartiles: Pair | None


class Category(Record):
    label: str
    counts: list[int]  # by arm
    shares: list[float | None]  # of those with a value


class Characteristic(Record):
    label: str
    unit: str | None
    missing: list[int]  # by arm
    decimals: int = 1
    spreads: list[Spread] = []  # by arm, for a number
    categories: list[Category] = []


class Parameter(Record):
    """Which parameter of a model is meant."""

    role: str
    arm: IfAny = None
    covariate: IfAny = None
    unit: IfAny = None
    level: IfAny = None
    reference: IfAny = None


class PriorTerm(Record):
    parameter: Parameter
    family: str
    values: dict[str, float]
    source: Literal["plan", "default"]
    centered: bool


class Prior(Record):
    key: str
    label: str
    rationale: str | None
    terms: list[PriorTerm]
    median: float  # of the effect, as readers see it
    central_80: Pair
    decimals: int
    p_benefit: float
    diffuse: bool  # so wide that it favours the null by construction


class Observed(Record):
    arm: str
    n: int
    values: dict[str, float | int | None]


class AnalysisSet(Record):
    model: str
    n: int
    observed: list[Observed]
    no_outcome: list[int]  # by arm
    no_covariate: list[int]
    left_out: int


class Threshold(Record):
    measure: str
    benefit: float  # the smallest important effect in each direction, as readers see it
    harm: float


class Criterion(Record):
    prior: str
    probability: float


class Outcome(Record):
    key: str
    type: str
    label: str
    unit: str | None
    better: Literal["lower", "higher"]
    measure: str  # as readers see it
    derived: list[str]
    summary: Literal["mean", "median"]  # which is printed as the estimate
    decimals: int  # of observed means and SDs
    important: Threshold | None
    success: Criterion | None
    covariates: list[str]
    primary_model: str
    sets: list[AnalysisSet]
    priors: list[Prior]  # the primary one first


class Printed(Record):
    """An estimate with its interval, as the documents give them."""

    measure: str
    point: float
    interval: Pair
    decimals: int


class Importance(Record):
    benefit: float
    neither: float
    harm: float
    decimals: int  # of the percentages


class Estimate(Printed):
    outcome: str
    model: str
    prior: str
    arm: IfAny = None
    n: int
    method: Method
    mean: float | None
    median: float
    mode: float
    sd: float | None
    hpd: Pair
    eti: Pair
    p_benefit: float
    p_harm: float
    p_important: Importance | None
    bf10: float | None  # null only past the largest number that JSON readers hold
    log10_bf10: float
    bf_grade: Grade | None
    p_conflict: float


class Classical(Printed):
    outcome: str
    model: str
    parameter: Parameter
    se: float  # on the model's scale


class Sampled(Printed):
    parameter: Parameter
    sd: float | None
    rhat: float
    ess: float
    mcse: float


class Agreement(Record):
    arm: IfAny = None
    integrated: float  # the effect's median by each route, on the model's scale
    sampled: float
    decimals: int
    limit_error: float  # standard errors of the integration
    probability_error: float
    bayes_factor_error: float


class Fit(Record):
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
    parameters: list[Sampled]
    agreement: list[Agreement]


class PredictiveCheck(Record):
    outcome: str
    model: str
    replicates: int
    p_values: dict[str, float]


class Finding(Record):
    kind: str
    outcome: str
    model: IfAny = None
    prior: IfAny = None
    arm: IfAny = None
    parameters: list[Parameter] = []
    details: dict[str, Any] = {}


class Conclusion(Record):
    """The qualitative words for one arm against control, each from a rule in `analysis.wording`."""

    outcome: str
    arm: IfAny = None
    verdict: Verdict
    important_benefit_unlikely: bool
    equivalent: bool
    evidence_prior: str | None
    evidence_lags: bool  # the direction is probable, yet the Bayes factor is weak
    adjustment: Literal["little", "changed"] | None
    robust: bool
    doubtful_prior: str  # the priors that give the lowest and the highest probability of benefit
    hopeful_prior: str
    p_success: float | None
    success: bool | None


class Results(Record):
    format: Literal[1] = 1
    software: dict[str, str]
    study: Study
    settings: Settings
    rules: dict[str, float]  # the thresholds behind findings and qualitative words
    flow: Flow
    arms: list[Arm]  # control first
    baseline: list[Characteristic]
    outcomes: list[Outcome]
    estimates: list[Estimate]
    classical: list[Classical]
    conclusions: list[Conclusion]
    findings: list[Finding]
    checks: list[PredictiveCheck]
    fits: list[Fit]

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def to_frame(self) -> "pd.DataFrame":
        """One row for each estimate, with each limit and probability in a column of its own."""
        import pandas as pd

        rows = [estimate.model_dump(exclude={"point", "interval", "decimals"}) for estimate in self.estimates]
        for row in rows:
            for name in ("hpd", "eti"):
                row[f"{name}_lower"], row[f"{name}_upper"] = row.pop(name)
            important = row.pop("p_important") or {}
            row |= {f"p_important_{side}": important.get(side) for side in ("benefit", "neither", "harm")}
        frame = pd.DataFrame(rows)
        first = [name for name in ("outcome", "model", "prior", "arm", "visit", "subgroup", "measure") if name in frame]
        return frame[[*first, *frame.columns.drop(first)]]

    def __repr__(self) -> str:
        return f"<Results of {self.study.title!r}: {len(self.estimates)} estimates, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from reporter.documents.excerpts import notebook_view

        return notebook_view(self)
