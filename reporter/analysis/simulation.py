"""A design's operating characteristics: its own priors, looks and rules, run on simulated trials."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from analyses import batches
from analyses.arrays import Array, Index
from analyses.distributions import Normal
from analyses.errors import EngineError
from analyses.joint import Joint
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from reporter import limits, results
from reporter.analysis.outcome import Progress
from reporter.analysis.streams import stream
from reporter.analysis.study import Analysis, identify
from reporter.errors import InputError, Problems, suggest
from reporter.outcomes.base import Outcome
from reporter.plan.schema import Plan
from reporter.plan.simulation import Scenario

BLOCK = 5000  # trials at a time, so that memory does not grow with their number


class Stop(results.Record):
    look: int
    n: int
    reason: str  # a rule's name, or at the final analysis "success" or "no_success"
    p: float
    mcse: float


class Characteristics(results.Record):
    name: str
    control: float
    treatment: float
    sd: float | None
    effect: float  # on the model's scale, as are bias and width
    null: bool  # a success here is a type I error
    p_success: float
    mcse: float
    expected_n: float
    expected_n_mcse: float
    bias: results.Pair  # each with its Monte Carlo error
    coverage: results.Pair
    width: results.Pair
    stops: list[Stop]


class Simulated(results.Record):
    format: Literal[1] = 1
    software: dict[str, str]
    study: results.Study
    settings: results.Settings
    outcome: str
    replicates: int
    sizes: list[int]  # at each look, and at the final analysis
    rules: dict[str, dict[str, object]]
    scenarios: list[Characteristics]


@dataclass(frozen=True, eq=False)
class Design:
    plan: Plan
    key: str
    joints: dict[str, Joint]  # by prior
    sizes: Index  # analyses by arms

    @property
    def outcome(self) -> Outcome:
        return self.plan.outcomes[self.key]

    @property
    def is_binary(self) -> bool:
        return isinstance(next(iter(self.joints.values())).model, Logistic)

    def effect(self, truth: Scenario) -> float:
        values = np.array([truth.control, truth.treatment])
        return float(np.diff(np.log(values / (1 - values)) if self.is_binary else values)[0])

    def _accumulate(self, truth: Scenario, rng: np.random.Generator, trials: int) -> Iterator[tuple[Array, Array]]:
        """At each analysis, each arm's sum about its true mean, or its events; and the residual sum of squares."""
        centers, sums, squares = [truth.control, truth.treatment], np.zeros((trials, 2)), np.zeros(trials)
        for total, added in zip(self.sizes, np.diff(self.sizes, axis=0, prepend=0), strict=True):
            if self.is_binary:
                sums = sums + rng.binomial(added, centers, (trials, 2))
                yield sums, squares
                continue
            z, sd = rng.standard_normal((trials, 2)) * (added > 0), truth.sd or 1
            sums = sums + sd * np.sqrt(added) * z
            squares = squares + sd**2 * (
                (z**2).sum(axis=1) + 2 * rng.standard_gamma(np.maximum(added - 1, 0).sum() / 2, trials)
            )
            yield centers + sums / total, squares - (sums**2 / total).sum(axis=1)

    def _posterior(self, prior: str, look: int, seen: Array, squares: Array) -> batches.Batch:
        if self.is_binary:
            return batches.of_counts(self.joints[prior], self.sizes[look], seen.astype(int))
        return batches.of_means(self.joints[prior], self.sizes[look], seen, squares)

    def run(self, truth: Scenario, rng: np.random.Generator, trials: int) -> tuple[Counter[tuple[int, str]], Array]:
        """How many trials ended at each look for each reason; and by trials: success, size, error, cover and width."""
        outcome, rules, criterion = self.outcome, self.plan.monitoring.rules, self.outcome.success
        assert criterion is not None
        judge, tail = outcome.success_prior, (1 - self.plan.report.level) / 2
        running, stops, found = np.arange(trials), Counter[tuple[int, str]](), np.zeros((5, trials))
        for look, (seen, squares) in enumerate(self._accumulate(truth, rng, trials)):
            if not running.size:
                break
            posteriors = {name: self._posterior(name, look, seen[running], squares[running]) for name in self.joints}
            endings = []
            if look == len(self.sizes) - 1:
                lower, upper = outcome.success_region[1]
                met = posteriors[judge].below(upper) - posteriors[judge].below(lower) > criterion.probability
                endings = [("success", met, True), ("no_success", ~met, False)]
            for name, rule in sorted(rules.items(), key=lambda each: each[1].claims_success) if not endings else ():
                lower_side = (outcome.sign < 0) == (rule.quantity == "p_benefit")
                below = posteriors[rule.prior].below(0)
                endings.append((name, rule.is_reached(below if lower_side else 1 - below, look), rule.claims_success))
            ended = np.zeros(len(running), dtype=bool)
            for reason, reached, success in endings:
                stops[look, reason] += int((reached & ~ended).sum())
                found[0, running[reached & ~ended]] = success
                ended |= reached
            low, middle, high = (
                posteriors[judge].quantile(p)[ended] - self.effect(truth) for p in (tail, 0.5, 1 - tail)
            )
            found[1, running[ended]] = self.sizes[look].sum()
            found[2:, running[ended]] = middle, (low < 0) & (high > 0), high - low
            running = running[~ended]
        return stops, found


