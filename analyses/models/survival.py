"""Proportional hazards with a piecewise constant baseline. `y` has the columns time and event."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from analyses.arrays import Array, Index, centered_steps
from analyses.distributions import Normal
from analyses.models.base import Classical, Derived, Parameter
from analyses.models.cox import cox
from analyses.models.regression import Regression

MOST_INTERVALS = 12
EVENTS_EACH = 6
STEP_SD = 1.5  # of the change in log hazard from one interval to the next


def cut_points(y: Array) -> tuple[float, ...]:
    """Where intervals meet, so that each holds about as many events. Arms play no part."""
    times = y[y[:, 1] == 1, 0]
    intervals = min(MOST_INTERVALS, len(times) // EVENTS_EACH)
    cuts = (
        np.unique(np.quantile(times, np.arange(1, intervals) / intervals, method="lower"))
        if intervals > 1
        else times[:0]
    )
    return tuple(float(cut) for cut in cuts if 0 < cut < times.max())


@dataclass(frozen=True, eq=False)
class Survival(Regression):
    """The intercept is the mean log hazard over the intervals, and the extras are the steps between them."""

    cuts: tuple[float, ...]
    horizon: float  # of the survival difference and the restricted mean

    @cached_property
    def extras(self) -> tuple[Parameter, ...]:
        return tuple(Parameter("hazard_step", Normal(0, STEP_SD), 0, 0.3, place=at + 1) for at in range(len(self.cuts)))

    @cached_property
    def center(self) -> float:
        time, events = self.design.weights @ self.y
        return float(np.log(max(events, 0.5) / time))

    @cached_property
    def _from_steps(self) -> Array:
        return centered_steps(len(self.cuts))

    def _time_in(self, times: Array) -> Array:
        """The time that each of `times` spends in each interval."""
        starts = np.array([0, *self.cuts])
        return np.asarray(np.clip(times[..., None] - starts, 0, np.diff(starts, append=np.inf)))

    @cached_property
    def _exposure(self) -> Array:
        return self._time_in(self.y[:, 0])

    @cached_property
    def _events(self) -> Array:
        return np.eye(len(self.cuts) + 1)[np.searchsorted(self.cuts, self.y[:, 0])] * self.y[:, 1:]

    @property
    def events(self) -> Array | None:
        return self.y[:, 1]

    def pointwise(self, eta: Array, extras: Array) -> Array:
        log_hazards = extras @ self._from_steps
        return (
            self.y[:, 1] * eta + log_hazards @ self._events.T - np.exp(eta) * (np.exp(log_hazards) @ self._exposure.T)
        )

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        hazards, risk = np.exp(extras @ self._from_steps), np.exp(eta)
        by_interval = weights @ self._events - hazards * ((risk * weights) @ self._exposure)
        return self.y[:, 1] - risk * (hazards @ self._exposure.T), by_interval @ self._from_steps.T

    def surviving(self, time: float, eta: Array, extras: Array) -> Array:
        return np.exp(-np.exp(eta) * (np.exp(extras @ self._from_steps) @ self._time_in(np.asarray(time)))[:, None])

    def _restricted_mean(self, eta: Array, extras: Array) -> Array:
        risk, total, alive = np.exp(eta), np.zeros_like(eta), np.ones_like(eta)
        for hazard, length in zip(
            np.exp(extras @ self._from_steps).T, self._time_in(np.asarray(self.horizon)), strict=True
        ):
            if length:
                rate = risk * hazard[:, None]
                lost = alive * np.expm1(rate * -length)
                total -= lost / rate
                alive += lost
        return total

    def expectation(self, eta: Array, extras: Array) -> Array:
        return 1 - self.surviving(self.horizon, eta, extras)

    @property
    def censored_early(self) -> Index:
        return np.asarray((self.y[:, 1] == 0) & (self.y[:, 0] < self.horizon))

    def unseen(self, theta: Array, arm: int, shifts: Array) -> Array:
        """The time from censoring to the horizon."""
        (eta, extras), own = self.split(theta), self.design.arm == arm
        lost, weights = own & self.censored_early, self.design.weights / self.design.weights[own].sum()
        time = self._time_in(np.asarray(self.horizon)) - self._exposure[lost]
        hazard = np.exp(eta[0, lost]) * (time @ np.exp(extras @ self._from_steps)[0])
        return np.array([(np.exp(-hazard) - np.exp(-hazard * np.exp(shift))) @ weights[lost] for shift in shifts])

    def curves(self, theta: Array, times: Array) -> Array:
        """Times by points by arms: standardized survival."""
        return np.array([self.standardized(theta, partial(self.surviving, time)) for time in times])

    def derived(self, theta: Array) -> dict[Derived, Array]:
        by_measure = {
            "survival_difference": -self.standardized(theta),
            "rmst_difference": self.standardized(theta, self._restricted_mean, costly=True),
        }
        arms = range(1, self.design.arms)
        return {Derived(name, arm): each[:, arm] - each[:, 0] for name, each in by_measure.items() for arm in arms}

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        """The censored keep their follow-up. The others draw one from the censoring distribution, past their event."""
        hazards, left, times = (
            np.exp(extras @ self._from_steps),
            rng.standard_exponential(eta.shape) * np.exp(-eta),
            np.zeros_like(eta),
        )
        for hazard, length in zip(hazards.T[:, :, None], np.diff([0, *self.cuts, np.inf]), strict=True):
            times += np.clip(left / hazard, 0, length)
            left = left - hazard * length
        ends, followed = kaplan_meier(self.y[:, 0], 1 - self.y[:, 1])
        own = followed[np.searchsorted(ends, self.y[:, 0], "right") - 1]
        drawn = np.r_[ends, self.y[:, 0].max()][np.searchsorted(-followed, -own * rng.random(eta.shape))]
        limit = np.where(self.y[:, 1] == 1, np.maximum(drawn, self.y[:, 0]), self.y[:, 0])
        return np.dstack([np.minimum(times, limit), times <= limit])

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """The score for a hazard ratio that drifts over the intervals, in its worst arm."""
        if not self.cuts:
            return {}
        (eta, extras), arms = self.split(theta), self.design.membership
        risk, place, starts = np.exp(eta), np.searchsorted(self.cuts, y[..., 0]), [0, *self.cuts]
        lengths, hazards = np.diff(starts, append=np.inf), np.exp(extras @ self._from_steps)
        expected = np.array(
            [
                (risk * np.clip(y[..., 0] - start, 0, length)) @ arms
                for start, length in zip(starts, lengths, strict=True)
            ]
        )
        expected = expected * hazards.T[:, :, None] + 1e-9
        events = np.array([(y[..., 1] * (place == at)) @ arms for at in range(len(starts))])
        share = expected / expected.sum(axis=2, keepdims=True)
        excess, variance = events - share * events.sum(axis=2, keepdims=True), expected * (1 - share) + 1e-9
        time = np.arange(len(starts))[:, None, None]
        trend = time - (time * variance).sum(axis=0) / variance.sum(axis=0)
        return {
            "proportional_hazards": ((trend * excess).sum(axis=0) ** 2 / (trend**2 * variance).sum(axis=0)).max(axis=1)
        }

    @property
    def bins(self) -> Array:
        return np.linspace(-1e-9 * self.y[:, 0].max(), self.y[:, 0].max(), 13)

    def binned(self, y: Array) -> Array:
        return np.where(y[..., 1] == 1, y[..., 0], np.nan)

    def overall(self, y: Array) -> Array:
        return np.asarray(((y[..., 1] == 1) & (y[..., 0] <= self.horizon)).mean(axis=1))

    def classical(self, level: float) -> list[Classical | None]:
        return super().classical(level) if self.design.clustered else [None, *cox(self, level)]


def kaplan_meier(times: Array, events: Array) -> tuple[Array, Array]:
    """Zero and each distinct time, with the estimated survival just after it."""
    distinct, place = np.unique(times, return_inverse=True)
    at_risk: Index = len(times) - np.cumsum(np.bincount(place)) + np.bincount(place)
    return np.r_[0.0, distinct], np.r_[1.0, np.cumprod(1 - np.bincount(place, events) / at_risk)]
