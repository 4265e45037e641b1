"""Take a block of simulated trials through the looks, with the decision code of the board's reports."""

from dataclasses import dataclass, field

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.posterior_batch import PosteriorBatch
from analyses.sequential import predictive_probability
from analyses.sequential.trials.base import FinalAnalysis, Trials
from reporter.base.random_streams import stream
from reporter.plan.monitoring import Rule
from reporter.simulation.trial_design import TrialDesign, Truth

QUANTITIES = ("success", "n", "error", "covered", "width")


@dataclass(frozen=True, eq=False)
class SimulatedLook:
    """One analysis of some of the trials."""

    design: TrialDesign
    truth: Truth
    trials: Trials
    number: int
    rows: Index
    _posteriors: dict[str, PosteriorBatch] = field(default_factory=dict)

    def posterior(self, prior: str, among: Index | None = None) -> PosteriorBatch:
        """The trials' posteriors under a prior; with `among`, of those trials alone."""
        if prior in self._posteriors:
            return self._posteriors[prior] if among is None else self._posteriors[prior][among]
        if among is not None:
            return self.trials.posterior(self.truth.joints[prior], self.number, self.rows[among])
        found = self._posteriors[prior] = self.trials.posterior(self.truth.joints[prior], self.number, self.rows)
        return found

    @property
    def _final(self) -> FinalAnalysis:
        claim, joint = self.design.criterion, self.truth.joints[self.design.outcome.criterion_prior]
        return FinalAnalysis(joint, claim.measure.model_name, claim.region, claim.threshold)

    def p_benefit(self, prior: str) -> Array:
        return self.design.outcome.p_benefit(self.posterior(prior).below(self.design.outcome.null or 0))

    def predictive_success(self, prior: str) -> Array:
        trials, final = self.trials, self._final
        if (exact := trials.exact_prediction(self.truth.joints[prior], final, self.number, self.rows)) is not None:
            return exact
        belief, judged = self.posterior(prior), self.posterior(self.design.outcome.criterion_prior)
        growth = trials.information_ratio(self.number, self.rows)
        return predictive_probability.success_by_information(belief, judged, growth, final.region, final.probability)

    def p_success(self) -> Array:
        if (exact := self.trials.exact_success(self._final, self.rows)) is not None:
            return exact
        return self.posterior(self.design.outcome.criterion_prior).between(*self._final.region)

    def value(self, rule: Rule) -> Array:
        """The quantity that a rule judges, in each trial."""
        if rule.quantity == "predictive_success":
            return self.predictive_success(rule.prior)
        return rule.value(self.p_benefit(rule.prior))

    def endings(self) -> list[tuple[bool, Index]]:
        """For each of `reasons`, whether it claims success and where it is reached."""
        if self.number < len(self.design.schedule.looks):
            rules = [self.design.rules[name] for name in reasons(self.design, self.number)]
            return [(rule.claims_success, rule.is_reached(self.value(rule), self.number)) for rule in rules]
        met = self.design.criterion.is_met(self.p_success())
        return [(True, met), (False, ~met)]


def reasons(design: TrialDesign, look: int) -> list[str]:
    """The ways to end at a look, in order. A rule on harm comes first, and one that claims success last."""
    if look == len(design.schedule.looks):
        return ["success", "no_success"]
    rules = design.rules
    return sorted(rules, key=lambda name: (rules[name].claims_success, rules[name].quantity != "p_harm"))


def draw_trials(design: TrialDesign, truth: Truth, first: int, count: int) -> tuple[Trials, Array]:
    """Simulated trials, with each trial's true effect."""
    rng, effects = stream(design.seed, truth.name, str(first)), np.full(count, truth.effect)
    if truth.design_prior:
        effects = truth.design_prior.quantile(rng.random(count))
    effects = np.clip(effects, *design.simulator.effect_bounds(truth.scenario))
    return design.simulator.trials(truth.scenario, effects, design.schedule, rng), effects


def run_block(design: TrialDesign, truth: Truth, first: int, count: int) -> Array:
    """Sums over the trials: of each of `QUANTITIES` and its square; then by look and reason, of stops and their n."""
    trials, effects = draw_trials(design, truth, first, count)
    last, report = len(design.schedule.looks), design.report
    running, found, stops = np.ones(count, dtype=bool), np.zeros((len(QUANTITIES), count)), []
    for number in range(last + 1):
        rows = np.flatnonzero(running)
        rows = rows if number == last else rows[trials.can_judge(number, rows)]
        if not rows.size:
            stops += [(0.0, 0.0)] * len(reasons(design, number))
            continue
        look = SimulatedLook(design, truth, trials, number, rows)
        found[1, rows] = trials.enrolled(number, rows)
        for success, reached in look.endings():
            ended = rows[reached & running[rows]]
            found[0, ended], running[ended] = success, False
            stops.append((len(ended), found[1, ended].sum()))
        if (ended := rows[~running[rows]]).size:
            posterior, true = look.posterior(design.outcome.criterion_prior, ~running[rows]), effects[ended]
            lower, upper = posterior.interval(report.level, shortest=report.interval == "hpd")
            found[2:, ended] = posterior.quantile(0.5) - true, (lower <= true) & (true <= upper), upper - lower
    return np.vstack([np.column_stack([found.sum(axis=1), (found**2).sum(axis=1)]), stops])
