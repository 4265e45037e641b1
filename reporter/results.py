"""The frozen record of an analysis, stored as `results.json`. Every number in prose and tables comes from it."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    import pandas as pd

Pair = tuple[float, float]
IfAny = Annotated[str | None, Field(exclude_if=lambda value: value is None)]
Method = Literal["integration", "mcmc", "exact"]
Verdict = Literal["benefit", "harm", "uncertain"]
Event = Literal["criterion", "benefit", "harm"]  # whose probability a conclusion rests on
Grade = Literal["anecdotal", "moderate", "strong", "very_strong", "extreme"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


class Study(Record):
    title: str
    protocol: str | None
    plan_version: str | None
    data_cutoff: date | None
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
    n: int | None


class Flow(Record):
    rows: int | None  # null where the plan itself holds the data
    filtered: int
    no_arm: int
    participants: int | None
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
    visit: IfAny = None
    earlier_visit: IfAny = None  # of a correlation
    place: Annotated[int | None, Field(exclude_if=lambda value: value is None)] = None  # among several of one role


class PriorTerm(Record):
    parameter: Parameter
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


class Prior(Record):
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


class Observed(Record):
    arm: IfAny = None
    n: int
    values: dict[str, Any]


class AnalysisSet(Record):
    model: str
    n: int | None
    observed: list[Observed]
    no_outcome: list[int]  # by arm
    no_covariate: list[int]
    without_outcome: int  # in all arms
    without_covariate: int
    left_out: int


class Threshold(Record):
    measure: str
    benefit: float  # the smallest important effect in each direction, as readers see it
    harm: float


class Criterion(Record):
    prior: str
    probability: float
    aim: str
    margin: Threshold | None


class Range(Record):
    """Of the effect, as readers see it."""

    label: str
    above: float | None
    below: float | None
    equal: float | None


class Guideline(Record):
    """A monitoring rule."""

    name: str
    outcome: str
    prior: str
    quantity: str
    above: bool
    thresholds: list[float]  # one, or one for each look
    every_report: bool


class Outcome(Record):
    key: str
    type: str
    label: str
    unit: str | None
    better: Literal["lower", "higher"] | None
    measure: str  # as readers see it
    derived: list[str]
    summary: Literal["mean", "median"]  # which is printed as the estimate
    decimals: int  # of observed means and SDs
    from_rows: bool
    details: dict[str, Any]  # particular to its type
    benchmark: float | None
    one_sided: bool
    hypotheses: list[Range]
    prior_odds: float | None
    powered_for: float | None
    important: Threshold | None
    success: Criterion | None
    covariates: list[str]
    covariate_sd: float = 2.5  # by default, for each SD of a covariate and in the model's scale; 2.5 in format 1
    cluster: str | None
    clusters: int | None
    subgroup_variables: list[str]
    visits: list[str]
    primary_visit: str | None
    imputations: int
    n_imputed: int | None  # how many are analyzed under imputation; `sets` describe the complete cases
    primary_model: str
    sets: list[AnalysisSet]
    priors: list[Prior]  # the primary one first


class Printed(Record):
    """An estimate with its interval, as the documents give them."""

    measure: str
    point: float
    interval: Pair
    decimals: int


class Chance(Record):
    p: float
    mcse: float
    decimals: int  # of the percentage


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


class Classical(Printed):
    outcome: str
    model: str
    parameter: Parameter
    se: float  # on the model's scale


class External(Printed):
    """From another tool's draws."""

    outcome: str
    model: str
    prior: str
    arm: IfAny = None
    tool: str
    draws: int
    ess: float
    gap: float  # of its median from ours, in our posterior SDs
    spread: float  # over ours


class Sampled(Printed):
    parameter: Parameter
    sd: float | None
    rhat: float
    ess: float
    mcse: float


class Agreement(Record):
    arm: IfAny = None
    visit: IfAny = None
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
    other_interval: Literal["narrower", "wider"] | None  # of the model that is not primary
    robust: bool
    doubtful_prior: str  # these give the lowest and the highest probability of benefit, or of the margin's aim
    hopeful_prior: str
    p_doubtful: Chance
    p_hopeful: Chance
    p_success: Chance | None
    success: bool | None  # null with no criterion, or where Monte Carlo error could decide it


class Factor(Record):
    """Odds or a Bayes factor."""

    value: float | None
    log10: float
    grade: Grade | None


class Hypothesis(Range):
    key: str
    prior: float
    posterior: float
    vs_rest: Factor