def simulate_design(plan: Plan, described: Analysis, progress: Progress) -> Simulated:
    design, settings = _design(plan, described), plan.simulation
    assert settings is not None
    total, scenarios, sizes = settings.replicates, [], design.sizes.sum(axis=1).tolist()
    for name, truth in settings.scenarios.items():
        stops, moments = Counter[tuple[int, str]](), np.zeros((2, 5))
        for start in range(0, total, BLOCK):
            progress(f"Simulating {name}: {start:,} of {total:,} trials")
            try:
                with threadpool_limits(1):
                    own, found = design.run(truth, stream(plan.study.seed, name, str(start)), min(BLOCK, total - start))
            except EngineError as error:
                raise InputError.at(
                    f"simulation.scenarios.{name}", f"{error}. Check the scenario and the priors."
                ) from None
            stops.update(own)
            moments += np.array([found.sum(axis=1), (found**2).sum(axis=1)]) / total
        errors = np.sqrt(np.maximum(moments[1] - moments[0] ** 2, 0) / total)
        success, size, bias, coverage, width = zip(moments[0], errors, strict=True)
        lower, upper = design.outcome.success_region[1]
        scenarios.append(
            Characteristics(
                name=name,
                **truth.model_dump(),
                effect=design.effect(truth),
                null=not lower + 1e-9 < design.effect(truth) < upper - 1e-9,
                p_success=success[0],
                mcse=success[1],
                expected_n=size[0],
                expected_n_mcse=size[1],
                bias=bias,
                coverage=coverage,
                width=width,
                stops=[
                    Stop(
                        look=look + 1,
                        n=sizes[look],
                        reason=reason,
                        p=n / total,
                        mcse=(n * (total - n) / total**3) ** 0.5,
                    )
                    for (look, reason), n in sorted(stops.items())
                ],
            )
        )
    rules = {name: rule.model_dump() for name, rule in plan.monitoring.rules.items()}
    return Simulated(
        **identify(plan), outcome=design.key, replicates=total, sizes=sizes, rules=rules, scenarios=scenarios
    )


def _design(plan: Plan, described: Analysis) -> Design:
    """Whatever the simulation would not do as the plan says is refused."""
    settings, monitoring, problems = plan.simulation, plan.monitoring, Problems()
    if settings is None or monitoring.target is None:
        raise InputError.at(
            "monitoring.target" if settings else "simulation",
            "is missing. A simulation needs both [simulation] and the target size.",
        )
    if settings.outcome not in plan.outcomes:
        raise InputError.at("simulation.outcome", f"is not an outcome. {suggest(settings.outcome, plan.outcomes)}")
    analysis, place = described.outcomes[settings.outcome], f"outcomes.{settings.outcome}"
    outcome, rows = analysis.endpoint.plan, analysis.endpoint.primary
    if outcome.success is None:
        raise InputError.at(f"{place}.success", "is missing. Give the criterion for the final analysis.")
    model = type(rows.model)
    if model not in (Linear, Logistic) or len(rows.model.parameters) != 2 + (model is Linear) or outcome.summary:
        raise InputError.at(
            place,
            "cannot be simulated. That takes two arms, and an unadjusted mean difference or odds ratio.",
        )
    used = {outcome.success_prior, *(rule.prior for rule in monitoring.rules.values())}
    joints = {each.record.key: each.joint(rows, analysis.arms) for each in analysis.priors if each.record.key in used}
    for name, joint in joints.items():
        if model is Linear and not all(isinstance(prior, Normal) for prior in joint.priors[:2]):
            problems.add(
                f"{place}.priors.{name}", "cannot be simulated. Give the effect and the intercept normal priors."
            )
    if outcome.success_region[0] != outcome.measure:
        problems.add(f"{place}.success.margin", "cannot be simulated on that measure. State it as an odds ratio.")
    for name, rule in monitoring.rules.items():
        if rule.outcome != settings.outcome or rule.quantity == "predictive_success":
            problems.add(
                f"monitoring.rules.{name}", f"cannot be simulated. Use p_benefit or p_harm on {settings.outcome}."
            )
    for name, truth in settings.scenarios.items():
        if model is Linear and truth.sd is None:
            problems.add(f"simulation.scenarios.{name}.sd", "is missing. Give the outcome's true SD.")
        if model is Logistic and (
            truth.sd or not all(0.001 <= risk <= 0.999 for risk in (truth.control, truth.treatment))
        ):
            problems.add(f"simulation.scenarios.{name}", "takes two risks from 0.001 to 0.999, and no `sd`.")
    totals = np.array([*(look for look in monitoring.looks if isinstance(look, int)), monitoring.target.participants])
    shares = np.resize(monitoring.target.ratio or [1.0], 2)
    control = np.round(totals * shares[0] / shares.sum()).astype(int)
    sizes = np.column_stack([control, totals - control])
    if (
        len(totals) <= len(monitoring.looks)
        or monitoring.looks_by == "events"
        or (np.diff(totals) <= 0).any()
        or sizes.min() < 5
    ):
        problems.add(
            "monitoring.looks", "must be numbers of participants below the target, with five or more in each arm."
        )
    if totals[-1] > limits.SIMULATED:
        problems.add("monitoring.target", f"is over the limit of {limits.SIMULATED:,} for a simulation.")
    problems.stop_if_any()
    return Design(plan, settings.outcome, joints, sizes)
