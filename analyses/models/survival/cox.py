"""Cox's proportional hazards model, by its partial likelihood. `y` has the columns time and event."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyses.classical.kaplan_meier import kaplan_meier, survival_at
from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.arrays import CACHE_CELLS, Array, Index, chebyshev_quadrature, in_blocks, map_in_threads
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate, DepartureFromMAR, DerivedMeasure, Parameter, StudyPrediction
from analyses.models.row_model import FORECAST_ROWS, STRETCHED_COVARIATE_SD, RowModel
from analyses.models.survival.censoring import EarlyCensoring
from analyses.models.survival.curves import ArmHazard, SurvivalCurves
from analyses.models.survival.frailty import ROUGH, Frailty
from analyses.models.survival.risk_sets import RiskSets, in_time_order

CHECKED_INTERVALS = 12
CURVE_STEPS = 200  # the most steps in a curve; neighboring events may share one


@dataclass(frozen=True, eq=False)
class Cox(RowModel):
    """The proportional hazards model (Cox, 1972): a row's hazard is the baseline hazard times its risk, exp(eta).

    `theta` holds the arms' effects, the covariates' coefficients, then the SD of any random intercepts. The baseline
    hazard has no parameter. Private methods work on the rows in time order.
    """

    covariate_sd = STRETCHED_COVARIATE_SD
    many_rows = 1000  # each draw of the curves passes over the rows many times

    horizon: float  # of the survival difference and the restricted mean
    exact_ties: bool = True

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.coefficient_parameters(0, 1)[1:], *self.cluster_parameters)

    @property
    def cost(self) -> int:
        return 20 * len(self.y) + 100 * self.clusters if self.clusters else 2 * len(self.y)

    @cached_property
    def compact(self) -> Self:
        return self.merge_equal_rows()

    @cached_property
    def _order(self) -> Index:
        return in_time_order(self.y)

    @cached_property
    def _x(self) -> Array:
        return self.design.matrix[self._order, 1:]

    @cached_property
    def _efron(self) -> RiskSets:
        """The risk sets with one for every event, as Breslow's baseline hazard needs."""
        return RiskSets(self.y[self._order], self.design.weights[self._order])

    @cached_property
    def _sets(self) -> RiskSets:
        """The risk sets of the likelihood, in which heavy ties are exact."""
        if not self.exact_ties or np.diff(self._efron.times).all():
            return self._efron
        pilot = JointPosterior.with_defaults(replace(self.without_clusters(), exact_ties=False))
        return RiskSets(self.y[self._order], self._efron.weights, fitted=np.exp(self._log_risks(pilot.modes.center)))

    @cached_property
    def _frailty(self) -> Frailty:
        return Frailty(self._sets, self.design.cluster[self._order])

    def _log_risks(self, theta: Array) -> Array:
        """The log risks, points by rows, relative to the highest and without random intercepts."""
        eta = theta[:, : self.width - 1] @ self._x.T
        return np.asarray(np.maximum(eta - eta.max(axis=1, keepdims=True), -500))

    def _frailties(self, theta: Array, risks: Array) -> Array:
        """The mean frailty of each row's cluster, points by rows."""
        if not self.clusters:
            return np.ones_like(risks)
        return self._frailty.fit(risks, theta[:, -1:], ROUGH)[0][:, self._frailty.cluster]

    def log_likelihood(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            if self.clusters:
                return self._frailty.log_likelihood(self._log_risks(block), block[:, -1:])
            return self._sets.log_likelihood(self._log_risks(block))

        return in_blocks(of_block, theta, 2 * len(self.y) + 20 * self.clusters)

    def gradient(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            risks = np.exp(self._log_risks(block))
            if self.clusters:
                by_row, by_sd = self._frailty.scores(risks, block[:, -1:])
                return np.column_stack([by_row @ self._x, by_sd])
            return np.asarray((self._sets.events - self._sets.expected_events(risks)) @ self._x)

        return in_blocks(of_block, theta, 2 * len(self.y) + 20 * self.clusters)

    def pointwise_log_likelihood(self, theta: Array, rows: Index) -> Array:
        """Each row's term in the Poisson form of the partial likelihood, at Breslow's hazards."""
        places, own = np.argsort(self._order)[rows], np.searchsorted(self._efron.times, self.y[rows, 0])

        def of_block(block: Array) -> Array:
            risks = np.exp(self._log_risks(block))
            at_risk = np.pad(self._efron.at_risk(risks), ((0, 0), (0, 1)), constant_values=1)[:, own]
            expected = self._sets.expected_events(risks)[:, places] / self.design.weights[rows]
            return np.asarray(self.y[rows, 1] * np.log(risks[:, places] / at_risk) - expected)

        return in_blocks(of_block, theta, 2 * len(self.y))

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        """Maximum partial likelihood, with Efron's approximation for all ties, as R's `coxph` has it."""
        found = maximum_likelihood(replace(self.compact, exact_ties=False), level)[: self.width - 1]
        if not self.clusters:
            return found
        # What is infinite without random intercepts is so with them, though the search may stall on its way there.
        plain = self.without_clusters().classical(level)
        return [without and own for own, without in zip(found, plain, strict=True)]

    def efron_error(self) -> float:
        """How far Efron's approximation moves an effect from its exact estimate, in standard errors."""
        if self._sets.counts.max(initial=1) == 1:
            return 0
        pairs = zip(self.classical(0.95), maximum_likelihood(self.compact, 0.95)[: len(self.effects)], strict=False)
        gaps = [abs(ours.estimate - exact.estimate) / exact.se for ours, exact in pairs if ours and exact]
        return max(gaps, default=0)

    @cached_property
    def _arm_hazards(self) -> list[ArmHazard]:
        y, arm = self.y[self._order], self.design.arm[self._order]
        weights, times = self._sets.weights, self._efron.times
        return [ArmHazard(y, weights, arm == each, times, self.horizon) for each in range(self.design.arms)]

    @cached_property
    def _risk_profiles(self) -> tuple[Index, Array]:
        """A row for each distinct cluster and pattern of covariates, and the share of participants like it."""
        columns = np.column_stack([self.design.cluster, self.design.covariates])[self._order]
        _, rows, place = np.unique(columns, axis=0, return_index=True, return_inverse=True)
        return rows, np.bincount(place, self._sets.weights) / self.design.size

    def _arm_effects(self, theta: Array) -> Array:
        """The effect of each row's own arm, points by rows."""
        return theta[:, : self.design.arms - 1] @ self.design.membership[self._order, 1:].T

    def _averaged(self, hazards: list[Array], log_risks: Array) -> list[Array]:
        """Survival at each array of cumulative hazards, points by times, averaged over everyone's risk."""
        at, mass = chebyshev_quadrature(log_risks.take(self._risk_profiles[0], axis=1), self._risk_profiles[1])
        return [np.vecdot(np.exp(each[:, :, None] * -np.exp(at)[:, None]), mass[..., None, :]) for each in hazards]

    def curves(self, theta: Array, rng: np.random.Generator, until: float = np.inf) -> list[SurvivalCurves]:
        """Each arm's posterior survival curves up to `until`, one for each point, had everyone been in that arm."""
        sets, membership = self._sets, self.design.membership[self._order]
        steps = [arm.times <= until for arm in self._arm_hazards]

        def of_block(job: tuple[Array, np.random.Generator]) -> list[Array]:
            block, own = job
            eta = self._log_risks(block)
            if self.clusters:
                intercepts = self._frailty.fit(np.exp(eta), block[:, -1:], ROUGH)[1]
                eta += intercepts.draw(own)[:, self._frailty.cluster]
            risks = np.exp(eta)
            sizes = own.standard_gamma(sets.counts, (len(block), len(sets.counts))) / sets.counts
            expected, eta = sets.expected_events(risks, sizes) @ membership, eta - self._arm_effects(block)
            eta = np.maximum(eta - eta.max(axis=1, keepdims=True), -300)
            eta = eta if len(self._risk_profiles[0]) > 1 else eta[:1]  # where all are alike, one point serves for all
            risks = np.exp(eta)
            arms = zip(self._arm_hazards, expected.T, steps, strict=True)
            return self._averaged([arm.draw(risks, events, own)[:, kept] for arm, events, kept in arms], eta)

        cells = len(theta) * (2 * len(self.y) + 200)
        blocks = np.array_split(theta, min(1 + len(theta) // 4, 1 + cells // CACHE_CELLS))
        jobs = list(zip(blocks, rng.spawn(len(blocks)), strict=True))
        by_arm = zip(*map_in_threads(of_block, jobs, cells), strict=True)
        arms = zip(self._arm_hazards, steps, by_arm, strict=True)
        return [SurvivalCurves(arm.times[kept], np.concatenate(parts)) for arm, kept, parts in arms]

    def derived(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        return self._by_arm(*self.curves(theta, rng, self.horizon))

    def derived_under_prior(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        """The derived measures under proportional hazards, if control has the curve of all arms together."""
        times, pooled = kaplan_meier(self.y[:, 0], self.y[:, 1], self.design.weights)
        kept = np.unique(np.linspace(0, np.searchsorted(times, self.horizon, "right") - 1, CURVE_STEPS).astype(int))
        ratios = np.exp(np.pad(theta[:, : self.design.arms - 1], ((0, 0), (1, 0)))).T
        pooled = np.maximum(pooled[kept], 0.5 / self.design.size)
        return self._by_arm(*(SurvivalCurves(times[kept], pooled ** each[:, None]) for each in ratios))

    def _by_arm(self, control: SurvivalCurves, *treated: SurvivalCurves) -> dict[DerivedMeasure, Array]:
        measures = {"survival_difference": SurvivalCurves.at, "rmst_difference": SurvivalCurves.restricted_mean}
        gaps = [
            {name: of(own, self.horizon) - of(control, self.horizon) for name, of in measures.items()}
            for own in treated
        ]
        return {DerivedMeasure(name, arm): gap for arm, own in enumerate(gaps, 1) for name, gap in own.items()}

    def is_censored_early(self, y: Array) -> Index:
        """Whether each row of `y` was censored before the horizon."""
        return np.asarray((y[:, 1] == 0) & (y[:, 0] < self.horizon))

    def early_censoring(self, point: Array, arm: int, missing: float) -> EarlyCensoring:
        """One arm's losses to follow-up, at one point.

        The share of the arm that is `missing` altogether is like the rest, and lost from the start.
        """
        sets, y, own = self._efron, self.y[self._order], self.design.arm[self._order] == arm
        risks = np.exp(self._log_risks(point))
        risks *= self._frailties(point, risks)
        at_risk, sides = sets.at_risk(risks * np.array([own, ~own])), np.array([own, ~own]) * 1.0
        starts = np.linspace(0, len(sets.times), CURVE_STEPS, endpoint=False).astype(int)
        starts = np.union1d(starts, np.flatnonzero(sets.times > self.horizon)[:1])
        counts = np.diff(starts, append=len(sets.times))
        times = sets.times[starts + counts // 2]
        lost = np.flatnonzero(own & self.is_censored_early(y))
        absent = np.flatnonzero(own & (missing > 0))
        return EarlyCensoring(
            times=times,
            hazards=np.add.reduceat(1 / at_risk.sum(axis=0), starts),
            events=np.add.reduceat(np.repeat(sides, sets.events.astype(int), axis=1), starts, axis=1),
            at_risk=np.add.reduceat(at_risk, starts, axis=1) / counts,
            lost_at=np.r_[np.searchsorted(times, y[lost, 0], "right"), 0 * absent],
            lost_risks=risks[0, np.r_[lost, absent]],
            lost_weights=np.r_[sets.weights[lost], sets.weights[absent] * missing / (1 - missing)],
            size=sets.weights[own].sum() / (1 - missing),
        )

    def change_under(self, departure: DepartureFromMAR, measure: str) -> Array:
        """The change in a measure had those censored early been followed on, at a shifted log hazard."""
        arm, shifts = 0 if departure.in_control else self.arm_of(departure.index), departure.shifts
        points = departure.points if self.y[:, 1].any() else departure.points[:0]
        losses = (self.early_censoring(point[None], arm, departure.share) for point in points)
        changes = [each.effect_changes(shifts, self.horizon)[measure] for each in losses]
        return np.asarray(departure.multiples * np.transpose(changes or [0 * shifts]) * departure.sign)

    def effect_under(self, departure: DepartureFromMAR) -> Array:
        return departure.effects + self.change_under(departure, "log_hazard_ratio")

    def standardized_means(self, theta: Array) -> Array:
        """The risk by the horizon, if control has that of all arms together. A prior says nothing of the baseline."""
        half = 0.5 / self.design.size
        pooled = np.clip(survival_at(self.horizon, self.y[:, 0], self.y[:, 1], self.design.weights), half, 1 - half)
        return np.asarray(1 - pooled ** np.exp(np.pad(theta[:, : self.design.arms - 1], ((0, 0), (1, 0)))))

    def predict_study(self, theta: Array, rng: np.random.Generator) -> StudyPrediction:
        risks, shares = self.standardized_means(theta), self.design.weights @ self.design.membership / self.design.size
        sizes = np.ceil(shares * min(self.design.size, FORECAST_ROWS)).astype(int)
        return StudyPrediction(rng.binomial(sizes, risks).sum(axis=1) / sizes.sum(), risks @ shares, risks)

    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        """One replicate for each point, with events at the times observed.

        The censored keep their follow-up, and the others draw one from the reverse Kaplan-Meier estimate.
        """
        risks = np.exp(self._log_risks(theta))
        cumulative = np.cumsum(1 / self._efron.at_risk(risks * self._frailties(theta, risks)), axis=1)
        risks = risks[:, np.argsort(self._order)]
        if self.clusters:
            risks *= np.exp(theta[:, -1:] * rng.standard_normal((len(theta), self.clusters)))[:, self.design.cluster]
        steps = list(map(np.searchsorted, cumulative, rng.standard_exponential(risks.shape) / risks))
        times = np.r_[self._efron.times, np.inf][np.array(steps)]
        seen, event = self.y.T
        ends, followed = kaplan_meier(seen, 1 - event)
        own = followed[np.searchsorted(ends, seen, "right") - 1]
        drawn = np.r_[ends, seen.max()][np.searchsorted(-followed, -own * rng.random(risks.shape))]
        limit = np.where(event == 1, np.maximum(drawn, seen), seen)
        return np.dstack([np.minimum(times, limit), times <= limit])

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """The score statistic for a hazard ratio that drifts as the events go by, in its worst arm."""
        if len(np.unique(self._efron.times)) < 2:
            return {}
        shares = np.arange(1, CHECKED_INTERVALS + 1) / CHECKED_INTERVALS
        ends = np.unique(np.quantile(self._efron.times, shares, method="inverted_cdf"))
        # Time is counted in events so far. Those with an event are at risk for half of the events at their time.
        earlier, so_far = (np.searchsorted(self._efron.times, y[..., 0], side) for side in ("left", "right"))
        clock, edges = so_far - y[..., 1] * (so_far - earlier) / 2, np.searchsorted(self._efron.times, ends, "right")
        risks, place = np.exp(self._log_risks(theta))[:, np.argsort(self._order)], np.searchsorted(ends, y[..., 0])
        shape = len(ends) + 1, len(theta), self.design.arms
        cell = (place * shape[1] + np.arange(shape[1])[:, None]) * shape[2] + self.design.arm

        def totals(by_row: Array) -> Array:
            """The sums of `by_row`, intervals by points by arms. The last interval is past every event."""
            weighted = np.broadcast_to(by_row, cell.shape)
            return np.asarray(np.bincount(cell.ravel(), weighted.ravel(), np.prod(shape)), float).reshape(shape)

        later = np.cumsum(totals(risks)[:0:-1], axis=0)[::-1]
        to_edge = np.cumsum(totals(risks * clock), axis=0)[:-1] + edges[:, None, None] * later
        exposure, events = np.maximum(np.diff(to_edge, axis=0, prepend=0), 0) + 1e-200, totals(y[..., 1])[:-1]
        share, total = exposure / exposure.sum(axis=2, keepdims=True), events.sum(axis=2, keepdims=True)
        excess, variance = events - share * total, total * share * (1 - share) + 1e-9
        time = np.arange(len(ends))[:, None, None]
        trend = time - (time * variance).sum(axis=0) / variance.sum(axis=0)
        scores = (trend * excess).sum(axis=0) ** 2 / ((trend**2 * variance).sum(axis=0) + 1e-9)
        return {"proportional_hazards": scores.max(axis=1)}

    @property
    def bins(self) -> Array:
        return np.linspace(-1e-9 * self.y[:, 0].max(), self.y[:, 0].max(), 13)

    def histogram_values(self, y: Array) -> Array:
        return np.where(y[..., 1] == 1, y[..., 0], np.nan)