class Evidence(Record):
    outcome: str
    arm: IfAny = None
    prior: str
    benefit_vs_none: Factor | None = None
    harm_vs_none: Factor | None = None
    benefit_vs_harm: Factor | None = None
    prior_odds_of_benefit: Factor | None = None
    posterior_odds_of_benefit: Factor | None = None
    posterior_odds_of_effect: Factor | None = None
    p_effect: float | None = None
    hypotheses: list[Hypothesis]


class TippingPoint(Record):
    lowest: float  # of the values tried
    highest: float
    at: float | None
    holds_at_lowest: bool


class Tipping(Record):
    """Under which normal priors the probability of one side reaches a threshold."""

    outcome: str
    arm: IfAny = None
    side: Literal["benefit", "harm"]
    threshold: float
    sd: TippingPoint  # on the model's scale, for a prior centered on no effect
    central_95: Pair | None  # of the prior at that tipping point, as readers see it
    held_sd: float
    mean: TippingPoint  # as readers see it, for a prior with `held_sd`


class Augmented(Printed):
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
    outcome: str
    prior: str
    prior_mean: float
    data_weight: float
    prior_weight: float


class Candidate(Record):
    covariates: list[str]
    log_evidence: float
    probability: float
    dic: float
    effective_parameters: float
    elpd: float
    unreliable: int
    effects: list[Printed]  # by treatment arm


class Selection(Record):
    outcome: str
    n: int
    candidates: list[Candidate]  # the most probable first
    inclusion: dict[str, Pair]  # each covariate's prior and posterior probability


class ArmEstimate(Printed):
    outcome: str
    arm: str


class BorrowedWeight(Record):
    outcome: str
    model: str
    prior: str
    weight: float
    p_conflict: float | None = None  # of the control arm with the historical ones; from format 2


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
    shift: float  # as readers see an effect
    estimate: Printed
    p: float  # of the event
    tipped: bool


class DeltaAnalysis(Record):
    outcome: str
    arm: IfAny = None
    prior: str
    event: Event
    threshold: float
    missing: int
    worse: bool
    deltas: list[Delta]


class PriorCheck(Record):
    outcome: str
    prior: str
    replicates: int
    central_80: Pair
    outside: float  # the share of simulated studies beyond the figure's range


class DiagnosticTest(Record):
    key: str
    label: str
    condition: str
    counted: int | None
    values: dict[str, float]
    intervals: dict[str, Pair]  # for those that were estimated from counts
    prior_odds: float
    positive_ratio: float | None
    negative_ratio: float
    frequencies: dict[str, int]


class Excess(Printed):
    """The shrunken odds ratio of one term."""

    group: int
    p: float  # of a higher risk than with control


class Harm(Record):
    label: str  # blank where not coded or graded
    system: str
    participants: list[int]  # by group
    shares: list[float | None]
    events: list[int]
    all_participants: int
    all_events: int
    excess: list[Excess] = []


class Harms(Record):
    n: list[int]
    total: int
    as_treated: bool
    any: Harm
    serious: Harm | None
    fatal: Harm | None
    severities: list[Harm]  # the worst first; participants count under their worst
    systems: list[Harm]
    terms: list[Harm]


class Results(Record):
    model_config = ConfigDict(extra="allow")  # an appendix adds fields

    format: Literal[1, 2] = 2
    software: dict[str, str]
    study: Study
    settings: Settings
    rules: dict[str, float]  # the thresholds behind findings and qualitative words
    flow: Flow
    arms: list[Arm]  # control first
    baseline: list[Characteristic]
    outcomes: list[Outcome]
    guidelines: list[Guideline]
    looks_planned: list[str]
    looks_by: str
    estimates: list[Estimate] = []
    classical: list[Classical] = []
    external: list[External] = []
    conclusions: list[Conclusion] = []
    findings: list[Finding] = []
    evidence: list[Evidence] = []
    tipping: list[Tipping] = []
    augmented: list[Augmented] = []
    shrinkage: list[Shrinkage] = []
    selections: list[Selection] = []
    by_arm: list[ArmEstimate] = []
    subgroups: list[Subgroups] = []
    borrowed: list[BorrowedWeight] = []
    deltas: list[DeltaAnalysis] = []
    harms: Harms | None = None
    diagnostic_tests: list[DiagnosticTest] = []
    prior_checks: list[PriorCheck] = []
    checks: list[PredictiveCheck] = []
    fits: list[Fit] = []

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
